//! Notices that the clock was set back, and moves every wait back with it.
//!
//! Waits are stored as times of day, so that they outlast a restart. Left alone, each would grow by as much as the
//! clock lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use const_format::formatcp;
use parking_lot::Mutex;
use rusqlite::params;

use crate::domain::id::EndpointId;
use crate::domain::time::Timestamp;
use crate::store::engine::codes::RETRYING;
use crate::store::{Db, LaneSignal, Result, Tx, endpoints};

/// A smaller step delays nothing that anyone would notice.
const SMALLEST_STEP: Duration = Duration::from_secs(1);

/// The time of day, together with that of a clock which nobody can set.
#[derive(Clone, Copy)]
pub(in crate::store) struct Reading {
    wall: Timestamp,
    steady: Instant,
}

impl Reading {
    pub fn now() -> Self {
        Self { steady: Instant::now(), wall: Timestamp::now() }
    }
}

/// Holds the reading that the stored waits agree with. Only a server has one.
#[derive(Clone, Default)]
pub(in crate::store) struct ClockWatch(Option<Arc<Mutex<Reading>>>);

impl ClockWatch {
    pub fn start(db: &Db) -> Result<Self> {
        let wall = db.value("SELECT clock_at FROM installation", [])?;
        Ok(Self(Some(Arc::new(Mutex::new(Reading { wall, steady: Instant::now() })))))
    }

    /// By how much the clock has been set back, if it has.
    pub fn step_back(&self, now: Reading) -> Option<Duration> {
        let last = *self.0.as_ref()?.lock();
        let expected = last.wall + now.steady.saturating_duration_since(last.steady);
        let step = expected.since(now.wall);
        (step >= SMALLEST_STEP).then_some(step)
    }

    /// Keeps the reading for the next start. It changes the row at most once a second.
    pub fn save(&self, tx: &Tx, reading: Reading) -> Result<()> {
        if self.0.is_some() {
            tx.run("UPDATE installation SET clock_at = ?1 WHERE abs(clock_at - ?1) >= 1000", [reading.wall])?;
        }
        Ok(())
    }

    /// Makes `reading` the one to compare with. Call it once the waits that agree with it are committed.
    pub fn accept(&self, reading: Reading) {
        if let Some(last) = &self.0 {
            *last.lock() = reading;
        }
    }
}

pub(super) fn move_waits_back(tx: &mut Tx, step: Duration) -> Result<()> {
    tracing::warn!("the clock was set back by {} s; retries, probes and alerts keep their waits", step.as_secs());
    let millis = step.as_millis() as i64;
    for sql in [
        formatcp!(
            "UPDATE deliveries INDEXED BY deliveries_by_due_time
             SET status_at = status_at - ?1
             WHERE status = {RETRYING}"
        ),
        "UPDATE endpoints
         SET hold_until = hold_until - ?1, fresh_since = fresh_since - ?1,
             failing_since = failing_since - ?1, disabled_at = disabled_at - ?1",
        "UPDATE watches
         SET told_at = told_at - ?1, lost_since = lost_since - ?1, digested_at = digested_at - ?1",
        "UPDATE alert_messages INDEXED BY alert_messages_waiting
         SET due_at = due_at - ?1
         WHERE due_at IS NOT NULL",
        "UPDATE installation
         SET expiry_warned_at = expiry_warned_at - ?1, expiry_due_at = expiry_due_at - ?1",
        "UPDATE bulk_sends
         SET ended_at = ended_at - ?1",
    ] {
        tx.run(sql, [millis])?;
    }
    for id in tx.values::<EndpointId>("SELECT id FROM endpoints WHERE NOT removed", [])? {
        let mut health = endpoints::get(tx, id)?.health;
        health.move_back(step);
        tx.run("UPDATE endpoints SET health = ? WHERE id = ?", params![health, id])?;
        tx.signal_lane(id, LaneSignal::Changed);
    }
    tx.wake_alerts();
    Ok(())
}
