//! The deliveries that are [owed](crate::domain::deliveries::owing). One stops being so when it stops being `FAILED`.

use rusqlite::{Row, params};

use crate::domain::deliveries::delivery::PROBE_REQUEST;
use crate::domain::deliveries::owing::Debt;
use crate::domain::id::{DeliveryId, EndpointId};
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

/// How many one write lets go of, so that other writes get their turn.
pub const END_BATCH: usize = 1_000;

fn debt(row: &Row) -> rusqlite::Result<Debt> {
    Ok(Debt {
        began: row.get("began")?,
        due: row.get("due")?,
        round: row.get("round")?,
        doublings: row.get("doublings")?,
    })
}

pub fn find(db: &Db, delivery: DeliveryId) -> Result<Option<Debt>> {
    db.optional("SELECT * FROM owed_deliveries WHERE delivery = ?", [delivery], debt)
}

pub fn any(db: &Db, endpoint: EndpointId) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM owed_deliveries WHERE endpoint = ?)", [endpoint])
}

pub fn count(db: &Db, endpoint: EndpointId) -> Result<i64> {
    db.value("SELECT count(*) FROM owed_deliveries WHERE endpoint = ?", [endpoint])
}

pub fn save(tx: &Tx, delivery: DeliveryId, debt: &Debt) -> Result<()> {
    let sql = "INSERT INTO owed_deliveries (delivery, endpoint, type, since, began, due, round, doublings)
               SELECT id, endpoint, type, ?2, ?3, ?4, ?5, ?6 FROM deliveries WHERE id = ?1
               ON CONFLICT DO UPDATE SET due = ?4, round = ?5, doublings = ?6";
    tx.run(sql, params![delivery, Timestamp::now(), debt.began, debt.due, debt.round, debt.doublings])
}

/// Soonest first. It leaves out those that wait for a resend or a probe.
pub fn by_due_time(db: &Db, endpoint: EndpointId, limit: usize) -> Result<Vec<(DeliveryId, Debt)>> {
    let sql = "SELECT o.*
               FROM owed_deliveries o INDEXED BY owed_by_due_time
               CROSS JOIN deliveries d ON d.id = o.delivery
               WHERE o.endpoint = ? AND d.resend IS NULL
               ORDER BY round, due
               LIMIT ?";
    db.all(sql, params![endpoint, limit], |row| Ok((row.get("delivery")?, debt(row)?)))
}

pub fn end(tx: &Tx, delivery: DeliveryId) -> Result<()> {
    tx.run("DELETE FROM owed_deliveries WHERE delivery = ?", [delivery])
}

/// Lets go of up to [`END_BATCH`] that have been owed since `latest` or longer, and returns how many.
pub fn end_oldest(tx: &Tx, endpoint: EndpointId, latest: Timestamp) -> Result<usize> {
    let sql = "SELECT delivery FROM owed_deliveries WHERE endpoint = ? AND since <= ? LIMIT ?";
    let oldest = tx.values(sql, params![endpoint, latest, END_BATCH])?;
    for &delivery in &oldest {
        end(tx, delivery)?;
        // From here on it can expire, which takes a warning that counts it.
        tx.run("UPDATE deliveries SET status_at = ? WHERE id = ?", params![Timestamp::now(), delivery])?;
    }
    Ok(oldest.len())
}

/// For an endpoint that takes no debts any more. Returns whether some may remain.
pub(in crate::store) fn end_some(tx: &Tx, endpoint: EndpointId) -> Result<bool> {
    let sql = "UPDATE deliveries SET resend = NULL WHERE endpoint = ? AND resend = ?";
    tx.run(sql, params![endpoint, PROBE_REQUEST])?;
    Ok(end_oldest(tx, endpoint, Timestamp::from_millis(i64::MAX))? == END_BATCH)
}
