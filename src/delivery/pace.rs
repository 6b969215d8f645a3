//! An endpoint's own limits on requests: how many at once, and how many a second.

use std::time::{Duration, Instant};

use crate::domain::endpoints::options::Options;

/// Timers are late by up to this much, which a fast endpoint may make up for.
const TIMER_SLACK: Duration = Duration::from_millis(2);

#[derive(Default)]
pub struct Pace {
    most_at_once: Option<usize>,
    spacing: Option<Duration>,
    /// When the last request was due to start.
    last_start: Option<Instant>,
}

impl Pace {
    pub fn of(options: &Options) -> Self {
        Self {
            most_at_once: options.max_concurrency.map(|most| most as usize),
            spacing: options.spacing(),
            last_start: None,
        }
    }

    /// Takes up changed options. A new rate counts from the last request.
    pub fn follow(&mut self, options: &Options) {
        *self = Self { last_start: self.last_start, ..Self::of(options) };
    }

    /// How long until the rate allows another request, if it does not `now`.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        let next_start = self.last_start? + self.spacing?;
        next_start.checked_duration_since(now)
    }

    pub fn has_place(&self, in_flight: usize) -> bool {
        self.most_at_once.is_none_or(|most| in_flight < most)
    }

    /// Waits for the rate, and takes the turn.
    pub async fn take_turn(shared: &tokio::sync::Mutex<Self>) {
        let mut pace = shared.lock().await;
        if let Some(wait) = pace.wait(Instant::now()) {
            tokio::time::sleep(wait).await;
        }
        pace.note_start(Instant::now());
    }

    /// Requests are spread evenly, since a burst is what a slow receiver cannot take.
    pub fn note_start(&mut self, now: Instant) {
        let Some(spacing) = self.spacing else { return };
        let Some(last_start) = self.last_start else {
            self.last_start = Some(now);
            return;
        };
        // At a high rate, late timers would cost much of it. So a request counts from when it was due, within reason.
        let slack = if spacing < TIMER_SLACK * 10 { TIMER_SLACK } else { Duration::ZERO };
        let was_due = last_start + spacing;
        self.last_start = Some(was_due.max(now - slack));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: Duration = Duration::from_millis(1);

    fn spaced(spacing: Duration) -> Pace {
        Pace { spacing: Some(spacing), ..Pace::default() }
    }

    #[test]
    fn without_limits_nothing_waits() {
        let mut pace = Pace::of(&Options::default());
        let now = Instant::now();
        pace.note_start(now);
        assert_eq!(pace.wait(now), None);
        assert!(pace.has_place(10_000));
    }

    #[test]
    fn no_more_than_the_limit_are_in_flight() {
        let pace = Pace { most_at_once: Some(3), ..Pace::default() };
        assert!(pace.has_place(2));
        assert!(!pace.has_place(3));
    }

    #[test]
    fn the_first_request_goes_at_once_and_the_next_waits_out_the_spacing() {
        let mut pace = spaced(100 * MILLISECOND);
        let start = Instant::now();
        assert_eq!(pace.wait(start), None);
        pace.note_start(start);
        assert_eq!(pace.wait(start + 30 * MILLISECOND), Some(70 * MILLISECOND));
        assert_eq!(pace.wait(start + 101 * MILLISECOND), None);
    }

    #[test]
    fn a_quiet_spell_earns_no_burst() {
        let mut pace = spaced(100 * MILLISECOND);
        let start = Instant::now();
        pace.note_start(start);
        let much_later = start + 60_000 * MILLISECOND;
        pace.note_start(much_later);
        assert_eq!(pace.wait(much_later), Some(100 * MILLISECOND));
    }

    #[test]
    fn a_high_rate_makes_up_for_a_late_timer_but_only_by_the_slack() {
        let spacing = 5 * MILLISECOND;
        for (lateness, made_up) in [(MILLISECOND, MILLISECOND), (50 * MILLISECOND, TIMER_SLACK)] {
            let mut pace = spaced(spacing);
            let start = Instant::now();
            pace.note_start(start);
            let second = start + spacing + lateness;
            pace.note_start(second);
            assert_eq!(pace.wait(second), Some(spacing - made_up));
        }
    }

    #[test]
    fn a_changed_rate_counts_from_the_last_request() {
        let mut pace = spaced(100 * MILLISECOND);
        let start = Instant::now();
        pace.note_start(start);
        pace.follow(&Options { rate_limit: Some(2.into()), ..Options::default() });
        assert_eq!(pace.wait(start), Some(500 * MILLISECOND));
    }
}
