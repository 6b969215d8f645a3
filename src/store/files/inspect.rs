//! Looks at a database file without migrating or changing it.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rusqlite::{Connection, OpenFlags, Row};

use super::folder::Folder;
use super::key_check::matching_key;
use crate::domain::installation::keyring::Keyring;
use crate::store::engine::db::BUSY_TIMEOUT;
use crate::store::{Db, MIGRATIONS, OpenError};

pub struct Inspection(pub(in crate::store) Connection);

impl Inspection {
    /// The data folder's own, which a server may be writing to.
    pub fn of_folder(folder: &Folder) -> anyhow::Result<Self> {
        let path = folder.database();
        let exists = path
            .try_exists()
            .with_context(|| format!("cannot look into {}; try with sudo", folder.path().display()))?;
        folder.check_database_is_not_lost()?;
        ensure!(exists, "there is no database in {}; set STEEL_DATA_DIR to the server's", folder.path().display());
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.execute_batch("PRAGMA query_only = ON")?;
        Ok(Self(connection))
    }

    /// One that nobody writes to. Nothing is created beside it.
    pub(super) fn of_file(path: &Path) -> anyhow::Result<Self> {
        let url = url::Url::from_file_path(std::path::absolute(path)?).ok().context("not a file's path")?;
        Ok(Self(Connection::open_with_flags(
            format!("{url}?immutable=1"),
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
        )?))
    }

    pub fn db(&self) -> Db<'_> {
        Db::new(&self.0)
    }

    /// `thorough` also compares every index with its table.
    pub fn check_integrity(&self, thorough: bool) -> anyhow::Result<()> {
        let verdict: String =
            self.db().value(if thorough { "PRAGMA integrity_check(1)" } else { "PRAGMA quick_check(1)" }, [])?;
        ensure!(verdict == "ok", "{}", verdict.lines().last().unwrap_or_default());
        Ok(())
    }

    pub fn check_format(&self) -> anyhow::Result<()> {
        let is_ours = self.db().value::<i32>("PRAGMA application_id", [])? == i32::from_be_bytes(*b"Stel");
        ensure!(is_ours, "it is not a database of Steel Webhooks");
        ensure!(self.db().value::<usize>("PRAGMA user_version", [])? <= MIGRATIONS.len(), OpenError::TooNew);
        Ok(())
    }

    /// Whether both are of one installation: made at the same moment, and first claimed by the same person.
    pub(super) fn is_same_installation(&self, other: &Self) -> anyhow::Result<bool> {
        let sql = "SELECT created_at, (SELECT min(id) FROM users) AS first_user FROM installation";
        let read = |row: &Row| -> rusqlite::Result<(i64, Option<i64>)> {
            Ok((row.get("created_at")?, row.get("first_user")?))
        };
        Ok(self.db().one(sql, [], read)? == other.db().one(sql, [], read)?)
    }

    pub fn key(&self, folder: &Folder) -> Result<Keyring, OpenError> {
        matching_key(folder, &self.db())
    }

    /// A file nearby that is this database's key, although it is not the one that is set.
    pub fn misplaced_key(&self, folder: &Folder) -> Option<PathBuf> {
        let fits = |file: &PathBuf| self.key(&Folder::at(folder.path(), Some(file))).is_ok();
        folder.possible_key_files().into_iter().find(fits)
    }
}
