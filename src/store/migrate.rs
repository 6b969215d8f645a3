//! Brings a database to the current format.

use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use super::folder::{Folder, Lock};
use super::{OpenError, backup};

/// A released one never changes.
pub const MIGRATIONS: &[&str] =
    &[include_str!("../../migrations/0001-core.sql"), include_str!("../../migrations/0002-owing.sql")];

/// All pending migrations make one transaction. The copy is for going back to the older version.
pub(super) fn migrate(
    folder: &Folder,
    lock: Option<&Lock>,
    connection: &mut Connection,
    scripts: &[&str],
) -> Result<(), OpenError> {
    let migrations = Migrations::from_iter(scripts.iter().map(|script| M::up(script).foreign_key_check()));
    let pending = usize::try_from(migrations.pending_migrations(connection)?).map_err(|_| OpenError::TooNew)?;
    if pending == scripts.len() {
        folder.check_held_no_installation()?;
    }
    let is_upgrade = (1..scripts.len()).contains(&pending);
    let _no_server = (is_upgrade && lock.is_none()).then(|| lock_for_upgrade(folder)).transpose()?;
    if is_upgrade {
        copy_first(folder, scripts.len()).map_err(OpenError::CopyFirst)?;
    }

    // Rebuilding a table drops the old one, which would otherwise delete every row that refers to it.
    enforce_foreign_keys(connection, false)?;
    migrations.to_latest(connection)?;
    Ok(enforce_foreign_keys(connection, true)?)
}

fn copy_first(folder: &Folder, format: usize) -> anyhow::Result<()> {
    let copy = folder.backups()?.join(format!("before-format-{format}.db"));
    backup::take(folder, &copy, 0, |_| {}).map(drop)
}

fn enforce_foreign_keys(connection: &Connection, is_on: bool) -> super::Result<()> {
    Ok(connection.pragma_update(None, "foreign_keys", is_on)?)
}

/// A server that runs on an older format would break if that changed under it.
fn lock_for_upgrade(folder: &Folder) -> Result<Lock, OpenError> {
    folder.lock_for_serving().map_err(|error| match error {
        OpenError::InUse(path) => OpenError::OlderServer(path),
        other => other,
    })
}
