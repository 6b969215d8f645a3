//! The queue of an ordered endpoint: a line in publishing order, and replays beside it.

use const_format::formatcp;
use rusqlite::params;

use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::DeliveryId;
use crate::domain::time::Timestamp;
use crate::store::engine::codes::{PUBLISHED, QUEUED, RETRYING};
use crate::store::{Db, Result};

#[derive(Clone, Copy)]
pub struct Waiting {
    pub delivery: DeliveryId,
    /// Absent before its first attempt.
    pub retry_at: Option<Timestamp>,
}

const WAITING_COLUMNS: &str = formatcp!("id, iif(status = {RETRYING}, status_at, NULL) AS retry_at");

fn waiting(row: &rusqlite::Row) -> rusqlite::Result<Waiting> {
    Ok(Waiting { delivery: row.get("id")?, retry_at: row.get("retry_at")? })
}

/// Tests and replays have no place in the line.
pub fn head(db: &Db, endpoint: &Endpoint) -> Result<Option<Waiting>> {
    let sql = formatcp!(
        "SELECT {WAITING_COLUMNS}
         FROM deliveries INDEXED BY deliveries_by_status
         WHERE status IN ({QUEUED})
           AND endpoint = ?
           AND type IN (SELECT id FROM event_types WHERE workspace = ?)
           AND NOT replay
           AND origin = {PUBLISHED}
         ORDER BY id
         LIMIT 1"
    );
    db.optional(sql, params![endpoint.id, endpoint.workspace_id], waiting)
}

/// The oldest replay that is due, or else the one that will be first.
pub fn next_replay(db: &Db, endpoint: &Endpoint, now: Timestamp) -> Result<Option<Waiting>> {
    let sql = formatcp!(
        "SELECT {WAITING_COLUMNS}
         FROM deliveries INDEXED BY deliveries_replaying
         WHERE replay AND status IN ({QUEUED}) AND endpoint = ? AND origin = {PUBLISHED}
         ORDER BY max(status_at, ?), id
         LIMIT 1"
    );
    db.optional(sql, params![endpoint.id, now], waiting)
}

pub fn replays(db: &Db, endpoint: &Endpoint) -> Result<usize> {
    let sql = formatcp!(
        "SELECT count(*)
         FROM deliveries INDEXED BY deliveries_replaying
         WHERE replay AND status IN ({QUEUED}) AND endpoint = ?"
    );
    db.value(sql, [endpoint.id])
}
