//! The erasures of many events, each with the list of those that it has yet to erase.

use std::time::Instant;

use rusqlite::{Row, params};

use super::erasure;
use crate::domain::events::erasure::{Erasure, ErasureStatus};
use crate::domain::id::{ErasureId, EventKey, WorkspaceId};
use crate::store::installation::retention::STEP_TIME;
use crate::store::{Db, Result, Tx};

/// Its id comes from the same sequence as events' keys, so a count that begins there leaves out every later event.
pub fn insert(tx: &mut Tx, workspace: WorkspaceId) -> Result<ErasureId> {
    let (id, now) = tx.new_id::<ErasureId>();
    let sql = "INSERT INTO erasures (id, workspace, cursor, created_at) VALUES (?1, ?2, ?1, ?3)";
    tx.run(sql, params![id, workspace, now])?;
    Ok(id)
}

pub fn find(db: &Db, workspace: WorkspaceId, id: ErasureId) -> Result<Option<Erasure>> {
    let sql = "SELECT cursor, confirmed, total, erased, created_at,
                      EXISTS (SELECT 1 FROM unfinished_erasures WHERE event = last_erased) AS is_unfinished
               FROM erasures
               WHERE workspace = ? AND id = ?";
    db.optional(sql, params![workspace, id], |row| {
        Ok(Erasure {
            id,
            status: status(row)?,
            total: row.get("total")?,
            erased: row.get("erased")?,
            counted_at: row.get("created_at")?,
        })
    })
}

fn status(row: &Row) -> rusqlite::Result<ErasureStatus> {
    Ok(if row.get::<_, Option<EventKey>>("cursor")?.is_some() {
        ErasureStatus::Counting
    } else if !row.get::<_, bool>("confirmed")? {
        ErasureStatus::Counted
    } else if row.get::<_, i64>("erased")? < row.get("total")? {
        ErasureStatus::Erasing
    } else if row.get("is_unfinished")? {
        ErasureStatus::Unfinished
    } else {
        ErasureStatus::Done
    })
}

/// The key below which its count goes on, if it is still counting.
pub fn cursor(db: &Db, workspace: WorkspaceId, id: ErasureId) -> Result<Option<EventKey>> {
    let sql = "SELECT cursor FROM erasures WHERE workspace = ? AND id = ? AND cursor IS NOT NULL";
    db.optional_value(sql, params![workspace, id])
}

/// Notes what the count found between two cursors. Returns false if another request has moved the cursor already.
pub fn add(tx: &Tx, id: ErasureId, from: EventKey, to: Option<EventKey>, events: &[EventKey]) -> Result<bool> {
    let sql = "UPDATE erasures SET cursor = ?, total = total + ? WHERE id = ? AND cursor = ?";
    if tx.run_and_count(sql, params![to, events.len(), id, from])? == 0 {
        return Ok(false);
    }
    for event in events {
        tx.run("INSERT INTO events_to_erase (erasure, event) VALUES (?, ?)", params![id, event])?;
    }
    Ok(true)
}

/// Newest first, and only those that have not expired.
pub fn listed(db: &Db, id: ErasureId, limit: usize) -> Result<Vec<EventKey>> {
    let sql = "SELECT event
               FROM (SELECT event FROM events_to_erase WHERE erasure = ? ORDER BY event DESC LIMIT ?)
               WHERE EXISTS (SELECT 1 FROM events WHERE id = event)";
    db.values(sql, params![id, limit])
}

pub fn confirm(tx: &Tx, id: ErasureId) -> Result<()> {
    tx.run("UPDATE erasures SET confirmed = true WHERE id = ?", [id])
}

/// The oldest that was confirmed and has events left.
pub fn under_way(db: &Db) -> Result<Option<ErasureId>> {
    db.optional_value("SELECT id FROM erasures WHERE confirmed AND erased < total ORDER BY id LIMIT 1", [])
}

/// Erases a few milliseconds' worth. Returns whether there may be more.
pub fn step(tx: &mut Tx, id: ErasureId) -> Result<bool> {
    let started = Instant::now();
    while started.elapsed() < STEP_TIME {
        // Oldest first: those are the next to be sent from a queue.
        let sql = "SELECT event FROM events_to_erase WHERE erasure = ? ORDER BY event LIMIT 1";
        let Some(event) = tx.optional_value::<EventKey>(sql, [id])? else {
            // The list may have gone with its workspace.
            tx.run("UPDATE erasures SET erased = total WHERE id = ?", [id])?;
            return Ok(false);
        };
        // One that has expired since the count is gone already.
        if tx.value("SELECT EXISTS (SELECT 1 FROM events WHERE id = ?)", [event])? {
            erasure::erase(tx, event)?;
            tx.run("UPDATE erasures SET last_erased = ? WHERE id = ?", params![event, id])?;
        }
        tx.run("DELETE FROM events_to_erase WHERE erasure = ? AND event = ?", params![id, event])?;
        tx.run("UPDATE erasures SET erased = erased + 1 WHERE id = ?", [id])?;
    }
    Ok(true)
}
