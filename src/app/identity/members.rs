//! A workspace's members and their roles.

use crate::app::{App, Code, Error, Result};
use crate::domain::id::UserId;
use crate::domain::identity::access::{Administer, Grant, Member, Role, Workspace};
use crate::domain::identity::account::{Exposure, Link};
use crate::domain::identity::audit::Action;
use crate::msg;
use crate::store::identity::audit::{self, Subject};
use crate::store::identity::{links, members, workspaces};
use crate::store::{self, Db, Tx};

pub struct Team {
    pub members: Vec<Member>,
    pub invitations: Vec<Link>,
    /// Those of former members too.
    pub exposures: Vec<Exposure>,
    /// Those for whom the asker may make a reset link.
    pub resettable: Vec<UserId>,
}

impl Team {
    /// What was seen by people who could not see it now, having left or become plain members.
    pub fn exposed(&self) -> Vec<&Exposure> {
        let is_admin = |user| self.members.iter().any(|member| member.user.id == user && member.role >= Role::Admin);
        self.exposures.iter().filter(|exposure| !is_admin(exposure.user)).collect()
    }

    /// A workspace keeps an owner, so the only one can be neither removed nor given another role.
    pub fn is_only_owner(&self, member: &Member) -> bool {
        let owners = self.members.iter().filter(|member| member.role == Role::Owner).count();
        member.role == Role::Owner && owners == 1
    }
}

pub async fn team(app: &App, grant: Grant<Administer>) -> Result<Team> {
    let workspace = grant.workspace();
    let asker = grant.member()?.user.id;
    let read = move |db: &Db| {
        let members = members::list(db, workspace)?;
        let mut resettable = Vec::new();
        for member in &members {
            if may_reset(db, asker, member.user.id)? {
                resettable.push(member.user.id);
            }
        }
        Ok(Team {
            members,
            resettable,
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

/// A password opens all of a person's workspaces, so the issuer must outrank her in every one.
pub(super) fn may_reset(db: &Db, issuer: UserId, user: UserId) -> store::Result<bool> {
    let issuers_roles = workspaces::of_user(db, issuer)?;
    let users_roles = workspaces::of_user(db, user)?;
    let is_outranked = |(workspace, role): &(Workspace, Role)| {
        issuers_roles.iter().any(|(shared, issuers_role)| shared.id == workspace.id && issuers_role.may_reset(*role))
    };
    Ok(issuer != user && !users_roles.is_empty() && users_roles.iter().all(is_outranked))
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
