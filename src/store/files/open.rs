//! Opens the data folder's database: settings, migrations, and the check of the master key.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use tokio::sync::{Semaphore, mpsc};

use super::folder::{Folder, Lock};
use super::migrate::{MIGRATIONS, migrate};
use super::upgrade;
use crate::domain::id::KeySequence;
use crate::domain::installation::keyring::{KeyFileError, Keyring};
use crate::store::engine::clock::ClockWatch;
use crate::store::engine::tx::WriterState;
use crate::store::engine::writer::{Bells, Writer};
use crate::store::installation::{self, secrets};
use crate::store::{Db, Signals, Store, Tx};

const READERS: u32 = 6;
/// A command run from the shell writes through a connection of its own.
pub(in crate::store) const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// Not repeated at later starts, where it would be a write, which a full disk refuses. `erasable.rs`
/// counts on the size of a page.
const NEW_DATABASE_SETTINGS: &str = "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL;";
/// FULL syncs the WAL at every commit.
const WRITER_SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = FAST;
    PRAGMA cache_size = -6000;
    PRAGMA wal_autocheckpoint = 2000;
    PRAGMA journal_size_limit = 33554432;";
const READER_SETTINGS: &str = "PRAGMA query_only = ON; PRAGMA cache_size = -1000;";

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("another server is using {}. Stop it, or give this one another STEEL_DATA_DIR.", .0.display())]
    InUse(PathBuf),
    #[error("an older version of steel is serving {}. Upgrade that server first, or run its own binary.", .0.display())]
    OlderServer(PathBuf),
    #[error(
        "the database in {} is missing or empty, but its `{trace}` shows that it held an installation. \
         Put the last backup in its place with `steel restore FILE --replace`; daily ones are in its backups folder. \
         To start afresh on purpose, move the whole folder away, or choose another STEEL_DATA_DIR.",
        folder.display()
    )]
    DatabaseLost { folder: PathBuf, trace: &'static str },
    #[error("the master key {} is missing. {KEY_REMEDY}", .0.display())]
    KeyMissing(PathBuf),
    #[error("{} is not the master key of this database, or is an outdated copy. {KEY_REMEDY}", .0.display())]
    KeyWrong(PathBuf),
    #[error("{} is not a master key file: {cause}. {KEY_REMEDY}", path.display())]
    KeyMalformed { path: PathBuf, cause: KeyFileError },
    #[error(
        "the database was written by a newer version of steel. Run that version or a later one, or restore the copy that it left in the backups folder."
    )]
    TooNew,
    #[error("cannot copy the database before migrating it: {0:#}")]
    CopyFirst(anyhow::Error),
    #[error("cannot migrate the database")]
    Migration(#[from] rusqlite_migration::Error),
    #[error("cannot open the database")]
    Store(#[from] crate::store::Error),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

const KEY_REMEDY: &str = "Put back the master.key that this database was created with, or point STEEL_MASTER_KEY_FILE at it. \
     If it is lost for good, `steel admin reset-master-key` keeps all but the secrets.";

pub struct Opened {
    pub store: Store,
    pub keyring: Arc<Keyring>,
    pub signals: Signals,
}

/// Without the lock for serving, a server may be running on the folder.
pub fn open(folder: &Folder, lock: Option<&Lock>) -> Result<Opened, OpenError> {
    open_with(folder, lock, MIGRATIONS)
}

/// Takes the migrations, so that a test can play a later version.
pub fn open_with(folder: &Folder, lock: Option<&Lock>, migrations: &[&str]) -> Result<Opened, OpenError> {
    start(folder, lock, migrations, |db| checked_keyring(folder, db))
}

/// With a new key, which the caller must make the database's own.
pub fn open_despite_lost_key(folder: &Folder, lock: &Lock) -> Result<Opened, OpenError> {
    start(folder, Some(lock), MIGRATIONS, |_| {
        folder.set_key_aside().and_then(|()| folder.save_key(Keyring::generate()))
    })
}

fn start(
    folder: &Folder,
    lock: Option<&Lock>,
    migrations: &[&str],
    keyring: impl FnOnce(&Db) -> Result<Keyring, OpenError>,
) -> Result<Opened, OpenError> {
    let _setting_up = folder.lock_for_setup()?;
    folder.check_database_is_not_lost()?;
    let mut connection = connect_writer(folder)?;
    let was_upgraded = migrate(folder, lock, &mut connection, migrations)?;
    let keyring = Arc::new(keyring(&Db::new(&connection))?);
    // A full disk must not stop the start.
    folder.mark_as_installed().ok();
    let mut state = WriterState::new(KeySequence::after(installation::last_key(&Db::new(&connection))?));
    // A key that stands in for a lost one seals nothing until it is the database's own.
    if matching_key(folder, &Db::new(&connection)).is_ok() {
        upgrade::seal_urls(&mut Tx { db: Db::new(&connection), state: &mut state }, &keyring)?;
    }
    // A server that is running would stand still meanwhile.
    if was_upgraded || lock.is_some() {
        upgrade::rewrite_file(&Db::new(&connection))?;
    }

    let manager = SqliteConnectionManager::file(folder.database())
        .with_flags(OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .with_init(|connection| configure(connection, READER_SETTINGS));
    // Connections are made when needed and never expire, so the pool has no timer.
    let pool = r2d2::Pool::builder()
        .max_size(READERS)
        .min_idle(Some(0))
        .idle_timeout(None)
        .max_lifetime(None)
        .test_on_check_out(false);
    let (signal_sender, signals) = mpsc::unbounded_channel();
    let bells = Bells::default();
    let clock = if lock.is_some() { ClockWatch::start(&Db::new(&connection))? } else { ClockWatch::default() };
    let store = Store {
        writer: Writer::start(connection, state.keys, signal_sender, bells.clone(), clock.clone())
            .map_err(OpenError::Thread)?,
        readers: pool.build_unchecked(manager),
        turns_to_read: Arc::new(Semaphore::new(READERS as usize)),
        bells,
        clock,
    };
    Ok(Opened { store, keyring, signals })
}

fn connect_writer(folder: &Folder) -> Result<Connection, OpenError> {
    folder.create_database_file()?;
    let connect = || -> rusqlite::Result<_> {
        let connection = Connection::open(folder.database())?;
        if connection.query_row("PRAGMA page_count", [], |row| row.get::<_, i64>(0))? == 0 {
            connection.execute_batch(NEW_DATABASE_SETTINGS)?;
        }
        configure(&connection, WRITER_SETTINGS)?;
        Ok(connection)
    };
    Ok(connect().map_err(crate::store::Error::from)?)
}

fn configure(connection: &Connection, settings: &str) -> rusqlite::Result<()> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(128);
    // A query's plan then never depends on its parameters, so it is never prepared a second time.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.execute_batch("PRAGMA temp_store = MEMORY")?;
    connection.execute_batch(settings)
}

/// A new database adopts the key, which is made if need be; any other must know it.
fn checked_keyring(folder: &Folder, db: &Db) -> Result<Keyring, OpenError> {
    if secrets::key_check(db)?.is_some() {
        return matching_key(folder, db);
    }
    let keyring = folder.read_key()?.map_or_else(|| folder.save_key(Keyring::generate()), Ok)?;
    secrets::insert_key_check(db, &keyring)?;
    Ok(keyring)
}

pub(super) fn matching_key(folder: &Folder, db: &Db) -> Result<Keyring, OpenError> {
    let keyring = folder.read_key()?.ok_or_else(|| OpenError::KeyMissing(folder.key_file().into()))?;
    let fits = secrets::key_check(db)?.is_some_and(|check| keyring.open(&check).is_some())
        && secrets::key_versions(db)?.into_iter().all(|version| keyring.has(version));
    if fits { Ok(keyring) } else { Err(OpenError::KeyWrong(folder.key_file().into())) }
}
