//! What the kinds of secret link have in common.

use crate::app::{Code, Error, Result};
use crate::domain::id::{UserId, WorkspaceId};
use crate::domain::identity::access::Role;
use crate::domain::identity::account::{Link, LinkPurpose};
use crate::domain::secret::Secret;
use crate::msg;
use crate::store::identity::links;
use crate::store::{self, Db, Tx};

pub(in crate::app) fn issue(
    tx: &mut Tx,
    purpose: LinkPurpose,
    email: &str,
    invites_to: Option<(WorkspaceId, Role)>,
    issuer: Option<UserId>,
) -> store::Result<Secret> {
    let (id, now) = tx.new_id();
    let secret = Secret::random("");
    let link = Link { id, purpose, email: email.to_owned(), invites_to, issuer, expires_at: now + purpose.lifetime() };
    links::insert(tx, &link, &secret.hash())?;
    Ok(secret)
}

pub(in crate::app) fn find(db: &Db, purpose: LinkPurpose, secret: &Secret) -> Result<Link> {
    links::by_hash(db, purpose, &secret.hash())?.ok_or_else(|| dead(purpose))
}

/// For a link that is unknown, used or expired.
pub(super) fn dead(purpose: LinkPurpose) -> Error {
    let message = if purpose == LinkPurpose::Setup { msg!("setup-link-dead") } else { msg!("link-dead") };
    Error::new(Code::NotFound, message)
}
