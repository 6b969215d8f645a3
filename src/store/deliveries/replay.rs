//! What a replay selects, and the deliveries that it makes.

use std::collections::HashSet;

use const_format::formatcp;
use rusqlite::{named_params, params};

use super::{bulk, filtering, queue};
use crate::domain::deliveries::bulk as rules;
use crate::domain::deliveries::bulk::{Before, BulkSend};
use crate::domain::deliveries::delivery::{Progress, Status};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::template::Verdict;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{BulkId, DELIVERY_SPAN, DeliveryId, EndpointId, EventKey, Id};
use crate::domain::time::Timestamp;
use crate::store::engine::codes::{DISCARDED, PUBLISHED, QUEUED, SUCCEEDED, UNDELIVERED};
use crate::store::events::feed::{self, Selection};
use crate::store::{Db, Result, Tx};

/// An event, with what the endpoint's filter says of it today.
pub type Chosen = (EventKey, Verdict);

/// The events of one stretch that a replay would send, and where to go on if there may be more.
pub fn select(
    db: &Db,
    endpoint: &Endpoint,
    asked: &rules::Selection,
    after: i64,
    last: i64,
    limit: usize,
) -> Result<(Vec<Chosen>, Option<i64>)> {
    let wants = |name: &EventType| {
        endpoint.events.matches(name) && asked.types.as_ref().is_none_or(|types| types.matches(name))
    };
    let selection =
        Selection { workspace: endpoint.workspace_id, wants: &wants, period: asked.period, with_triggers: false };
    let mut keys = feed::after(db, &selection, EventKey::from_key(after), limit)?;
    keys.retain(|key| key.key() <= last);
    let cursor = if keys.len() == limit { keys.last().map(|key| key.key()) } else { None };
    let filter = endpoint.options.compiled_filter();
    let doubtful = doubtful(db, endpoint, asked, &keys)?;
    let mut chosen = Vec::new();
    for key in keys {
        if doubtful.contains(&key) && plan(db, endpoint.id, asked, key)?.is_none() {
            continue;
        }
        let verdict = filtering::ask(db, filter.as_ref(), key)?;
        if verdict != Ok(false) || has_filter_error(db, endpoint.id, asked, key)? {
            chosen.push((key, verdict));
        }
    }
    Ok((chosen, cursor))
}

/// A delivery whose filter erred is chosen even if the filter now says no, so that it leaves the dead letters.
fn has_filter_error(db: &Db, endpoint: EndpointId, asked: &rules::Selection, event: EventKey) -> Result<bool> {
    let Some(Plan::Again(id)) = plan(db, endpoint, asked, event)? else { return Ok(false) };
    let state = queue::get_state(db, id)?;
    Ok(state.awaits_filter && state.progress != Progress::Filtered)
}

/// The few of `events` that may have no [`plan`], which saves asking for each.
fn doubtful(db: &Db, endpoint: &Endpoint, asked: &rules::Selection, events: &[EventKey]) -> Result<HashSet<EventKey>> {
    let sql = formatcp!(
        "SELECT event
         FROM deliveries INDEXED BY deliveries_by_status
         WHERE status IN ({QUEUED}, {DISCARDED})
           AND endpoint = :endpoint
           AND type IN (SELECT id FROM event_types WHERE workspace = :workspace)
           AND id BETWEEN :first AND :last + :span
         UNION ALL
         SELECT event
         FROM deliveries INDEXED BY deliveries_by_status
         WHERE :counted_at IS NOT NULL
           AND status IN ({SUCCEEDED}, {UNDELIVERED})
           AND endpoint = :endpoint
           AND type IN (SELECT id FROM event_types WHERE workspace = :workspace)
           AND id BETWEEN :first AND :last + :span
           AND status_at > :counted_at
         UNION ALL
         SELECT event
         FROM deliveries INDEXED BY deliveries_replayed
         WHERE replay
           AND event BETWEEN :first AND :last
           AND endpoint = :endpoint
           AND (status IN ({QUEUED}, {DISCARDED}) OR status_at > :counted_at)
         LIMIT :limit"
    );
    let params = named_params! {
        ":endpoint": endpoint.id,
        ":workspace": endpoint.workspace_id,
        ":first": events.first(),
        ":last": events.last(),
        ":counted_at": asked.counted_at,
        ":span": DELIVERY_SPAN,
        ":limit": events.len(),
    };
    let found = db.values(sql, params)?;
    if found.len() < events.len() {
        return Ok(found.into_iter().collect());
    }
    // With a long queue it is quicker to ask for each after all.
    Ok(events.iter().copied().collect())
}

enum Plan {
    /// It never arrived, so that same delivery goes again and leaves the dead letters.
    Again(DeliveryId),
    New,
}

/// Nothing for an event that is on its way already, or was when it was counted. Nor for one that was discarded.
fn plan(db: &Db, endpoint: EndpointId, asked: &rules::Selection, event: EventKey) -> Result<Option<Plan>> {
    let deliveries = super::of_event(db, event)?;
    let Some(latest) = deliveries.iter().rfind(|brief| brief.endpoint == endpoint) else { return Ok(Some(Plan::New)) };
    if bulk::was_on_its_way(db, latest.id, asked)? {
        return Ok(None);
    }
    Ok(match latest.status {
        Status::Failed | Status::Skipped | Status::Filtered => Some(Plan::Again(latest.id)),
        Status::Succeeded => Some(Plan::New),
        Status::Pending | Status::Retrying | Status::Discarded => None,
    })
}

/// Returns the delivery, if the lane should start it.
pub fn queue(
    tx: &mut Tx,
    send: &BulkSend,
    endpoint: EndpointId,
    (event, verdict): Chosen,
) -> Result<Option<DeliveryId>> {
    match plan(tx, endpoint, &send.selection, event)? {
        None => Ok(None),
        Some(Plan::Again(id)) => Ok(bulk::requeue(tx, send, id, &verdict)?.then_some(id)),
        Some(Plan::New) => {
            let (id, _) = tx.new_id();
            if verdict == Ok(false) || !insert(tx, id, endpoint, event, Some(send.id))? {
                return Ok(None);
            }
            if let Err(cause) = &verdict {
                filtering::fail(tx, &queue::get_state(tx, id)?, cause)?;
                return Ok(None);
            }
            Ok(Some(id))
        }
    }
}

/// For one that was taken back while its attempt was in flight: the log must show that it was sent.
/// It does nothing if the event has expired meanwhile.
pub fn bring_back(tx: &mut Tx, id: DeliveryId, endpoint: EndpointId, event: EventKey) -> Result<()> {
    insert(tx, id, endpoint, event, None)?;
    Ok(())
}

/// Adds a replay: queued if it is part of a `send`, and otherwise failed. Returns false if the event is gone or erased.
fn insert(tx: &mut Tx, id: DeliveryId, endpoint: EndpointId, event: EventKey, send: Option<BulkId>) -> Result<bool> {
    let now = Timestamp::now();
    let status = if send.is_some() { Status::Pending } else { Status::Failed };
    let sql = formatcp!(
        "INSERT INTO deliveries (id, endpoint, event, type, status, status_at, created_at, origin, replay,
                                 attempts, series_attempts, bulk, before_bulk)
         SELECT ?1, ?2, id, type, ?3, ?4, ?4, origin, true, 0, 0, ?5, ?6
         FROM events
         WHERE id = ?7 AND origin = {PUBLISHED}"
    );
    let added = tx.run_and_count(sql, params![id, endpoint, status, now, send, send.map(|_| Before::Absent), event])?;
    tx.state.tallies.count(endpoint, now, status, added as i64);
    Ok(added == 1)
}
