//! One-time links, kept as hashes.

use rusqlite::{Row, params};

use crate::domain::id::{LinkId, WorkspaceId};
use crate::domain::identity::account::{Link, LinkPurpose};
use crate::domain::secret::SecretHash;
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

fn link(row: &Row) -> rusqlite::Result<Link> {
    let workspace: Option<_> = row.get("workspace")?;
    let role: Option<_> = row.get("role")?;
    Ok(Link {
        id: row.get("id")?,
        purpose: row.get("purpose")?,
        email: row.get("email")?,
        invites_to: workspace.zip(role),
        issuer: row.get("issuer")?,
        expires_at: row.get("expires_at")?,
    })
}

pub fn by_hash(db: &Db, purpose: LinkPurpose, hash: &SecretHash) -> Result<Option<Link>> {
    let sql = "SELECT * FROM links WHERE purpose = ? AND hash = ? AND expires_at > ?";
    db.optional(sql, params![purpose, hash, Timestamp::now()], link)
}

pub fn invitations(db: &Db, workspace: WorkspaceId) -> Result<Vec<Link>> {
    let sql = "SELECT * FROM links WHERE workspace = ? AND expires_at > ? ORDER BY id";
    db.all(sql, params![workspace, Timestamp::now()], link)
}

/// Takes the place of an earlier link with the same purpose, address and workspace.
pub fn insert(tx: &Tx, link: &Link, hash: &SecretHash) -> Result<()> {
    let Link { id, purpose, email, invites_to, issuer, expires_at } = link;
    let (workspace, role) = invites_to.unzip();
    let earlier = "DELETE FROM links WHERE purpose = ? AND email = ? AND workspace IS ?";
    tx.run(earlier, params![purpose, email, workspace])?;
    let sql = "INSERT INTO links (id, hash, purpose, email, workspace, role, issuer, expires_at)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![id, hash, purpose, email, workspace, role, issuer, expires_at])
}

pub fn delete(tx: &Tx, id: LinkId) -> Result<()> {
    tx.run("DELETE FROM links WHERE id = ?", [id])
}
