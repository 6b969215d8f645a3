//! Invitations by link.

use super::account::{NewAccount, Newcomer};
use super::members::check_manages;
use super::sessions::{self, Client, Entry, Proof};
use super::{App, Error, Result, links};
use crate::domain::access::{Administer, Grant, Role, Workspace};
use crate::domain::account::{Link, LinkPurpose};
use crate::domain::audit::Action;
use crate::domain::id::LinkId;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::msg;
use crate::store::audit::{self, Author, Subject};
use crate::store::{self, Db, Tx, members, users, workspaces};

pub struct Invitation {
    pub link: Link,
    pub workspace: Workspace,
    pub role: Role,
    /// Then its password is asked for: a link alone never opens an existing account.
    pub has_account: bool,
}

pub async fn create(app: &App, grant: Grant<Administer>, email: &str, role: Role) -> Result<Secret> {
    let email = text::email(email).at("email")?;
    check_manages(&grant, role)?;
    let write = move |tx: &mut Tx| {
        if members::list(tx, grant.workspace())?.iter().any(|member| member.user.email == email) {
            return Err(Problem::new("taken", msg!("already-a-member")).at("email").into());
        }
        audit::record(tx, &grant, Action::MemberInvited, Subject::named(&email).with_detail(role.name()))?;
        Ok(links::issue(tx, LinkPurpose::Invitation, &email, Some((grant.workspace(), role)), grant.user())?)
    };
    app.store.write(write).await
}

pub async fn revoke(app: &App, grant: Grant<Administer>, id: LinkId) -> Result<()> {
    let write = move |tx: &mut Tx| {
        let link = store::links::invitations(tx, grant.workspace())?
            .into_iter()
            .find(|link| link.id == id)
            .ok_or_else(Error::not_found)?;
        store::links::delete(tx, id)?;
        Ok(audit::record(tx, &grant, Action::InvitationRevoked, Subject::named(link.email))?)
    };
    app.store.write(write).await
}

/// An invitation is good only while its issuer could still make it.
fn find(db: &Db, secret: &Secret) -> Result<Invitation> {
    let link = links::find(db, LinkPurpose::Invitation, secret)?;
    let dead = || links::dead(LinkPurpose::Invitation);
    let ((workspace, role), issuer) = link.invites_to.zip(link.issuer).ok_or_else(dead)?;
    members::find(db, workspace, issuer)?.filter(|issuer| issuer.role.manages(role)).ok_or_else(dead)?;
    Ok(Invitation {
        workspace: workspaces::get(db, workspace)?,
        role,
        has_account: users::by_email(db, &link.email)?.is_some(),
        link,
    })
}

pub async fn open(app: &App, secret: Secret) -> Result<Invitation> {
    app.store.read(move |db| find(db, &secret)).await
}

enum Joiner {
    New(Newcomer),
    Existing(Proof),
}

/// The invitation decides the address, whatever `account` says.
pub async fn accept(app: &App, secret: Secret, account: NewAccount, client: Client) -> Result<Entry> {
    let Invitation { link, has_account, .. } = open(app, secret.clone()).await?;
    let joiner = if has_account {
        let wrong = || Problem::new("wrong_password", msg!("wrong-password")).at("password");
        Joiner::Existing(
            sessions::check_password(app, &link.email, account.password, &client).await?.ok_or_else(wrong)?,
        )
    } else {
        Joiner::New(Newcomer::check(NewAccount { email: link.email, ..account }).await?)
    };
    let write = move |tx: &mut Tx| {
        let Invitation { link, workspace, role, has_account } = find(tx, &secret)?;
        let user = match joiner {
            Joiner::Existing(proof) => proof.still_valid(tx)?,
            Joiner::New(_) if has_account => return Err(links::dead(LinkPurpose::Invitation)),
            Joiner::New(newcomer) => newcomer.insert(tx)?,
        };
        store::links::delete(tx, link.id)?;
        members::save(tx, workspace.id, user.id, role)?;
        audit::record(
            tx,
            Author::person(workspace.id, user.id),
            Action::MemberJoined,
            Subject::new(user.id, &user.email).with_detail(role.name()),
        )?;
        sessions::open(tx, &user.email, Some(workspace.id), &client)
    };
    app.store.write(write).await
}
