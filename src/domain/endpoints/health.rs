//! Whether an endpoint is failing: it is while most of its recent attempts fail.
//!
//! The same record keeps the endpoint's *working clock*, which stands still while it is failing. The waits of
//! [owed deliveries](crate::domain::deliveries::owing) are measured on it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::domain::time::Timestamp;

/// However busy the endpoint is, only about this many of its last attempts matter.
const MOST_WEIGHT: f64 = 32.0;
/// The share of failures must cross the gap between these two, so an endpoint on the edge does not flap.
const FAILING_ABOVE: f64 = 2.0 / 3.0;
const WORKING_BELOW: f64 = 1.0 / 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Health {
    /// The weights of the attempts that count. They fade with time, and as newer ones come.
    failures: f64,
    successes: f64,
    counted_at: Timestamp,
    /// Since when every attempt that counts has failed.
    streak_from: Option<Timestamp>,
    failing_from: Option<Timestamp>,
    /// How far the working clock is behind the real one.
    lag_ms: i64,
    /// Rises when the failing ends, the URL changes or the endpoint is switched on. That makes every owed delivery
    /// due at once, without a write to any of them.
    round: i64,
    pub probing: Option<Probing>,
}

/// While an endpoint is failing and something is owed to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Probing {
    /// When the next probe is due.
    pub at: Timestamp,
    /// How many were asked for since the last that succeeded.
    pub probes: u32,
    /// The sum of their waits. Time in which the server was stopped is not in it.
    pub fruitless: Duration,
    /// Types take turns, in the order of their keys.
    pub next_type: i64,
}

impl Health {
    pub fn failing_from(&self) -> Option<Timestamp> {
        self.failing_from
    }

    pub fn is_failing(&self) -> bool {
        self.failing_from.is_some()
    }

    pub fn mostly_fails(&self) -> bool {
        self.failures > self.successes
    }

    /// False for an endpoint that has not been tried since it started afresh.
    pub fn is_known_to_work(&self) -> bool {
        !self.is_failing() && self.successes > self.failures
    }

    pub fn round(&self) -> i64 {
        self.round
    }

    pub fn working_clock(&self, now: Timestamp) -> Timestamp {
        Timestamp::from_millis(self.failing_from.unwrap_or(now).millis() - self.lag_ms)
    }

    /// Earlier attempts lose half of their weight in each span of `recent`.
    pub fn count(&mut self, has_failed: bool, now: Timestamp, recent: Duration) {
        let spans = now.since(self.counted_at).div_duration_f64(recent.max(Duration::from_millis(1)));
        let room_for_one_more = (MOST_WEIGHT - 1.0) / (self.failures + self.successes);
        let kept = 0.5_f64.powf(spans).min(room_for_one_more);
        self.failures *= kept;
        self.successes *= kept;
        self.counted_at = now;
        if has_failed {
            self.failures += 1.0;
            self.streak_from.get_or_insert(now);
        } else {
            self.successes += 1.0;
            self.streak_from = None;
        }
        self.judge(now);
    }

    /// After `recent` with no attempt, the last attempt alone decides. This is when, if that would change the verdict.
    pub fn review_at(&self, recent: Duration) -> Option<Timestamp> {
        let last_failed = self.streak_from.is_some();
        (last_failed != self.is_failing()).then(|| self.counted_at + recent)
    }

    pub fn review(&mut self, now: Timestamp, recent: Duration) {
        if self.review_at(recent).is_some_and(|due| due <= now) {
            let last_failed = self.streak_from.is_some();
            self.failures = if last_failed { 1.0 } else { 0.0 };
            self.successes = 1.0 - self.failures;
            self.judge(now);
        }
    }

    /// For a new URL, or on being switched on.
    pub fn start_afresh(&mut self, now: Timestamp) {
        self.failures = 0.0;
        self.successes = 0.0;
        self.streak_from = None;
        self.begin_round(now);
    }

    /// For when the real clock was set back. The working clock does not notice.
    pub fn move_back(&mut self, step: Duration) {
        let probe_at = self.probing.as_mut().map(|probing| &mut probing.at);
        let times = [Some(&mut self.counted_at), self.streak_from.as_mut(), self.failing_from.as_mut(), probe_at];
        for time in times.into_iter().flatten() {
            *time = *time - step;
        }
        self.lag_ms -= step.as_millis() as i64;
    }

    fn judge(&mut self, now: Timestamp) {
        let share = self.failures / (self.failures + self.successes);
        if !self.is_failing() && share > FAILING_ABOVE {
            self.failing_from = self.streak_from;
        } else if self.is_failing() && share < WORKING_BELOW {
            self.begin_round(now);
        }
    }

    fn begin_round(&mut self, now: Timestamp) {
        self.lag_ms = now.millis() - self.working_clock(now).millis();
        self.failing_from = None;
        self.probing = None;
        self.round += 1;
    }
}
