//! Counts the lanes that are at work, so that they can share memory and connections fairly.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Bodies in memory: for all lanes at work together, and for any one.
const ALL_LANES_BYTES: usize = 16 << 20;
const LANE_BYTES: usize = 8 << 20;

/// Every clone sees the same count.
#[derive(Clone, Default)]
pub struct LanesAtWork {
    count: Arc<AtomicUsize>,
}

/// Counts a lane as at work until it is dropped.
pub struct Share(LanesAtWork);

impl LanesAtWork {
    pub fn take_share(&self) -> Share {
        self.count.fetch_add(1, Ordering::Relaxed);
        Share(self.clone())
    }

    /// Into how many parts things are divided: one for each lane at work, and one for the next to wake.
    pub fn shares(&self) -> usize {
        self.count.load(Ordering::Relaxed) + 1
    }

    /// How many bytes of bodies one lane may hold.
    pub fn budget(&self) -> usize {
        LANE_BYTES.min(ALL_LANES_BYTES / self.shares())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.0.count.fetch_sub(1, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lanes_budget_shrinks_while_others_work_and_comes_back_when_they_rest() {
        let lanes = LanesAtWork::default();
        let _own = lanes.take_share();
        assert_eq!(lanes.budget(), LANE_BYTES);

        let others = [lanes.take_share(), lanes.take_share()];
        assert_eq!(lanes.budget(), ALL_LANES_BYTES / 4);

        drop(others);
        assert_eq!(lanes.budget(), LANE_BYTES);
    }
}
