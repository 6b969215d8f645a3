//! The part of an endpoint's queue that its lane holds in memory, bounded in rows and bytes. The `deliveries` table
//! is the queue itself, so anything here can be forgotten and read again.
//!
//! New deliveries come straight from the writer while there is room. Once one does not fit, the lane is *behind*: it
//! ignores what the writer offers and reads from disk, in order, until it has caught up.
//!
//! An ordered endpoint holds one delivery at a time. It is always read from disk, once the last one is on record.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::mem;

use super::load::{Load, Room};
use super::turn::{self, Turn};
use crate::delivery::earliest;
use crate::domain::deliveries::delivery::Job;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::health::Health;
use crate::domain::id::{BulkId, DeliveryId, EndpointId, Id};
use crate::domain::time::Timestamp;
use crate::store::deliveries::queue;
use crate::store::{self, Db, Store};

const READY_ROWS: usize = 2_048;
/// Attempts stop while this many outcomes are unrecorded, since a restart would repeat them all.
const UNRECORDED_ROWS: usize = 2_048;
const LATE_ROWS: usize = 512;
/// A due time that has always passed.
const AT_ONCE: Option<Timestamp> = Some(Timestamp::from_millis(0));
const RESENDS_AT_ONCE: usize = 16;

pub struct Backlog {
    /// Resends, tests and probes, the most urgent last. They go before all else.
    resends: Vec<Job>,
    /// First attempts and due retries.
    ready: VecDeque<Job>,
    /// Owed deliveries that are due for a late attempt. They go when nothing is ready.
    late: VecDeque<Job>,
    /// Deliveries of a bulk send. They go last.
    bulk: VecDeque<Job>,

    /// Every delivery that is in those four, in flight or being recorded, and so must not be loaded again.
    taken: HashSet<DeliveryId>,
    /// The size of the bodies that are in those four or in flight.
    bytes: usize,

    /// The newest delivery whose first attempt has been loaded. Reading from disk goes on after it.
    cursor: DeliveryId,
    /// Whether the disk may hold something due that is not here.
    is_behind: bool,
    /// When the first retry that is still on disk is due.
    retry_at: Option<Timestamp>,
    /// When the first late attempt that is still on disk is due.
    late_at: Option<Timestamp>,
    allows_late: bool,

    /// Whether the disk may hold a resend that could start.
    resends_asked: bool,
    /// When one of these settles, another resend may be free to start.
    resends_seen: HashSet<DeliveryId>,

    is_ordered: bool,
    /// An ordered endpoint cannot go on without this bulk send's next batch.
    needs_batch: Option<BulkId>,
    /// At an ordered endpoint, whether it is the replays' turn or the line's.
    replays_first: bool,
}

impl Default for Backlog {
    /// Knows nothing yet, so it looks everywhere.
    fn default() -> Self {
        Self {
            ready: VecDeque::new(),
            late: VecDeque::new(),
            late_at: AT_ONCE,
            allows_late: false,
            bulk: VecDeque::new(),
            taken: HashSet::new(),
            bytes: 0,
            cursor: DeliveryId::from_key(0),
            is_behind: true,
            retry_at: None,
            resends_asked: true,
            resends_seen: HashSet::new(),
            resends: Vec::new(),
            is_ordered: false,
            needs_batch: None,
            replays_first: false,
        }
    }
}

impl Backlog {
    pub fn set_ordered(&mut self, is_ordered: bool) {
        if self.is_ordered != is_ordered {
            self.is_ordered = is_ordered;
            self.rewind();
        }
    }

    /// Has an ordered endpoint read again whose turn it is.
    pub fn recheck_line(&mut self) {
        if self.is_ordered {
            self.is_behind = true;
        }
        self.needs_batch = None;
    }

    /// Takes a new delivery from the writer, or leaves it to be read from disk in its turn.
    pub fn offer(&mut self, job: Job, budget: usize) {
        if self.is_ordered {
            self.is_behind = true;
            return;
        }
        let was_read_from_disk = job.delivery <= self.cursor || self.taken.contains(&job.delivery);
        if was_read_from_disk {
            return;
        }
        if self.is_behind || self.ready.len() >= READY_ROWS || self.bytes >= budget {
            self.is_behind = true;
            return;
        }
        self.cursor = job.delivery;
        self.take(&job);
        self.ready.push_back(job);
    }

    pub fn offer_from_bulk(&mut self, job: Job) {
        if !self.taken.contains(&job.delivery) && !self.is_ordered {
            self.take(&job);
            self.bulk.push_back(job);
        }
    }

    /// How many deliveries are still to start before a bulk send's next batch. `None` if no batch is wanted now.
    pub fn bulk_left(&self, budget: usize) -> Option<usize> {
        if self.is_ordered {
            return if self.needs_batch.is_some() { Some(0) } else { None };
        }
        // After a rewind, the last batch is on disk or in `ready`, so those count too.
        if self.is_behind || self.bytes > budget / 4 {
            return None;
        }
        Some(self.ready.len() + self.bulk.len())
    }

    pub fn needed_send(&self) -> Option<BulkId> {
        self.needs_batch
    }

    /// The job to start next. Unless the lane `takes_automatic` ones, that can only be a resend.
    pub fn next(&mut self, takes_automatic: bool) -> Option<Job> {
        if let Some(resend) = self.resends.pop() {
            return Some(resend);
        }
        let unrecorded = self.taken.len() - self.in_memory();
        if !takes_automatic || unrecorded >= UNRECORDED_ROWS {
            return None;
        }
        self.ready.pop_front().or_else(|| self.late.pop_front()).or_else(|| self.bulk.pop_front())
    }

    /// How many automatic attempts are loaded and have not started.
    fn in_memory(&self) -> usize {
        self.ready.len() + self.late.len() + self.bulk.len()
    }

    pub fn has_resend(&self) -> bool {
        !self.resends.is_empty()
    }

    /// How many automatic attempts wait to start. Nobody counts those on disk, so they are taken to be many.
    pub fn waiting(&self) -> usize {
        if self.is_behind { READY_ROWS } else { self.in_memory() }
    }

    pub fn is_idle(&self) -> bool {
        self.taken.is_empty()
    }

    /// An attempt has ended, and its body has left memory.
    pub fn sent(&mut self, bytes: usize) {
        self.bytes -= bytes;
    }

    /// An attempt is on record, so its delivery may be loaded again when it is due.
    pub fn settled(&mut self, delivery: DeliveryId, retry_at: Option<Timestamp>, late_at: Option<Timestamp>) {
        self.taken.remove(&delivery);
        self.retry_at = earliest(self.retry_at, retry_at);
        self.late_at = earliest(self.late_at, late_at);
        if self.resends_seen.remove(&delivery) {
            self.resends_asked = true;
        }
        self.recheck_line();
    }

    /// The resend takes the place of the automatic attempt that was ready, and the series goes on from it.
    pub fn expect_resend(&mut self, delivery: DeliveryId) {
        if let Some(replaced) = self.remove_automatic(delivery) {
            self.release(&replaced);
        }
        self.resends_asked = true;
    }

    fn remove_automatic(&mut self, delivery: DeliveryId) -> Option<Job> {
        for jobs in [&mut self.ready, &mut self.late, &mut self.bulk] {
            if let Some(position) = jobs.iter().position(|job| job.delivery == delivery) {
                return jobs.remove(position);
            }
        }
        None
    }

    /// Forgets all that has not started, since its rows may have changed.
    pub fn rewind(&mut self) {
        let mut forgotten = mem::take(&mut self.resends);
        forgotten.extend(mem::take(&mut self.ready));
        forgotten.extend(mem::take(&mut self.late));
        forgotten.extend(mem::take(&mut self.bulk));
        for job in &forgotten {
            self.release(job);
        }
        self.late_at = AT_ONCE;
        self.cursor = DeliveryId::from_key(0);
        self.is_behind = true;
        self.resends_asked = true;
        self.needs_batch = None;
    }

    pub fn shrink(&mut self) {
        self.ready.shrink_to_fit();
        self.late.shrink_to_fit();
        self.bulk.shrink_to_fit();
        self.taken.shrink_to_fit();
    }

    /// When the next retry or late attempt is due. What is overdue waits for room, which a signal announces.
    pub fn wake_at(&self, now: Timestamp) -> Option<Timestamp> {
        let retry_at = if self.is_behind { None } else { self.retry_at };
        let late_at = self.late_at.filter(|due| self.allows_late && *due > now);
        earliest(retry_at, late_at)
    }

    /// Late attempts go only while the endpoint works.
    pub fn allow_late(&mut self, is_allowed: bool, is_new_round: bool) {
        if !is_allowed && !self.late.is_empty() {
            self.rewind();
        }
        if is_new_round {
            self.late_at = AT_ONCE;
        }
        self.allows_late = is_allowed;
    }

    pub fn wants_late(&self, now: Timestamp, budget: usize) -> bool {
        let is_due = self.allows_late && self.late_at.is_some_and(|due| due <= now);
        if !is_due {
            return false;
        }
        if self.is_ordered {
            return self.is_idle();
        }
        self.late.len() <= LATE_ROWS / 4 && self.bytes <= budget / 4
    }

    pub async fn load_late(
        &mut self,
        store: &Store,
        endpoint: EndpointId,
        health: Health,
        budget: usize,
    ) -> store::Result<()> {
        let room = Room { rows: if self.is_ordered { 1 } else { LATE_ROWS }, bytes: (budget / 4).max(1) };
        let mut load = Load::besides(self.taken.clone());
        let read = move |db: &Db| -> store::Result<_> {
            let late_at = load.due_late(db, endpoint, &health, room)?;
            Ok((load.jobs, late_at))
        };
        let (jobs, late_at) = store.read(read).await?;
        self.late_at = late_at;
        for job in jobs {
            self.take(&job);
            self.late.push_back(Job { is_late: true, ..job });
        }
        Ok(())
    }

    /// A retry that is due puts the lane behind. A steady flow of new deliveries would otherwise keep it waiting.
    pub fn note_due_retries(&mut self, now: Timestamp) {
        if self.retry_at.is_some_and(|due| due <= now) {
            self.is_behind = true;
        }
    }

    pub fn wants_refill(&self, budget: usize) -> bool {
        if !self.is_behind {
            return false;
        }
        if self.is_ordered {
            return self.is_idle();
        }
        self.ready.len() <= READY_ROWS / 4 && self.bytes <= budget / 2
    }

    /// Loads due retries into half of the room, and first attempts into the rest.
    pub async fn refill(&mut self, store: &Store, endpoint: &Endpoint, budget: usize) -> store::Result<()> {
        if self.is_ordered {
            return self.refill_in_order(store, endpoint.clone()).await;
        }
        let room = Room { rows: READY_ROWS - self.ready.len(), bytes: budget.saturating_sub(self.bytes).max(2) };
        let endpoint = endpoint.clone();
        let mut cursor = self.cursor;
        let mut load = Load::besides(self.taken.clone());
        let read = move |db: &Db| -> store::Result<_> {
            let retry_at = load.due_retries(db, endpoint.id, room.half())?;
            let is_behind = load.first_attempts(db, &endpoint, &mut cursor, room)?;
            Ok((load.jobs, retry_at, is_behind, cursor))
        };
        let (jobs, retry_at, is_behind, cursor) = store.read(read).await?;
        self.retry_at = retry_at;
        self.is_behind = is_behind;
        self.cursor = cursor;
        for job in jobs {
            self.take(&job);
            self.ready.push_back(job);
        }
        Ok(())
    }

    async fn refill_in_order(&mut self, store: &Store, endpoint: Endpoint) -> store::Result<()> {
        let replays_first = self.replays_first;
        let Turn { job, wake_at, needs_batch } = store.read(move |db| turn::next(db, &endpoint, replays_first)).await?;
        self.is_behind = false;
        self.retry_at = wake_at;
        self.needs_batch = needs_batch;
        if let Some(job) = job {
            self.replays_first = !replays_first;
            self.take(&job);
            self.ready.push_back(job);
        }
        Ok(())
    }

    pub fn wants_resends(&self) -> bool {
        self.resends_asked
    }

    /// Loads the resends that can start now, and returns whether there are any. One whose delivery is in flight waits
    /// for that attempt to settle.
    pub async fn load_resends(&mut self, store: &Store, endpoint: EndpointId) -> store::Result<bool> {
        let taken = self.taken.clone();
        let read = move |db: &Db| -> store::Result<_> {
            let asked = queue::resends(db, endpoint, RESENDS_AT_ONCE)?;
            let mut jobs = Vec::new();
            for &id in &asked {
                if !taken.contains(&id) {
                    jobs.push(queue::job(db, id)?);
                }
            }
            Ok((asked, jobs))
        };
        let (asked, jobs) = store.read(read).await?;
        self.resends_asked = false;
        self.resends_seen.extend(asked);
        let found_some = !jobs.is_empty();
        for job in jobs {
            self.take(&job);
            self.resends.push(job);
        }
        self.resends.sort_by_key(|job| Reverse(job.resend));
        Ok(found_some)
    }

    fn release(&mut self, job: &Job) {
        self.taken.remove(&job.delivery);
        self.bytes -= job.payload.body.len();
    }

    fn take(&mut self, job: &Job) {
        self.taken.insert(job.delivery);
        self.bytes += job.payload.body.len();
    }
}
