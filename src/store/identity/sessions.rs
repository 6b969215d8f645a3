//! Browser sessions, kept as hashes.

use rusqlite::{Row, params};

use crate::domain::id::{SessionId, UserId, WorkspaceId};
use crate::domain::identity::account::{SESSION_TIME, Session};
use crate::domain::secret::SecretHash;
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

fn session(row: &Row) -> rusqlite::Result<Session> {
    Ok(Session {
        id: row.get("id")?,
        workspace: row.get("workspace")?,
        user: row.get("user")?,
        user_agent: row.get("user_agent")?,
        address: row.get("address")?,
        created_at: row.get("created_at")?,
        last_seen_at: row.get("last_seen_at")?,
    })
}

pub fn by_hash(db: &Db, hash: &SecretHash) -> Result<Option<Session>> {
    db.optional("SELECT * FROM sessions WHERE hash = ? AND expires_at > ?", params![hash, Timestamp::now()], session)
}

pub fn of_user(db: &Db, user: UserId) -> Result<Vec<Session>> {
    let sql = "SELECT * FROM sessions WHERE user = ? AND expires_at > ? ORDER BY last_seen_at DESC";
    db.all(sql, params![user, Timestamp::now()], session)
}

pub fn insert(tx: &Tx, session: &Session, hash: &SecretHash) -> Result<()> {
    let Session { id, workspace, user, user_agent, address, created_at, last_seen_at } = session;
    let expires_at = *created_at + SESSION_TIME;
    let sql = "INSERT INTO sessions (id, hash, workspace, user, user_agent, address, created_at, last_seen_at,
                                     expires_at)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![id, hash, workspace, user, user_agent, address, created_at, last_seen_at, expires_at])
}

pub fn touch(tx: &Tx, id: SessionId) -> Result<()> {
    tx.run("UPDATE sessions SET last_seen_at = ? WHERE id = ?", params![Timestamp::now(), id])
}

/// Does nothing unless she is a member there.
pub fn move_to(tx: &Tx, id: SessionId, workspace: WorkspaceId) -> Result<()> {
    let sql = "UPDATE sessions
               SET workspace = ?2
               WHERE id = ?1 AND user IN (SELECT user FROM members WHERE workspace = ?2)";
    tx.run(sql, params![id, workspace])
}

/// Returns whether she had it.
pub fn delete(tx: &Tx, user: UserId, id: SessionId) -> Result<bool> {
    Ok(tx.run_and_count("DELETE FROM sessions WHERE user = ? AND id = ?", params![user, id])? == 1)
}

pub fn delete_others(tx: &Tx, user: UserId, kept: SessionId) -> Result<()> {
    tx.run("DELETE FROM sessions WHERE user = ? AND id != ?", params![user, kept])
}
