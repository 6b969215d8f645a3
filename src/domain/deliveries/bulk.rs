//! Sending many stored deliveries or events again.

use std::fmt;
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::{BulkId, EndpointId};
use crate::domain::named_enum;
use crate::domain::problem::Problem;
use crate::domain::time::{Period, Timestamp};
use crate::msg;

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

#[derive(Clone, Debug)]
pub struct Selection {
    pub kind: BulkKind,
    pub period: Period,
    /// Narrows a replay.
    pub types: Option<Subscriptions>,
    /// If present, what was still on its way at that moment is left out, as it was from the [`Count`].
    pub counted_at: Option<Timestamp>,
}

impl Selection {
    pub fn all(kind: BulkKind) -> Self {
        Self { kind, period: Period::default(), types: None, counted_at: None }
    }

    pub fn new(kind: BulkKind, period: Period, types: Option<Subscriptions>) -> Result<Self, Problem> {
        if period.since.zip(period.until).is_some_and(|(since, until)| since > until) {
            return Err(Problem::new("invalid_time", msg!("period-reversed")).at("until"));
        }
        Ok(Self { kind, period, types, counted_at: None })
    }

    /// Narrowed to what there was to count at that moment.
    pub fn as_counted(&self, count: &Count) -> Self {
        let until = self.period.until.map_or(count.at, |until| until.min(count.at));
        let period = Period { until: Some(until), ..self.period };
        Self { period, counted_at: Some(count.at), ..self.clone() }
    }

    /// Absent if the period was open, and only counting gave it an end.
    pub fn asked_until(&self) -> Option<Timestamp> {
        self.period.until.filter(|until| Some(*until) != self.counted_at)
    }

    /// Stands for the endpoint, the kind and the types in a [`Count`]. It guards against mistakes, and is no secret.
    pub fn checksum(&self, endpoint: EndpointId) -> u32 {
        let asked = serde_json::json!([endpoint, self.kind, self.types]);
        let hash = Sha256::digest(asked.to_string());
        u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
    }

    pub fn repeats(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.types == other.types
            && self.period.since == other.period.since
            && self.asked_until() == other.asked_until()
    }
}

/// How many a bulk send would send. Whoever asked gets it as text, and hands that back to go on counting or to send.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    /// When the counting began. Nothing newer is counted, or sent.
    pub at: Timestamp,
    /// A replay's count depends on the endpoint's subscriptions and filter, so it holds only while this is the same.
    pub endpoint_updated_at: Timestamp,
    /// As it was asked for.
    pub period: Period,
    /// From [`Selection::checksum`].
    pub checksum: u32,
    pub total: i64,
    /// The key of the last event that was looked at, until the count is complete.
    pub cursor: Option<i64>,
}

impl Count {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        Self::read(text).ok_or_else(|| Problem::new("invalid_count", msg!("invalid-count")))
    }

    fn read(text: &str) -> Option<Self> {
        /// Both are far beyond any real value, and low enough to calculate with.
        const MOST_MILLIS: i64 = 1 << 47;
        const MOST_KEY: i64 = MOST_MILLIS * 1_000;

        let below = |most: i64, text: &str| text.parse().ok().filter(|number| (0..most).contains(number));
        let parts: Vec<&str> = text.split('.').collect();
        let [at, updated_at, since, until, checksum, total, ref rest @ ..] = parts[..] else { return None };
        let cursor = match rest {
            [] => None,
            [cursor] => Some(below(MOST_KEY, cursor)?),
            _ => return None,
        };
        let mut period = Period::default();
        for (end, text) in [(&mut period.since, since), (&mut period.until, until)] {
            if !text.is_empty() {
                *end = Some(jiff::Timestamp::from_millisecond(text.parse().ok()?).ok()?.into());
            }
        }
        Some(Self {
            at: Timestamp::from_millis(below(MOST_MILLIS, at)?),
            endpoint_updated_at: Timestamp::from_millis(below(MOST_MILLIS, updated_at)?),
            period,
            checksum: checksum.parse().ok()?,
            total: below(MOST_KEY, total)?,
            cursor,
        })
    }

    /// Refuses a count that was made for something else.
    pub fn check_is_of(&self, endpoint: EndpointId, selection: &Selection) -> Result<(), Problem> {
        if self.period != selection.period || self.checksum != selection.checksum(endpoint) {
            return Err(Problem::new("count_mismatch", msg!("count-mismatch")).at("counted"));
        }
        Ok(())
    }

    /// About when the last event that was looked at came, since keys follow the clock in microseconds.
    pub fn reached(&self) -> Option<Timestamp> {
        self.cursor.map(|key| Timestamp::from_millis(key / 1_000))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for time in [Some(self.at), Some(self.endpoint_updated_at), self.period.since, self.period.until] {
            if let Some(time) = time {
                write!(f, "{}", time.millis())?;
            }
            f.write_str(".")?;
        }
        write!(f, "{}.{}", self.checksum, self.total)?;
        match self.cursor {
            Some(cursor) => write!(f, ".{cursor}"),
            None => Ok(()),
        }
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
