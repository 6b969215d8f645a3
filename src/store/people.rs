//! Users, workspaces, and who is a member of which.

use rusqlite::{Row, params};

use super::{Db, Result, Tx};
use crate::domain::access::{Member, Role, User, Workspace};
use crate::domain::id::{UserId, WorkspaceId};
use crate::domain::time::Timestamp;

fn user(row: &Row) -> rusqlite::Result<User> {
    Ok(User { id: row.get("id")?, name: row.get("name")?, email: row.get("email")? })
}

pub fn any_user(db: &Db) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM users)", [])
}

pub fn insert_user(tx: &Tx, user: &User, password_hash: &str) -> Result<()> {
    let sql = "INSERT INTO users (id, email, name, password_hash) VALUES (?, ?, ?, ?)";
    tx.run(sql, params![user.id, user.email, user.name, password_hash]).map(drop)
}

pub fn workspace(db: &Db, id: WorkspaceId) -> Result<Workspace> {
    db.one("SELECT slug, name FROM workspaces WHERE id = ?", [id], |row| {
        Ok(Workspace { id, slug: row.get(0)?, name: row.get(1)? })
    })
}

pub fn slug_taken(db: &Db, slug: &str) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM workspaces WHERE slug = ?)", [slug])
}

pub fn insert_workspace(tx: &Tx, workspace: &Workspace) -> Result<()> {
    tx.run(
        "INSERT INTO workspaces (id, slug, name) VALUES (?, ?, ?)",
        params![workspace.id, workspace.slug, workspace.name],
    )
    .map(drop)
}

pub fn member(db: &Db, workspace: WorkspaceId, id: UserId) -> Result<Option<Member>> {
    let sql = "SELECT id, name, email, role FROM members JOIN users ON id = user WHERE workspace = ? AND user = ?";
    db.optional(sql, params![workspace, id], |row| Ok(Member { user: user(row)?, role: row.get("role")? }))
}

pub fn insert_member(tx: &Tx, workspace: WorkspaceId, user: UserId, role: Role) -> Result<()> {
    let sql = "INSERT INTO members (workspace, user, role, created_at) VALUES (?, ?, ?, ?)";
    tx.run(sql, params![workspace, user, role, Timestamp::now()]).map(drop)
}
