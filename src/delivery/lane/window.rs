//! How many requests an endpoint gets at once.
//!
//! It starts small, since a wide start is a storm of TLS handshakes, grows while it is full and
//! succeeding, and halves when the receiver struggles.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::domain::deliveries::attempt::{Attempt, Failure};

const SMALLEST: usize = 2;
/// Enough for receivers nearby, where more would only queue up: for one, and for all together.
const NEARBY: RangeInclusive<usize> = 8..=32;
const ALL_NEARBY: usize = 128;
/// A short queue goes a few at a time, which leaves the cores work to do while the disk syncs.
const WAITING_PER_PLACE: usize = 16;
const LARGEST: usize = 128;

pub struct Window {
    size: usize,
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

    /// `waiting` tells how many deliveries wait for a place, and `busy` how long the dispatcher was
    /// at work during the attempt.
    pub fn learn(&mut self, attempt: &Attempt, busy: Duration, waiting: usize, lanes_at_work: usize) {
        match attempt.failure {
            None => {
                self.fastest_ms = self.fastest_ms.min(attempt.duration_ms);
                // Only waiting can be overlapped. A busy dispatcher makes every receiver look distant.
                let waited_ms = self.fastest_ms.min(attempt.duration_ms.saturating_sub(busy.as_millis() as u32));
                // A place for each millisecond carries 1,000 requests a second.
                let nearby =
                    (ALL_NEARBY / lanes_at_work).min(waiting / WAITING_PER_PLACE).clamp(*NEARBY.start(), *NEARBY.end());
                let useful = (waited_ms as usize * 3 / 2).clamp(nearby, LARGEST);
                self.size = useful.clamp(self.size - 1, self.size + usize::from(waiting > 0));
            }
            Some(Failure::Timeout | Failure::Network(..) | Failure::Http(429 | 502..=504)) => {
                self.size = SMALLEST.max(self.size / 2)
            }
            Some(_) => {}
        }
    }
}
