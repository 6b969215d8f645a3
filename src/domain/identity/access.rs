//! Who may do what. [`Actor::may`] checks the role and scope that an operation needs, and the [`Grant`]
//! that it returns is the only way for an operation to learn which workspace it works in.

use std::marker::PhantomData;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::token::{Scope, Token};
use crate::domain::id::{UserId, WorkspaceId};
use crate::domain::{named_enum, text};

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

impl Workspace {
    /// Whether a reader would take `name` for this one's: case, accents and stray spaces do not tell two apart.
    pub fn is_called(&self, name: &str) -> bool {
        text::plain_name(&self.name) == text::plain_name(name)
    }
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
    /// Being an admin would not be enough.
    NotOwner,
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
            return Err(if P::ROLE == Role::Owner { Denial::NotOwner } else { Denial::Role });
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::id::Id;
    use crate::domain::identity::token::TokenKind;
    use crate::domain::time::Timestamp;

    fn actor(role: Option<Role>, token: Option<TokenKind>) -> Arc<Actor> {
        let workspace = Workspace { id: Id::from_key(1), slug: "loja".into(), name: "Loja".into() };
        let user = User { id: Id::from_key(2), name: "Ana".into(), email: "ana@example.com".into() };
        let token = token.map(|kind| Token {
            id: Id::from_key(3),
            workspace: workspace.id,
            user: kind.is_personal().then_some(user.id),
            kind,
            name: String::new(),
            hint: String::new(),
            types: None,
            created_at: Timestamp::default(),
            expires_at: None,
        });
        Arc::new(Actor { workspace, member: role.map(|role| Member { user, role }), token })
    }

    fn permissions(role: Option<Role>, token: Option<TokenKind>) -> Vec<&'static str> {
        let actor = actor(role, token);
        let all = [
            ("browse", actor.may::<Browse>().is_ok()),
            ("inspect", actor.may::<Inspect>().is_ok()),
            ("follow", actor.may::<Follow>().is_ok()),
            ("manage", actor.may::<Manage>().is_ok()),
            ("publish", actor.may::<Publish>().is_ok()),
            ("personal", actor.may::<Personal>().is_ok()),
            ("administer", actor.may::<Administer>().is_ok()),
            ("own", actor.may::<Own>().is_ok()),
        ];
        all.into_iter().filter(|(_, is_granted)| *is_granted).map(|(name, _)| name).collect()
    }

    #[test]
    fn a_member_has_only_the_catalogue_and_her_own_account() {
        assert_eq!(permissions(Some(Role::Member), None), ["browse", "personal"]);
    }

    #[test]
    fn an_admin_lacks_only_the_installation_which_is_the_owners() {
        let mut expected = vec!["browse", "inspect", "follow", "manage", "publish", "personal", "administer"];
        assert_eq!(permissions(Some(Role::Admin), None), expected);
        expected.push("own");
        assert_eq!(permissions(Some(Role::Owner), None), expected);
    }

    #[test]
    fn a_read_token_reads_and_a_write_token_also_changes_and_publishes() {
        let owner = Some(Role::Owner);
        assert_eq!(permissions(owner, Some(TokenKind::Read)), ["browse", "inspect", "follow"]);
        assert_eq!(permissions(owner, Some(TokenKind::Write)), ["browse", "inspect", "follow", "manage", "publish"]);
    }

    #[test]
    fn a_personal_token_can_do_no_more_than_its_users_role() {
        assert_eq!(permissions(Some(Role::Member), Some(TokenKind::Write)), ["browse"]);
    }

    #[test]
    fn a_key_does_one_thing_and_nothing_else() {
        assert_eq!(permissions(None, Some(TokenKind::Publish)), ["publish"]);
        assert_eq!(permissions(None, Some(TokenKind::Feed)), ["follow"]);
    }

    #[test]
    fn a_refusal_names_a_scope_only_if_having_it_would_help() {
        let reader = |role| actor(Some(role), Some(TokenKind::Read));
        assert_eq!(reader(Role::Admin).may::<Manage>().err(), Some(Denial::Scope(Scope::Write)));
        assert_eq!(reader(Role::Member).may::<Manage>().err(), Some(Denial::Role));
        assert_eq!(reader(Role::Owner).may::<Administer>().err(), Some(Denial::Role));
    }

    fn roles(is_wanted: impl Fn(Role) -> bool) -> Vec<Role> {
        Role::ALL.iter().copied().filter(|role| is_wanted(*role)).collect()
    }

    #[test]
    fn only_an_owner_manages_owners_and_a_member_manages_nobody() {
        assert_eq!(roles(|other| Role::Owner.manages(other)), Role::ALL);
        assert_eq!(roles(|other| Role::Admin.manages(other)), [Role::Member, Role::Admin]);
        assert!(roles(|other| Role::Member.manages(other)).is_empty());
    }

    #[test]
    fn only_an_owner_resets_the_password_of_an_equal() {
        assert_eq!(roles(|other| Role::Owner.may_reset(other)), Role::ALL);
        assert_eq!(roles(|other| Role::Admin.may_reset(other)), [Role::Member]);
        assert!(roles(|other| Role::Member.may_reset(other)).is_empty());
    }
}
