//! Workspaces. Lists leave out the deleted ones.

use const_format::formatcp;
use rusqlite::{Row, params};

use crate::domain::id::{UserId, WorkspaceId};
use crate::domain::identity::access::{Role, Workspace};
use crate::store::{Db, Result, Tx};

fn workspace(row: &Row) -> rusqlite::Result<Workspace> {
    Ok(Workspace { id: row.get("id")?, slug: row.get("slug")?, name: row.get("name")? })
}

pub fn get(db: &Db, id: WorkspaceId) -> Result<Workspace> {
    db.one("SELECT * FROM workspaces WHERE id = ?", [id], workspace)
}

/// Hers, in the order in which she joined them.
pub fn of_user(db: &Db, user: UserId) -> Result<Vec<(Workspace, Role)>> {
    let sql = "SELECT w.*, role
               FROM members
               JOIN workspaces w ON w.id = workspace
               WHERE user = ?
               ORDER BY created_at, w.id";
    db.all(sql, [user], |row| Ok((workspace(row)?, row.get("role")?)))
}

/// Of a workspace `w`: an endpoint is in trouble as its page shows it, or failed for so long that it was switched off.
const HAS_FAILING_ENDPOINT: &str = "EXISTS (
    SELECT 1
    FROM endpoints
    WHERE workspace = w.id
      AND removed = 0
      AND iif(disabled_at,
              disabled_reason = 'auto',
              failing_since IS NOT NULL
              OR (health ->> 'failingFrom' IS NOT NULL AND health ->> 'failures' > health ->> 'successes')))";

/// In the whole installation.
pub fn failing(db: &Db) -> Result<Vec<Workspace>> {
    db.all(formatcp!("SELECT * FROM workspaces w WHERE {HAS_FAILING_ENDPOINT} ORDER BY name"), [], workspace)
}

/// Among those whose endpoints she may see.
pub fn failing_of_user(db: &Db, user: UserId) -> Result<Vec<WorkspaceId>> {
    let sql = formatcp!(
        "SELECT w.id
         FROM members m
         JOIN workspaces w ON w.id = m.workspace
         WHERE m.user = ? AND m.role != 'MEMBER' AND {HAS_FAILING_ENDPOINT}"
    );
    db.values(sql, [user])
}

/// The workspace of the endpoint, event or delivery with this key. No two rows share one, in whichever table.
pub fn holding(db: &Db, key: i64) -> Result<Option<WorkspaceId>> {
    let sql = "SELECT workspace FROM endpoints WHERE id IN (?1, (SELECT endpoint FROM deliveries WHERE id = ?1))
               UNION ALL
               SELECT workspace FROM events WHERE id = ?1";
    db.optional_value(sql, [key])
}

pub fn is_deleted(db: &Db, id: WorkspaceId) -> Result<bool> {
    db.value("SELECT deleted FROM workspaces WHERE id = ?", [id])
}

pub fn count(db: &Db) -> Result<usize> {
    db.value("SELECT count(*) FROM workspaces WHERE NOT deleted", [])
}

/// By a deleted workspace too.
pub fn slug_taken(db: &Db, slug: &str) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM workspaces WHERE slug = ?)", [slug])
}

pub fn save(tx: &Tx, workspace: &Workspace) -> Result<()> {
    let sql = "INSERT INTO workspaces (id, slug, name) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET name = ?3";
    tx.run(sql, params![workspace.id, workspace.slug, workspace.name])
}

pub fn list(db: &Db) -> Result<Vec<Workspace>> {
    db.all("SELECT * FROM workspaces WHERE NOT deleted ORDER BY id", [], workspace)
}

pub fn all(db: &Db) -> Result<Vec<WorkspaceId>> {
    db.values("SELECT id FROM workspaces WHERE NOT deleted", [])
}
