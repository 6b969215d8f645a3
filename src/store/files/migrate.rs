//! Brings a database to the current format.

use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use super::backup;
use super::folder::{Folder, Lock};
use crate::store::OpenError;

/// Rebuilding a table drops the old one, which would delete every row that refers to it if foreign keys were on.
/// Sorting its new indexes may take more room than there is memory.
const WHILE_MIGRATING: &str = "PRAGMA foreign_keys = OFF; PRAGMA temp_store = FILE;";
const AFTER_MIGRATING: &str = "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;";

/// All pending migrations make one transaction. The copy is for going back to the older version.
/// Returns whether it upgraded the database.
pub(in crate::store) fn migrate(
    folder: &Folder,
    lock: Option<&Lock>,
    connection: &mut Connection,
    scripts: &[&str],
) -> Result<bool, OpenError> {
    let migrations = Migrations::from_iter(scripts.iter().map(|script| M::up(script).foreign_key_check()));
    let pending = usize::try_from(migrations.pending_migrations(connection)?).map_err(|_| OpenError::TooNew)?;
    if pending == scripts.len() {
        folder.check_held_no_installation()?;
    }
    let is_upgrade = (1..scripts.len()).contains(&pending);
    let _no_server = if is_upgrade && lock.is_none() { Some(lock_for_upgrade(folder)?) } else { None };
    if is_upgrade {
        copy_first(folder, scripts.len()).map_err(OpenError::CopyFirst)?;
    }

    set(connection, WHILE_MIGRATING)?;
    migrations.to_latest(connection)?;
    set(connection, AFTER_MIGRATING)?;
    Ok(is_upgrade)
}

fn copy_first(folder: &Folder, format: usize) -> anyhow::Result<()> {
    let copy = folder.backups()?.join(format!("before-format-{format}.db"));
    backup::take(folder, &copy, 0, |_| {})?;
    Ok(())
}

fn set(connection: &Connection, settings: &str) -> crate::store::Result<()> {
    Ok(connection.execute_batch(settings)?)
}

/// A server that runs on an older format would break if that changed under it.
fn lock_for_upgrade(folder: &Folder) -> Result<Lock, OpenError> {
    folder.lock_for_serving().map_err(|error| match error {
        OpenError::InUse(path) => OpenError::OlderServer(path),
        other => other,
    })
}
