//! What happens to a delivery, and to its endpoint, after an attempt.

use std::time::Duration;

use super::attempt::{Attempt, Failure};
use super::delivery::{Progress, SkipReason};
use crate::domain::endpoints::options::Options;
use crate::domain::events::event::Origin;
use crate::domain::limits;
use crate::domain::time::{HOUR, Timestamp};

const MAX_JITTER: f64 = 0.1;
/// The longest wait between probes, in multiples of the first. With the default interval, it is an hour.
const SLOWEST_PROBES: u32 = 12;

#[derive(Clone, Debug)]
pub struct RetryPolicy {
    /// The waits between attempts, so one fewer than there are attempts.
    pub schedule: Vec<Duration>,
    pub disable_after: Duration,
    /// The first wait between probes, and between late attempts.
    pub probe_interval: Duration,
    /// How long an attempt says something of its endpoint's health.
    pub recent: Duration,
}

/// What is known when an attempt is recorded.
pub struct Situation<'a> {
    pub before: Progress,
    pub attempt: &'a Attempt,
    pub origin: Origin,
    pub options: &'a Options,
    /// Whether it is in an ordered endpoint's line, where a delivery never runs out of attempts.
    pub holds_the_line: bool,
    /// Why the endpoint takes no automatic attempts now, if so.
    pub endpoint_off: Option<SkipReason>,
    /// A random number from 0 to 1.
    pub jitter: f64,
    /// Waits begin here and not at the attempt's end, since the clock may have been set in between.
    pub now: Timestamp,
}

impl RetryPolicy {
    /// Where a delivery stands after an attempt.
    pub fn next(&self, situation: &Situation<'_>) -> Progress {
        let Situation { before, attempt, origin, options, holds_the_line, endpoint_off, jitter, now } = *situation;
        let (made, due) = match (before, &attempt.failure) {
            (Progress::Succeeded { .. }, _) => return before,
            (_, None) => return Progress::Succeeded { at: attempt.ended_at() },
            (Progress::Discarded | Progress::Filtered, _) => return before,
            // Switched off while this attempt was under way.
            (Progress::Skipped(_), _) if attempt.is_of_series() => return before,
            (Progress::Skipped(_) | Progress::Failed, _) => return Progress::Failed,
            (_, Some(failure)) if is_final(failure, options) || origin.is_test() => return Progress::Failed,
            (Progress::Pending, _) => (0, now),
            (Progress::Retrying { series_attempts, at }, _) => (series_attempts, at),
        };
        let retry = if attempt.is_of_series() {
            let wait = match self.wait(options, made) {
                Some(wait) => wait,
                None if holds_the_line => self.probe_wait(made.saturating_sub(self.waits(options))),
                None => return Progress::Failed,
            };
            Progress::Retrying { series_attempts: made + 1, at: now + wait.mul_f64(1.0 + MAX_JITTER * jitter) }
        } else {
            // A resend takes none of the series' attempts, and does not move the next one.
            Progress::Retrying { series_attempts: made, at: due }
        };
        match endpoint_off {
            Some(reason) => Progress::Skipped(reason),
            None => retry,
        }
    }

    /// How many waits the endpoint's schedule has: one fewer than there are attempts.
    pub fn waits(&self, options: &Options) -> u32 {
        options.retry_schedule.as_ref().map_or(self.schedule.len(), Vec::len) as u32
    }

    fn wait(&self, options: &Options, number: u32) -> Option<Duration> {
        match &options.retry_schedule {
            Some(own) => own.get(number as usize).map(|seconds| Duration::from_secs((*seconds).into())),
            None => self.schedule.get(number as usize).copied(),
        }
    }

    /// The wait after this many probes.
    pub fn probe_wait(&self, probes: u32) -> Duration {
        let factor = 2_u32.saturating_pow(probes).min(SLOWEST_PROBES);
        let longest = HOUR.max(self.probe_interval);
        (self.probe_interval * factor).min(longest)
    }

    /// Asked only when a delivery has just run out of attempts: time alone disables nothing.
    pub fn should_disable(&self, failing_since: Timestamp, now: Timestamp) -> bool {
        now.since(failing_since) >= self.disable_after
    }
}

/// Whether trying again is pointless until a person changes something.
pub fn is_final(failure: &Failure, options: &Options) -> bool {
    match failure {
        Failure::Http(status) => {
            !options.retry_client_errors && matches!(status, 400..=499) && !matches!(status, 408 | 429)
        }
        Failure::UrlNotAllowed(_) | Failure::SecretUnreadable | Failure::Template(_) | Failure::Filter(_) => true,
        Failure::Timeout | Failure::Network(..) => false,
    }
}

/// Until when a reply asks for no more requests.
pub fn hold_until(status: u16, retry_after: &str, now: Timestamp) -> Option<Timestamp> {
    if !matches!(status, 429 | 503) {
        return None;
    }
    let value = retry_after.trim();
    let asked = if !value.is_empty() && value.bytes().all(|b| b.is_ascii_digit()) {
        now + value.parse().map_or(limits::RETRY_AFTER, Duration::from_secs)
    } else {
        let date = httpdate::parse_http_date(value).ok()?;
        jiff::Timestamp::try_from(date).ok()?.into()
    };
    if asked <= now {
        return None;
    }
    Some(asked.min(now + limits::RETRY_AFTER))
}
