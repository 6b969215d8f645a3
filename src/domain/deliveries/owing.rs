//! When a delivery that ran out of attempts is tried again.
//!
//! Such a delivery is *owed*. While its endpoint is failing it waits, and may be picked as a probe. Otherwise it gets
//! single *late attempts*, at doubling waits.

use std::time::Duration;

use super::retry::RetryPolicy;
use crate::domain::endpoints::health::Health;
use crate::domain::time::Timestamp;

/// Its times are on the endpoint's [working clock](Health::working_clock).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Debt {
    pub began: Timestamp,
    /// When the next late attempt is due, unless the endpoint has begun a new round since.
    pub due: Timestamp,
    /// The endpoint's [round](Health::round) when `due` was set.
    pub round: i64,
    /// How often the wait has doubled in this round.
    pub doublings: u32,
}

impl Debt {
    pub fn new(first_wait: Duration, health: &Health, now: Timestamp) -> Self {
        let began = health.working_clock(now);
        Self { began, due: began + first_wait, round: health.round(), doublings: 0 }
    }

    /// Makes the next late attempt due now, as when the last attempt went to a URL that has been replaced.
    pub fn due_at_once(self) -> Self {
        Self { round: self.round - 1, ..self }
    }

    /// When the next late attempt is due on the real clock, if the endpoint works until then.
    pub fn late_at(&self, health: &Health, now: Timestamp) -> Timestamp {
        if self.round < health.round() {
            return now;
        }
        now + self.due.since(health.working_clock(now))
    }

    /// `None` once the endpoint has worked for long enough without taking this delivery.
    pub fn after_failed_late_attempt(self, policy: &RetryPolicy, health: &Health, now: Timestamp) -> Option<Self> {
        let clock = health.working_clock(now);
        let end = self.began + policy.disable_after;
        if clock >= end {
            return None;
        }
        let doublings = if self.round < health.round() { 0 } else { self.doublings + 1 };
        let wait = policy.probe_interval.saturating_mul(2_u32.saturating_pow(doublings));
        Some(Self { due: end.min(clock + wait), round: health.round(), doublings, ..self })
    }
}
