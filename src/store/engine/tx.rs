//! A write in progress, and what it tells the dispatcher once it is committed.

use std::ops::Deref;

use tokio::sync::{mpsc, oneshot};

use super::recipient_cache::RecipientCache;
use super::tallies::Tallies;
use crate::domain::deliveries::delivery::Job;
use crate::domain::endpoints::health::Health;
use crate::domain::id::{DeliveryId, EndpointId, Id, KeySequence};
use crate::domain::time::Timestamp;
use crate::store::{Db, Error, Result};

/// One message per commit, in the order of the commits. Lanes rely on that order.
pub type Signals = mpsc::UnboundedReceiver<Vec<Signal>>;

pub enum Signal {
    Lane(EndpointId, LaneSignal),
    /// The health check, asking for a sign of life.
    Probe(oneshot::Sender<()>),
}

pub enum LaneSignal {
    /// A new delivery, for an event that was just published.
    Queued(Job),
    /// Put in the queue by a bulk send, to go when nothing newer is waiting.
    Requeued(Job),
    /// A bulk send's batch is stored.
    BatchQueued {
        /// Whether any of the endpoint's bulk sends has more to queue.
        more: bool,
    },
    /// An attempt is on record.
    Settled {
        delivery: DeliveryId,
        retry_at: Option<Timestamp>,
        /// When it is worth looking for a late attempt, if the delivery is owed.
        late_at: Option<Timestamp>,
    },
    /// The endpoint's health, as it was just saved.
    Health(Health),
    /// A resend, test or probe waits on disk.
    ResendAsked(DeliveryId),
    /// The endpoint or its queue changed, and must be read again.
    Changed,
}

/// What the writer keeps between jobs.
pub(in crate::store) struct WriterState {
    pub keys: KeySequence,
    pub recipient_cache: RecipientCache,
    pub tallies: Tallies,
    pub signals: Vec<Signal>,
    /// Whether this batch may have changed something that is cached.
    pub caches_are_stale: bool,
    /// Whether this batch stored an event.
    pub has_events: bool,
    /// Whether this batch did something that an alert may come of.
    pub alerts_may_be_due: bool,
    /// Whether a job left changes behind that cannot be undone alone.
    pub is_aborted: bool,
}

impl WriterState {
    pub fn new(keys: KeySequence) -> Self {
        Self {
            keys,
            recipient_cache: RecipientCache::default(),
            tallies: Tallies::default(),
            signals: Vec::new(),
            caches_are_stale: false,
            has_events: false,
            alerts_may_be_due: false,
            is_aborted: false,
        }
    }
}

pub struct Tx<'w> {
    pub(in crate::store) db: Db<'w>,
    pub(in crate::store) state: &'w mut WriterState,
}

impl<'w> Deref for Tx<'w> {
    type Target = Db<'w>;

    fn deref(&self) -> &Db<'w> {
        &self.db
    }
}

impl Tx<'_> {
    /// A new id and the time that goes with it.
    pub fn new_id<I: Id>(&mut self) -> (I, Timestamp) {
        let now = jiff::Timestamp::now();
        let key = self.state.keys.next(now);
        self.state.tallies.note_key_lead(key / 1_000 - now.as_millisecond());
        (I::from_key(key), now.into())
    }

    pub fn signal(&mut self, signal: Signal) {
        self.state.signals.push(signal);
    }

    pub fn signal_lane(&mut self, endpoint: EndpointId, signal: LaneSignal) {
        self.signal(Signal::Lane(endpoint, signal));
    }

    /// Empties the caches and wakes whoever waits for a change.
    pub fn invalidate_caches(&mut self) {
        self.state.recipient_cache.clear();
        self.state.caches_are_stale = true;
    }

    /// After the commit, wakes the task that looks for something to alert people of.
    pub fn wake_alerts(&mut self) {
        self.state.alerts_may_be_due = true;
    }

    /// Runs `change` in a savepoint: if it fails, its rows, counts and signals are undone.
    pub fn atomically<T, E: From<Error>>(
        &mut self,
        change: impl FnOnce(&mut Self) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.flush()?;
        self.run("SAVEPOINT job", [])?;
        let signals_before = self.state.signals.len();
        let result = change(self);
        if result.is_err() {
            self.state.signals.truncate(signals_before);
            self.state.tallies = Tallies::default();
            self.state.recipient_cache.clear();
            self.or_abort_batch(|tx| tx.run("ROLLBACK TO job", []))?;
        }
        self.or_abort_batch(|tx| tx.run("RELEASE job", []))?;
        result
    }

    /// Writes the running totals that were so far added up only in memory.
    pub(in crate::store) fn flush(&mut self) -> Result<()> {
        let tallies = std::mem::take(&mut self.state.tallies);
        self.or_abort_batch(|tx| tallies.write(tx))
    }

    /// Runs `step`. If it fails, the whole batch is rolled back, since what it had written cannot be undone alone.
    pub fn or_abort_batch<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        step(self).inspect_err(|error| {
            tracing::error!("a write failed: {error}");
            self.state.is_aborted = true;
        })
    }
}
