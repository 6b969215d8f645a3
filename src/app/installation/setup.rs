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
    if users::any(db)? { Err(Error::new(Code::Forbidden, msg!("already-set-up"))) } else { Ok(()) }
}

pub async fn is_needed(app: &App) -> Result<bool> {
    Ok(!app.store.read(users::any).await?)
}

/// A new setup link, which ends any earlier one.
pub async fn link(app: &App) -> Result<Secret> {
    app.store
        .transaction(|tx| check_unclaimed(tx).and_then(|()| Ok(links::issue(tx, LinkPurpose::Setup, "", None, None)?)))
        .await
}

pub async fn check_link(app: &App, link: Secret) -> Result<()> {
    app.store
        .read(move |db| check_unclaimed(db).and_then(|()| links::find(db, LinkPurpose::Setup, &link).map(drop)))
        .await
}

/// Sets up for whoever holds the link, and logs her in. Once there is an owner, no link works.
pub async fn claim(app: &App, link: Secret, setup: Setup, client: Client) -> Result<Entry> {
    check_link(app, link).await?;
    let install = prepare(setup).await?;
    let write = move |tx: &mut Tx| {
        let (owner, workspace) = install(tx)?;
        sessions::open(tx, &owner.email, Some(workspace.id), &client)
    };
    app.store.transaction(write).await
}

/// Sets up for a script, which also needs credentials for the API.
pub async fn init(app: &App, setup: Setup) -> Result<Installed> {
    let install = prepare(setup).await?;
    let write = |tx: &mut Tx| {
        let (owner, workspace) = install(tx)?;
        let mut mint = |kind| {
            tokens::mint(tx, Author::person(workspace.id, owner.id), owner.id, &NewToken::named("steel init", kind))
        };
        Ok(Installed { token: mint(TokenKind::Write)?.1, publish_key: mint(TokenKind::Publish)?.1, owner, workspace })
    };
    app.store.transaction(write).await
}

/// Checks the input and hashes the password; what it returns does the writing.
async fn prepare(setup: Setup) -> Result<impl FnOnce(&mut Tx) -> Result<(User, Workspace)> + Send + 'static> {
    let workspace = text::required(&setup.workspace, limits::NAME_CHARS).at("workspace")?.to_owned();
    let newcomer = Newcomer::check(setup.owner).await?;
    Ok(move |tx: &mut Tx| {
        check_unclaimed(tx)?;
        let owner = newcomer.insert(tx)?;
        let workspace = workspaces::found(tx, owner.id, workspace)?;
        Ok((owner, workspace))
    })
}
