//! Opens the data folder's database: settings, migrations, and the check of the master key.

use std::sync::Arc;

use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use tokio::sync::{Semaphore, mpsc};

use super::error::OpenError;
use super::folder::{Folder, Lock};
use super::formats::MIGRATIONS;
use super::key_check::{checked_keyring, matching_key};
use super::migrate::migrate;
use super::upgrade::{self, Step};
use crate::domain::id::KeySequence;
use crate::domain::installation::keyring::Keyring;
use crate::store::engine::clock::ClockWatch;
use crate::store::engine::db::BUSY_TIMEOUT;
use crate::store::engine::tx::WriterState;
use crate::store::engine::writer::{Notifiers, Writer};
use crate::store::installation;
use crate::store::{Db, Signals, Store, Tx};

const READERS: u32 = 6;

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
        folder.set_key_aside()?;
        folder.save_key(Keyring::generate())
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
    let db = Db::new(&connection);
    let keyring = Arc::new(keyring(&db)?);
    // A full disk must not stop the start.
    folder.mark_as_installed().ok();
    let mut state = WriterState::new(KeySequence::after(installation::last_key(&db)?));
    // A key that stands in for a lost one seals nothing until it is the database's own.
    if upgrade::is_pending(&db, Step::SealUrls)? && matching_key(folder, &db).is_ok() {
        upgrade::seal_urls(&mut Tx { db: Db::new(&connection), state: &mut state }, &keyring)?;
    }
    // Only when no other server can be running, since it would stand still meanwhile.
    if was_upgraded || lock.is_some() {
        upgrade::rewrite_file(&db)?;
    }

    let (signal_sender, signals) = mpsc::unbounded_channel();
    let notifiers = Notifiers::default();
    let clock = if lock.is_some() { ClockWatch::start(&db)? } else { ClockWatch::default() };
    let writer = Writer::start(connection, state.keys, signal_sender, notifiers.clone(), clock.clone())
        .map_err(OpenError::Thread)?;
    let turns_to_read = Arc::new(Semaphore::new(READERS as usize));
    let store = Store { writer, readers: reader_pool(folder), turns_to_read, notifiers, clock };
    Ok(Opened { store, keyring, signals })
}

/// Connections are made when needed and never expire, so the pool has no timer.
fn reader_pool(folder: &Folder) -> r2d2::Pool<SqliteConnectionManager> {
    let manager = SqliteConnectionManager::file(folder.database())
        .with_flags(OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        .with_init(|connection| configure(connection, READER_SETTINGS));
    r2d2::Pool::builder()
        .max_size(READERS)
        .min_idle(Some(0))
        .idle_timeout(None)
        .max_lifetime(None)
        .test_on_check_out(false)
        .build_unchecked(manager)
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
