//! When people are told about an endpoint: once for each change of its state.

use std::time::Duration;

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
    /// Since when it has been so or, for a warning, when it will be.
    pub at: Timestamp,
}

impl Alert {
    /// An alert that is about no one endpoint.
    pub fn new(workspace: WorkspaceId, kind: AlertKind, label: String, at: Timestamp) -> Self {
        Self { workspace, kind, endpoint: None, label, failure: None, count: 0, at }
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
    pub error: Option<String>,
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
