//! What a migration leaves to do that SQL alone cannot. Each step stays on record until it is done.

use super::{Db, Result};
use crate::domain::named_enum;

named_enum! {
    pub enum Step {
        /// Format 1 left copies of data and replies in the file's unused space.
        RewriteFile = "rewrite-file",
    }
}

pub fn is_pending(db: &Db, step: Step) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM upgrade_steps WHERE name = ?)", [step.name()])
}

pub fn mark_done(db: &Db, step: Step) -> Result<()> {
    db.run("DELETE FROM upgrade_steps WHERE name = ?", [step.name()]).map(drop)
}

/// It needs room for two more copies of the database. Without that, the server still starts.
pub(super) fn rewrite_file(db: &Db) -> Result<()> {
    if !is_pending(db, Step::RewriteFile)? {
        return Ok(());
    }
    let rewritten = db.connection.execute_batch("PRAGMA temp_store = FILE; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    db.connection.execute_batch("PRAGMA temp_store = MEMORY")?;
    match rewritten {
        Ok(()) => mark_done(db, Step::RewriteFile),
        Err(error) => {
            tracing::warn!("cannot rewrite the database after its upgrade; the next start tries again: {error}");
            Ok(())
        }
    }
}
