//! Bulk sends, and what a recovery selects.

use const_format::formatcp;
use rusqlite::{Row, named_params, params};

use super::{filtering, queue, rollups};
use crate::domain::deliveries::bulk::{Before, BulkSend, REPEAT_WINDOW, Selection};
use crate::domain::deliveries::delivery::{Progress, Status};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::template::Verdict;
use crate::domain::id::{BulkId, DeliveryId, EndpointId, Id, WorkspaceId};
use crate::domain::time::{Period, Timestamp};
use crate::store::engine::codes::{AUTOMATIC, PENDING, PUBLISHED, SKIPPED, UNDELIVERED};
use crate::store::{Db, LaneSignal, Result, Tx, installation};

fn bulk_send(row: &Row) -> rusqlite::Result<BulkSend> {
    let kind = row.get("kind")?;
    let period = Period { since: row.get("since")?, until: row.get("until")? };
    Ok(BulkSend {
        id: row.get("id")?,
        kind,
        total: row.get("total")?,
        sent: row.get("sent")?,
        has_more: row.get("has_more")?,
        selection: Selection { kind, period, types: row.get("types")?, counted_at: row.get("counted_at")? },
        cursor: row.get("cursor")?,
        last: row.get("last")?,
    })
}

/// `waiting` counts what a send has queued and that has had no attempt yet.
const SENDS_OF_ENDPOINT: &str = formatcp!(
    "SELECT *, ended_at IS NULL AS has_more, queued - waiting AS sent
     FROM (SELECT *, (SELECT count(*) FROM deliveries WHERE bulk = b.id AND status = {PENDING}) AS waiting
           FROM bulk_sends b
           WHERE endpoint = ?1)
     WHERE ended_at IS NULL OR waiting > 0 OR (kind = 'replay' AND ended_at > ?2)
     ORDER BY id"
);

/// Those that have not made every first attempt, in the order in which they take their turn.
pub fn under_way(db: &Db, endpoint: EndpointId) -> Result<Vec<BulkSend>> {
    db.all(SENDS_OF_ENDPOINT, params![endpoint, None::<Timestamp>], bulk_send)
}

/// Those that have more to queue.
pub fn to_feed(db: &Db, endpoint: EndpointId) -> Result<Vec<BulkSend>> {
    Ok(under_way(db, endpoint)?.into_iter().filter(|send| send.has_more).collect())
}

/// How many dead letters an endpoint's recoveries have yet to queue.
pub fn left_to_recover(db: &Db, endpoint: EndpointId) -> Result<i64> {
    let sql = "SELECT coalesce(sum(total - queued), 0)
               FROM bulk_sends
               WHERE endpoint = ? AND ended_at IS NULL AND kind = 'recover'";
    db.value(sql, [endpoint])
}

/// Every send that has more to queue, in any workspace.
pub(in crate::store) fn all_to_feed(db: &Db) -> Result<Vec<(WorkspaceId, EndpointId, BulkSend)>> {
    let sql = "SELECT DISTINCT workspace, endpoint
               FROM bulk_sends b
               JOIN endpoints e ON e.id = b.endpoint
               WHERE ended_at IS NULL";
    let mut all = Vec::new();
    for (workspace, endpoint) in db.all(sql, [], |row| Ok((row.get("workspace")?, row.get("endpoint")?)))? {
        for send in to_feed(db, endpoint)? {
            all.push((workspace, endpoint, send));
        }
    }
    Ok(all)
}

/// Whether the same is under way or, for a replay, has only just ended.
pub fn is_repeat(db: &Db, endpoint: EndpointId, selection: &Selection) -> Result<bool> {
    let sends = db.all(SENDS_OF_ENDPOINT, params![endpoint, Timestamp::now() - REPEAT_WINDOW], bulk_send)?;
    Ok(sends.iter().any(|send| send.selection.repeats(selection)))
}

/// Forgets those that are over, and too old for another to be a repeat of them.
pub(in crate::store) fn forget_ended(tx: &Tx) -> Result<()> {
    let sql = formatcp!(
        "DELETE FROM bulk_sends
         WHERE ended_at < ?
           AND NOT EXISTS (SELECT 1 FROM deliveries WHERE bulk = bulk_sends.id AND status = {PENDING})"
    );
    tx.run(sql, [Timestamp::now() - REPEAT_WINDOW])
}

pub fn start(tx: &mut Tx, endpoint: EndpointId, selection: &Selection, total: i64) -> Result<()> {
    let Selection { kind, period, types, counted_at } = selection;
    let (id, _) = tx.new_id::<BulkId>();
    forget_ended(tx)?;
    let keys = installation::keys_of(tx, *period)?;
    let cursor = keys.start().saturating_sub(1);
    // What is published from now on is not part of it.
    let last = id.key().min(*keys.end());
    let sql =
        "INSERT INTO bulk_sends (id, endpoint, kind, since, until, types, counted_at, cursor, last, total, queued)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)";
    tx.run(sql, params![id, endpoint, kind, period.since, period.until, types, counted_at, cursor, last, total])?;
    tx.signal_lane(endpoint, LaneSignal::Changed);
    Ok(())
}

/// Notes a batch of `queued` deliveries, and where the next one begins. Without a cursor, the send is finished.
pub fn advance(tx: &Tx, send: &BulkSend, cursor: Option<i64>, queued: usize) -> Result<()> {
    let sql = "UPDATE bulk_sends
               SET cursor = coalesce(?2, last),
                   queued = queued + ?3,
                   total = max(total, queued + ?3),
                   ended_at = iif(?2 IS NULL, ?4, NULL)
               WHERE id = ?1";
    tx.run(sql, params![send.id, cursor, queued, Timestamp::now()])
}

/// For an endpoint that is off, whose whole queue is skipped.
pub(in crate::store) fn end_all(tx: &Tx, endpoint: EndpointId) -> Result<()> {
    tx.run("DELETE FROM bulk_sends WHERE endpoint = ?", [endpoint])
}

/// It queues no more. [`take_back`](super::take_back) sees to what it has queued.
pub fn end(tx: &Tx, send: BulkId) -> Result<()> {
    tx.run("DELETE FROM bulk_sends WHERE id = ?", [send])
}

/// An endpoint's dead letters within a range of keys and a period.
const FROM_DEAD_LETTERS: &str = formatcp!(
    "FROM deliveries INDEXED BY deliveries_by_status
     WHERE status IN ({UNDELIVERED})
       AND endpoint = :endpoint
       AND type IN (SELECT id FROM event_types WHERE workspace = :workspace)
       AND id BETWEEN :first AND :last
       AND origin = {PUBLISHED}
       AND created_at BETWEEN coalesce(:since, 0) AND coalesce(:until, created_at)"
);

/// A recovery's next deliveries, oldest first.
pub fn undelivered(db: &Db, endpoint: &Endpoint, send: &BulkSend, limit: usize) -> Result<Vec<DeliveryId>> {
    let params = named_params! {
        ":endpoint": endpoint.id,
        ":workspace": endpoint.workspace_id,
        ":first": send.cursor + 1,
        ":last": send.last,
        ":since": send.selection.period.since,
        ":until": send.selection.period.until,
        ":limit": limit,
    };
    db.values(formatcp!("SELECT id {FROM_DEAD_LETTERS} ORDER BY id LIMIT :limit"), params)
}

/// Whole hours come from the roll-ups; only the rest of the period is counted in the log.
pub fn count_undelivered(db: &Db, endpoint: &Endpoint, period: Period) -> Result<i64> {
    let first_hour = period.since.map_or(0, |since| since.hour() + 1);
    let end_hour = period.until.map_or(i64::MAX, Timestamp::hour);
    if first_hour >= end_hour {
        return count_in_log(db, endpoint, period);
    }
    let mut count = rollups::total_in(db, endpoint.id, Status::UNDELIVERED, first_hour..end_hour)?;
    if period.since.is_some() {
        let just_before = Timestamp::from_millis(Timestamp::from_hour(first_hour).millis() - 1);
        count += count_in_log(db, endpoint, Period { until: Some(just_before), ..period })?;
    }
    if period.until.is_some() {
        count += count_in_log(db, endpoint, Period { since: Some(Timestamp::from_hour(end_hour)), ..period })?;
    }
    Ok(count)
}

fn count_in_log(db: &Db, endpoint: &Endpoint, period: Period) -> Result<i64> {
    let keys = installation::keys_of(db, period)?;
    let params = named_params! {
        ":endpoint": endpoint.id,
        ":workspace": endpoint.workspace_id,
        ":first": keys.start(),
        ":last": keys.end(),
        ":since": period.since,
        ":until": period.until,
    };
    db.value(formatcp!("SELECT count(*) {FROM_DEAD_LETTERS}"), params)
}

/// A time after `:now` is from before the clock was set back.
const WAS_ON_ITS_WAY: &str = formatcp!(
    "((status = {SKIPPED} AND status_at BETWEEN :counted_at + 1 AND :now)
      OR EXISTS (SELECT 1 FROM attempts
                 WHERE delivery = deliveries.id
                   AND kind = {AUTOMATIC}
                   AND started_at + duration_ms BETWEEN :counted_at + 1 AND :now))"
);

/// Whether a delivery that has left the queue was still in it when the send was counted, and so was not counted.
pub fn was_on_its_way(db: &Db, delivery: DeliveryId, selection: &Selection) -> Result<bool> {
    let Some(counted_at) = selection.counted_at else { return Ok(false) };
    let sql = formatcp!("SELECT {WAS_ON_ITS_WAY} FROM deliveries WHERE id = :id");
    let params = named_params! { ":id": delivery, ":counted_at": counted_at, ":now": Timestamp::now() };
    Ok(db.optional_value(sql, params)?.unwrap_or(false))
}

/// How many a recovery that was counted earlier would queue now. It reads each of them.
pub fn count_to_recover(db: &Db, endpoint: &Endpoint, counted: &Selection) -> Result<i64> {
    let keys = installation::keys_of(db, counted.period)?;
    let params = named_params! {
        ":endpoint": endpoint.id,
        ":workspace": endpoint.workspace_id,
        ":first": keys.start(),
        ":last": keys.end(),
        ":since": counted.period.since,
        ":until": counted.period.until,
        ":counted_at": counted.counted_at,
        ":now": Timestamp::now(),
    };
    let sql = formatcp!("SELECT count(*) {FROM_DEAD_LETTERS} AND (status_at <= :counted_at OR NOT {WAS_ON_ITS_WAY})");
    db.value(sql, params)
}

/// Gives a delivery a new series, unless something else has happened to it since it was selected.
/// Returns whether the lane should start it: one that waits for a resend goes on from that.
pub fn requeue(tx: &mut Tx, send: &BulkSend, delivery: DeliveryId, verdict: &Verdict) -> Result<bool> {
    let Some(state) = queue::find_state(tx, delivery)? else { return Ok(false) };
    let before = match state.progress {
        Progress::Failed if state.is_owed => Before::Owed,
        Progress::Failed => Before::Failed,
        Progress::Skipped(_) => Before::Skipped,
        Progress::Filtered => Before::Filtered,
        _ => return Ok(false),
    };
    if was_on_its_way(tx, delivery, &send.selection)? || !filtering::obey(tx, &state, verdict)? {
        return Ok(false);
    }
    queue::advance(tx, &state, Progress::Pending)?;
    tx.run("UPDATE deliveries SET bulk = ?, before_bulk = ? WHERE id = ?", params![send.id, before, delivery])?;
    Ok(!state.resend_waiting)
}
