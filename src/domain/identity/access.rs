//! Who may do what. [`Actor::may`] checks the role and scope that an operation needs, and the [`Grant`]
//! that it returns is the only way for an operation to learn which workspace it works in.

use std::marker::PhantomData;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::token::{Scope, Token};
use crate::domain::id::{UserId, WorkspaceId};
use crate::domain::named_enum;

named_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum Role {
        Member = "MEMBER",
        Admin = "ADMIN",
        Owner = "OWNER",
    }
}

impl Role {
    /// Whether this role may give `other` to someone, or change or remove someone who has it.
    pub fn manages(self, other: Self) -> bool {
        self >= Self::Admin && self >= other
    }

    /// Whoever makes a reset link can use it, so only an owner may make one for an equal.
    pub fn may_reset(self, other: Self) -> bool {
        self == Self::Owner || self > other
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub email: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub slug: String,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub user: User,
    pub role: Role,
}

/// Whoever is asking.
#[derive(Debug)]
pub struct Actor {
    pub workspace: Workspace,
    /// Absent for a key, which belongs to the workspace.
    pub member: Option<Member>,
    /// Absent for a person who acts directly, whom only her role limits.
    pub token: Option<Token>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    Role,
    Scope(Scope),
}

pub trait Permission: Send + Sync + 'static {
    /// The least role of a person.
    const ROLE: Role;
    /// A token needs one of these; a refusal names the first.
    const SCOPES: &[Scope];
}

macro_rules! permissions {
    ($($(#[$doc:meta])* $name:ident: $role:ident, [$($scope:ident),*];)+) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Permission for $name {
            const ROLE: Role = Role::$role;
            const SCOPES: &[Scope] = &[$(Scope::$scope),*];
        }
    )+};
}

permissions! {
    /// The catalogue and one's own account.
    Browse: Member, [Read];
    /// Endpoints, events and deliveries.
    Inspect: Admin, [Read];
    /// Changes, and secrets.
    Manage: Admin, [Write];
    Publish: Admin, [Write, Publish];
    /// The polling feed.
    Follow: Admin, [Read, Feed];
    /// One's own password, sessions and tokens. This and the next two are for people, never for tokens.
    Personal: Member, [];
    /// Members, keys and the audit log.
    Administer: Admin, [];
    /// The installation: its status, the hold after a restore, and new workspaces, whose owner can
    /// send to every network that the operator allows.
    Own: Owner, [];
}

impl Actor {
    pub fn may<P: Permission>(self: &Arc<Self>) -> Result<Grant<P>, Denial> {
        if self.member.as_ref().is_some_and(|member| member.role < P::ROLE) {
            return Err(Denial::Role);
        }
        if let Some(token) = &self.token
            && !P::SCOPES.iter().any(|scope| token.kind.scopes().contains(scope))
        {
            return Err(match P::SCOPES.first() {
                Some(&scope) => Denial::Scope(scope),
                None => Denial::Role,
            });
        }
        Ok(Grant { actor: self.clone(), permission: PhantomData })
    }
}

/// Proof that an actor has permission `P` in her workspace.
pub struct Grant<P> {
    actor: Arc<Actor>,
    permission: PhantomData<P>,
}

impl<P> Grant<P> {
    pub fn workspace(&self) -> WorkspaceId {
        self.actor.workspace.id
    }

    pub fn user(&self) -> Option<UserId> {
        self.actor.member.as_ref().map(|member| member.user.id)
    }

    /// What else the same actor may do.
    pub fn also<Q: Permission>(&self) -> Result<Grant<Q>, Denial> {
        self.actor.may()
    }

    /// The person behind a permission that no key has.
    pub fn member(&self) -> Result<&Member, Denial> {
        self.actor.member.as_ref().ok_or(Denial::Role)
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }
}

impl<P> Clone for Grant<P> {
    fn clone(&self) -> Self {
        Self { actor: self.actor.clone(), permission: PhantomData }
    }
}
