//! One event on its way to one endpoint.

use super::attempt::{Attempt, AttemptKind, Failure};
use crate::domain::endpoints::template::Fault;
use crate::domain::events::event::{Event, Origin, Payload};
use crate::domain::id::{DeliveryId, EndpointId, TemplateId};
use crate::domain::named_enum;
use crate::domain::time::Timestamp;

named_enum! {
    pub enum Status {
        Pending = "PENDING",
        Succeeded = "SUCCEEDED",
        Retrying = "RETRYING",
        Failed = "FAILED",
        Skipped = "SKIPPED",
        /// Kept apart so that bulk sends and counts leave it out. The API calls it `SKIPPED`.
        #[schemars(skip)]
        Discarded = "DISCARDED",
        /// Its filter erred at first, and said no when asked again. The API calls this `SKIPPED` too.
        #[schemars(skip)]
        Filtered = "FILTERED",
    }
}

impl Status {
    /// The dead letters.
    pub const UNDELIVERED: &[Self] = &[Self::Failed, Self::Skipped];

    /// All that the API calls `SKIPPED`.
    pub const NOT_SENT: &[Self] = &[Self::Skipped, Self::Discarded, Self::Filtered];

    pub fn is_queued(self) -> bool {
        matches!(self, Self::Pending | Self::Retrying)
    }
}

named_enum! {
    pub enum SkipReason {
        EndpointDisabled = "endpoint_disabled",
        EndpointDeleted = "endpoint_deleted",
    }
}

/// Where a delivery stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Pending,
    Retrying {
        /// Automatic attempts made so far; resends are not among them.
        series_attempts: u32,
        at: Timestamp,
    },
    Succeeded {
        at: Timestamp,
    },
    Failed,
    Skipped(SkipReason),
    Discarded,
    Filtered,
}

impl Progress {
    pub fn status(self) -> Status {
        match self {
            Self::Pending => Status::Pending,
            Self::Retrying { .. } => Status::Retrying,
            Self::Succeeded { .. } => Status::Succeeded,
            Self::Failed => Status::Failed,
            Self::Skipped(_) => Status::Skipped,
            Self::Discarded => Status::Discarded,
            Self::Filtered => Status::Filtered,
        }
    }

    pub fn retry_at(self) -> Option<Timestamp> {
        if let Self::Retrying { at, .. } = self { Some(at) } else { None }
    }

    pub fn delivered_at(self) -> Option<Timestamp> {
        if let Self::Succeeded { at } = self { Some(at) } else { None }
    }
}

/// When an owed delivery will be tried again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextTry {
    At(Timestamp),
    /// Its endpoint is failing, so it goes once a probe finds that back.
    WhenBack {
        probe_at: Option<Timestamp>,
    },
}

/// A delivery as the log shows it.
#[derive(Clone, Debug)]
pub struct Delivery {
    pub id: DeliveryId,
    pub endpoint: EndpointId,
    pub event: Event,
    /// The start of the event's data.
    pub excerpt: String,
    pub progress: Progress,
    pub attempts: u32,
    pub last_attempt: Option<Attempt>,
    /// Why its endpoint's filter could not decide, if no attempt has been made since.
    pub filter_error: Option<Fault>,
    pub resend_waiting: bool,
    /// Present if, having failed, it will be tried again without anyone asking.
    pub owed: Option<NextTry>,
    /// What made the body of its last attempt, or would make that of its first.
    pub template: Option<TemplateId>,
    /// Until when the endpoint asked, by `Retry-After`, to be left alone.
    pub hold_until: Option<Timestamp>,
    pub created_at: Timestamp,
}

impl Delivery {
    pub fn is_erased(&self) -> bool {
        self.event.origin == Origin::Erased
    }

    pub fn status(&self) -> Status {
        self.progress.status()
    }

    pub fn error(&self) -> Option<String> {
        match self.progress {
            Progress::Pending | Progress::Succeeded { .. } => None,
            Progress::Skipped(reason) => Some(reason.name().to_owned()),
            Progress::Discarded => Some("discarded".to_owned()),
            Progress::Filtered => Some("filtered".to_owned()),
            Progress::Retrying { .. } | Progress::Failed => self.failure().map(|failure| failure.to_string()),
        }
    }

    /// What last went wrong.
    pub fn failure(&self) -> Option<Failure> {
        if let Some(cause) = &self.filter_error {
            return Some(Failure::Filter(cause.clone()));
        }
        self.last_attempt.as_ref()?.failure.clone()
    }

    pub fn next_attempt_at(&self) -> Option<Timestamp> {
        if !self.status().is_queued() {
            return None;
        }
        let due = self.progress.retry_at().unwrap_or(self.created_at);
        Some(self.hold_until.map_or(due, |hold_until| due.max(hold_until)))
    }
}

/// A delivery loaded and ready to be sent.
#[derive(Clone, Debug)]
pub struct Job {
    pub delivery: DeliveryId,
    pub payload: Payload,
    /// The request that a resend or ping answers. One made meanwhile has another number, and so gets its own attempt.
    pub resend: Option<i64>,
    pub is_late: bool,
}

/// A resend's request number is a reading of the clock. Tests and probes have these fixed numbers instead.
/// The lowest number is sent first.
pub const TEST_REQUEST: i64 = 0;
pub const PROBE_REQUEST: i64 = 1;

impl Job {
    pub fn first(delivery: DeliveryId, payload: Payload) -> Self {
        Self { delivery, payload, resend: None, is_late: false }
    }

    pub fn kind(&self) -> AttemptKind {
        match self.resend {
            None if self.is_late => AttemptKind::Late,
            None => AttemptKind::Automatic,
            Some(PROBE_REQUEST) => AttemptKind::Probe,
            Some(_) => AttemptKind::Manual,
        }
    }
}
