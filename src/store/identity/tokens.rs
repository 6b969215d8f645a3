//! Personal tokens and workspace keys, kept as hashes.

use rusqlite::{Row, params};

use crate::domain::i18n::Language;
use crate::domain::id::{TokenId, UserId, WorkspaceId};
use crate::domain::identity::token::{Token, Usage};
use crate::domain::secret::SecretHash;
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

fn token(row: &Row) -> rusqlite::Result<Token> {
    Ok(Token {
        id: row.get("id")?,
        workspace: row.get("workspace")?,
        user: row.get("user")?,
        kind: row.get("kind")?,
        name: row.get("name")?,
        hint: row.get("hint")?,
        types: row.get("types")?,
        created_at: row.get("created_at")?,
        expires_at: row.get("expires_at")?,
    })
}

pub fn by_hash(db: &Db, hash: &SecretHash) -> Result<Option<Token>> {
    db.optional("SELECT * FROM tokens WHERE hash = ?", [hash], token)
}

pub fn find(db: &Db, workspace: WorkspaceId, id: TokenId) -> Result<Option<Token>> {
    db.optional("SELECT * FROM tokens WHERE workspace = ? AND id = ?", params![workspace, id], token)
}

pub fn insert(tx: &Tx, token: &Token, hash: &SecretHash) -> Result<()> {
    let Token { id, workspace, user, kind, name, hint, types, created_at, expires_at } = token;
    let sql = "INSERT INTO tokens (id, workspace, user, kind, name, hash, hint, types, created_at, expires_at)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![id, workspace, user, kind, name, hash, hint, types, created_at, expires_at])
}

pub fn delete(tx: &Tx, token: &Token) -> Result<()> {
    tx.run("DELETE FROM tokens WHERE workspace = ? AND id = ?", params![token.workspace, token.id])
}

/// The workspace's keys and personal tokens, newest first.
pub fn list(db: &Db, workspace: WorkspaceId, language: Language) -> Result<Vec<(Token, Usage)>> {
    db.all("SELECT * FROM tokens WHERE workspace = ? ORDER BY id DESC", [workspace], |row| {
        let reason: Option<String> =
            row.get(if language == Language::English { "refusal_en" } else { "refusal_pt" })?;
        let refused_at: Option<Timestamp> = row.get("last_refused_at")?;
        let last_refusal = refused_at.zip(reason);
        Ok((token(row)?, Usage { last_used_at: row.get("last_used_at")?, last_refusal }))
    })
}

pub fn note_use(tx: &Tx, id: TokenId, now: Timestamp) -> Result<()> {
    tx.run("UPDATE tokens SET last_used_at = ? WHERE id = ?", params![now, id])
}

pub fn note_refusal(tx: &Tx, id: TokenId, now: Timestamp, reason: impl Fn(Language) -> String) -> Result<()> {
    let sql = "UPDATE tokens SET last_refused_at = ?, refusal_pt = ?, refusal_en = ? WHERE id = ?";
    tx.run(sql, params![now, reason(Language::Portuguese), reason(Language::English), id])
}

/// In every workspace.
pub fn delete_personal(tx: &Tx, user: UserId) -> Result<()> {
    tx.run("DELETE FROM tokens WHERE user = ?", [user])
}
