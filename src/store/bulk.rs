//! Bulk sends, and what a recovery selects.

use rusqlite::{Row, named_params, params};

use super::installation;
use super::{Db, LaneSignal, Result, Tx, queue, rollups};
use crate::domain::bulk::{BulkSend, REPEAT_WINDOW, Selection};
use crate::domain::delivery::{Progress, Status};
use crate::domain::endpoint::Endpoint;
use crate::domain::id::{BulkId, DeliveryId, EndpointId, Id};
use crate::domain::time::{Period, Timestamp};

fn bulk_send(row: &Row) -> rusqlite::Result<BulkSend> {
    let (kind, period) = (row.get("kind")?, Period { since: row.get("since")?, until: row.get("until")? });
    Ok(BulkSend {
        id: row.get("id")?,
        kind,
        total: row.get("total")?,
        queued: row.get("queued")?,
        selection: Selection { kind, period, types: row.get("types")? },
        cursor: row.get("cursor")?,
        last: row.get("last")?,
    })
}

/// In the order in which they take their turn.
pub fn under_way(db: &Db, endpoint: EndpointId) -> Result<Vec<BulkSend>> {
    db.all("SELECT * FROM bulk_sends WHERE endpoint = ? AND ended_at IS NULL ORDER BY id", [endpoint], bulk_send)
}

/// Whether the same is under way or, for a replay, has only just ended.
pub fn is_repeat(db: &Db, endpoint: EndpointId, selection: &Selection) -> Result<bool> {
    let sql =
        "SELECT * FROM bulk_sends WHERE endpoint = ? AND (ended_at IS NULL OR (kind = 'replay' AND ended_at > ?))";
    Ok(db
        .all(sql, params![endpoint, Timestamp::now() - REPEAT_WINDOW], bulk_send)?
        .iter()
        .any(|send| send.selection == *selection))
}

pub fn start(tx: &mut Tx, endpoint: EndpointId, selection: &Selection, total: i64) -> Result<()> {
    let (Selection { kind, period, types }, (id, now)) = (selection, tx.new_id::<BulkId>());
    tx.run("DELETE FROM bulk_sends WHERE endpoint = ? AND ended_at <= ?", params![endpoint, now - REPEAT_WINDOW])?;
    let keys = installation::keys_of(tx, *period)?;
    let sql = "INSERT INTO bulk_sends (id, endpoint, kind, since, until, types, cursor, last, total, queued) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)";
    tx.run(
        sql,
        params![
            id,
            endpoint,
            kind,
            period.since,
            period.until,
            types,
            keys.start().saturating_sub(1),
            id.key().min(*keys.end()),
            total
        ],
    )?;
    tx.signal_lane(endpoint, LaneSignal::Changed);
    Ok(())
}

/// Without a cursor, it is finished.
pub fn advance(tx: &Tx, send: &BulkSend, cursor: Option<i64>, queued: usize) -> Result<()> {
    let sql = "UPDATE bulk_sends SET cursor = coalesce(?2, last), queued = queued + ?3, ended_at = iif(?2 IS NULL, ?4, NULL) WHERE id = ?1";
    tx.run(sql, params![send.id, cursor, queued, Timestamp::now()]).map(drop)
}

pub fn cancel(tx: &Tx, endpoint: EndpointId) -> Result<()> {
    tx.run("DELETE FROM bulk_sends WHERE endpoint = ? AND ended_at IS NULL", [endpoint]).map(drop)
}

macro_rules! undelivered {
    ($select:literal, $rest:literal) => {
        concat!(
            $select,
            " FROM deliveries INDEXED BY deliveries_by_status
             WHERE status IN (3, 4) AND endpoint = :endpoint AND type IN (SELECT id FROM event_types WHERE workspace = :workspace)
               AND id BETWEEN :first AND :last AND origin = 0 AND created_at BETWEEN coalesce(:since, 0) AND coalesce(:until, created_at) ",
            $rest
        )
    };
}

/// A recovery's next deliveries, oldest first.
pub fn undelivered(db: &Db, endpoint: &Endpoint, send: &BulkSend, limit: usize) -> Result<Vec<DeliveryId>> {
    let Period { since, until } = send.selection.period;
    let params = named_params! {
        ":endpoint": endpoint.id, ":workspace": endpoint.workspace_id, ":first": send.cursor + 1, ":last": send.last,
        ":since": since, ":until": until, ":limit": limit,
    };
    db.values(undelivered!("SELECT id", "ORDER BY id LIMIT :limit"), params)
}

/// Whole hours come from the roll-ups; only the rest of the period is counted in the log.
pub fn count_undelivered(db: &Db, endpoint: &Endpoint, period: Period) -> Result<i64> {
    let in_log = |period: Period| {
        let keys = installation::keys_of(db, period)?;
        let params = named_params! {
            ":endpoint": endpoint.id, ":workspace": endpoint.workspace_id, ":first": keys.start(), ":last": keys.end(),
            ":since": period.since, ":until": period.until,
        };
        db.value::<i64>(undelivered!("SELECT count(*)", ""), params)
    };
    let hours = period.since.map_or(0, |since| since.hour() + 1)..period.until.map_or(i64::MAX, Timestamp::hour);
    if hours.is_empty() {
        return in_log(period);
    }
    let start = period.since.map(|_| {
        in_log(Period { until: Some(Timestamp::from_millis(Timestamp::from_hour(hours.start).millis() - 1)), ..period })
    });
    let end = period.until.map(|_| in_log(Period { since: Some(Timestamp::from_hour(hours.end)), ..period }));
    start.into_iter().chain(end).chain([rollups::total_in(db, endpoint.id, Status::UNDELIVERED, hours)]).sum()
}

/// Gives a delivery a new series, unless something else has happened to it since it was selected.
/// Returns whether the lane should start it: one that waits for a resend goes on from that.
pub fn requeue(tx: &mut Tx, delivery: DeliveryId) -> Result<bool> {
    let Some(standing) = queue::find_standing(tx, delivery)?
        .filter(|standing| Status::UNDELIVERED.contains(&standing.progress.status()))
    else {
        return Ok(false);
    };
    queue::advance(tx, &standing, Progress::Pending)?;
    Ok(!standing.resend_waiting)
}
