//! The first owner and workspace of an installation.

use crate::app::identity::account::{NewAccount, Newcomer};
use crate::app::identity::sessions::{self, Client, Entry};
use crate::app::identity::tokens::{self, NewToken};
use crate::app::identity::{links, workspaces};
use crate::app::{App, Code, Error, Result};
use crate::domain::identity::access::{User, Workspace};
use crate::domain::identity::account::LinkPurpose;
use crate::domain::identity::token::TokenKind;
use crate::domain::problem::At;
use crate::domain::secret::Secret;
use crate::domain::{limits, text};
use crate::msg;
use crate::store::identity::audit::Author;
use crate::store::identity::users;
use crate::store::{Db, Tx};

pub struct Setup {
    pub owner: NewAccount,
    pub workspace: String,
}

pub struct Installed {
    pub owner: User,
    pub workspace: Workspace,
    pub token: Secret,
    pub publish_key: Secret,
}

fn check_unclaimed(db: &Db) -> Result<()> {
    if users::any(db)? {
        return Err(Error::new(Code::Forbidden, msg!("already-set-up")));
    }
    Ok(())
}

pub async fn is_needed(app: &App) -> Result<bool> {
    Ok(!app.store.read(users::any).await?)
}

/// A new setup link, which ends any earlier one.
pub async fn link(app: &App) -> Result<Secret> {
    let write = |tx: &mut Tx| {
        check_unclaimed(tx)?;
        Ok(links::issue(tx, LinkPurpose::Setup, "", None, None)?)
    };
    app.store.transaction(write).await
}

pub async fn check_link(app: &App, link: Secret) -> Result<()> {
    let read = move |db: &Db| {
        check_unclaimed(db)?;
        links::find(db, LinkPurpose::Setup, &link)?;
        Ok(())
    };
    app.store.read(read).await
}

/// Sets up for whoever holds the link, and logs her in. Once there is an owner, no link works.
pub async fn claim(app: &App, link: Secret, setup: Setup, client: Client) -> Result<Entry> {
    check_link(app, link).await?;
    let setup = CheckedSetup::check(setup).await?;
    let write = move |tx: &mut Tx| {
        let (owner, workspace) = setup.insert(tx)?;
        sessions::open(tx, &owner.email, Some(workspace.id), &client)
    };
    app.store.transaction(write).await
}

/// Sets up for a script, which also needs credentials for the API.
pub async fn init(app: &App, setup: Setup) -> Result<Installed> {
    let setup = CheckedSetup::check(setup).await?;
    let write = |tx: &mut Tx| {
        let (owner, workspace) = setup.insert(tx)?;
        let mut mint = |kind| {
            let author = Author::person(workspace.id, owner.id);
            tokens::mint(tx, author, owner.id, &NewToken::named("steel init", kind))
        };
        let (_, token) = mint(TokenKind::Write)?;
        let (_, publish_key) = mint(TokenKind::Publish)?;
        Ok(Installed { owner, workspace, token, publish_key })
    };
    app.store.transaction(write).await
}

/// A [`Setup`] with its password hashed, which is too slow for the writer.
struct CheckedSetup {
    owner: Newcomer,
    workspace: String,
}

impl CheckedSetup {
    async fn check(setup: Setup) -> Result<Self> {
        let workspace = text::required(&setup.workspace, limits::NAME_CHARS).at("workspace")?.to_owned();
        let owner = Newcomer::check(setup.owner).await?;
        Ok(Self { owner, workspace })
    }

    fn insert(self, tx: &mut Tx) -> Result<(User, Workspace)> {
        check_unclaimed(tx)?;
        let owner = self.owner.insert(tx)?;
        let workspace = workspaces::found(tx, owner.id, self.workspace)?;
        Ok((owner, workspace))
    }
}
