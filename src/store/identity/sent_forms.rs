//! The forms that have acted, as hashes.

use rusqlite::params;

use crate::domain::id::SessionId;
use crate::domain::secret::SecretHash;
use crate::store::{Db, Result, Tx};

pub fn exists(db: &Db, form: &SecretHash) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM sent_forms WHERE hash = ?)", [form])
}

/// Does nothing if the form has ended its own session.
pub fn insert(tx: &Tx, session: SessionId, form: &SecretHash) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO sent_forms (hash, session) SELECT ?, id FROM sessions WHERE id = ?";
    tx.run(sql, params![form, session])
}
