//! Deletes a workspace: [`begin`] ends at once all that it does, and [`step`] then takes its data, a little at a time.
//!
//! Its row stays for good, with only its slug. Its endpoints stay as empty, removed ones until retention forgets them,
//! since their lanes may still read them.

use std::time::Instant;

use const_format::formatcp;
use rusqlite::params;

use super::members;
use crate::domain::id::{EndpointId, EventKey, Id, WorkspaceId};
use crate::domain::time::Timestamp;
use crate::store::deliveries::{self, bulk, owed, queue, replies};
use crate::store::engine::erasable::EVENT_DATA;
use crate::store::installation::retention::STEP_TIME;
use crate::store::installation::secrets;
use crate::store::{Db, LaneSignal, Result, Tx};

/// Deleting rewrites the other workspaces' events that lie between, so it looks at no more than these at once.
const EVENTS_PER_RUN: usize = 100;
const ROWS_PER_STEP: usize = 500;

const ENDPOINTS: &str = "SELECT id FROM endpoints WHERE workspace = ?1";

/// Each deletes up to `?2` rows of the workspace `?1`, once its events are gone.
const THE_REST: [&str; 10] = [
    "DELETE FROM events_to_erase
     WHERE (erasure, event) IN (SELECT erasure, event
                                FROM events_to_erase
                                WHERE erasure IN (SELECT id FROM erasures WHERE workspace = ?1)
                                LIMIT ?2)",
    "DELETE FROM erasures WHERE id IN (SELECT id FROM erasures WHERE workspace = ?1 LIMIT ?2)",
    "DELETE FROM event_types WHERE id IN (SELECT id FROM event_types WHERE workspace = ?1 LIMIT ?2)",
    "DELETE FROM alerts WHERE id IN (SELECT id FROM alerts WHERE workspace = ?1 LIMIT ?2)",
    "DELETE FROM audit_entries WHERE id IN (SELECT id FROM audit_entries WHERE workspace = ?1 LIMIT ?2)",
    formatcp!(
        "DELETE FROM delivery_counts
         WHERE (endpoint, status, hour) IN (SELECT endpoint, status, hour
                                            FROM delivery_counts WHERE endpoint IN ({ENDPOINTS}) LIMIT ?2)"
    ),
    formatcp!(
        "DELETE FROM response_times
         WHERE (endpoint, hour, up_to_ms) IN (SELECT endpoint, hour, up_to_ms
                                              FROM response_times WHERE endpoint IN ({ENDPOINTS}) LIMIT ?2)"
    ),
    formatcp!("DELETE FROM templates WHERE id IN (SELECT id FROM templates WHERE endpoint IN ({ENDPOINTS}) LIMIT ?2)"),
    formatcp!(
        "DELETE FROM destinations WHERE id IN (SELECT id FROM destinations WHERE endpoint IN ({ENDPOINTS}) LIMIT ?2)"
    ),
    formatcp!("DELETE FROM watches WHERE endpoint IN ({ENDPOINTS} AND id IN (SELECT endpoint FROM watches) LIMIT ?2)"),
];

/// After this nobody gets in, and nothing is sent or alerted.
pub fn begin(tx: &mut Tx, workspace: WorkspaceId) -> Result<()> {
    for member in members::list(tx, workspace)? {
        members::delete(tx, workspace, member.user.id)?;
    }
    for sql in [
        "UPDATE workspaces SET deleted = true, purging = true WHERE id = ?",
        "DELETE FROM tokens WHERE workspace = ?",
        "DELETE FROM links WHERE workspace = ?",
        "DELETE FROM alert_settings WHERE workspace = ?",
        "DELETE FROM alert_messages WHERE workspace = ? AND due_at IS NOT NULL",
    ] {
        tx.run(sql, [workspace])?;
    }
    secrets::erase_all(tx, workspace)?;
    secrets::erase_listeners(tx, workspace)?;
    for endpoint in tx.values(ENDPOINTS, [workspace])? {
        remove_endpoint(tx, endpoint)?;
    }
    Ok(())
}

/// Unlike saving it as removed, this leaves all of its queue to its lane, since there may be twenty long ones.
fn remove_endpoint(tx: &mut Tx, endpoint: EndpointId) -> Result<()> {
    tx.run("UPDATE endpoints SET removed = true, updated_at = ? WHERE id = ?", params![Timestamp::now(), endpoint])?;
    tx.run("UPDATE deliveries SET resend = NULL WHERE endpoint = ? AND resend IS NOT NULL", [endpoint])?;
    bulk::end_all(tx, endpoint)?;
    secrets::erase_all(tx, endpoint)?;
    tx.signal_lane(endpoint, LaneSignal::Changed);
    Ok(())
}

/// The deleted workspaces whose data is not all gone yet, with their names.
pub fn unfinished(db: &Db) -> Result<Vec<(WorkspaceId, String)>> {
    let sql = "SELECT id, name FROM workspaces WHERE purging ORDER BY id";
    db.all(sql, [], |row| Ok((row.get("id")?, row.get("name")?)))
}

/// Deletes a few milliseconds' worth. Returns whether there may be more.
pub fn step(tx: &mut Tx, workspace: WorkspaceId) -> Result<bool> {
    let started = Instant::now();
    while let Some(first) = first_event(tx, workspace)? {
        delete_run(tx, workspace, first, started)?;
        if started.elapsed() > STEP_TIME {
            return Ok(true);
        }
    }
    // The writer may remember the types that go now.
    tx.invalidate_caches();
    for sql in THE_REST {
        if tx.run_and_count(sql, params![workspace, ROWS_PER_STEP])? > 0 {
            return Ok(true);
        }
    }
    let empty_endpoints = "UPDATE endpoints
                           SET url = '', description = NULL, events = '*', secret_hint = '', options = '{}',
                               template = NULL, last_failure = NULL, failing_since = NULL, health = '{}', expired = 0
                           WHERE workspace = ?";
    tx.run(empty_endpoints, [workspace])?;
    Ok(false)
}

/// For when no step is left, and the WAL has been emptied since.
pub fn finish(tx: &Tx, workspace: WorkspaceId) -> Result<()> {
    tx.run("UPDATE workspaces SET purging = false, name = '' WHERE id = ?", [workspace])
}

fn first_event(db: &Db, workspace: WorkspaceId) -> Result<Option<EventKey>> {
    let sql = "SELECT min((SELECT min(id) FROM events WHERE type = t.id)) FROM event_types t WHERE workspace = ?";
    db.value(sql, [workspace])
}

/// Deletes `first`, and the workspace's events that closely follow it, for as long as the step has time.
fn delete_run(tx: &mut Tx, workspace: WorkspaceId, first: EventKey, started: Instant) -> Result<()> {
    let sql = "SELECT id FROM (SELECT id, workspace FROM events WHERE id >= ? ORDER BY id LIMIT ?)
               WHERE workspace = ?
               ORDER BY id";
    let mut emptied = Vec::new();
    for event in tx.values::<EventKey>(sql, params![first, EVENTS_PER_RUN, workspace])? {
        empty_event(tx, event)?;
        emptied.push(event.key());
        if started.elapsed() > STEP_TIME {
            break;
        }
    }
    EVENT_DATA.delete_rows(tx, &emptied)?;
    // Other workspaces' feeds may hold a cursor at one of these, so the head of the feed must not fall back.
    tx.run("UPDATE installation SET expired_through = max(expired_through, ?)", [emptied.last()])
}

/// Overwrites its data and its replies as an erasure does, and deletes what refers to it.
fn empty_event(tx: &mut Tx, event: EventKey) -> Result<()> {
    EVENT_DATA.blank(tx, event.key())?;
    replies::blank_all(tx, event)?;
    tx.run("DELETE FROM filter_notes WHERE event = ?", [event])?;
    for brief in deliveries::of_event(tx, event)? {
        let delivery = queue::get_state(tx, brief.id)?;
        owed::end(tx, brief.id)?;
        queue::delete(tx, &delivery)?;
    }
    Ok(())
}
