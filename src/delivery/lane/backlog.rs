//! A lane's view of its queue. The table is the queue; this is a window on it, bounded in rows and bytes.
//!
//! New deliveries come straight from the writer while there is room. Once one is left behind, all
//! are read from disk, in order, until the lane has caught up.

use std::collections::{HashSet, VecDeque};

use super::load::Load;
use super::turn::{self, Turn};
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
    ready: VecDeque<Job>,
    /// Owed, and due for a late attempt: these let new events pass.
    late: VecDeque<Job>,
    late_at: Option<Timestamp>,
    allows_late: bool,
    /// From a bulk send: these go when nothing else is ready.
    bulk: VecDeque<Job>,
    /// Ready, in flight or being recorded, and so not to be loaded again.
    taken: HashSet<DeliveryId>,
    /// Of the bodies that are ready or in flight.
    bytes: usize,
    /// The newest first attempt that has been seen.
    cursor: DeliveryId,
    is_behind: bool,
    retry_at: Option<Timestamp>,
    resends_asked: bool,
    /// When one of these settles, another resend may be free to start.
    resends_seen: HashSet<DeliveryId>,
    /// Loaded, and waiting for their turn.
    resends: Vec<Job>,
    /// An ordered endpoint holds one delivery at a time, read from disk once the last is on record.
    is_ordered: bool,
    /// An ordered endpoint cannot go on without this bulk send's next batch.
    needs_batch: Option<BulkId>,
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
        if std::mem::replace(&mut self.is_ordered, is_ordered) != is_ordered {
            self.rewind();
        }
    }

    /// Has an ordered endpoint's line looked at again.
    pub fn recheck_line(&mut self) {
        self.is_behind |= self.is_ordered;
        self.needs_batch = None;
    }

    pub fn offer(&mut self, job: Job, budget: usize) {
        self.is_behind |= self.is_ordered;
        if job.delivery <= self.cursor || self.taken.contains(&job.delivery) {
            return;
        }
        self.is_behind |= self.ready.len() >= READY_ROWS || self.bytes >= budget;
        if !self.is_behind {
            self.cursor = job.delivery;
            self.take(&job);
            self.ready.push_back(job);
        }
    }

    pub fn offer_from_bulk(&mut self, job: Job) {
        if !self.taken.contains(&job.delivery) && !self.is_ordered {
            self.take(&job);
            self.bulk.push_back(job);
        }
    }

    /// How many of a bulk send's are still to start, if there is room in memory for more.
    pub fn bulk_left(&self, budget: usize) -> Option<usize> {
        if self.is_ordered {
            return self.needs_batch.map(|_| 0);
        }
        // After a rewind, the last batch is among those on disk or ready.
        (self.bytes <= budget / 4 && !self.is_behind).then_some(self.ready.len() + self.bulk.len())
    }

    pub fn needed_send(&self) -> Option<BulkId> {
        self.needs_batch
    }

    pub fn next(&mut self) -> Option<Job> {
        let unrecorded = self.taken.len() - self.in_memory() - self.resends.len();
        if unrecorded >= UNRECORDED_ROWS {
            return None;
        }
        self.ready.pop_front().or_else(|| self.late.pop_front()).or_else(|| self.bulk.pop_front())
    }

    fn in_memory(&self) -> usize {
        self.ready.len() + self.late.len() + self.bulk.len()
    }

    pub fn next_resend(&mut self) -> Option<Job> {
        self.resends.pop()
    }

    pub fn has_resend(&self) -> bool {
        !self.resends.is_empty()
    }

    /// Those on disk count as a full window.
    pub fn waiting(&self) -> usize {
        if self.is_behind { READY_ROWS } else { self.in_memory() }
    }

    pub fn is_idle(&self) -> bool {
        self.taken.is_empty()
    }

    pub fn sent(&mut self, bytes: usize) {
        self.bytes -= bytes;
    }

    pub fn settled(&mut self, delivery: DeliveryId, retry_at: Option<Timestamp>, late_at: Option<Timestamp>) {
        self.late_at = self.late_at.into_iter().chain(late_at).min();
        self.taken.remove(&delivery);
        self.recheck_line();
        self.retry_at = self.retry_at.into_iter().chain(retry_at).min();
        self.resends_asked |= self.resends_seen.remove(&delivery);
    }

    /// The resend takes the place of the automatic attempt that was ready, and the series goes on from it.
    pub fn expect_resend(&mut self, delivery: DeliveryId) {
        let remove = |jobs: &mut VecDeque<Job>| {
            jobs.iter().position(|job| job.delivery == delivery).and_then(|at| jobs.remove(at))
        };
        let replaced = [&mut self.ready, &mut self.late, &mut self.bulk].into_iter().find_map(remove);
        if let Some(job) = replaced {
            self.release(&job);
        }
        self.resends_asked = true;
    }

    /// Forgets what is ready, since its rows may have changed.
    pub fn rewind(&mut self) {
        let queues = [&mut self.ready, &mut self.late, &mut self.bulk].map(std::mem::take);
        let resends = std::mem::take(&mut self.resends);
        queues.iter().flatten().chain(&resends).for_each(|job| self.release(job));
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
        let late_at = self.late_at.filter(|due| self.allows_late && *due > now);
        self.retry_at.filter(|_| !self.is_behind).into_iter().chain(late_at).min()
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
        let has_room = self.late.len() <= LATE_ROWS / 4 && self.bytes <= budget / 4;
        let is_due = self.allows_late && self.late_at.is_some_and(|due| due <= now);
        is_due && if self.is_ordered { self.is_idle() } else { has_room }
    }

    pub async fn load_late(
        &mut self,
        store: &Store,
        endpoint: EndpointId,
        health: Health,
        budget: usize,
    ) -> store::Result<()> {
        let rows = if self.is_ordered { 1 } else { LATE_ROWS };
        let mut load = Load::besides(self.taken.clone());
        let read = move |db: &Db| -> store::Result<_> {
            let late_at = load.due_late(db, endpoint, &health, rows, (budget / 4).max(1))?;
            Ok((load.jobs, late_at))
        };
        let jobs;
        (jobs, self.late_at) = store.read(read).await?;
        for job in jobs {
            self.take(&job);
            self.late.push_back(Job { is_late: true, ..job });
        }
        Ok(())
    }

    pub fn wants_refill(&mut self, now: Timestamp, budget: usize) -> bool {
        // Due retries stop the flow of new deliveries, which would otherwise keep them waiting.
        self.is_behind |= self.retry_at.is_some_and(|due| due <= now);
        let has_room = self.ready.len() <= READY_ROWS / 4 && self.bytes <= budget / 2;
        self.is_behind && if self.is_ordered { self.is_idle() } else { has_room }
    }

    /// Loads due retries into half of the room, and first attempts into the rest.
    pub async fn refill(&mut self, store: &Store, endpoint: &Endpoint, budget: usize) -> store::Result<()> {
        if self.is_ordered {
            return self.refill_in_order(store, endpoint.clone()).await;
        }
        let (rows, bytes) = (READY_ROWS - self.ready.len(), budget.saturating_sub(self.bytes).max(2));
        let mut load = Load::besides(self.taken.clone());
        let (endpoint, mut cursor) = (endpoint.clone(), self.cursor);
        let read = move |db: &Db| -> store::Result<_> {
            let retry_at = load.due_retries(db, &endpoint, rows / 2, bytes / 2)?;
            let is_behind = load.first_attempts(db, &endpoint, &mut cursor, rows, bytes)?;
            Ok((load.jobs, retry_at, is_behind, cursor))
        };
        let jobs;
        (jobs, self.retry_at, self.is_behind, self.cursor) = store.read(read).await?;
        jobs.iter().for_each(|job| self.take(job));
        self.ready.extend(jobs);
        Ok(())
    }

    async fn refill_in_order(&mut self, store: &Store, endpoint: Endpoint) -> store::Result<()> {
        let replays_first = self.replays_first;
        let Turn { job, wake_at, needs_batch } = store.read(move |db| turn::next(db, &endpoint, replays_first)).await?;
        self.replays_first ^= job.is_some();
        (self.is_behind, self.retry_at, self.needs_batch) = (false, wake_at, needs_batch);
        job.iter().for_each(|job| self.take(job));
        self.ready.extend(job);
        Ok(())
    }

    pub fn wants_resends(&self) -> bool {
        self.resends_asked
    }

    /// Loads the resends that can start now, and returns whether there are any. One whose delivery is in flight waits for that attempt to settle.
    pub async fn load_resends(&mut self, store: &Store, endpoint: &Endpoint) -> store::Result<bool> {
        let (endpoint, taken) = (endpoint.id, self.taken.clone());
        let read = move |db: &Db| -> store::Result<(_, Vec<Job>)> {
            let asked = queue::resends(db, endpoint, RESENDS_AT_ONCE)?;
            let jobs = asked
                .iter()
                .filter(|id| !taken.contains(id))
                .map(|id| queue::job(db, *id))
                .collect::<Result<_, _>>()?;
            Ok((asked, jobs))
        };
        let (asked, jobs) = store.read(read).await?;
        self.resends_asked = false;
        self.resends_seen.extend(asked);
        jobs.iter().for_each(|job| self.take(job));
        let any = !jobs.is_empty();
        self.resends.extend(jobs);
        self.resends.sort_by_key(|job| std::cmp::Reverse(job.resend));
        Ok(any)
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
