//! Deletes the events that are past their time, with their deliveries, unless something is still to come of them.

use std::collections::HashMap;
use std::time::Instant;

use rusqlite::params;

use crate::domain::deliveries::bulk::{BulkKind, BulkSend};
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event::Origin;
use crate::domain::id::{EndpointId, EventKey, Id, WorkspaceId};
use crate::domain::time::Timestamp;
use crate::store::deliveries::expiry::{self, Warning};
use crate::store::deliveries::queue::{self, DeliveryState};
use crate::store::deliveries::{self, bulk, replies};
use crate::store::engine::erasable::EVENT_DATA;
use crate::store::installation::retention::STEP_TIME;
use crate::store::{Db, Result, Tx};

const EVENTS_PER_STEP: usize = 400;

struct OldEvent {
    key: EventKey,
    workspace: WorkspaceId,
    origin: Origin,
    created_at: Timestamp,
}

pub enum Next {
    /// There may be more after this key.
    After(i64),
    /// Nothing with a key above `frontier` is past its time.
    Done { frontier: i64 },
}

/// Looks at the events after `cursor`.
pub fn step(tx: &mut Tx, cursor: i64, before: Timestamp) -> Result<Next> {
    let started = Instant::now();
    let claims = Claims::load(tx)?;
    let mut expired = Vec::new();
    let mut next = Next::Done { frontier: i64::MAX };
    for event in oldest(tx, cursor)? {
        // The first event that is not past its time ends the search. One dated in the future does not: the clock was
        // ahead then, and older ones may follow it.
        if (before..=claims.now).contains(&event.created_at) {
            next = Next::Done { frontier: event.key.key() };
            break;
        }
        next = Next::After(event.key.key());
        if event.created_at < before && delete_deliveries(tx, &claims, &event)? {
            expired.push(event);
        }
        if started.elapsed() > STEP_TIME {
            break;
        }
    }
    delete_events(tx, &expired)?;
    note_frontier(tx, &expired)?;
    Ok(next)
}

fn oldest(db: &Db, cursor: i64) -> Result<Vec<OldEvent>> {
    let sql = "SELECT id, workspace, origin, created_at FROM events WHERE id > ? ORDER BY id LIMIT ?";
    db.all(sql, params![cursor, EVENTS_PER_STEP], |row| {
        Ok(OldEvent {
            key: row.get("id")?,
            workspace: row.get("workspace")?,
            origin: row.get("origin")?,
            created_at: row.get("created_at")?,
        })
    })
}

/// What may keep an event past its time.
struct Claims {
    now: Timestamp,
    warning: Warning,
    sends: Vec<(WorkspaceId, EndpointId, BulkSend)>,
    /// Nothing can be resent to these, so nobody is warned about them.
    removed: Vec<EndpointId>,
}

impl Claims {
    fn load(db: &Db) -> Result<Self> {
        Ok(Self {
            now: Timestamp::now(),
            warning: expiry::warning(db)?,
            sends: bulk::all_to_feed(db)?,
            removed: db.values("SELECT id FROM endpoints WHERE removed", [])?,
        })
    }

    fn is_ahead_of_replay(&self, event: &OldEvent) -> bool {
        self.sends.iter().any(|(workspace, _, send)| {
            send.kind == BulkKind::Replay && *workspace == event.workspace && send.has_ahead(event.key.key())
        })
    }

    fn keeps(&self, event: &OldEvent, delivery: &DeliveryState) -> bool {
        if delivery.progress.status().is_queued() || delivery.resend_waiting || delivery.is_owed {
            return true;
        }
        if !is_dead_letter(delivery) || self.removed.contains(&delivery.endpoint) {
            return false;
        }
        let is_ahead_of_recovery = self.sends.iter().any(|(_, endpoint, send)| {
            send.kind == BulkKind::Recover && *endpoint == delivery.endpoint && send.has_ahead(delivery.id.key())
        });
        is_ahead_of_recovery || !self.warning.lets_go(event.created_at, delivery.status_at, self.now)
    }
}

fn is_dead_letter(delivery: &DeliveryState) -> bool {
    Status::UNDELIVERED.contains(&delivery.progress.status()) && !delivery.origin.is_test()
}

/// Deletes all of an event's deliveries or, returning false, none.
fn delete_deliveries(tx: &mut Tx, claims: &Claims, event: &OldEvent) -> Result<bool> {
    let briefs = deliveries::of_event(tx, event.key)?;
    let states: Vec<_> = briefs.iter().map(|brief| queue::get_state(tx, brief.id)).collect::<Result<_>>()?;
    if claims.is_ahead_of_replay(event) || states.iter().any(|delivery| claims.keeps(event, delivery)) {
        return Ok(false);
    }
    for delivery in &states {
        if is_dead_letter(delivery) {
            expiry::note_expired(tx, delivery.endpoint)?;
        }
        queue::delete(tx, delivery)?;
    }
    Ok(true)
}

fn delete_events(tx: &Tx, events: &[OldEvent]) -> Result<()> {
    let published = events.iter().filter(|event| event.origin == Origin::Published);
    let newest_of_each: HashMap<_, _> = published.map(|event| (event.workspace, event.key)).collect();
    for newest in newest_of_each.into_values() {
        super::remember_publication(tx, newest)?;
    }
    for event in events {
        tx.run("DELETE FROM filter_notes WHERE event = ?", [event.key])?;
        replies::blank_all(tx, event.key)?;
    }
    let keys: Vec<_> = events.iter().map(|event| event.key.key()).collect();
    EVENT_DATA.delete_rows(tx, &keys)
}

/// Notes the newest event that was deleted, so that a feed can tell when a cursor is too old to resume from.
fn note_frontier(tx: &Tx, expired: &[OldEvent]) -> Result<()> {
    if let Some(newest) = expired.last() {
        tx.run("UPDATE installation SET expired_through = max(expired_through, ?)", [newest.key])?;
    }
    let published = expired.iter().filter(|event| !event.origin.is_test());
    let newest_of_each: HashMap<_, _> = published.map(|event| (event.workspace, event.key)).collect();
    for (workspace, newest) in newest_of_each {
        let sql = "UPDATE workspaces SET expired_through = max(expired_through, ?) WHERE id = ?";
        tx.run(sql, params![newest, workspace])?;
    }
    Ok(())
}
