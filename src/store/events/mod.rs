//! Events and their data.

pub mod bulk_erasures;
pub mod erasure;
pub mod event_types;
pub mod expire_events;
pub mod feed;
pub mod filter_notes;
pub mod recipients;
pub mod scan;

use const_format::formatcp;
use rusqlite::{MAIN_DB, Row, named_params, params};

use super::engine::db::json_array;
use super::engine::row::row_struct;
use super::{Db, Result, Tx, installation};
use crate::domain::events::event::{Event, Origin};
use crate::domain::events::event_type::EventType;
use crate::domain::id::{EventId, EventKey, Id, WorkspaceId};
use crate::domain::json;
use crate::domain::time::{Period, Timestamp};
use crate::store::Recipients;
use crate::store::engine::codes::{ERASED, PUBLISHED};

row_struct! {
    struct EventRow {
        key: EventKey = "e.id",
        nonce: i64 = "e.nonce",
        workspace: WorkspaceId = "e.workspace",
        event_type: EventType = "t.name",
        origin: Origin = "e.origin",
        created_at: Timestamp = "e.created_at",
    }
}

/// What [`event`] reads, from `events e` joined with `event_types t`. They must come first in the `SELECT`.
pub(super) const EVENT_COLUMNS: &str = EventRow::COLUMNS;

const SELECT_EVENT_AND_DATA: &str = formatcp!(
    "SELECT {EVENT_COLUMNS}, e.data
     FROM events e
     JOIN event_types t ON t.id = e.type"
);

pub(super) fn event(row: &Row) -> rusqlite::Result<Event> {
    let EventRow { key, nonce, workspace, event_type, origin, created_at } = EventRow::read(row)?;
    Ok(Event { id: EventId { key, nonce }, workspace, event_type, origin, created_at })
}

fn event_and_data(row: &Row) -> rusqlite::Result<(Event, String)> {
    Ok((event(row)?, row.get("data")?))
}

pub fn insert(
    tx: &mut Tx,
    recipients: &Recipients,
    origin: Origin,
    data: &str,
    idempotency_key: Option<&str>,
) -> Result<Event> {
    let Recipients { workspace, type_key, event_type, .. } = recipients;
    let (key, created_at) = tx.new_id();
    let id = EventId::random(key);
    tx.state.has_events = true;
    let sql = "INSERT INTO events (id, nonce, workspace, type, origin, created_at, idempotency_key, data)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![key, id.nonce, workspace, type_key, origin, created_at, idempotency_key, data])?;
    Ok(Event { id, workspace: *workspace, event_type: event_type.clone(), origin, created_at })
}

pub fn find(db: &Db, workspace: WorkspaceId, id: EventId) -> Result<Option<(Event, String)>> {
    let sql = formatcp!("{SELECT_EVENT_AND_DATA} WHERE e.workspace = ? AND e.id = ? AND e.nonce = ?");
    db.optional(sql, params![workspace, id.key, id.nonce], event_and_data)
}

pub fn get(db: &Db, key: EventKey) -> Result<(Event, String)> {
    db.one(formatcp!("{SELECT_EVENT_AND_DATA} WHERE e.id = ?"), [key], event_and_data)
}

pub fn by_idempotency_key(db: &Db, workspace: WorkspaceId, key: &str) -> Result<Option<(Event, String)>> {
    let sql = formatcp!("{SELECT_EVENT_AND_DATA} WHERE e.workspace = ? AND e.idempotency_key = ?");
    db.optional(sql, params![workspace, key], event_and_data)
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

/// Newest first. SQLite merges one run of the index for each type.
pub fn newest(
    db: &Db,
    workspace: WorkspaceId,
    filter: &EventFilter,
    before: Option<EventKey>,
    limit: usize,
) -> Result<Vec<EventKey>> {
    let keys = installation::keys_of(db, filter.period)?;
    let last_of_page = before.map_or(i64::MAX, |key| key.key() - 1);
    let sql = "SELECT id
               FROM events INDEXED BY events_by_type
               WHERE type IN (SELECT id FROM event_types
                              WHERE workspace = :workspace
                                AND (:types = '[]' OR name IN (SELECT value FROM json_each(:types))))
                 AND id BETWEEN :first AND :last
                 AND (:since IS NULL OR created_at >= :since)
                 AND (:until IS NULL OR created_at <= :until)
               ORDER BY id DESC
               LIMIT :limit";
    let params = named_params! {
        ":workspace": workspace,
        ":types": json_array(filter.types.iter().map(EventType::as_str)),
        ":first": keys.start(),
        ":last": last_of_page.min(*keys.end()),
        ":since": filter.period.since,
        ":until": filter.period.until,
        ":limit": limit,
    };
    db.values(sql, params)
}

/// The event, with an [`excerpt`] of its data.
pub fn glance(db: &Db, key: EventKey) -> Result<(Event, String)> {
    let sql = formatcp!(
        "SELECT {EVENT_COLUMNS}
         FROM events e
         JOIN event_types t ON t.id = e.type
         WHERE e.id = ?"
    );
    let event = db.one(sql, [key], event)?;
    let excerpt = excerpt(db, &event)?;
    Ok((event, excerpt))
}

/// The start of an event's data, for a row of a list. It is empty once the data is erased.
pub fn excerpt(db: &Db, event: &Event) -> Result<String> {
    const CHARS: usize = 200;
    /// Enough for those, even if the publisher indents or escapes them.
    const BYTES: usize = 2_048;

    if event.origin == Origin::Erased {
        return Ok(String::new());
    }
    // SQL's `substr` would read all of a large value first.
    let data = db.connection.blob_open(MAIN_DB, "events", "data", event.id.key.key(), true)?;
    let mut start = vec![0; data.len().min(BYTES)];
    data.read_at_exact(&mut start, 0)?;
    Ok(json::excerpt(&String::from_utf8_lossy(&start), CHARS))
}

/// Lends an event's data without copying it.
pub fn with_data<T>(db: &Db, key: EventKey, look: impl FnOnce(&str) -> T) -> Result<T> {
    db.one("SELECT data FROM events WHERE id = ?", [key], |row| Ok(look(row.get_ref("data")?.as_str()?)))
}

/// It does not go back when that event is erased or expires.
pub fn last_published_at(db: &Db, workspace: WorkspaceId) -> Result<Option<Timestamp>> {
    let gone: Option<Timestamp> = db.value("SELECT gone_published_at FROM workspaces WHERE id = ?", [workspace])?;
    let keys = installation::keys_of(db, Period { since: gone, until: None })?;
    let sql = formatcp!(
        "SELECT created_at
         FROM events INDEXED BY events_by_type
         WHERE type IN (SELECT id FROM event_types WHERE workspace = ? AND name NOT LIKE 'steel.%')
           AND id >= ?
           AND origin = {PUBLISHED}
         ORDER BY id DESC
         LIMIT 1"
    );
    let stored = db.optional_value(sql, params![workspace, keys.start()])?;
    Ok(stored.or(gone))
}

/// Call it before an event is erased or deleted, so that [`last_published_at`] still knows of it.
fn remember_publication(tx: &Tx, event: EventKey) -> Result<()> {
    let sql = formatcp!(
        "UPDATE workspaces
         SET gone_published_at = max(coalesce(gone_published_at, 0), e.created_at)
         FROM events e
         WHERE e.id = ? AND e.origin = {PUBLISHED} AND workspaces.id = e.workspace"
    );
    tx.run(sql, [event])
}

pub fn is_erased(db: &Db, event: EventKey) -> Result<bool> {
    db.value(formatcp!("SELECT origin = {ERASED} FROM events WHERE id = ?"), [event])
}
