//! Making, recognising and revoking tokens and keys.

use std::sync::Arc;

use itertools::Itertools;

use super::{resets, usage};
use crate::app::{App, Code, Error, Result};
use crate::domain::events::event_type::Subscriptions;
use crate::domain::i18n::Language;
use crate::domain::id::{TokenId, UserId};
use crate::domain::identity::access::{Actor, Administer, Browse, Grant, Personal, Role, Workspace};
use crate::domain::identity::audit::Action;
use crate::domain::identity::token::{self, Token, TokenKind, Usage};
use crate::domain::problem::At;
use crate::domain::secret::{Secret, SecretHash};
use crate::domain::time::{DAY, Timestamp};
use crate::domain::{limits, text};
use crate::msg;
use crate::store::identity::audit::{self, Author, Subject};
use crate::store::identity::{members, tokens, workspaces};
use crate::store::{Db, Tx};

pub async fn authenticate(app: &App, secret: &Secret) -> Result<Arc<Actor>> {
    let hash = secret.hash();
    let actor = app.actors.get(&app.store, hash, move |db, _| load_actor(db, &hash)).await?;
    if actor.token.as_ref().is_some_and(|token| token.is_expired(Timestamp::now())) {
        let expired = Error::new(Code::Unauthorized, msg!("token-expired"));
        usage::note(app, &actor, Some(&expired));
        return Err(expired);
    }
    Ok(actor)
}

fn load_actor(db: &Db, hash: &SecretHash) -> Result<Arc<Actor>> {
    let unknown = || Error::new(Code::Unauthorized, msg!("token-unknown"));
    let token = tokens::by_hash(db, hash)?.ok_or_else(unknown)?;
    let member = match token.user {
        Some(user) => Some(members::find(db, token.workspace, user)?.ok_or_else(unknown)?),
        None => None,
    };
    let workspace = workspaces::get(db, token.workspace)?;
    Ok(Arc::new(Actor { workspace, member, token: Some(token) }))
}

/// `user` matters only to a personal token.
pub fn mint(tx: &mut Tx, author: Author, user: UserId, new: &NewToken) -> Result<(Token, Secret)> {
    let name = text::required(&new.name, limits::NAME_CHARS).at("name")?;
    let days = text::in_range(new.days.or(Some(token::DEFAULT_DAYS)), limits::TOKEN_DAYS).at("days")?;
    let kind = new.kind;
    let mut types = None;
    if kind == TokenKind::Feed {
        let listed = Subscriptions::parse_list([new.types.as_str()]).at("types")?;
        types = Some(listed.ok_or_else(text::missing).at("types")?);
    }
    let (id, now) = tx.new_id();
    let secret = Secret::random(kind.prefix());
    let token = Token {
        id,
        workspace: author.workspace,
        user: kind.is_personal().then_some(user),
        kind,
        name: name.to_owned(),
        hint: secret.hint(kind.prefix()),
        types,
        created_at: now,
        expires_at: kind.is_personal().then(|| now + DAY * days as u32),
    };
    tokens::insert(tx, &token, &secret.hash())?;
    let subject = subject(tx, &token)?;
    audit::record(tx, author, Action::TokenCreated, subject)?;
    Ok((token, secret))
}

pub struct NewToken {
    pub name: String,
    pub kind: TokenKind,
    /// How long a personal token lasts.
    pub days: Option<i64>,
    /// The patterns that a feed key may read, in one line.
    pub types: String,
}

impl NewToken {
    pub fn named(name: impl Into<String>, kind: TokenKind) -> Self {
        Self { name: name.into(), kind, days: None, types: String::new() }
    }
}

/// Anyone may have personal tokens, since they can do no more than she can. Keys take an admin.
pub fn check_may_create(grant: &Grant<Personal>, kind: TokenKind) -> Result<()> {
    if !kind.is_personal() {
        grant.also::<Administer>()?;
    }
    Ok(())
}

pub async fn create(app: &App, grant: Grant<Personal>, new: NewToken) -> Result<(Token, Secret)> {
    check_may_create(&grant, new.kind)?;
    let user = grant.member()?.user.id;
    app.store.transaction(move |tx| mint(tx, Author::from(&grant), user, &new)).await
}

/// For the server's shell. `workspace` is a slug or an id, and may be left out by someone who has only one.
pub async fn create_as_operator(
    app: &App,
    email: String,
    workspace: Option<String>,
    new: NewToken,
) -> Result<(Token, Secret)> {
    let write = move |tx: &mut Tx| {
        let user = resets::user_by_email(tx, &email)?;
        let hers: Vec<_> = workspaces::of_user(tx, user.id)?.into_iter().map(|(workspace, _)| workspace).collect();
        let is_named = |found: &&Workspace| {
            workspace.as_ref().is_none_or(|name| *name == found.slug || *name == found.id.to_string())
        };
        let Ok(chosen) = hers.iter().filter(is_named).exactly_one() else {
            let slugs = hers.iter().map(|found| &found.slug).join(", ");
            return Err(Error::new(Code::Validation, msg!("choose-workspace", slugs = slugs)));
        };
        mint(tx, Author::system(chosen.id), user.id, &new)
    };
    app.store.transaction(write).await
}

pub struct Listed {
    pub token: Token,
    pub usage: Usage,
    /// The address of a personal token's user.
    pub email: Option<String>,
    /// Whatever its kind, it then reads only the catalogue.
    pub is_of_plain_member: bool,
}

/// An admin sees every token and key of the workspace, and anyone else her own.
fn is_visible<P>(grant: &Grant<P>, token: &Token) -> bool {
    token.user == grant.user() || grant.also::<Administer>().is_ok()
}

pub async fn list(app: &App, grant: Grant<Personal>, language: Language) -> Result<Vec<Listed>> {
    let read = move |db: &Db| {
        let members = members::list(db, grant.workspace())?;
        let mut listed = Vec::new();
        for (token, usage) in tokens::list(db, grant.workspace(), language)? {
            if is_visible(&grant, &token) {
                let holder = members.iter().find(|member| Some(member.user.id) == token.user);
                let email = holder.map(|member| member.user.email.clone());
                let is_of_plain_member = holder.is_some_and(|member| member.role == Role::Member);
                listed.push(Listed { token, usage, email, is_of_plain_member });
            }
        }
        Ok(listed)
    };
    app.store.read(read).await
}

pub async fn revoke(app: &App, grant: Grant<Personal>, id: TokenId) -> Result<()> {
    app.store.transaction(move |tx| delete(tx, &grant, id)).await
}

/// Revokes the token that the caller came with.
pub async fn revoke_current(app: &App, grant: Grant<Browse>) -> Result<()> {
    let id = grant.actor().token.as_ref().ok_or_else(Error::not_found)?.id;
    app.store.transaction(move |tx| delete(tx, &grant, id)).await
}

fn delete<P>(tx: &mut Tx, grant: &Grant<P>, id: TokenId) -> Result<()> {
    let token = tokens::find(tx, grant.workspace(), id)?
        .filter(|token| is_visible(grant, token))
        .ok_or_else(Error::not_found)?;
    let subject = subject(tx, &token)?;
    tokens::delete(tx, &token)?;
    Ok(audit::record(tx, grant, Action::TokenRevoked, subject)?)
}

/// Its detail is the token's hint and, for a personal one, its holder's address.
fn subject(db: &Db, token: &Token) -> Result<Subject> {
    let mut detail = token.hint.clone();
    if let Some(user) = token.user
        && let Some(holder) = members::find(db, token.workspace, user)?
    {
        detail = format!("{detail}, {}", holder.user.email);
    }
    Ok(Subject::new(token.id, &token.name).with_detail(detail))
}
