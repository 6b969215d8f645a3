//! How many requests an endpoint gets at once.
//!
//! It starts small, since a wide start is a storm of TLS handshakes, grows while it is full and
//! succeeding, and halves when the receiver struggles.

use crate::domain::attempt::{Attempt, Failure};

const SMALLEST: usize = 2;
const FIRST: usize = 4;
/// Enough for a receiver nearby, where more would only queue up.
const NEARBY: usize = 16;
const LARGEST: usize = 128;

pub struct Window {
    size: usize,
    fastest_ms: u32,
}

impl Default for Window {
    fn default() -> Self {
        Self { size: FIRST, fastest_ms: u32::MAX }
    }
}

impl Window {
    pub fn size(&self) -> usize {
        self.size
    }

    /// `wanted` tells whether deliveries were waiting for a place.
    pub fn learn(&mut self, attempt: &Attempt, wanted: bool) {
        match attempt.failure {
            None => {
                self.fastest_ms = self.fastest_ms.min(attempt.duration_ms);
                // A place for each millisecond of the best round trip carries 1,000 requests a second.
                let useful = (self.fastest_ms as usize * 5 / 4).clamp(NEARBY, LARGEST);
                self.size = useful.min(self.size + usize::from(wanted));
            }
            Some(Failure::Timeout | Failure::Network(..) | Failure::Http(429 | 502..=504)) => {
                self.size = SMALLEST.max(self.size / 2)
            }
            Some(_) => {}
        }
    }
}
