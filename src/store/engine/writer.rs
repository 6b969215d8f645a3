//! The one thread that writes. It commits jobs together, so that
//! one sync of the disk serves them all, and nobody is answered before that sync.

use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{io, mem};

use rusqlite::Connection;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{oneshot, watch};

use super::clock::{self, ClockWatch, Reading};
use super::db::BUSY_TIMEOUT;
use super::intake::{Intake, Job, Reply, Request, Urgency};
use super::tallies::Tallies;
use super::tx::{Signal, Tx, WriterState};
use crate::domain::id::KeySequence;
use crate::store::{Db, Error, Result, installation};

const WAL_PATIENCE: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub(in crate::store) struct Writer(Sender<Request>);

impl Writer {
    pub fn start(
        connection: Connection,
        keys: KeySequence,
        signals: UnboundedSender<Vec<Signal>>,
        notifiers: Notifiers,
        clock: ClockWatch,
    ) -> io::Result<Self> {
        let (sender, requests) = mpsc::channel();
        crate::runtime::threads::spawn("writer", move || {
            let state = WriterState::new(keys);
            Thread { connection, state, signals, notifiers, clock, data_version: 0 }.run(Intake::new(requests));
        })?;
        Ok(Self(sender))
    }

    /// `reply` is called after the commit, or never.
    pub fn send<R: 'static>(
        &self,
        urgency: Urgency,
        change: impl FnOnce(&mut Tx) -> R + Send + 'static,
        reply: impl FnOnce(R) + Send + 'static,
    ) {
        let job: Job = Box::new(move |tx| {
            let result = change(tx);
            Box::new(move || reply(result))
        });
        self.0.send(Request::Job(job, urgency)).ok();
    }

    pub async fn empty_wal(&self) -> bool {
        let (emptied, wait) = oneshot::channel();
        self.0.send(Request::EmptyWal(emptied)).is_ok() && wait.await == Ok(true)
    }

    pub async fn close(&self) {
        let (closed, wait) = oneshot::channel();
        if self.0.send(Request::Close(closed)).is_ok() {
            wait.await.ok();
        }
    }
}

struct Thread {
    connection: Connection,
    state: WriterState,
    signals: UnboundedSender<Vec<Signal>>,
    notifiers: Notifiers,
    clock: ClockWatch,
    data_version: i64,
}

/// How the writer tells of a commit to whoever waits on the [`Store`](crate::store::Store).
#[derive(Clone, Default)]
pub(in crate::store) struct Notifiers {
    /// Rises with every commit that makes the caches stale.
    pub revision: watch::Sender<u64>,
    /// Changes with the revision, and with every commit that stores an event.
    pub news: watch::Sender<()>,
    /// Changes when an alert may be due, and when a batch fails.
    pub trouble: watch::Sender<()>,
}

impl Thread {
    fn run(mut self, mut intake: Intake) {
        while intake.begin_batch() {
            match self.commit(&mut intake) {
                Ok((replies, commit_time)) => {
                    intake.end_batch(commit_time);
                    self.announce(replies);
                }
                Err(error) => {
                    intake.end_batch(Duration::ZERO);
                    self.abandon(&error);
                }
            }
            for waiter in intake.wal_waiters.drain(..) {
                waiter.send(self.empty_wal().unwrap_or(false)).ok();
            }
        }
        if let Err(error) = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)") {
            tracing::warn!("the WAL was left as it is: {error}");
        }
    }

    /// Writes stand still meanwhile, so it waits for readers only briefly.
    fn empty_wal(&self) -> rusqlite::Result<bool> {
        self.connection.busy_timeout(WAL_PATIENCE)?;
        let was_busy = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!was_busy?)
    }

    /// Runs one batch of jobs. Returns their replies, and how long the commit itself took.
    fn commit(&mut self, intake: &mut Intake) -> Result<(Vec<Reply>, Duration)> {
        let mut tx = Tx { db: Db::new(&self.connection), state: &mut self.state };
        tx.run("BEGIN IMMEDIATE", [])?;
        // SQLite raises this number whenever another process has committed.
        let data_version = tx.value("PRAGMA data_version", [])?;
        if data_version != self.data_version {
            self.data_version = data_version;
            tx.invalidate_caches();
            let last_key = installation::last_key(&tx)?;
            tx.state.keys.skip_past(last_key);
        }
        let changes_before = self.connection.total_changes();
        let reading = Reading::now();
        let step_back = self.clock.step_back(reading);
        if let Some(step) = step_back {
            clock::move_waits_back(&mut tx, step)?;
        }
        let mut replies = Vec::new();
        while let Some(job) = intake.next_job() {
            replies.push(job(&mut tx));
            // On a full or failing disk SQLite may end the transaction by itself.
            if tx.state.is_aborted || self.connection.is_autocommit() {
                return Err(Error::NotCommitted);
            }
        }
        tx.flush()?;
        // A batch that wrote nothing must stay so: it costs no sync, and works on a full disk.
        if step_back.is_some() || self.connection.total_changes() != changes_before {
            self.clock.save(&tx, reading)?;
        }
        let began = Instant::now();
        tx.run("COMMIT", [])?;
        self.clock.accept(reading);
        Ok((replies, began.elapsed()))
    }

    /// Caches and lanes hear first, so that whoever is answered finds the change in force.
    fn announce(&mut self, replies: Vec<Reply>) {
        let caches_are_stale = mem::take(&mut self.state.caches_are_stale);
        if caches_are_stale {
            self.notifiers.revision.send_modify(|revision| *revision += 1);
        }
        if mem::take(&mut self.state.has_events) || caches_are_stale {
            self.notifiers.news.send_replace(());
        }
        if mem::take(&mut self.state.alerts_may_be_due) {
            self.notifiers.trouble.send_replace(());
        }
        if !self.state.signals.is_empty() {
            // Commands that only change the database have no dispatcher.
            self.signals.send(mem::take(&mut self.state.signals)).ok();
        }
        for reply in replies {
            reply();
        }
    }

    fn abandon(&mut self, error: &Error) {
        tracing::error!("a batch of writes was undone: {error}");
        self.state.signals.clear();
        self.state.recipient_cache.clear();
        self.state.tallies = Tallies::default();
        self.state.is_aborted = false;
        self.notifiers.trouble.send_replace(());
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("ROLLBACK").expect("a writer that cannot roll back cannot go on");
        }
    }
}
