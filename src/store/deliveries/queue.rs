//! Deliveries as a queue: adding them, finding what is due, and recording how it went.
//!
//! Nothing marks a delivery as taken. One process owns the folder, and after a crash whatever is
//! still queued is sent again.

use const_format::formatcp;
use rusqlite::params;
use rusqlite::types::FromSqlError;

use super::{owed, replies};
use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::{Job, PROBE_REQUEST, Progress, SkipReason, Status, TEST_REQUEST};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event::{Event, Origin};
use crate::domain::id::{DeliveryId, EndpointId, EventKey, Id};
use crate::domain::time::Timestamp;
use crate::store::engine::codes::{FAILED, PENDING, QUEUED, RETRYING};
use crate::store::engine::row::row_struct;
use crate::store::events::{self, EVENT_COLUMNS};
use crate::store::{Db, LaneSignal, Recipients, Result, Tx};

/// How many deliveries one write skips, so that other writes get their turn.
const SKIP_BATCH: usize = 1_000;

/// Puts together the four columns that [`advance`] writes.
pub(super) fn progress(
    status: Status,
    status_at: Timestamp,
    skip_reason: Option<SkipReason>,
    series_attempts: u32,
) -> rusqlite::Result<Progress> {
    Ok(match status {
        Status::Pending => Progress::Pending,
        Status::Succeeded => Progress::Succeeded { at: status_at },
        Status::Retrying => Progress::Retrying { at: status_at, series_attempts },
        Status::Failed => Progress::Failed,
        Status::Skipped => Progress::Skipped(skip_reason.ok_or(FromSqlError::InvalidType)?),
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
    let sql = "INSERT INTO deliveries (id, endpoint, event, type, status, skip_reason, status_at, created_at, origin,
                                       replay, attempts, series_attempts)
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

/// Adds a delivery of an event that was stored earlier. It counts as a replay, so it has no place in an ordered line.
pub fn insert_later(tx: &mut Tx, event: &Event, endpoint: EndpointId) -> Result<DeliveryId> {
    let (id, now) = tx.new_id();
    let sql = formatcp!(
        "INSERT INTO deliveries (id, endpoint, event, type, status, status_at, created_at, origin,
                                 replay, attempts, series_attempts)
         SELECT ?1, ?2, id, type, {PENDING}, ?3, ?3, origin, true, 0, 0
         FROM events
         WHERE id = ?4"
    );
    tx.run(sql, params![id, endpoint, now, event.id.key])?;
    if event.origin.is_test() {
        ask_test(tx, endpoint, id)?;
    } else {
        tx.state.tallies.count(endpoint, now, Status::Pending, 1);
        tx.signal_lane(endpoint, LaneSignal::Changed);
    }
    Ok(id)
}

/// What becomes of a request for an attempt, if one that was in flight already delivers.
#[derive(Clone, Copy, PartialEq)]
pub enum IfDelivered {
    SendAnyway,
    Lapse,
}

/// Asks for one attempt outside the automatic series. Asking again before it begins changes nothing.
pub fn ask_resend(tx: &mut Tx, endpoint: EndpointId, delivery: DeliveryId, if_delivered: IfDelivered) -> Result<()> {
    let request = tx.state.keys.next(jiff::Timestamp::now());
    ask(tx, endpoint, delivery, request, if_delivered)
}

/// A ping or a trigger gets this one attempt. Someone is waiting for it, so it goes before every resend.
pub fn ask_test(tx: &mut Tx, endpoint: EndpointId, delivery: DeliveryId) -> Result<()> {
    ask(tx, endpoint, delivery, TEST_REQUEST, IfDelivered::SendAnyway)
}

pub(super) fn ask(
    tx: &mut Tx,
    endpoint: EndpointId,
    delivery: DeliveryId,
    request: i64,
    if_delivered: IfDelivered,
) -> Result<()> {
    let lapses = if_delivered == IfDelivered::Lapse;
    tx.run("UPDATE deliveries SET resend = ?, resend_lapses = ? WHERE id = ?", params![request, lapses, delivery])?;
    tx.signal_lane(endpoint, LaneSignal::ResendAsked(delivery));
    Ok(())
}

pub fn endpoints_with_work(db: &Db) -> Result<Vec<EndpointId>> {
    let sql = formatcp!(
        "SELECT id
         FROM endpoints e
         WHERE EXISTS (SELECT 1 FROM deliveries WHERE status IN ({QUEUED}) AND endpoint = e.id)
            OR EXISTS (SELECT 1 FROM deliveries WHERE endpoint = e.id AND resend IS NOT NULL)
            OR EXISTS (SELECT 1 FROM owed_deliveries WHERE endpoint = e.id)
            OR failing_since IS NOT NULL
            OR health ->> 'failingFrom' IS NOT NULL
            OR EXISTS (SELECT 1 FROM bulk_sends WHERE endpoint = e.id AND ended_at IS NULL)"
    );
    db.values(sql, [])
}

/// Deliveries that wait for their first attempt, oldest first. Like [`retrying`], it leaves out
/// those that wait for a resend, after which their series goes on.
pub fn pending(db: &Db, endpoint: &Endpoint, after: DeliveryId, limit: usize) -> Result<Vec<DeliveryId>> {
    let sql = formatcp!(
        "SELECT id
         FROM deliveries INDEXED BY deliveries_by_status
         WHERE status = {PENDING}
           AND endpoint = ?
           AND type IN (SELECT id FROM event_types WHERE workspace = ?)
           AND id > ?
           AND resend IS NULL
         ORDER BY id
         LIMIT ?"
    );
    db.values(sql, params![endpoint.id, endpoint.workspace_id, after, limit])
}

/// Deliveries that wait for a later attempt, soonest first.
pub fn retrying(db: &Db, endpoint: EndpointId, limit: usize) -> Result<Vec<(DeliveryId, Timestamp)>> {
    let sql = formatcp!(
        "SELECT id, status_at
         FROM deliveries INDEXED BY deliveries_by_due_time
         WHERE status = {RETRYING} AND endpoint = ? AND resend IS NULL
         ORDER BY status_at
         LIMIT ?"
    );
    db.all(sql, params![endpoint, limit], |row| Ok((row.get("id")?, row.get("status_at")?)))
}

/// Deliveries that wait for a resend, in the order asked.
pub fn resends(db: &Db, endpoint: EndpointId, limit: usize) -> Result<Vec<DeliveryId>> {
    let sql = "SELECT id FROM deliveries WHERE endpoint = ? AND resend IS NOT NULL ORDER BY resend LIMIT ?";
    db.values(sql, params![endpoint, limit])
}

pub fn job(db: &Db, delivery: DeliveryId) -> Result<Job> {
    let sql = formatcp!(
        "SELECT {EVENT_COLUMNS}, e.data, d.resend
         FROM deliveries d
         JOIN events e ON e.id = d.event
         JOIN event_types t ON t.id = e.type
         WHERE d.id = ?"
    );
    db.one(sql, [delivery], |row| {
        let data = row.get_ref("data")?.as_str()?;
        let payload = events::event(row)?.payload(data);
        Ok(Job { resend: row.get("resend")?, ..Job::first(delivery, payload) })
    })
}

/// What recording an attempt needs to know of its delivery.
pub struct DeliveryState {
    pub(in crate::store) id: DeliveryId,
    pub(in crate::store) endpoint: EndpointId,
    pub event: EventKey,
    pub(in crate::store) created_at: Timestamp,
    /// For one that failed or was not sent, when it was given up.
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

row_struct! {
    struct StateRow {
        endpoint: EndpointId = "endpoint",
        event: EventKey = "event",
        created_at: Timestamp = "created_at",
        attempts: u32 = "attempts",
        origin: Origin = "origin",
        status: Status = "status",
        status_at: Timestamp = "status_at",
        skip_reason: Option<SkipReason> = "skip_reason",
        series_attempts: u32 = "series_attempts",
        resend_waiting: bool = "resend IS NOT NULL",
        is_replay: bool = "replay",
        is_owed: bool = IS_OWED,
        awaits_filter: bool = "filter_error IS NOT NULL",
    }
}

/// Only a failed delivery can be owed, which spares every other the look-up.
const IS_OWED: &str =
    formatcp!("iif(status = {FAILED}, EXISTS (SELECT 1 FROM owed_deliveries WHERE delivery = id), false)");

pub fn get_state(db: &Db, id: DeliveryId) -> Result<DeliveryState> {
    Ok(find_state(db, id)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
}

/// `None` for one that retention has deleted since it was loaded.
pub fn find_state(db: &Db, id: DeliveryId) -> Result<Option<DeliveryState>> {
    let sql = formatcp!("SELECT {} FROM deliveries WHERE id = ?", StateRow::COLUMNS);
    db.optional(sql, [id], |row| {
        let row = StateRow::read(row)?;
        Ok(DeliveryState {
            id,
            endpoint: row.endpoint,
            event: row.event,
            created_at: row.created_at,
            attempts: row.attempts,
            origin: row.origin,
            status_at: row.status_at,
            progress: progress(row.status, row.status_at, row.skip_reason, row.series_attempts)?,
            resend_waiting: row.resend_waiting,
            is_replay: row.is_replay,
            is_owed: row.is_owed,
            awaits_filter: row.awaits_filter,
        })
    })
}

pub fn record_attempt(tx: &mut Tx, delivery: &mut DeliveryState, attempt: &Attempt) -> Result<()> {
    delivery.attempts += 1;
    let reply = keep_reply(tx, delivery, attempt.response_body.as_deref())?;
    let location = keep_reply(tx, delivery, attempt.location.as_deref())?;
    let sql = "INSERT INTO attempts (delivery, number, kind, started_at, duration_ms, response_status, failure,
                                     reply, location, template, destination)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let values = params![
        delivery.id,
        delivery.attempts,
        attempt.kind,
        attempt.started_at,
        attempt.duration_ms,
        attempt.response_status,
        attempt.failure,
        reply,
        location,
        attempt.template,
        attempt.destination
    ];
    tx.run(sql, values)
}

/// Stores what a receiver said and returns its key, unless the event was erased while the request was in flight.
fn keep_reply(tx: &mut Tx, delivery: &DeliveryState, text: Option<&str>) -> Result<Option<i64>> {
    let Some(text) = text else { return Ok(None) };
    // Erasing takes an event's deliveries out of the queue.
    let may_be_erased = !delivery.progress.status().is_queued();
    if may_be_erased && events::is_erased(tx, delivery.event)? {
        return Ok(None);
    }
    replies::keep(tx, delivery.event, text).map(Some)
}

/// Moves a delivery on to `progress`, and the roll-ups with it. Once it leaves the queue it belongs to no bulk send,
/// and once it has had a new attempt its filter's error is forgotten.
pub fn advance(tx: &mut Tx, delivery: &DeliveryState, progress: Progress) -> Result<()> {
    let status_at = match progress {
        Progress::Pending => delivery.created_at,
        Progress::Retrying { at, .. } | Progress::Succeeded { at } => at,
        Progress::Failed | Progress::Skipped(_) | Progress::Discarded | Progress::Filtered => Timestamp::now(),
    };
    let skip_reason = if let Progress::Skipped(reason) = progress { Some(reason) } else { None };
    let series_attempts = if let Progress::Retrying { series_attempts, .. } = progress { series_attempts } else { 0 };
    let sql = formatcp!(
        "UPDATE deliveries
         SET status = ?1, status_at = ?2, skip_reason = ?3, series_attempts = ?4, attempts = ?5,
             bulk = iif(?1 IN ({QUEUED}), bulk, NULL),
             before_bulk = iif(?1 IN ({QUEUED}), before_bulk, NULL),
             filter_error = iif(attempts = ?5, filter_error, NULL)
         WHERE id = ?6"
    );
    tx.run(sql, params![progress.status(), status_at, skip_reason, series_attempts, delivery.attempts, delivery.id])?;
    if delivery.is_owed && progress != Progress::Failed {
        owed::end(tx, delivery.id)?;
    }
    count(tx, delivery, delivery.progress.status(), -1);
    count(tx, delivery, progress.status(), 1);
    Ok(())
}

/// Changes the roll-ups, which leave tests out.
fn count(tx: &mut Tx, delivery: &DeliveryState, status: Status, change: i64) {
    if !delivery.origin.is_test() {
        tx.state.tallies.count(delivery.endpoint, delivery.created_at, status, change);
    }
}

/// Gives a delivery up, with any resend that waits.
pub fn discard(tx: &mut Tx, delivery: DeliveryId) -> Result<()> {
    let state = get_state(tx, delivery)?;
    advance(tx, &state, Progress::Discarded)?;
    drop_resend(tx, state.endpoint, delivery)
}

pub(in crate::store) fn drop_resend(tx: &mut Tx, endpoint: EndpointId, delivery: DeliveryId) -> Result<()> {
    tx.signal_lane(endpoint, LaneSignal::Changed);
    tx.run("UPDATE deliveries SET resend = NULL WHERE id = ?", [delivery])
}

pub(in crate::store) fn delete(tx: &mut Tx, delivery: &DeliveryState) -> Result<()> {
    count(tx, delivery, delivery.progress.status(), -1);
    tx.run("DELETE FROM attempts WHERE delivery = ?", [delivery.id])?;
    tx.run("DELETE FROM deliveries WHERE id = ?", [delivery.id])
}

/// Clears the request that an attempt has answered. One that was made meanwhile has another number, and stays.
pub fn finish_resend(tx: &Tx, delivery: DeliveryId, request: i64) -> Result<()> {
    tx.run("UPDATE deliveries SET resend = NULL WHERE id = ? AND resend = ?", params![delivery, request])
}

/// For a delivery that has just arrived: clears a request that was made only in case it had not.
pub fn lapse_resend(tx: &Tx, delivery: DeliveryId) -> Result<()> {
    tx.run("UPDATE deliveries SET resend = NULL WHERE id = ? AND resend_lapses", [delivery])
}

/// Whether a person has asked for an attempt that is not on record yet.
pub fn has_manual_request(db: &Db, delivery: DeliveryId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM deliveries WHERE id = ? AND resend != ?)";
    db.value(sql, params![delivery, PROBE_REQUEST])
}

/// Marks some of what is queued for an endpoint that is off as skipped. Returns whether more may remain.
pub(in crate::store) fn skip_some(tx: &mut Tx, endpoint: &Endpoint) -> Result<bool> {
    let Some(reason) = endpoint.off() else { return Ok(false) };
    // A disabled endpoint still gets what was asked for by hand; a removed one gets nothing.
    if endpoint.removed {
        tx.run("UPDATE deliveries SET resend = NULL WHERE endpoint = ? AND resend IS NOT NULL", [endpoint.id])?;
    }
    let sql = formatcp!(
        "SELECT id
         FROM deliveries INDEXED BY deliveries_by_status
         WHERE status IN ({QUEUED}) AND endpoint = ? AND resend IS NULL
         LIMIT ?"
    );
    let queued = tx.values(sql, params![endpoint.id, SKIP_BATCH])?;
    for &id in &queued {
        let state = get_state(tx, id)?;
        advance(tx, &state, Progress::Skipped(reason))?;
    }
    Ok(queued.len() == SKIP_BATCH)
}
