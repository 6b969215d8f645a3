//! Making, recognising and revoking tokens and keys.

use std::sync::Arc;

use super::{App, Code, Error, Result};
use crate::domain::access::{Actor, Browse, Grant};
use crate::domain::audit::Action;
use crate::domain::id::UserId;
use crate::domain::secret::{Secret, SecretHash};
use crate::domain::time::{DAY, Timestamp};
use crate::domain::token::{Token, TokenKind};
use crate::msg;
use crate::store::audit::{self, Author, Subject};
use crate::store::{self, Db, Tx, people, tokens};

pub async fn authenticate(app: &App, secret: &Secret) -> Result<Arc<Actor>> {
    let hash = secret.hash();
    let actor = app.actors.get(&app.store, hash, move |db| load_actor(db, &hash)).await?;
    if actor.token.as_ref().is_some_and(|token| token.is_expired(Timestamp::now())) {
        return Err(Error::new(Code::Unauthorized, msg!("token-expired")));
    }
    Ok(actor)
}

fn load_actor(db: &Db, hash: &SecretHash) -> Result<Arc<Actor>> {
    let unknown = || Error::new(Code::Unauthorized, msg!("token-unknown"));
    let token = tokens::by_hash(db, hash)?.ok_or_else(unknown)?;
    let member = token.user.map(|user| people::member(db, token.workspace, user)?.ok_or_else(unknown)).transpose()?;
    Ok(Arc::new(Actor { workspace: people::workspace(db, token.workspace)?, member, token: Some(token) }))
}

/// `user` and `days` matter only to a personal token.
pub fn mint(
    tx: &mut Tx,
    author: Author,
    user: UserId,
    kind: TokenKind,
    name: &str,
    days: i64,
) -> store::Result<(Token, Secret)> {
    let (id, now) = tx.new_id();
    let secret = Secret::random(kind.prefix());
    let token = Token {
        id,
        workspace: author.workspace,
        user: kind.is_personal().then_some(user),
        kind,
        name: name.to_owned(),
        hint: secret.hint(kind.prefix()),
        created_at: now,
        expires_at: kind.is_personal().then(|| now + DAY * days as u32),
    };
    tokens::insert(tx, &token, &secret.hash())?;
    audit::record(tx, author, Action::TokenCreated, subject(&token))?;
    Ok((token, secret))
}

/// Revokes the token that the caller came with.
pub async fn revoke_current(app: &App, grant: Grant<Browse>) -> Result<()> {
    let id = grant.actor().token.as_ref().ok_or_else(Error::not_found)?.id;
    app.store
        .write(move |tx| {
            let token = tokens::find(tx, grant.workspace(), id)?.ok_or_else(Error::not_found)?;
            tokens::delete(tx, &token)?;
            Ok(audit::record(tx, &grant, Action::TokenRevoked, subject(&token))?)
        })
        .await
}

fn subject(token: &Token) -> Subject {
    Subject::new(token.id, &token.name).with_detail(&token.hint)
}
