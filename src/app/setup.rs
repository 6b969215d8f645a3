//! The first owner and workspace of an installation.

use super::{App, Code, Error, Result, passwords, tokens, workspaces};
use crate::domain::access::{User, Workspace};
use crate::domain::problem::At;
use crate::domain::secret::Secret;
use crate::domain::token::{self, TokenKind};
use crate::domain::{limits, text};
use crate::msg;
use crate::store::audit::Author;
use crate::store::{Tx, people};

pub struct Setup {
    pub email: String,
    /// The start of the address stands in for a blank one.
    pub name: String,
    pub password: Secret,
    pub workspace: String,
}

pub struct Installed {
    pub owner: User,
    pub workspace: Workspace,
    pub token: Secret,
    pub publish_key: Secret,
}

/// Sets up for a script, which also needs credentials for the API.
pub async fn init(app: &App, setup: Setup) -> Result<Installed> {
    let install = prepare(setup).await?;
    app.store
        .write(|tx| {
            let (owner, workspace) = install(tx)?;
            let author = || Author { user: Some(owner.id), ..Author::system(workspace.id) };
            let mut mint = |kind| {
                tokens::mint(tx, author(), owner.id, kind, "steel init", token::DEFAULT_DAYS).map(|(_, secret)| secret)
            };
            Ok(Installed { token: mint(TokenKind::Write)?, publish_key: mint(TokenKind::Publish)?, owner, workspace })
        })
        .await
}

/// Checks the input and hashes the password; what it returns does the writing.
async fn prepare(setup: Setup) -> Result<impl FnOnce(&mut Tx) -> Result<(User, Workspace)> + Send + 'static> {
    let email = text::email(&setup.email).at("email")?;
    let name = text::optional(Some(&setup.name), limits::NAME_CHARS).at("name")?;
    let name = name.unwrap_or_else(|| email.split('@').next().unwrap_or_default().to_owned());
    let workspace = text::required(&setup.workspace, limits::NAME_CHARS).at("workspace")?.to_owned();
    let password_hash = passwords::hash(setup.password).await?;
    Ok(move |tx: &mut Tx| {
        if people::any_user(tx)? {
            return Err(Error::new(Code::Forbidden, msg!("already-set-up")));
        }
        let owner = User { id: tx.new_id().0, name, email };
        people::insert_user(tx, &owner, &password_hash)?;
        let workspace = workspaces::found(tx, owner.id, workspace)?;
        Ok((owner, workspace))
    })
}
