//! Sending many stored deliveries or events again.

use std::time::Duration;

use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::BulkId;
use crate::domain::named_enum;
use crate::domain::time::Period;

/// A replay that is asked for again this soon after it ended is taken for a double click.
pub const REPEAT_WINDOW: Duration = Duration::from_secs(60);

named_enum! {
    pub enum BulkKind {
        /// Deliveries that failed or were not sent.
        Recover = "recover",
        /// Stored events, delivered before or not.
        Replay = "replay",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub kind: BulkKind,
    pub period: Period,
    /// Narrows a replay.
    pub types: Option<Subscriptions>,
}

impl Selection {
    pub fn all(kind: BulkKind) -> Self {
        Self { kind, period: Period::default(), types: None }
    }
}

#[derive(Clone, Debug)]
pub struct BulkSend {
    pub id: BulkId,
    pub kind: BulkKind,
    /// As counted when it began, unless it has come to more.
    pub total: i64,
    /// How many have been sent so far.
    pub sent: i64,
    /// False once all of it has joined the endpoint's queue.
    pub has_more: bool,
    pub selection: Selection,
    /// The key of the last delivery, or for a replay the last event, that it has looked at.
    pub cursor: i64,
    /// The highest key when it began. It leaves out what was stored later.
    pub last: i64,
}

impl BulkSend {
    /// Whether it has yet to look at the delivery, or for a replay the event, with this key.
    pub fn has_ahead(&self, key: i64) -> bool {
        self.cursor < key && key <= self.last
    }
}

/// What a delivery was before a bulk send queued it, and becomes again if that is stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Before {
    /// A replay made it.
    Absent,
    Failed,
    Owed,
    Skipped,
    Filtered,
}
