//! An event, and the body that its receivers get.

use std::fmt::{Display, Write};

use bytes::Bytes;

use super::event_type::EventType;
use crate::domain::id::{EventId, WorkspaceId};
use crate::domain::time::Timestamp;

/// Who made an event. Only published ones count toward health and figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Published,
    Ping,
    /// An example, for listeners and at most one endpoint.
    Trigger,
    /// Whatever it was, its data is gone.
    Erased,
}

impl Origin {
    pub fn is_test(self) -> bool {
        matches!(self, Self::Ping | Self::Trigger)
    }

    /// Whether the default body goes if the endpoint's template fails. A ping tests the way to the receiver, and has
    /// none of the data that a template may compute with.
    pub fn may_skip_template(self) -> bool {
        self == Self::Ping
    }
}

/// Why an event has no delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsent {
    NoSubscribers,
    KeptOutByFilters,
    /// It was triggered with no endpoint.
    ForListeners,
    /// An erased event no longer tells whether it was published or triggered.
    Unknown,
}

impl Unsent {
    pub fn of(origin: Origin, was_filtered: bool) -> Self {
        match origin {
            _ if was_filtered => Self::KeptOutByFilters,
            Origin::Published => Self::NoSubscribers,
            Origin::Trigger => Self::ForListeners,
            Origin::Ping | Origin::Erased => Self::Unknown,
        }
    }
}

/// All of an event but its data.
#[derive(Clone, Debug)]
pub struct Event {
    pub id: EventId,
    pub workspace: WorkspaceId,
    pub event_type: EventType,
    pub origin: Origin,
    pub created_at: Timestamp,
}

impl Event {
    pub fn body(&self, data: &str) -> String {
        envelope(self.id, &self.event_type, self.created_at, self.workspace, data)
    }

    pub fn payload(&self, data: &str) -> Payload {
        Payload { event: self.id, origin: self.origin, body: self.body(data).into() }
    }
}

/// What is sent for an event. Its deliveries share one copy of the body.
#[derive(Clone, Debug)]
pub struct Payload {
    pub event: EventId,
    pub origin: Origin,
    pub body: Bytes,
}

/// Wraps `data`, untouched. Ids, type names and times hold nothing that JSON would escape.
pub fn envelope(
    id: impl Display,
    event_type: &EventType,
    created_at: Timestamp,
    workspace: impl Display,
    data: &str,
) -> String {
    let mut body = String::with_capacity(data.len() + event_type.as_str().len() + 128);
    write!(
        body,
        r#"{{"id":"{id}","type":"{event_type}","createdAt":"{created_at}","workspaceId":"{workspace}","data":{data}}}"#
    )
    .expect("a string takes any text");
    body
}
