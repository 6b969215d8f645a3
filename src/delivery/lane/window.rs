//! How many requests an endpoint gets at once.
//!
//! It starts small, since a wide start is a storm of TLS handshakes, grows while it is full and
//! succeeding, and halves when the receiver struggles.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::domain::deliveries::attempt::{Attempt, Failure};

const SMALLEST: usize = 2;
const LARGEST: usize = 128;
/// What a receiver may get however quickly it answers. More would only queue up there.
const NEARBY: RangeInclusive<usize> = 8..=32;
/// The same for all quick receivers together.
const ALL_NEARBY: usize = 128;
/// A short queue goes a few at a time, which leaves the cores work to do while the disk syncs.
const WAITING_PER_PLACE: usize = 16;

pub struct Window {
    size: usize,
    /// The quickest success so far, which stands for the receiver's distance.
    fastest_ms: u32,
}

impl Default for Window {
    fn default() -> Self {
        Self { size: SMALLEST, fastest_ms: u32::MAX }
    }
}

impl Window {
    pub fn size(&self) -> usize {
        self.size
    }

    /// `busy` tells how long the dispatcher was at work during the attempt, `waiting` how many deliveries wait for a
    /// place, and `shares` among how many lanes the places for quick receivers are divided.
    pub fn learn(&mut self, attempt: &Attempt, busy: Duration, waiting: usize, shares: usize) {
        match attempt.failure {
            None => self.learn_from_success(attempt.duration_ms, busy, waiting, shares),
            Some(Failure::Timeout | Failure::Network(..) | Failure::Http(429 | 502..=504)) => {
                self.size = SMALLEST.max(self.size / 2);
            }
            // Any other failure says nothing of how much the receiver can take.
            Some(_) => {}
        }
    }

    /// Moves one place towards the size that is useful.
    fn learn_from_success(&mut self, duration_ms: u32, busy: Duration, waiting: usize, shares: usize) {
        self.fastest_ms = self.fastest_ms.min(duration_ms);
        // Only time spent waiting for the receiver can be overlapped, and a busy dispatcher makes it look longer.
        let waited_ms = self.fastest_ms.min(duration_ms.saturating_sub(busy.as_millis() as u32));
        let nearby = (ALL_NEARBY / shares).min(waiting / WAITING_PER_PLACE).clamp(*NEARBY.start(), *NEARBY.end());
        // A place for each millisecond of waiting carries 1,000 requests a second. This aims at 1,500.
        let useful = (waited_ms as usize * 3 / 2).clamp(nearby, LARGEST);
        if useful < self.size {
            self.size -= 1;
        } else if useful > self.size && waiting > 0 {
            self.size += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::deliveries::attempt::{AttemptKind, NetworkCause};
    use crate::domain::time::Timestamp;

    const LONG_QUEUE: usize = 2_000;

    fn attempt(duration_ms: u32, failure: Option<Failure>) -> Attempt {
        Attempt {
            started_at: Timestamp::from_millis(0),
            duration_ms,
            response_status: None,
            response_body: None,
            failure,
            kind: AttemptKind::Automatic,
            url: None,
            location: None,
            destination: None,
            template: None,
        }
    }

    /// A window after so many like successes that it has stopped changing.
    fn after_successes(duration_ms: u32, busy_ms: u64, waiting: usize, shares: usize) -> Window {
        let mut window = Window::default();
        for _ in 0..LARGEST * 2 {
            window.learn(&attempt(duration_ms, None), Duration::from_millis(busy_ms), waiting, shares);
        }
        window
    }

    #[test]
    fn it_starts_small_and_gains_one_place_with_each_success() {
        let mut window = Window::default();
        for size in 2..10 {
            assert_eq!(window.size(), size);
            window.learn(&attempt(100, None), Duration::ZERO, LONG_QUEUE, 1);
        }
    }

    #[test]
    fn it_does_not_grow_while_nothing_waits() {
        assert_eq!(after_successes(100, 0, 0, 1).size(), SMALLEST);
    }

    #[test]
    fn a_more_distant_receiver_gets_more_places_up_to_a_limit() {
        assert_eq!(after_successes(1, 0, LONG_QUEUE, 1).size(), 32);
        assert_eq!(after_successes(40, 0, LONG_QUEUE, 1).size(), 60);
        assert_eq!(after_successes(5_000, 0, LONG_QUEUE, 1).size(), LARGEST);
    }

    #[test]
    fn a_quick_receiver_gets_fewer_when_its_queue_is_short_or_many_lanes_work() {
        assert_eq!(after_successes(1, 0, 10, 1).size(), 8);
        assert_eq!(after_successes(1, 0, LONG_QUEUE, 8).size(), 16);
        assert_eq!(after_successes(1, 0, LONG_QUEUE, 100).size(), 8);
    }

    #[test]
    fn a_busy_dispatcher_is_not_taken_for_distance() {
        assert_eq!(after_successes(100, 99, LONG_QUEUE, 1).size(), 32);
    }

    #[test]
    fn a_receiver_that_slows_down_gets_no_more_places() {
        let mut window = after_successes(40, 0, LONG_QUEUE, 1);
        window.learn(&attempt(4_000, None), Duration::ZERO, LONG_QUEUE, 1);
        assert_eq!(window.size(), 60);
    }

    #[test]
    fn it_gives_up_places_that_are_no_longer_useful_one_at_a_time() {
        let mut window = after_successes(40, 0, LONG_QUEUE, 1);
        window.learn(&attempt(1, None), Duration::ZERO, LONG_QUEUE, 1);
        assert_eq!(window.size(), 59);
    }

    #[test]
    fn it_halves_when_the_receiver_struggles_but_never_closes() {
        let refused = Failure::Network(NetworkCause::Refused, String::new());
        for failure in [Failure::Timeout, refused, Failure::Http(429), Failure::Http(502), Failure::Http(504)] {
            let mut window = after_successes(1, 0, LONG_QUEUE, 1);
            for size in [16, 8, 4, 2, 2] {
                window.learn(&attempt(1, Some(failure.clone())), Duration::ZERO, LONG_QUEUE, 1);
                assert_eq!(window.size(), size, "after {failure}");
            }
        }
    }

    #[test]
    fn other_failures_leave_it_as_it_is() {
        let mut window = after_successes(1, 0, LONG_QUEUE, 1);
        for failure in [Failure::Http(404), Failure::Http(500), Failure::SecretUnreadable] {
            window.learn(&attempt(1, Some(failure)), Duration::ZERO, LONG_QUEUE, 1);
            assert_eq!(window.size(), 32);
        }
    }
}
