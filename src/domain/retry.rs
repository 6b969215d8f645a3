//! What happens to a delivery, and to its endpoint, after an attempt.

use std::time::Duration;

use super::attempt::Attempt;
use super::delivery::{Progress, SkipReason};
use super::event::Origin;
use super::limits;
use super::time::{HOUR, Timestamp};

const MAX_JITTER: f64 = 0.1;
/// With the default interval, probes end up an hour apart.
const SLOWEST_PROBES: u32 = 12;

#[derive(Clone, Debug)]
pub struct RetryPolicy {
    /// The waits between attempts, so one fewer than there are attempts.
    pub schedule: Vec<Duration>,
    pub disable_after: Duration,
    /// The first wait between probes.
    pub probe_interval: Duration,
}

/// What is known when an attempt is recorded.
pub struct Situation<'a> {
    pub before: Progress,
    pub attempt: &'a Attempt,
    pub origin: Origin,
    /// Why the endpoint takes no automatic attempts now, if so.
    pub endpoint_off: Option<SkipReason>,
    /// A random number from 0 to 1.
    pub jitter: f64,
}

impl RetryPolicy {
    pub fn next(&self, situation: &Situation<'_>) -> Progress {
        let Situation { before, attempt, origin, endpoint_off, jitter } = *situation;
        let now = attempt.ended_at();
        let (made, due) = match (before, &attempt.failure) {
            (Progress::Succeeded { .. }, _) => return before,
            (_, None) => return Progress::Succeeded { at: now },
            (Progress::Discarded, _) => return before,
            // Switched off while this attempt was under way.
            (Progress::Skipped(_), _) if attempt.is_of_series() => return before,
            (Progress::Skipped(_) | Progress::Failed, _) => return Progress::Failed,
            (_, Some(failure)) if failure.is_final() || origin == Origin::Ping => return Progress::Failed,
            (Progress::Pending, _) => (0, now),
            (Progress::Retrying { series_attempts, at }, _) => (series_attempts, at),
        };
        let retry = if !attempt.is_of_series() {
            Progress::Retrying { series_attempts: made, at: due }
        } else if let Some(wait) = self.schedule.get(made as usize) {
            Progress::Retrying { series_attempts: made + 1, at: now + wait.mul_f64(1.0 + MAX_JITTER * jitter) }
        } else {
            return Progress::Failed;
        };
        endpoint_off.map_or(retry, Progress::Skipped)
    }

    /// The wait after this many probes.
    pub fn probe_wait(&self, probes: u32) -> Duration {
        (self.probe_interval * SLOWEST_PROBES.min(2_u32.saturating_pow(probes))).min(HOUR.max(self.probe_interval))
    }

    /// Asked only when a delivery has just run out of attempts: time alone disables nothing.
    pub fn should_disable(&self, failing_since: Timestamp, now: Timestamp) -> bool {
        now.since(failing_since) >= self.disable_after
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
        jiff::Timestamp::try_from(httpdate::parse_http_date(value).ok()?).ok()?.into()
    };
    (asked > now).then(|| asked.min(now + limits::RETRY_AFTER))
}
