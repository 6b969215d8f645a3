//! A workspace's members and their roles.

use crate::app::{App, Code, Error, Result};
use crate::domain::id::UserId;
use crate::domain::identity::access::{Administer, Grant, Member, Role};
use crate::domain::identity::account::{Exposure, Link};
use crate::domain::identity::audit::Action;
use crate::msg;
use crate::store::identity::audit::{self, Subject};
use crate::store::identity::{links, members};
use crate::store::{Db, Tx};

pub struct Team {
    pub members: Vec<Member>,
    pub invitations: Vec<Link>,
    /// Those of former members too.
    pub exposures: Vec<Exposure>,
}

pub async fn team(app: &App, grant: Grant<Administer>) -> Result<Team> {
    let workspace = grant.workspace();
    let read = move |db: &Db| {
        Ok(Team {
            members: members::list(db, workspace)?,
            invitations: links::invitations(db, workspace)?,
            exposures: audit::exposures(db, workspace)?,
        })
    };
    app.store.read(read).await
}

pub(in crate::app) fn find(db: &Db, grant: &Grant<Administer>, user: UserId) -> Result<Member> {
    members::find(db, grant.workspace(), user)?.ok_or_else(Error::not_found)
}

pub(super) fn check_manages(grant: &Grant<Administer>, role: Role) -> Result<()> {
    if !grant.member()?.role.manages(role) {
        return Err(Error::new(Code::Forbidden, msg!("owners-only")));
    }
    Ok(())
}

pub async fn change_role(app: &App, grant: Grant<Administer>, user: UserId, role: Role) -> Result<()> {
    let write = move |tx: &mut Tx| {
        let member = find(tx, &grant, user)?;
        check_manages(&grant, member.role.max(role))?;
        members::save(tx, grant.workspace(), user, role)?;
        end_invitations(tx, &grant, user, role)?;
        check_has_owner(tx, &grant)?;
        let subject = Subject::new(user, member.user.email).with_detail(role.name());
        Ok(audit::record(tx, &grant, Action::RoleChanged, subject)?)
    };
    app.store.transaction(write).await
}

/// She loses its pages and her tokens in it at once.
pub async fn remove(app: &App, grant: Grant<Administer>, user: UserId) -> Result<()> {
    let write = move |tx: &mut Tx| {
        let member = find(tx, &grant, user)?;
        check_manages(&grant, member.role)?;
        members::delete(tx, grant.workspace(), user)?;
        end_invitations(tx, &grant, user, Role::Member)?;
        check_has_owner(tx, &grant)?;
        Ok(audit::record(tx, &grant, Action::MemberRemoved, Subject::new(user, member.user.email))?)
    };
    app.store.transaction(write).await
}

/// An invitation is good only while its issuer could still make it.
fn end_invitations(tx: &Tx, grant: &Grant<Administer>, issuer: UserId, her_role: Role) -> Result<()> {
    for link in links::invitations(tx, grant.workspace())? {
        let is_above_her = link.invites_to.is_some_and(|(_, role)| !her_role.manages(role));
        if link.issuer == Some(issuer) && is_above_her {
            links::delete(tx, link.id)?;
        }
    }
    Ok(())
}

fn check_has_owner(db: &Db, grant: &Grant<Administer>) -> Result<()> {
    let has_owner = members::list(db, grant.workspace())?.iter().any(|member| member.role == Role::Owner);
    if !has_owner {
        return Err(Error::new(Code::Validation, msg!("last-owner")));
    }
    Ok(())
}
