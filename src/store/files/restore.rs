//! Makes a backup the data folder's database.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use rusqlite::Connection;

use super::backup;
use super::folder::{Folder, sync_folder_of};
use crate::domain::id::Id;
use crate::domain::time::Timestamp;
use crate::store::Db;
use crate::store::events::feed;

/// Returns the folder that a replaced database was moved to. Nothing is touched until the file and the key have passed.
pub fn restore(file: &Path, folder: &Folder, replace: bool, has_key: bool) -> anyhow::Result<Option<PathBuf>> {
    let (inspection, length) = backup::verify(file).with_context(|| format!("cannot restore {}", file.display()))?;
    if has_key {
        inspection.key(folder).map_err(|error| anyhow!("{error} To restore before that, add --without-key."))?;
    }
    folder.create()?;
    let _lock = folder.lock_for_serving()?;
    let database = folder.database();
    ensure!(
        replace || !database.exists(),
        "{} holds a database already; --replace moves it aside",
        folder.path().display()
    );

    backup::remove_drafts(folder.path())?;
    let mut draft = tempfile::Builder::new().prefix(backup::DRAFT_PREFIX).tempfile_in(folder.path())?;
    io::copy(&mut File::open(file)?.take(length), &mut draft)?;
    hold(draft.path())?;
    draft.as_file().sync_all()?;
    folder.hand_over(draft.path());

    // A WAL that was left behind would be applied to the new database.
    let aside = folder.path().join(format!("replaced-{}", Timestamp::now().millis()));
    for name in ["steel.db", "steel.db-wal", "steel.db-shm"] {
        let old = folder.path().join(name);
        if old.exists() {
            fs::create_dir_all(&aside)?;
            fs::rename(old, aside.join(name))?;
        }
    }
    draft.persist(&database)?;
    sync_folder_of(&database)?;
    Ok(aside.exists().then_some(aside))
}

/// Keeps a server from sending or cleaning up on this database until someone releases it.
fn hold(database: &Path) -> anyhow::Result<()> {
    let connection = Connection::open(database)?;
    let db = Db::new(&connection);
    // Sessions and links that were ended since would otherwise work again.
    for sql in ["UPDATE installation SET held = true", "DELETE FROM sessions", "DELETE FROM links"] {
        db.run(sql, [])?;
    }
    // Events after the backup are lost, so a feed's cursor among them must be refused.
    let first = feed::head(&db)?.key() + 1;
    let last = jiff::Timestamp::now().as_microsecond();
    db.run("INSERT INTO dropped_history (first, last) VALUES (?, ?)", [first, last])?;
    Ok(())
}
