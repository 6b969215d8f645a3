//! Choosing a new password by link.

use super::members::may_reset;
use super::sessions::{self, Client, Entry};
use super::{links, members, passwords};
use crate::app::{App, Code, Error, Result};
use crate::domain::id::UserId;
use crate::domain::identity::access::{Administer, Grant, User};
use crate::domain::identity::account::LinkPurpose;
use crate::domain::identity::audit::Action;
use crate::domain::secret::Secret;
use crate::msg;
use crate::store::identity::audit::{self, Subject};
use crate::store::identity::{users, workspaces};
use crate::store::{self, Db, Tx};

pub async fn create(app: &App, grant: Grant<Administer>, user: UserId) -> Result<Secret> {
    let write = move |tx: &mut Tx| {
        let member = members::find(tx, &grant, user)?;
        let issuer = grant.member()?.user.id;
        if !may_reset(tx, issuer, user)? {
            return Err(Error::new(Code::Forbidden, msg!("reset-not-allowed")));
        }
        audit::record(tx, &grant, Action::ResetLinkCreated, Subject::new(user, &member.user.email))?;
        Ok(links::issue(tx, LinkPurpose::Reset, &member.user.email, None, Some(issuer))?)
    };
    app.store.transaction(write).await
}

pub(super) fn user_by_email(db: &Db, email: &str) -> Result<User> {
    let found = users::by_email(db, &email.trim().to_lowercase())?;
    found.map(|(user, _)| user).ok_or_else(|| Error::new(Code::NotFound, msg!("no-such-account", email = email)))
}

/// For the server's shell, which may reset anyone's.
pub async fn create_as_operator(app: &App, email: String) -> Result<Secret> {
    let write = move |tx: &mut Tx| {
        let user = user_by_email(tx, &email)?;
        audit::record_about(tx, None, Action::ResetLinkCreated, &user)?;
        Ok(links::issue(tx, LinkPurpose::Reset, &user.email, None, None)?)
    };
    app.store.transaction(write).await
}

pub async fn set_as_operator(app: &App, email: String, password: Secret) -> Result<()> {
    let password_hash = passwords::hash(password).await?;
    let write = move |tx: &mut Tx| {
        let user = user_by_email(tx, &email)?;
        Ok(replace_password(tx, None, &user, &password_hash)?)
    };
    app.store.transaction(write).await
}

/// Whoever held the account before may have made tokens, so they go too.
fn replace_password(tx: &mut Tx, author: Option<UserId>, user: &User, password_hash: &str) -> store::Result<()> {
    audit::record_about(tx, author, Action::PasswordReset, user)?;
    store::identity::tokens::delete_personal(tx, user.id)?;
    users::set_password(tx, user, password_hash)
}

/// A link is good only while its issuer could still make it.
fn find(db: &Db, secret: &Secret) -> Result<User> {
    let link = links::find(db, LinkPurpose::Reset, secret)?;
    let user = user_by_email(db, &link.email)?;
    match link.issuer {
        Some(issuer) if !may_reset(db, issuer, user.id)? => Err(links::dead(LinkPurpose::Reset)),
        _ => Ok(user),
    }
}

pub async fn open(app: &App, secret: Secret) -> Result<User> {
    app.store.read(move |db| find(db, &secret)).await
}

/// Returns no entry for someone who belongs to no workspace.
pub async fn complete(app: &App, secret: Secret, password: Secret, client: Client) -> Result<Option<Entry>> {
    // A dead link is refused before the password is hashed, which is slow.
    open(app, secret.clone()).await?;
    let password_hash = passwords::hash(password).await?;
    let write = move |tx: &mut Tx| {
        let user = find(tx, &secret)?;
        replace_password(tx, Some(user.id), &user, &password_hash)?;
        if workspaces::of_user(tx, user.id)?.is_empty() {
            return Ok(None);
        }
        sessions::open(tx, &user.email, None, &client).map(Some)
    };
    app.store.transaction(write).await
}
