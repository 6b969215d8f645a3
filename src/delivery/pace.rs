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

    pub fn follow(&mut self, options: &Options) {
        *self = Self { last_start: self.last_start, ..Self::of(options) };
    }

    /// How long until the rate allows another request, if it does not now.
    pub fn wait(&self) -> Option<Duration> {
        (self.last_start? + self.spacing?).checked_duration_since(Instant::now())
    }

    pub fn has_place(&self, in_flight: usize) -> bool {
        self.most_at_once.is_none_or(|most| in_flight < most)
    }

    /// Waits for the rate, and takes the turn.
    pub async fn take_turn(shared: &tokio::sync::Mutex<Self>) {
        let mut pace = shared.lock().await;
        if let Some(wait) = pace.wait() {
            tokio::time::sleep(wait).await;
        }
        pace.note_start();
    }

    /// Requests are spread evenly, since a burst is what a slow receiver cannot take. Returns the next [`wait`](Self::wait).
    pub fn note_start(&mut self) -> Option<Duration> {
        if let Some(spacing) = self.spacing {
            let (now, slack) = (Instant::now(), if spacing < TIMER_SLACK * 10 { TIMER_SLACK } else { Duration::ZERO });
            self.last_start = Some(self.last_start.map_or(now, |last| (last + spacing).max(now - slack)));
        }
        self.wait()
    }
}
