//! Invitations by link.

use super::account::{NewAccount, Newcomer};
use super::guessing::{Proof, confirm_password};
use super::links;
use super::members::check_manages;
use super::sessions::{self, Client, Entry};
use crate::app::{App, Error, Result};
use crate::domain::id::LinkId;
use crate::domain::identity::access::{Administer, Grant, Role, Workspace};
use crate::domain::identity::account::{Link, LinkPurpose};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::msg;
use crate::store::identity::audit::{self, Author, Subject};
use crate::store::identity::{members, users, workspaces};
use crate::store::{self, Db, Tx};

pub struct Invitation {
    pub link: Link,
    pub workspace: Workspace,
    pub role: Role,
    /// Then its password is asked for: a link alone never opens an account that is in a workspace.
    pub has_account: bool,
}

pub async fn create(app: &App, grant: Grant<Administer>, email: &str, role: Role) -> Result<Secret> {
    let email = text::email(email).at("email")?;
    check_manages(&grant, role)?;
    let write = move |tx: &mut Tx| {
        if members::list(tx, grant.workspace())?.iter().any(|member| member.user.email == email) {
            return Err(Problem::new("taken", msg!("already-a-member")).at("email").into());
        }
        // The new invitation replaces any earlier one to this address.
        find_to_end(tx, &grant, |link| link.email == email)?;
        audit::record(tx, &grant, Action::MemberInvited, Subject::named(&email).with_detail(role.name()))?;
        Ok(links::issue(tx, LinkPurpose::Invitation, &email, Some((grant.workspace(), role)), grant.user())?)
    };
    app.store.transaction(write).await
}

/// Finds an invitation that is to be replaced or revoked. Only someone who could have made it may do that.
fn find_to_end(db: &Db, grant: &Grant<Administer>, is_meant: impl Fn(&Link) -> bool) -> Result<Option<Link>> {
    let link = store::identity::links::invitations(db, grant.workspace())?.into_iter().find(is_meant);
    if let Some(Link { invites_to: Some((_, role)), .. }) = link {
        check_manages(grant, role)?;
    }
    Ok(link)
}

pub async fn revoke(app: &App, grant: Grant<Administer>, id: LinkId) -> Result<()> {
    let write = move |tx: &mut Tx| {
        let link = find_to_end(tx, &grant, |link| link.id == id)?.ok_or_else(Error::not_found)?;
        store::identity::links::delete(tx, id)?;
        Ok(audit::record(tx, &grant, Action::InvitationRevoked, Subject::named(link.email))?)
    };
    app.store.transaction(write).await
}

fn find(db: &Db, secret: &Secret) -> Result<Invitation> {
    let link = links::find(db, LinkPurpose::Invitation, secret)?;
    let (workspace, role) = link.invites_to.ok_or_else(|| links::dead(LinkPurpose::Invitation))?;
    Ok(Invitation {
        workspace: workspaces::get(db, workspace)?,
        role,
        has_account: users::is_in_use(db, &link.email)?,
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
        Joiner::Existing(confirm_password(app, &link.email, account.password, &client, "password").await?)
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
        store::identity::links::delete(tx, link.id)?;
        members::save(tx, workspace.id, user.id, role)?;
        let subject = Subject::new(user.id, &user.email).with_detail(role.name());
        audit::record(tx, Author::person(workspace.id, user.id), Action::MemberJoined, subject)?;
        sessions::open(tx, &user.email, Some(workspace.id), &client)
    };
    app.store.transaction(write).await
}
