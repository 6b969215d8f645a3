//! When people are told about an endpoint: once for each change of its state.

use std::time::Duration;

use super::send_error::SendError;
use crate::domain::deliveries::attempt::Failure;
use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{AlertId, EndpointId, WorkspaceId};
use crate::domain::identity::account::Preferences;
use crate::domain::named_enum;
use crate::domain::time::{DAY, Timestamp};

/// Each time that an endpoint fails anew within the quiet period, it must fail twice as long to be reported.
/// This is the most doublings.
const MOST_FLAPS: u32 = 5;
/// The quiet period, in multiples of [`AlertPolicy::after`]. With the default of 15 minutes, it is a day.
const QUIET_PERIOD_IN_DELAYS: u32 = 96;
const MOST_MESSAGE_ATTEMPTS: u32 = 100;

named_enum! {
    pub enum AlertKind {
        Failing = "failing",
        AboutToBeDisabled = "about_to_be_disabled",
        Disabled = "disabled",
        Back = "back",
        /// Deliveries failed for good.
        Digest = "digest",
        /// Deliveries that never arrived are near the end of the retention.
        Expiring = "expiring",
        Silent = "silent",
        PublishingAgain = "publishing_again",
        DiskLow = "disk_low",
        DiskFull = "disk_full",
        DiskFree = "disk_free",
        BackupFailed = "backup_failed",
        CertificateFailed = "certificate_failed",
        /// An upgrade made the schemas of some types stricter.
        StricterTypes = "stricter_types",
        Test = "test",
    }
}

#[derive(Clone, Debug)]
pub struct Alert {
    pub workspace: WorkspaceId,
    pub kind: AlertKind,
    pub endpoint: Option<EndpointId>,
    /// The endpoint's name or the workspace's; for the server's own troubles, their detail.
    pub label: String,
    pub failure: Option<Failure>,
    pub count: i64,
    /// Once an endpoint is back: how many of those in `count` are on their way without anyone asking.
    pub under_way: i64,
    /// Since when it has been so or, for a warning, when it will be.
    pub at: Timestamp,
}

impl Alert {
    /// An alert that is about no one endpoint.
    pub fn new(workspace: WorkspaceId, kind: AlertKind, label: String, at: Timestamp) -> Self {
        Self { workspace, kind, endpoint: None, label, failure: None, count: 0, under_way: 0, at }
    }
}

/// An alert as the page lists it.
pub struct Raised {
    pub id: AlertId,
    pub alert: Alert,
    pub created_at: Timestamp,
    pub messages: Vec<Dispatch>,
}

/// How an alert's message to one place is doing.
pub struct Dispatch {
    /// Empty for the chat.
    pub address: String,
    pub is_waiting: bool,
    /// Its place was taken off the alerts before it could be sent.
    pub is_withdrawn: bool,
    pub error: Option<SendError>,
}

#[derive(Clone, Default)]
pub struct AlertSettings {
    pub addresses: Vec<String>,
    /// With a hint of its URL.
    pub chat: Option<(ChatService, String)>,
    pub silence_minutes: Option<i64>,
    pub preferences: Preferences,
}

/// What has been said of an endpoint so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watch {
    /// The trouble that people know of.
    pub told: Option<AlertKind>,
    pub told_at: Timestamp,
    /// How often it was reported as failing with no quiet period in between.
    pub flaps: u32,
    /// Deliveries that failed for good since the last digest.
    pub lost: i64,
    pub lost_since: Timestamp,
    /// Why the last of them failed.
    pub lost_failure: Option<Failure>,
    pub digested_at: Timestamp,
}

#[derive(Clone, Copy)]
pub struct AlertPolicy {
    /// How long an endpoint fails before people are told.
    pub after: Duration,
    pub disable_after: Duration,
}

impl AlertPolicy {
    /// The next alert about an endpoint if nothing changes, and when it is due.
    pub fn next(&self, endpoint: &Endpoint, watch: &Watch) -> Option<(AlertKind, Timestamp)> {
        let about_state = self.next_about_state(endpoint, watch);
        if watch.lost <= 0 {
            return about_state;
        }
        let digest_at = (watch.lost_since + self.after).max(watch.digested_at + self.quiet_period());
        match about_state {
            Some((_, due)) if due <= digest_at => about_state,
            _ => Some((AlertKind::Digest, digest_at)),
        }
    }

    fn next_about_state(&self, endpoint: &Endpoint, watch: &Watch) -> Option<(AlertKind, Timestamp)> {
        if endpoint.off().is_some() {
            let is_news = endpoint.was_auto_disabled() && endpoint.disabled_at > Some(watch.told_at);
            return is_news.then_some((AlertKind::Disabled, watch.told_at));
        }
        if watch.told.is_some() && endpoint.health.is_known_to_work() {
            return Some((AlertKind::Back, watch.told_at));
        }
        let failing_from = endpoint.health.failing_from()?;
        match watch.told {
            None => {
                let delay = self.after * 2_u32.pow(self.flaps(watch, failing_from));
                Some((AlertKind::Failing, failing_from + delay))
            }
            // Someone switched it on or gave it a new URL, and should hear that it did not help.
            Some(_) if endpoint.fresh_since > watch.told_at => Some((AlertKind::Failing, failing_from + self.after)),
            Some(AlertKind::Failing) => {
                let notice = DAY.min(self.disable_after / 3);
                let warn_after = (self.disable_after - notice).max(self.after);
                Some((AlertKind::AboutToBeDisabled, endpoint.failing_since? + warn_after))
            }
            Some(_) => None,
        }
    }

    fn quiet_period(&self) -> Duration {
        self.after * QUIET_PERIOD_IN_DELAYS
    }

    /// Earlier failures are forgotten after a quiet period.
    fn flaps(&self, watch: &Watch, at: Timestamp) -> u32 {
        if at.since(watch.told_at) < self.quiet_period() { watch.flaps } else { 0 }
    }

    /// Records that people have been told.
    pub fn note(&self, watch: &mut Watch, alert: &Alert, now: Timestamp) {
        let kind = alert.kind;
        if kind == AlertKind::Digest {
            watch.lost = 0;
            watch.digested_at = now;
            return;
        }
        if kind == AlertKind::Failing {
            // Judged by when the failing began: the wait for this alert is no part of a quiet period.
            watch.flaps = MOST_FLAPS.min(self.flaps(watch, alert.at) + 1);
        }
        watch.told = if kind == AlertKind::Back { None } else { Some(kind) };
        watch.told_at = now;
    }

    /// When to try a message again that has failed this often. With the default: after a minute,
    /// then more slowly up to an hour, for about four days.
    pub fn retry_wait(&self, attempts: u32) -> Option<Duration> {
        if attempts >= MOST_MESSAGE_ATTEMPTS {
            return None;
        }
        let first_wait = self.after / 15;
        let factor = 2_u32.saturating_pow(attempts - 1).min(60);
        Some(first_wait * factor)
    }
}

#[cfg(test)]
mod tests {
    use super::AlertKind::{AboutToBeDisabled, Back, Digest, Disabled, Failing};
    use super::*;
    use crate::domain::endpoints::endpoint::DisabledReason;
    use crate::domain::events::event_type::Subscriptions;
    use crate::domain::id::Id;
    use crate::domain::time::{HOUR, MINUTE};

    const START: Timestamp = Timestamp::from_millis(1_800_000_000_000);
    const POLICY: AlertPolicy =
        AlertPolicy { after: MINUTE.saturating_mul(15), disable_after: HOUR.saturating_mul(72) };

    struct Watched {
        endpoint: Endpoint,
        watch: Watch,
    }

    impl Watched {
        fn new() -> Self {
            let url = "https://example.com/hook".to_owned();
            let events = Subscriptions::parse(&["*"]).unwrap();
            let endpoint = Endpoint::new(Id::from_key(1), Id::from_key(2), url, events, START);
            Self { endpoint, watch: Watch::default() }
        }

        fn fail(&mut self, now: Timestamp) {
            self.endpoint.health.count(true, now, MINUTE);
            self.endpoint.failing_since.get_or_insert(now);
        }

        fn succeed(&mut self, now: Timestamp) {
            self.endpoint.health.count(false, now, MINUTE);
            self.endpoint.failing_since = None;
        }

        /// Waits from `now` for the next alert, and raises it.
        fn next_alert(&mut self, now: Timestamp) -> Option<(AlertKind, Timestamp)> {
            let (kind, due) = POLICY.next(&self.endpoint, &self.watch)?;
            let raised_at = due.max(now);
            let since = self.endpoint.health.failing_from().unwrap_or(now);
            let alert = Alert::new(self.endpoint.workspace_id, kind, String::new(), since);
            POLICY.note(&mut self.watch, &alert, raised_at);
            Some((kind, raised_at))
        }
    }

    #[test]
    fn an_outage_is_reported_after_15_minutes_after_48_hours_and_on_being_disabled() {
        let mut watched = Watched::new();
        watched.fail(START);
        assert_eq!(watched.next_alert(START), Some((Failing, START + MINUTE * 15)));
        assert_eq!(watched.next_alert(START), Some((AboutToBeDisabled, START + HOUR * 48)));
        assert_eq!(watched.next_alert(START), None);

        let now = START + HOUR * 72;
        watched.endpoint.switch_off(DisabledReason::Auto, now);
        assert_eq!(watched.next_alert(now), Some((Disabled, now)));
        assert_eq!(watched.next_alert(now), None);
    }

    #[test]
    fn an_outage_that_ends_within_15_minutes_is_never_mentioned() {
        let mut watched = Watched::new();
        watched.fail(START);
        watched.succeed(START + MINUTE * 14);
        assert_eq!(watched.next_alert(START + MINUTE * 14), None);
    }

    #[test]
    fn those_who_heard_of_an_outage_hear_once_that_it_is_over() {
        let mut watched = Watched::new();
        watched.fail(START);
        watched.next_alert(START);
        let now = START + HOUR;
        watched.succeed(now);
        assert_eq!(watched.next_alert(now), Some((Back, now)));
        assert_eq!(watched.next_alert(now), None);
    }

    #[test]
    fn switching_off_by_hand_is_no_news() {
        let mut watched = Watched::new();
        watched.fail(START);
        watched.endpoint.switch_off(DisabledReason::Manual, START + MINUTE);
        assert_eq!(watched.next_alert(START + MINUTE), None);
    }

    #[test]
    fn a_new_url_that_fails_too_is_reported() {
        let mut watched = Watched::new();
        watched.fail(START);
        watched.next_alert(START);
        let now = START + HOUR;
        watched.endpoint.start_afresh(now);
        assert_eq!(watched.next_alert(now), None, "it is not back until it has worked");
        watched.fail(now);
        assert_eq!(watched.next_alert(now), Some((Failing, now + MINUTE * 15)));
    }

    #[test]
    fn failing_again_within_a_day_takes_twice_as_long_to_be_reported_up_to_8_hours() {
        let mut watched = Watched::new();
        let mut now = START;
        let mut delays = Vec::new();
        for working_hours in [1, 1, 23, 1, 1, 1, 25, 1] {
            watched.fail(now);
            let (kind, raised_at) = watched.next_alert(now).unwrap();
            assert_eq!(kind, Failing);
            delays.push(raised_at.since(now).as_secs() / 60);
            watched.succeed(raised_at);
            assert_eq!(watched.next_alert(raised_at), Some((Back, raised_at)));
            now = raised_at + HOUR * working_hours;
        }
        assert_eq!(delays, [15, 30, 60, 120, 240, 480, 480, 15]);
    }

    #[test]
    fn a_digest_comes_at_most_once_a_day() {
        let mut watched = Watched::new();
        watched.watch.lost = 3;
        watched.watch.lost_since = START;
        let (kind, first_at) = watched.next_alert(START).unwrap();
        assert_eq!(kind, Digest);
        assert_eq!(watched.next_alert(first_at), None);

        watched.watch.lost = 1;
        watched.watch.lost_since = first_at + MINUTE;
        assert_eq!(watched.next_alert(first_at + MINUTE), Some((Digest, first_at + DAY)));
    }

    #[test]
    fn a_message_is_tried_again_for_about_four_days() {
        let total: Duration = (1..1_000).map_while(|attempts| POLICY.retry_wait(attempts)).sum();
        assert!((HOUR * 90..HOUR * 102).contains(&total), "{total:?}");
    }
}
