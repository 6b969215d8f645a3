//! How the domain's types are kept in columns.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use crate::domain::alerts::alert::AlertKind;
use crate::domain::alerts::send_error::SendError;
use crate::domain::deliveries::attempt::{AttemptKind, Failure};
use crate::domain::deliveries::bulk::{Before, BulkKind};
use crate::domain::deliveries::delivery::{SkipReason, Status};
use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::endpoint::DisabledReason;
use crate::domain::endpoints::health::Health;
use crate::domain::endpoints::options::Options;
use crate::domain::endpoints::template::Fault;
use crate::domain::events::event::Origin;
use crate::domain::events::event_type::{EventType, Subscription, Subscriptions};
use crate::domain::i18n::Language;
use crate::domain::id::{
    AlertId, AuditId, BulkId, DeliveryId, EndpointId, ErasureId, EventKey, Id, LinkId, SecretId, SessionId, TemplateId,
    TokenId, UserId, WorkspaceId,
};
use crate::domain::identity::access::Role;
use crate::domain::identity::account::LinkPurpose;
use crate::domain::identity::audit::Action;
use crate::domain::identity::token::TokenKind;
use crate::domain::time::Timestamp;

/// Takes a type, how to turn it into a column's value, and how to get it back: `None` if the value is not valid.
macro_rules! column {
    ($type:ty, |$this:ident| $to:expr, |$value:ident| $from:expr) => {
        impl ToSql for $type {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                let $this = self;
                Ok($to.into())
            }
        }

        impl FromSql for $type {
            fn column_result($value: ValueRef<'_>) -> FromSqlResult<Self> {
                $from.ok_or(FromSqlError::InvalidType)
            }
        }
    };
}

macro_rules! keys {
    ($($type:ty),+) => {$(column!($type, |id| id.key(), |value| Some(Self::from_key(value.as_i64()?)));)+};
}

macro_rules! names {
    ($($type:ty),+) => {$(column!($type, |variant| variant.name(), |value| Self::from_name(value.as_str()?));)+};
}

/// For the columns that every event or delivery has, where a name would waste space. SQL gets these numbers from
/// [`codes`](super::codes).
macro_rules! numbers {
    ($type:ty { $($variant:ident = $number:literal),+ }) => {
        impl $type {
            pub(in crate::store) const fn number(self) -> u8 {
                match self { $(Self::$variant => $number,)+ }
            }
        }

        column!(
            $type,
            |variant| variant.number(),
            |value| match value.as_i64()? { $($number => Some(Self::$variant),)+ _ => None }
        );
    };
}

keys!(
    TemplateId,
    AlertId,
    BulkId,
    ErasureId,
    AuditId,
    LinkId,
    SessionId,
    DeliveryId,
    EndpointId,
    EventKey,
    SecretId,
    TokenId,
    UserId,
    WorkspaceId
);
names!(AlertKind, BulkKind, ChatService, Action, LinkPurpose, DisabledReason, Role, SkipReason, TokenKind);
numbers!(Status { Pending = 0, Succeeded = 1, Retrying = 2, Failed = 3, Skipped = 4, Discarded = 5, Filtered = 6 });
numbers!(Before { Absent = 0, Failed = 1, Owed = 2, Skipped = 3, Filtered = 4 });
numbers!(AttemptKind { Automatic = 0, Manual = 1, Probe = 2, Late = 3 });
numbers!(Origin { Published = 0, Ping = 1, Trigger = 2, Erased = 3 });

column!(Options, |options| serde_json::json!(options).to_string(), |value| serde_json::from_str(value.as_str()?).ok());
column!(Health, |health| serde_json::json!(health).to_string(), |value| serde_json::from_str(value.as_str()?).ok());

column!(Timestamp, |time| time.millis(), |value| Some(Self::from_millis(value.as_i64()?)));
column!(Language, |language| language.tag(), |value| Self::from_tag(value.as_str()?));
column!(Failure, |failure| failure.to_string(), |value| Self::parse(value.as_str()?));
column!(Fault, |fault| fault.to_string(), |value| Some(Self::parse(value.as_str()?)));
column!(SendError, |error| serde_json::json!(error).to_string(), |value| Some(Self::of_stored(value.as_str()?)));
column!(EventType, |name| name.as_str(), |value| Self::parse(value.as_str()?).ok());
column!(
    Subscriptions,
    |events| events.as_slice().iter().map(Subscription::as_str).collect::<Vec<_>>().join(","),
    |value| Self::parse(&value.as_str()?.split(',').collect::<Vec<_>>()).ok()
);
