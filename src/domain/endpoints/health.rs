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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::time::{HOUR, MINUTE};

    const RECENT: Duration = MINUTE.saturating_mul(5);
    const SECOND: Duration = Duration::from_secs(1);
    const START: Timestamp = Timestamp::from_millis(1_800_000_000_000);

    /// Counts attempts a second apart: `x` for one that failed, `.` for one that succeeded.
    fn count(health: &mut Health, from: Timestamp, outcomes: &str) {
        for (seconds, outcome) in (0..).zip(outcomes.chars()) {
            health.count(outcome == 'x', from + SECOND * seconds, RECENT);
        }
    }

    fn after(outcomes: &str) -> Health {
        let mut health = Health::default();
        count(&mut health, START, outcomes);
        health
    }

    #[test]
    fn an_endpoint_is_failing_once_two_in_three_attempts_fail() {
        assert!(!after("...xxx").is_failing());
        assert!(!after("...xxxxx").is_failing());
        assert!(after("...xxxxxx").is_failing());
    }

    #[test]
    fn failing_is_dated_from_the_first_of_the_failures_in_a_row() {
        assert_eq!(after("...xxxxxx").failing_from(), Some(START + SECOND * 3));
    }

    #[test]
    fn failing_lasts_until_under_one_in_three_attempts_fail() {
        assert!(after("xxx...").is_failing());
        assert!(after("xxx.....").is_failing());
        assert!(after("xxx.......").is_known_to_work());
    }

    #[test]
    fn an_attempt_loses_half_its_weight_every_five_minutes() {
        let is_failing_after = |pause: Duration| {
            let mut health = after("...");
            count(&mut health, START + pause, "x");
            health.is_failing()
        };
        assert!(!is_failing_after(MINUTE * 10), "three successes weigh 3/4, so 4 in 7 failed");
        assert!(is_failing_after(MINUTE * 15), "three successes weigh 3/8, so 8 in 11 failed");
    }

    #[test]
    fn a_long_run_of_successes_does_not_hide_an_outage() {
        assert!(after(&(".".repeat(1_000) + &"x".repeat(40))).is_failing());
    }

    #[test]
    fn after_five_quiet_minutes_the_last_attempt_decides() {
        for (outcomes, ends_failing) in [("....x", true), ("xxxx.", false)] {
            let mut health = after(outcomes);
            let due = START + SECOND * 4 + MINUTE * 5;
            assert_eq!(health.review_at(RECENT), Some(due));
            health.review(due - SECOND, RECENT);
            assert_eq!(health.is_failing(), !ends_failing, "{outcomes}");
            health.review(due, RECENT);
            assert_eq!(health.is_failing(), ends_failing, "{outcomes}");
            assert_eq!(health.review_at(RECENT), None);
        }
    }

    #[test]
    fn the_working_clock_stands_still_while_the_endpoint_is_failing() {
        let mut health = after("x");
        assert_eq!(health.working_clock(START + HOUR), START);
        count(&mut health, START + HOUR * 2, ".");
        assert_eq!(health.working_clock(START + HOUR * 3), START + HOUR);
    }

    #[test]
    fn setting_the_real_clock_back_does_not_move_the_working_clock() {
        for outcomes in [".", "x"] {
            let mut health = after(outcomes);
            let before = health.working_clock(START + MINUTE);
            health.move_back(HOUR);
            assert_eq!(health.working_clock(START + MINUTE - HOUR), before, "{outcomes}");
        }
    }

    #[test]
    fn after_a_fresh_start_it_is_neither_failing_nor_known_to_work() {
        let mut health = after("xxx");
        health.start_afresh(START + MINUTE);
        assert!(!health.is_failing());
        assert!(!health.is_known_to_work());
    }
}
