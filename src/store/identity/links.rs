//! One-time links, kept as hashes.

use rusqlite::{Row, params};

use crate::domain::id::{LinkId, WorkspaceId};
use crate::domain::identity::account::{Link, LinkPurpose};
use crate::domain::secret::SecretHash;
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

fn link(row: &Row) -> rusqlite::Result<Link> {
    Ok(Link {
        id: row.get("id")?,
        purpose: row.get("purpose")?,
        email: row.get("email")?,
        invites_to: row.get::<_, Option<_>>("workspace")?.zip(row.get::<_, Option<_>>("role")?),
        issuer: row.get("issuer")?,
        expires_at: row.get("expires_at")?,
    })
}

pub fn by_hash(db: &Db, purpose: LinkPurpose, hash: &SecretHash) -> Result<Option<Link>> {
    db.optional(
        "SELECT * FROM links WHERE purpose = ? AND hash = ? AND expires_at > ?",
        params![purpose, hash, Timestamp::now()],
        link,
    )
}

pub fn invitations(db: &Db, workspace: WorkspaceId) -> Result<Vec<Link>> {
    db.all(
        "SELECT * FROM links WHERE workspace = ? AND expires_at > ? ORDER BY id",
        params![workspace, Timestamp::now()],
        link,
    )
}

/// Takes the place of an earlier link to the same end.
pub fn insert(tx: &Tx, link: &Link, hash: &SecretHash) -> Result<()> {
    let Link { id, purpose, email, invites_to, issuer, expires_at } = link;
    let (workspace, role) = invites_to.unzip();
    let earlier = "DELETE FROM links WHERE purpose = ? AND email = ? AND workspace IS ?";
    tx.run(earlier, params![purpose, email, workspace])?;
    let sql = "INSERT INTO links (id, hash, purpose, email, workspace, role, issuer, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![id, hash, purpose, email, workspace, role, issuer, expires_at]).map(drop)
}

pub fn delete(tx: &Tx, id: LinkId) -> Result<()> {
    tx.run("DELETE FROM links WHERE id = ?", [id]).map(drop)
}
