//! Events and their data.

use rusqlite::{Row, params};

use super::routes::Route;
use super::{Db, Result, Tx};
use crate::domain::event::{Event, Origin};
use crate::domain::id::{EventId, WorkspaceId};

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

pub fn insert(tx: &mut Tx, route: &Route, origin: Origin, data: &str, idempotency_key: Option<&str>) -> Result<Event> {
    let (key, created_at) = tx.new_id();
    let id = EventId::random(key);
    let sql = "INSERT INTO events (id, nonce, workspace, type, origin, created_at, idempotency_key, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![key, id.nonce, route.workspace, route.type_key, origin, created_at, idempotency_key, data])?;
    Ok(Event { id, workspace: route.workspace, event_type: route.event_type.clone(), origin, created_at })
}

pub fn find(db: &Db, workspace: WorkspaceId, id: EventId) -> Result<Option<(Event, String)>> {
    db.optional(
        select_event_and_data!("e.workspace = ? AND e.id = ? AND e.nonce = ?"),
        params![workspace, id.key, id.nonce],
        event_and_data,
    )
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
    db.one("SELECT data FROM events WHERE id = ?", [event.id.key], |row| Ok(event.body(row.get_ref(0)?.as_str()?)))
}
