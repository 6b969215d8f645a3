//! The database, and all the SQL. One thread writes; a pool reads.
//!
//! The writer runs the jobs that arrive together as one batch: one SQLite transaction, and one sync of the disk.
//! The four ways of writing differ in what a job's failure does to its batch, and in whether the caller waits.
//!
//! | Method                             | When the job fails              | Caches  | The caller           |
//! |------------------------------------|---------------------------------|---------|----------------------|
//! | [`Store::transaction`]             | its own writes are undone       | emptied | waits for the commit |
//! | [`Store::write_without_savepoint`] | nothing is undone               | kept    | waits for the commit |
//! | [`Store::write_or_abort_batch`]    | the whole batch is undone       | kept    | waits for the commit |
//! | [`Store::write_in_background`]     | nothing is undone, nobody knows | kept    | does not wait        |

pub mod alerts;
pub mod deliveries;
pub mod endpoints;
pub mod engine;
pub mod events;
pub mod files;
pub mod identity;
pub mod installation;

use std::sync::Arc;
use std::time::Duration;

use r2d2_sqlite::SqliteConnectionManager;
use tokio::sync::{Semaphore, oneshot, watch};

pub use self::engine::cache::{CACHE_TIME, Cache};
pub use self::engine::db::Db;
pub use self::engine::intake::Urgency;
pub use self::engine::recipient_cache::{Recipients, Subscriber};
pub use self::engine::tx::{LaneSignal, Signal, Signals, Tx};
pub use self::files::error::OpenError;
pub use self::files::formats::MIGRATIONS;
pub use self::files::open::{Opened, open, open_despite_lost_key, open_with};

use self::engine::{clock, writer};
use crate::runtime::threads::blocking;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Pool(#[from] r2d2::Error),
    /// The writer has logged why.
    #[error("the write was not committed")]
    NotCommitted,
}

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone)]
pub struct Store {
    writer: writer::Writer,
    readers: r2d2::Pool<SqliteConnectionManager>,
    /// As many as there are connections, so that waiting for one takes no thread.
    turns_to_read: Arc<Semaphore>,
    notifiers: writer::Notifiers,
    clock: clock::ClockWatch,
}

impl Store {
    /// Runs `query` on one snapshot, off the async threads.
    pub async fn read<T, E>(
        &self,
        query: impl FnOnce(&Db) -> std::result::Result<T, E> + Send + 'static,
    ) -> std::result::Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let turn = self.turns_to_read.clone().acquire_owned().await;
        let readers = self.readers.clone();
        blocking(move || {
            let _turn = turn; // Held until the query ends, even if the caller has left.
            let connection = readers.get().map_err(Error::from)?;
            let _snapshot = connection.unchecked_transaction().map_err(Error::from)?;
            query(&Db::new(&connection))
        })
        .await
    }

    /// The usual way to write. Returns once the change is synced to disk.
    ///
    /// If `change` fails, all that it wrote is undone, and the rest of the batch goes on. If it succeeds, every cache
    /// is emptied, so it may change anything.
    pub async fn transaction<T, E>(
        &self,
        change: impl FnOnce(&mut Tx) -> std::result::Result<T, E> + Send + 'static,
    ) -> std::result::Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        self.submit(Urgency::Now, |tx| {
            let value = tx.atomically(change)?;
            tx.invalidate_caches();
            Ok(value)
        })
        .await
    }

    /// For busy paths that may refuse a request, such as publishing. Returns once the change is synced to disk.
    ///
    /// Nothing is undone if `change` fails. So it must make all its checks before its first write, and then write
    /// inside [`Tx::or_abort_batch`]. Caches are kept, unless it calls [`Tx::invalidate_caches`].
    pub async fn write_without_savepoint<T, E>(
        &self,
        change: impl FnOnce(&mut Tx) -> std::result::Result<T, E> + Send + 'static,
    ) -> std::result::Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        self.submit(Urgency::Now, change).await
    }

    /// For the server's own work, which can fail only if the database does, such as recording attempts. Returns once
    /// the change is synced to disk.
    ///
    /// If `work` fails, the whole batch is undone, and every caller in it gets [`Error::NotCommitted`]. Caches are
    /// kept, unless it calls [`Tx::invalidate_caches`].
    pub async fn write_or_abort_batch<T: Send + 'static>(
        &self,
        urgency: Urgency,
        work: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.submit(urgency, |tx| tx.or_abort_batch(work)).await
    }

    /// For a note that may be lost, such as when a token was last used. Returns at once.
    ///
    /// If `note` fails, nothing is undone and nobody is told, so it should be a single statement. Caches are kept.
    pub fn write_in_background(&self, note: impl FnOnce(&mut Tx) -> Result<()> + Send + 'static) {
        self.writer.send(Urgency::Now, note, drop);
    }

    async fn submit<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        urgency: Urgency,
        change: impl FnOnce(&mut Tx) -> std::result::Result<T, E> + Send + 'static,
    ) -> std::result::Result<T, E> {
        let (answer, answered) = oneshot::channel();
        self.writer.send(urgency, change, |result| drop(answer.send(result)));
        answered.await.map_err(|_| Error::NotCommitted)?
    }

    /// Call it after sleeping until a stored time. The writer notices that the clock was set back only when it has a
    /// job, so this gives it an empty one.
    pub fn check_clock(&self) {
        if self.clock.step_back(clock::Reading::now()).is_some() {
            self.write_in_background(|_| Ok(()));
        }
    }

    /// Waits until `query` finds something, asking again after each [`transaction`](Self::transaction).
    pub async fn wait_for<T: Send + 'static>(
        &self,
        query: impl Fn(&Db) -> Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T> {
        let mut revision = self.notifiers.revision.subscribe();
        loop {
            revision.mark_unchanged();
            if let Some(found) = self.read(query.clone()).await? {
                return Ok(found);
            }
            revision.changed().await.map_err(|_| Error::NotCommitted)?;
        }
    }

    /// Changes with every later commit that stores an event or includes a [`transaction`](Self::transaction).
    pub fn news(&self) -> watch::Receiver<()> {
        self.notifiers.news.subscribe()
    }

    /// Changes with every later commit that calls [`Tx::wake_alerts`].
    pub fn trouble(&self) -> watch::Receiver<()> {
        self.notifiers.trouble.subscribe()
    }

    /// Waits out the hold that a restore leaves. It polls, since another process may be the one to end the hold.
    pub async fn until_released(&self) {
        loop {
            if let Ok(installation) = self.read(installation::get).await
                && !installation.is_held
            {
                return;
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    /// Moves the WAL into the database file and empties it. Returns false if a reader was in the way.
    pub async fn empty_wal(&self) -> bool {
        self.writer.empty_wal().await
    }

    /// Commits what is waiting, moves the WAL into the database file and stops the writer.
    pub async fn close(&self) {
        self.writer.close().await;
    }
}
