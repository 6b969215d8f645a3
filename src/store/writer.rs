//! The one thread that writes. It takes every job that is waiting and commits them together, so
//! one sync of the disk serves them all, and nobody is answered before that sync.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{io, iter, mem};

use rusqlite::Connection;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{oneshot, watch};

use super::open::BUSY_TIMEOUT;
use super::rollups::Tallies;
use super::routes::Routes;
use super::tx::{Signal, Tx, WriterState};
use super::{Db, Error, Result};
use crate::domain::id::KeySequence;

/// Bounds how long the first job of a batch waits for the others.
const BATCH_JOBS: usize = 512;
const WAL_PATIENCE: Duration = Duration::from_millis(10);

/// Called after the commit. Dropping it instead tells the caller that nothing was stored.
type Reply = Box<dyn FnOnce()>;
type Job = Box<dyn FnOnce(&mut Tx) -> Reply + Send>;

enum Request {
    Job(Job),
    EmptyWal(oneshot::Sender<bool>),
    Close(oneshot::Sender<()>),
}

#[derive(Clone)]
pub(super) struct Writer(Sender<Request>);

impl Writer {
    pub fn start(
        connection: Connection,
        keys: KeySequence,
        signals: UnboundedSender<Vec<Signal>>,
        bells: Bells,
    ) -> io::Result<Self> {
        let (sender, requests) = mpsc::channel();
        crate::vital::spawn("writer", move || {
            let state = WriterState {
                keys,
                routes: Routes::default(),
                tallies: Tallies::default(),
                signals: Vec::new(),
                revised: false,
                has_events: false,
                stirred: false,
                spoiled: false,
            };
            Thread { connection, state, signals, bells }.run(&requests);
        })?;
        Ok(Self(sender))
    }

    /// `reply` is called after the commit, or never.
    pub fn send<R: 'static>(
        &self,
        change: impl FnOnce(&mut Tx) -> R + Send + 'static,
        reply: impl FnOnce(R) + Send + 'static,
    ) {
        let job: Job = Box::new(move |tx| {
            let result = change(tx);
            Box::new(move || reply(result))
        });
        self.0.send(Request::Job(job)).ok();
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
    bells: Bells,
}

/// What the writer rings after a commit, for whoever waits on the [`Store`](super::Store).
#[derive(Clone, Default)]
pub(super) struct Bells {
    /// Rises with every commit that includes a `write`.
    pub revision: watch::Sender<u64>,
    pub news: watch::Sender<()>,
    pub trouble: watch::Sender<()>,
}

impl Thread {
    fn run(mut self, requests: &Receiver<Request>) {
        let mut closing = None;
        while closing.is_none()
            && let Ok(first) = requests.recv()
        {
            let (mut jobs, mut wal_waiters) = (Vec::new(), Vec::new());
            for request in iter::once(first).chain(requests.try_iter()).take(BATCH_JOBS) {
                match request {
                    Request::Job(job) => jobs.push(job),
                    Request::EmptyWal(emptied) => wal_waiters.push(emptied),
                    Request::Close(closed) => closing = Some(closed),
                }
            }
            match self.commit(jobs) {
                Ok(replies) => self.announce(replies),
                Err(error) => self.abandon(&error),
            }
            for waiter in wal_waiters {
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

    fn commit(&mut self, jobs: Vec<Job>) -> Result<Vec<Reply>> {
        let mut tx = Tx { db: Db::new(&self.connection), state: &mut self.state };
        tx.run("BEGIN IMMEDIATE", [])?;
        let mut replies = Vec::with_capacity(jobs.len());
        for job in jobs {
            replies.push(job(&mut tx));
            // On a full or failing disk SQLite may end the transaction by itself.
            if tx.state.spoiled || self.connection.is_autocommit() {
                return Err(Error::NotCommitted);
            }
        }
        tx.flush()?;
        tx.run("COMMIT", [])?;
        Ok(replies)
    }

    /// Caches and lanes hear first, so that whoever is answered finds the change in force.
    fn announce(&mut self, replies: Vec<Reply>) {
        let revised = mem::take(&mut self.state.revised);
        if revised {
            self.bells.revision.send_modify(|revision| *revision += 1);
        }
        if mem::take(&mut self.state.has_events) || revised {
            self.bells.news.send_replace(());
        }
        if mem::take(&mut self.state.stirred) {
            self.bells.trouble.send_replace(());
        }
        if !self.state.signals.is_empty() {
            // Commands that only change the database have no dispatcher.
            self.signals.send(mem::take(&mut self.state.signals)).ok();
        }
        replies.into_iter().for_each(|reply| reply());
    }

    fn abandon(&mut self, error: &Error) {
        tracing::error!("a batch of writes was undone: {error}");
        self.state.signals.clear();
        self.state.routes.clear();
        self.state.tallies = Tallies::default();
        self.state.spoiled = false;
        self.bells.trouble.send_replace(());
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("ROLLBACK").expect("a writer that cannot roll back cannot go on");
        }
    }
}
