//! Deliveries as a queue: adding them, finding what is due, and recording how it went.
//!
//! Nothing marks a delivery as taken. One process owns the folder, and after a crash whatever is
//! still queued is sent again.

use rusqlite::{Row, params};

use super::{owed, replies};
use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::{Job, Progress, SkipReason, Status, TEST_REQUEST};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event::{Event, Origin};
use crate::domain::id::{DeliveryId, EndpointId, EventKey, Id};
use crate::domain::time::Timestamp;
use crate::store::Recipients;
use crate::store::events::{self, event_columns};
use crate::store::{Db, LaneSignal, Result, Tx};

/// How many deliveries one write skips, so that other writes get their turn.
const SKIP_BATCH: usize = 1_000;

/// Reads `status, status_at, skip_reason, series_attempts`, starting at column `first`.
pub(in crate::store) fn progress(row: &Row, first: usize) -> rusqlite::Result<Progress> {
    Ok(match row.get(first)? {
        Status::Pending => Progress::Pending,
        Status::Succeeded => Progress::Succeeded { at: row.get(first + 1)? },
        Status::Retrying => Progress::Retrying { at: row.get(first + 1)?, series_attempts: row.get(first + 3)? },
        Status::Failed => Progress::Failed,
        Status::Skipped => Progress::Skipped(row.get(first + 2)?),
        Status::Discarded => Progress::Discarded,
        Status::Filtered => Progress::Filtered,
    })
}

/// Must follow the insert of `event` directly, so that their ids are adjacent.
pub fn insert(
    tx: &mut Tx,
    recipients: &Recipients,
    event: &Event,
    endpoint: EndpointId,
    skip: Option<SkipReason>,
) -> Result<DeliveryId> {
    let id = DeliveryId::from_key(tx.state.keys.adjacent());
    let status = if skip.is_some() { Status::Skipped } else { Status::Pending };
    let sql = "INSERT INTO deliveries (id, endpoint, event, type, status, skip_reason, status_at, created_at, origin, replay, attempts, series_attempts)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, ?8, false, 0, 0)";
    tx.run(
        sql,
        params![id, endpoint, event.id.key, recipients.type_key, status, skip, event.created_at, event.origin],
    )?;
    if !event.origin.is_test() {
        tx.state.tallies.count(endpoint, event.created_at, status, 1);
    }
    Ok(id)
}

/// Asks for one attempt outside the automatic series. Asking again before it begins changes nothing.
pub fn ask_resend(tx: &mut Tx, endpoint: EndpointId, delivery: DeliveryId) -> Result<()> {
    let request = tx.state.keys.next(jiff::Timestamp::now());
    ask(tx, endpoint, delivery, request)
}

/// A ping or a trigger gets this one attempt. Someone is waiting for it, so it goes before every resend.
pub fn ask_test(tx: &mut Tx, endpoint: EndpointId, delivery: DeliveryId) -> Result<()> {
    ask(tx, endpoint, delivery, TEST_REQUEST)
}

pub(super) fn ask(tx: &mut Tx, endpoint: EndpointId, delivery: DeliveryId, request: i64) -> Result<()> {
    tx.run("UPDATE deliveries SET resend = ? WHERE id = ?", params![request, delivery])?;
    tx.signal_lane(endpoint, LaneSignal::ResendAsked(delivery));
    Ok(())
}

pub fn endpoints_with_work(db: &Db) -> Result<Vec<EndpointId>> {
    let sql = "SELECT id FROM endpoints e
               WHERE EXISTS (SELECT 1 FROM deliveries WHERE status IN (0, 2) AND endpoint = e.id)
                  OR EXISTS (SELECT 1 FROM deliveries WHERE endpoint = e.id AND resend IS NOT NULL)
                  OR EXISTS (SELECT 1 FROM owed_deliveries WHERE endpoint = e.id)
                  OR failing_since IS NOT NULL OR health ->> 'failingFrom' IS NOT NULL
                  OR EXISTS (SELECT 1 FROM bulk_sends WHERE endpoint = e.id AND ended_at IS NULL)";
    db.values(sql, [])
}

/// Deliveries that wait for their first attempt, oldest first. Like [`retrying`], it leaves out
/// those that wait for a resend, after which their series goes on.
pub fn pending(db: &Db, endpoint: &Endpoint, after: DeliveryId, limit: usize) -> Result<Vec<DeliveryId>> {
    let sql = "SELECT id FROM deliveries INDEXED BY deliveries_by_status
               WHERE status = 0 AND endpoint = ? AND type IN (SELECT id FROM event_types WHERE workspace = ?) AND id > ?
                 AND resend IS NULL
               ORDER BY id LIMIT ?";
    db.values(sql, params![endpoint.id, endpoint.workspace_id, after, limit])
}

/// Deliveries that wait for a later attempt, soonest first.
pub fn retrying(db: &Db, endpoint: EndpointId, limit: usize) -> Result<Vec<(DeliveryId, Timestamp)>> {
    let sql = "SELECT id, status_at FROM deliveries INDEXED BY deliveries_by_due_time
               WHERE status = 2 AND endpoint = ? AND resend IS NULL ORDER BY status_at LIMIT ?";
    db.all(sql, params![endpoint, limit], |row| Ok((row.get(0)?, row.get(1)?)))
}

/// Deliveries that wait for a resend, in the order asked.
pub fn resends(db: &Db, endpoint: EndpointId, limit: usize) -> Result<Vec<DeliveryId>> {
    db.values(
        "SELECT id FROM deliveries WHERE endpoint = ? AND resend IS NOT NULL ORDER BY resend LIMIT ?",
        params![endpoint, limit],
    )
}

pub fn job(db: &Db, delivery: DeliveryId) -> Result<Job> {
    let sql = concat!(
        "SELECT ",
        event_columns!(),
        ", e.data, d.resend
         FROM deliveries d JOIN events e ON e.id = d.event JOIN event_types t ON t.id = e.type WHERE d.id = ?"
    );
    db.one(sql, [delivery], |row| {
        let payload = events::event(row)?.payload(row.get_ref(6)?.as_str()?);
        Ok(Job { resend: row.get(7)?, ..Job::first(delivery, payload) })
    })
}

/// What recording an attempt needs to know of its delivery.
pub struct DeliveryState {
    pub(in crate::store) id: DeliveryId,
    pub(in crate::store) endpoint: EndpointId,
    pub event: EventKey,
    pub(in crate::store) created_at: Timestamp,
    /// For one that failed or was not sent, since when nothing is to come of it.
    pub(in crate::store) status_at: Timestamp,
    pub(in crate::store) attempts: u32,
    pub(in crate::store) origin: Origin,
    pub progress: Progress,
    pub resend_waiting: bool,
    pub is_replay: bool,
    pub is_owed: bool,
    /// Its filter erred, so it must be asked again before anything is sent.
    pub awaits_filter: bool,
}

pub fn get_state(db: &Db, id: DeliveryId) -> Result<DeliveryState> {
    Ok(find_state(db, id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
}

/// `None` for one that retention has deleted since it was loaded.
pub fn find_state(db: &Db, id: DeliveryId) -> Result<Option<DeliveryState>> {
    let sql = "SELECT endpoint, created_at, attempts, status, status_at, skip_reason, series_attempts, origin,
                      resend IS NOT NULL, replay,
                      iif(status = 3, EXISTS (SELECT 1 FROM owed_deliveries WHERE delivery = id), false),
                      filter_error IS NOT NULL, event
               FROM deliveries WHERE id = ?";
    db.optional(sql, [id], |row| {
        Ok(DeliveryState {
            id,
            endpoint: row.get(0)?,
            created_at: row.get(1)?,
            attempts: row.get(2)?,
            status_at: row.get(4)?,
            progress: progress(row, 3)?,
            origin: row.get(7)?,
            resend_waiting: row.get(8)?,
            is_replay: row.get(9)?,
            is_owed: row.get(10)?,
            awaits_filter: row.get(11)?,
            event: row.get(12)?,
        })
    })
}

pub fn record_attempt(tx: &mut Tx, state: &mut DeliveryState, attempt: &Attempt) -> Result<()> {
    state.attempts += 1;
    let reply = keep_reply(tx, state, attempt.response_body.as_deref())?;
    let location = keep_reply(tx, state, attempt.location.as_deref())?;
    let Attempt { started_at, duration_ms, response_status: status, failure, kind, template, destination, .. } =
        attempt;
    let sql = "INSERT INTO attempts (delivery, number, kind, started_at, duration_ms, response_status, failure,
                                     reply, location, template, destination)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let (id, number) = (state.id, state.attempts);
    let values =
        params![id, number, kind, started_at, duration_ms, status, failure, reply, location, template, destination];
    tx.run(sql, values).map(drop)
}

/// Drops the reply to a request that was in flight when its event was erased.
fn keep_reply(tx: &mut Tx, state: &DeliveryState, text: Option<&str>) -> Result<Option<i64>> {
    let Some(text) = text else { return Ok(None) };
    let may_be_erased = !state.progress.status().is_queued();
    if may_be_erased && events::is_erased(tx, state.event)? {
        return Ok(None);
    }
    replies::keep(tx, state.event, text).map(Some)
}

pub fn advance(tx: &mut Tx, state: &DeliveryState, progress: Progress) -> Result<()> {
    let (at, series_attempts, skip_reason) = match progress {
        Progress::Retrying { series_attempts, at } => (at, series_attempts, None),
        Progress::Succeeded { at } => (at, 0, None),
        Progress::Skipped(reason) => (Timestamp::now(), 0, Some(reason)),
        Progress::Pending => (state.created_at, 0, None),
        Progress::Failed | Progress::Discarded | Progress::Filtered => (Timestamp::now(), 0, None),
    };
    let sql =
        "UPDATE deliveries SET status = ?1, status_at = ?2, skip_reason = ?3, series_attempts = ?4, attempts = ?5,
                               bulk = iif(?1 IN (0, 2), bulk, NULL), before_bulk = iif(?1 IN (0, 2), before_bulk, NULL),
                               filter_error = iif(attempts = ?5, filter_error, NULL)
               WHERE id = ?6";
    tx.run(sql, params![progress.status(), at, skip_reason, series_attempts, state.attempts, state.id])?;
    if state.is_owed && progress != Progress::Failed {
        owed::end(tx, state.id)?;
    }
    if !state.origin.is_test() {
        tx.state.tallies.count(state.endpoint, state.created_at, state.progress.status(), -1);
        tx.state.tallies.count(state.endpoint, state.created_at, progress.status(), 1);
    }
    Ok(())
}

/// Gives a delivery up, with any resend that waits.
pub fn discard(tx: &mut Tx, delivery: DeliveryId) -> Result<()> {
    let state = get_state(tx, delivery)?;
    advance(tx, &state, Progress::Discarded)?;
    drop_resend(tx, state.endpoint, delivery)
}

pub(in crate::store) fn drop_resend(tx: &mut Tx, endpoint: EndpointId, delivery: DeliveryId) -> Result<()> {
    tx.signal_lane(endpoint, LaneSignal::Changed);
    tx.run("UPDATE deliveries SET resend = NULL WHERE id = ?", [delivery]).map(drop)
}

pub(in crate::store) fn delete(tx: &mut Tx, state: &DeliveryState) -> Result<()> {
    if !state.origin.is_test() {
        tx.state.tallies.count(state.endpoint, state.created_at, state.progress.status(), -1);
    }
    tx.run("DELETE FROM attempts WHERE delivery = ?", [state.id])?;
    tx.run("DELETE FROM deliveries WHERE id = ?", [state.id]).map(drop)
}

/// Leaves a newer request standing.
pub fn finish_resend(tx: &Tx, delivery: DeliveryId, request: i64) -> Result<()> {
    tx.run("UPDATE deliveries SET resend = NULL WHERE id = ? AND resend = ?", params![delivery, request]).map(drop)
}

/// Marks some of what is queued for an endpoint that is off as skipped. Returns whether more may remain.
pub(in crate::store) fn skip_some(tx: &mut Tx, endpoint: &Endpoint) -> Result<bool> {
    let Some(reason) = endpoint.off() else { return Ok(false) };
    // A disabled endpoint still gets what was asked for by hand; a removed one gets nothing.
    if endpoint.removed {
        tx.run("UPDATE deliveries SET resend = NULL WHERE endpoint = ? AND resend IS NOT NULL", [endpoint.id])?;
    }
    let sql = "SELECT id FROM deliveries INDEXED BY deliveries_by_status WHERE status IN (0, 2) AND endpoint = ? AND resend IS NULL LIMIT ?";
    let queued = tx.values(sql, params![endpoint.id, SKIP_BATCH])?;
    for &id in &queued {
        let state = get_state(tx, id)?;
        advance(tx, &state, Progress::Skipped(reason))?;
    }
    Ok(queued.len() == SKIP_BATCH)
}
