//! Who belongs to which workspace, and as what.

use rusqlite::{Row, params};

use super::users;
use crate::domain::id::{UserId, WorkspaceId};
use crate::domain::identity::access::{Member, Role};
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

fn member(row: &Row) -> rusqlite::Result<Member> {
    Ok(Member { user: users::user(row)?, role: row.get("role")? })
}

pub fn find(db: &Db, workspace: WorkspaceId, user: UserId) -> Result<Option<Member>> {
    let sql = "SELECT id, name, email, role FROM members JOIN users ON id = user WHERE workspace = ? AND user = ?";
    db.optional(sql, params![workspace, user], member)
}

pub fn list(db: &Db, workspace: WorkspaceId) -> Result<Vec<Member>> {
    let sql =
        "SELECT id, name, email, role FROM members JOIN users ON id = user WHERE workspace = ? ORDER BY created_at";
    db.all(sql, [workspace], member)
}

pub fn save(tx: &Tx, workspace: WorkspaceId, user: UserId, role: Role) -> Result<()> {
    let sql = "INSERT INTO members (workspace, user, role, created_at)
               VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET role = ?3";
    tx.run(sql, params![workspace, user, role, Timestamp::now()])
}

pub fn note_use(tx: &Tx, workspace: WorkspaceId, user: UserId) -> Result<()> {
    let sql = "UPDATE members SET used_at = ? WHERE workspace = ? AND user = ?";
    tx.run(sql, params![Timestamp::now(), workspace, user])
}

/// The workspace that she used last, or else the first that she joined.
pub fn last_used(db: &Db, user: UserId) -> Result<Option<WorkspaceId>> {
    let sql = "SELECT workspace FROM members WHERE user = ? ORDER BY used_at DESC, created_at, workspace LIMIT 1";
    db.optional_value(sql, [user])
}

/// Her tokens in that workspace go with the row. So do her sessions, unless she has another workspace for them.
pub fn delete(tx: &Tx, workspace: WorkspaceId, user: UserId) -> Result<()> {
    let move_sessions = "UPDATE sessions
                         SET workspace = other.workspace
                         FROM (SELECT workspace FROM members
                               WHERE user = ?2 AND workspace != ?1
                               ORDER BY used_at DESC, created_at LIMIT 1) AS other
                         WHERE sessions.workspace = ?1 AND sessions.user = ?2";
    tx.run(move_sessions, params![workspace, user])?;
    tx.run("DELETE FROM members WHERE workspace = ? AND user = ?", params![workspace, user])
}
