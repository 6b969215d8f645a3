//! The queue of an ordered endpoint: a line in publishing order, and replays beside it.

use rusqlite::params;

use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::DeliveryId;
use crate::domain::time::Timestamp;
use crate::store::{Db, Result};

#[derive(Clone, Copy)]
pub struct Waiting {
    pub delivery: DeliveryId,
    /// Absent before its first attempt.
    pub retry_at: Option<Timestamp>,
}

fn waiting(row: &rusqlite::Row) -> rusqlite::Result<Waiting> {
    Ok(Waiting { delivery: row.get(0)?, retry_at: row.get(1)? })
}

/// Tests and replays have no place in the line.
pub fn head(db: &Db, endpoint: &Endpoint) -> Result<Option<Waiting>> {
    let sql = "SELECT id, iif(status = 2, status_at, NULL) FROM deliveries INDEXED BY deliveries_by_status
               WHERE status IN (0, 2) AND endpoint = ? AND type IN (SELECT id FROM event_types WHERE workspace = ?)
                 AND NOT replay AND origin = 0
               ORDER BY id LIMIT 1";
    db.optional(sql, params![endpoint.id, endpoint.workspace_id], waiting)
}

/// The oldest replay that is due, or else the one that will be first.
pub fn next_replay(db: &Db, endpoint: &Endpoint, now: Timestamp) -> Result<Option<Waiting>> {
    let sql = "SELECT id, iif(status = 2, status_at, NULL) FROM deliveries INDEXED BY deliveries_replaying
               WHERE replay AND status IN (0, 2) AND endpoint = ? ORDER BY max(status_at, ?), id LIMIT 1";
    db.optional(sql, params![endpoint.id, now], waiting)
}

pub fn replays(db: &Db, endpoint: &Endpoint) -> Result<usize> {
    let sql = "SELECT count(*) FROM deliveries INDEXED BY deliveries_replaying WHERE replay AND status IN (0, 2) AND endpoint = ?";
    db.value(sql, [endpoint.id])
}
