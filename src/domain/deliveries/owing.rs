//! When a delivery that ran out of attempts is tried again.
//!
//! Such a delivery is *owed*. While its endpoint is failing it waits, and may be picked as a probe. Otherwise it gets
//! single *late attempts*, at doubling waits.

use std::time::Duration;

use super::delivery::NextTry;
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

    /// Nothing goes before `hold_until`, if the receiver has asked for a pause.
    pub fn next_try(&self, health: &Health, hold_until: Option<Timestamp>, now: Timestamp) -> NextTry {
        let earliest = hold_until.unwrap_or_default();
        if health.is_failing() {
            return NextTry::WhenBack { probe_at: health.probing.map(|probing| probing.at.max(earliest)) };
        }
        NextTry::At(self.late_at(health, now).max(earliest))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::time::{HOUR, MINUTE};

    const START: Timestamp = Timestamp::from_millis(1_800_000_000_000);

    fn policy() -> RetryPolicy {
        RetryPolicy { schedule: Vec::new(), disable_after: HOUR * 72, probe_interval: MINUTE * 5, recent: MINUTE * 5 }
    }

    fn new_debt(health: &Health) -> Debt {
        Debt::new(policy().probe_interval, health, START)
    }

    /// Fails every late attempt until the owing ends, and returns how many minutes after `from` each was made.
    fn late_attempts(debt: Debt, health: &Health, from: Timestamp) -> Vec<u64> {
        let mut minutes = Vec::new();
        let mut now = from;
        let mut owed = Some(debt);
        while let Some(debt) = owed {
            assert!(minutes.len() < 100, "the owing does not end");
            now = debt.late_at(health, now);
            minutes.push(now.since(from).as_secs() / 60);
            owed = debt.after_failed_late_attempt(&policy(), health, now);
        }
        minutes
    }

    #[test]
    fn late_attempts_wait_5_10_and_20_minutes() {
        let health = Health::default();
        assert_eq!(late_attempts(new_debt(&health), &health, START)[..3], [5, 15, 35]);
    }

    #[test]
    fn owing_ends_after_72_hours_of_the_endpoint_working() {
        let health = Health::default();
        assert_eq!(late_attempts(new_debt(&health), &health, START).last(), Some(&(72 * 60)));
    }

    #[test]
    fn the_end_of_an_outage_brings_an_attempt_at_once_and_its_length_does_not_count() {
        let mut health = Health::default();
        health.count(true, START, policy().recent);
        let debt = new_debt(&health);
        let back_at = START + HOUR * 70;
        health.count(false, back_at, policy().recent);

        let minutes = late_attempts(debt, &health, back_at);
        assert_eq!(minutes[..4], [0, 5, 15, 35]);
        assert_eq!(minutes.last(), Some(&(72 * 60)));
    }

    #[test]
    fn a_new_url_brings_an_attempt_at_once_and_starts_the_waits_over() {
        let mut health = Health::default();
        let now = START + MINUTE * 5;
        let debt = new_debt(&health).after_failed_late_attempt(&policy(), &health, now).unwrap();
        health.start_afresh(now);
        assert_eq!(late_attempts(debt, &health, now)[..3], [0, 5, 15]);
    }

    #[test]
    fn one_delivery_can_be_made_due_at_once() {
        let health = Health::default();
        assert_eq!(new_debt(&health).due_at_once().late_at(&health, START), START);
    }
}
