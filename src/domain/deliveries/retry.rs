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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::deliveries::attempt::AttemptKind;
    use crate::domain::endpoints::address::Refusal;
    use crate::domain::endpoints::template::Cause;
    use crate::domain::time::MINUTE;

    /// Sunday, 18 October 2026, at noon.
    const NOW: Timestamp = Timestamp::from_millis(1_792_324_800_000);

    fn policy() -> RetryPolicy {
        RetryPolicy {
            schedule: [1, 2, 4, 8, 16].map(|minutes| MINUTE * minutes).to_vec(),
            disable_after: HOUR * 72,
            probe_interval: MINUTE * 5,
            recent: MINUTE * 5,
        }
    }

    fn options(json: &str) -> Options {
        serde_json::from_str(json).unwrap()
    }

    fn attempt(kind: AttemptKind, failure: Option<Failure>) -> Attempt {
        Attempt {
            started_at: NOW,
            duration_ms: 0,
            response_status: None,
            response_body: None,
            failure,
            kind,
            url: None,
            location: None,
            destination: None,
            template: None,
        }
    }

    fn timed_out() -> Attempt {
        attempt(AttemptKind::Automatic, Some(Failure::Timeout))
    }

    fn first<'a>(attempt: &'a Attempt, options: &'a Options) -> Situation<'a> {
        Situation {
            before: Progress::Pending,
            attempt,
            origin: Origin::Published,
            options,
            holds_the_line: false,
            endpoint_off: None,
            jitter: 0.0,
            now: NOW,
        }
    }

    /// The minutes between attempts that all end alike, up to twelve of them.
    fn waits(mut situation: Situation<'_>) -> Vec<u64> {
        let mut waits = Vec::new();
        while waits.len() < 12 {
            situation.before = policy().next(&situation);
            let Some(at) = situation.before.retry_at() else {
                assert_eq!(situation.before, Progress::Failed);
                break;
            };
            waits.push(at.since(NOW).as_secs() / 60);
        }
        waits
    }

    #[test]
    fn a_delivery_has_six_attempts_at_doubling_waits() {
        assert_eq!(waits(first(&timed_out(), &options("{}"))), [1, 2, 4, 8, 16]);
    }

    #[test]
    fn a_wait_is_stretched_by_up_to_a_tenth() {
        let next = policy().next(&Situation { jitter: 1.0, ..first(&timed_out(), &options("{}")) });
        assert_eq!(next.retry_at(), Some(NOW + Duration::from_secs(66)));
    }

    #[test]
    fn an_endpoints_own_schedule_replaces_the_servers() {
        assert_eq!(waits(first(&timed_out(), &options(r#"{"retrySchedule": [180, 60]}"#))), [3, 1]);
        assert!(waits(first(&timed_out(), &options(r#"{"retrySchedule": []}"#))).is_empty());
    }

    #[test]
    fn past_its_schedule_an_ordered_delivery_is_retried_at_the_pace_of_probes() {
        let waits = waits(Situation { holds_the_line: true, ..first(&timed_out(), &options("{}")) });
        assert_eq!(waits, [1, 2, 4, 8, 16, 5, 10, 20, 40, 60, 60, 60]);
    }

    #[test]
    fn probes_go_after_5_10_20_and_40_minutes_and_then_hourly() {
        let minutes = [0, 1, 2, 3, 4, 1_000].map(|probes| policy().probe_wait(probes).as_secs() / 60);
        assert_eq!(minutes, [5, 10, 20, 40, 60, 60]);
    }

    #[test]
    fn what_only_a_person_can_mend_is_final_at_once() {
        for failure in [
            Failure::UrlNotAllowed(Refusal::PrivateHost),
            Failure::SecretUnreadable,
            Failure::Template(Cause::Undefined.into()),
            Failure::Filter(Cause::Undefined.into()),
        ] {
            let attempt = attempt(AttemptKind::Automatic, Some(failure));
            assert_eq!(policy().next(&first(&attempt, &options("{}"))), Progress::Failed, "{attempt:?}");
        }
    }

    #[test]
    fn client_errors_are_final_only_on_request_and_408_and_429_never() {
        let final_with = |options: &Options| -> Vec<u16> {
            let statuses = [302, 400, 404, 408, 429, 499, 500];
            statuses.into_iter().filter(|status| is_final(&Failure::Http(*status), options)).collect()
        };
        assert!(final_with(&options("{}")).is_empty());
        assert_eq!(final_with(&options(r#"{"retryClientErrors": false}"#)), [400, 404, 499]);
    }

    #[test]
    fn a_ping_or_a_trigger_gets_one_attempt() {
        for origin in [Origin::Ping, Origin::Trigger] {
            assert!(waits(Situation { origin, ..first(&timed_out(), &options("{}")) }).is_empty());
        }
    }

    #[test]
    fn a_failed_resend_takes_none_of_the_six_attempts_and_undoes_no_success() {
        let resend = attempt(AttemptKind::Manual, Some(Failure::Timeout));
        for before in [Progress::Retrying { series_attempts: 2, at: NOW + MINUTE }, Progress::Succeeded { at: NOW }] {
            assert_eq!(policy().next(&Situation { before, ..first(&resend, &options("{}")) }), before);
        }
    }

    #[test]
    fn a_successful_resend_delivers_what_had_failed_or_was_not_sent() {
        let resend = attempt(AttemptKind::Manual, None);
        for before in [Progress::Failed, Progress::Skipped(SkipReason::EndpointDisabled), Progress::Discarded] {
            let next = policy().next(&Situation { before, ..first(&resend, &options("{}")) });
            assert_eq!(next, Progress::Succeeded { at: NOW });
        }
    }

    #[test]
    fn a_retry_for_an_endpoint_that_is_off_is_skipped() {
        let endpoint_off = Some(SkipReason::EndpointDisabled);
        let next = policy().next(&Situation { endpoint_off, ..first(&timed_out(), &options("{}")) });
        assert_eq!(next, Progress::Skipped(SkipReason::EndpointDisabled));
    }

    #[test]
    fn an_endpoint_is_disabled_only_after_failing_for_72_hours() {
        assert!(!policy().should_disable(NOW, NOW + HOUR * 72 - MINUTE));
        assert!(policy().should_disable(NOW, NOW + HOUR * 72));
    }

    #[test]
    fn retry_after_counts_on_429_and_503_in_seconds_or_as_a_date() {
        assert_eq!(hold_until(429, " 120 ", NOW), Some(NOW + MINUTE * 2));
        assert_eq!(hold_until(503, "Sun, 18 Oct 2026 12:10:00 GMT", NOW), Some(NOW + MINUTE * 10));
        assert_eq!(hold_until(500, "120", NOW), None);
    }

    #[test]
    fn retry_after_holds_for_an_hour_at_most() {
        for asked in ["3601", "99999999999999999999999", "Mon, 19 Oct 2026 12:00:00 GMT"] {
            assert_eq!(hold_until(429, asked, NOW), Some(NOW + HOUR), "{asked}");
        }
    }

    #[test]
    fn a_retry_after_that_is_past_or_unreadable_holds_nothing() {
        for asked in ["0", "-5", "", "soon", "Sun, 18 Oct 2026 11:00:00 GMT"] {
            assert_eq!(hold_until(429, asked, NOW), None, "{asked}");
        }
    }
}
