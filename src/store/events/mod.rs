//! Events and their data.

pub mod erasure;
pub mod event_types;
pub mod expire_events;
pub mod feed;
pub mod filter_notes;
pub mod recipients;

use std::ops::RangeInclusive;

use rusqlite::{Row, named_params, params};

use super::{Db, Result, Tx, installation};
use crate::domain::events::event::{Event, Origin};
use crate::domain::events::event_type::EventType;
use crate::domain::id::{EventId, EventKey, Id, WorkspaceId};
use crate::domain::time::{Period, Timestamp};
use crate::store::Recipients;

/// What [`event`] reads, from `events e` joined with `event_types t`.
macro_rules! event_columns {
    () => {
        "e.id, e.nonce, e.workspace, t.name, e.origin, e.created_at"
    };
}
pub(super) use event_columns;

macro_rules! select_event_and_data {
    ($condition:literal) => {
        concat!(
            "SELECT ",
            event_columns!(),
            ", e.data FROM events e JOIN event_types t ON t.id = e.type WHERE ",
            $condition
        )
    };
}

pub(super) fn event(row: &Row) -> rusqlite::Result<Event> {
    Ok(Event {
        id: EventId { key: row.get(0)?, nonce: row.get(1)? },
        workspace: row.get(2)?,
        event_type: row.get(3)?,
        origin: row.get(4)?,
        created_at: row.get(5)?,
    })
}

fn event_and_data(row: &Row) -> rusqlite::Result<(Event, String)> {
    Ok((event(row)?, row.get(6)?))
}

pub fn insert(
    tx: &mut Tx,
    recipients: &Recipients,
    origin: Origin,
    data: &str,
    idempotency_key: Option<&str>,
) -> Result<Event> {
    let (key, created_at) = tx.new_id();
    let id = EventId::random(key);
    tx.state.has_events = true;
    let sql = "INSERT INTO events (id, nonce, workspace, type, origin, created_at, idempotency_key, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(
        sql,
        params![key, id.nonce, recipients.workspace, recipients.type_key, origin, created_at, idempotency_key, data],
    )?;
    Ok(Event { id, workspace: recipients.workspace, event_type: recipients.event_type.clone(), origin, created_at })
}

pub fn find(db: &Db, workspace: WorkspaceId, id: EventId) -> Result<Option<(Event, String)>> {
    db.optional(
        select_event_and_data!("e.workspace = ? AND e.id = ? AND e.nonce = ?"),
        params![workspace, id.key, id.nonce],
        event_and_data,
    )
}

pub fn get(db: &Db, key: EventKey) -> Result<(Event, String)> {
    db.one(select_event_and_data!("e.id = ?"), [key], event_and_data)
}

pub fn by_idempotency_key(db: &Db, workspace: WorkspaceId, key: &str) -> Result<Option<(Event, String)>> {
    db.optional(
        select_event_and_data!("e.workspace = ? AND e.idempotency_key = ?"),
        params![workspace, key],
        event_and_data,
    )
}

/// What receivers get for an event.
pub fn body(db: &Db, event: &Event) -> Result<String> {
    with_data(db, event.id.key, |data| event.body(data))
}

/// Each part narrows the list; an absent one does not.
#[derive(Clone, Default)]
pub struct EventFilter {
    /// Empty means any.
    pub types: Vec<EventType>,
    pub period: Period,
}

/// The part of a query that applies a [`EventFilter`]. It merges one run of the index for each type.
macro_rules! select_matching {
    ($order:literal) => {
        concat!(
            "SELECT id FROM events INDEXED BY events_by_type
             WHERE type IN (SELECT id FROM event_types WHERE workspace = :workspace
                            AND (:types = '[]' OR name IN (SELECT value FROM json_each(:types))))
               AND id BETWEEN :first AND :last
               AND (:since IS NULL OR created_at >= :since) AND (:until IS NULL OR created_at <= :until) ",
            $order,
            " LIMIT :limit"
        )
    };
}

fn matching(
    db: &Db,
    sql: &str,
    workspace: WorkspaceId,
    filter: &EventFilter,
    keys: RangeInclusive<i64>,
    limit: usize,
) -> Result<Vec<EventKey>> {
    let in_period = installation::keys_of(db, filter.period)?;
    let params = named_params! {
        ":workspace": workspace,
        ":types": serde_json::Value::from_iter(filter.types.iter().map(EventType::as_str)).to_string(),
        ":first": in_period.start().max(keys.start()),
        ":last": in_period.end().min(keys.end()),
        ":since": filter.period.since,
        ":until": filter.period.until,
        ":limit": limit,
    };
    db.values(sql, params)
}

pub fn newest(
    db: &Db,
    workspace: WorkspaceId,
    filter: &EventFilter,
    before: Option<EventKey>,
    limit: usize,
) -> Result<Vec<EventKey>> {
    matching(
        db,
        select_matching!("ORDER BY id DESC"),
        workspace,
        filter,
        0..=before.map_or(i64::MAX, |key| key.key() - 1),
        limit,
    )
}

/// The event, with the start of its data if that is small enough to be read for it.
pub fn glance(db: &Db, key: EventKey) -> Result<(Event, String)> {
    let sql = concat!(
        "SELECT ",
        event_columns!(),
        ", iif(octet_length(e.data) <= 32768, substr(e.data, 1, 400), '')
         FROM events e JOIN event_types t ON t.id = e.type WHERE e.id = ?"
    );
    db.one(sql, [key], event_and_data)
}

/// Lends an event's data without copying it.
pub fn with_data<T>(db: &Db, key: EventKey, look: impl FnOnce(&str) -> T) -> Result<T> {
    db.one("SELECT data FROM events WHERE id = ?", [key], |row| Ok(look(row.get_ref(0)?.as_str()?)))
}

pub fn last_published_at(db: &Db, workspace: WorkspaceId) -> Result<Option<Timestamp>> {
    let sql = "SELECT created_at FROM events INDEXED BY events_by_type
               WHERE type IN (SELECT id FROM event_types WHERE workspace = ? AND name NOT LIKE 'steel.%') AND origin = 0
               ORDER BY id DESC LIMIT 1";
    db.optional(sql, [workspace], |row| row.get(0))
}

pub fn is_erased(db: &Db, event: EventKey) -> Result<bool> {
    db.value("SELECT origin = 3 FROM events WHERE id = ?", [event])
}
