//! Deliveries that ran out of attempts while their endpoint was down, and the probes that ask whether it is back.

use rusqlite::params;

use super::{Db, LaneSignal, Result, Tx, bulk, queue};
use crate::domain::bulk::{BulkKind, Selection};
use crate::domain::delivery::PROBE_REQUEST;
use crate::domain::id::{DeliveryId, EndpointId};
use crate::domain::limits;
use crate::domain::retry::RetryPolicy;
use crate::domain::time::Timestamp;

pub struct Outage {
    /// Absent once probing has been given up. A success still ends the outage.
    pub probe_at: Option<Timestamp>,
}

pub fn find(db: &Db, endpoint: EndpointId) -> Result<Option<Outage>> {
    let outage = db.optional("SELECT probe_at FROM outages WHERE endpoint = ?", [endpoint], |row| {
        Ok(Outage { probe_at: row.get(0)? })
    })?;
    Ok(if outage.is_some() && !caught(db, endpoint, 0, 1)?.is_empty() { outage } else { None })
}

/// Oldest first.
pub fn caught(db: &Db, endpoint: EndpointId, after: i64, limit: usize) -> Result<Vec<DeliveryId>> {
    let sql = "SELECT id FROM deliveries INDEXED BY deliveries_caught
               WHERE endpoint = ?1 AND caught = (SELECT outage_round FROM endpoints WHERE id = ?1) AND id > ?2 ORDER BY id LIMIT ?3";
    db.values(sql, params![endpoint, after, limit])
}

/// Returns false for a delivery that has had all its revivals.
pub fn catch(tx: &mut Tx, policy: &RetryPolicy, endpoint: EndpointId, delivery: DeliveryId) -> Result<bool> {
    let sql = "UPDATE deliveries SET caught = (SELECT outage_round FROM endpoints WHERE id = ?) WHERE id = ? AND revivals < ?";
    let is_caught = tx.run(sql, params![endpoint, delivery, limits::REVIVALS])? == 1;
    if is_caught {
        begin(tx, policy, endpoint)?;
    }
    Ok(is_caught)
}

/// Starts probing, or makes it last longer.
pub fn begin(tx: &mut Tx, policy: &RetryPolicy, endpoint: EndpointId) -> Result<()> {
    let now = Timestamp::now();
    let until = now + policy.disable_after;
    if tx.run(
        "UPDATE outages SET probe_until = ? WHERE endpoint = ? AND probe_at IS NOT NULL",
        params![until, endpoint],
    )? == 0
    {
        tx.run("REPLACE INTO outages VALUES (?, ?, ?, 0, 0)", params![endpoint, now + policy.probe_wait(0), until])?;
        tx.signal_lane(endpoint, LaneSignal::Changed);
    }
    Ok(())
}

/// Asks for a probe with the next caught delivery in turn, if one is due.
pub fn probe(tx: &mut Tx, policy: &RetryPolicy, endpoint: EndpointId) -> Result<()> {
    tx.signal_lane(endpoint, LaneSignal::Changed);
    let now = Timestamp::now();
    let sql = "SELECT probed, probes, probe_until FROM outages WHERE endpoint = ? AND probe_at <= ?";
    let due = tx.optional(sql, params![endpoint, now], |row| Ok((row.get(0)?, row.get::<_, u32>(1)?, row.get(2)?)))?;
    let Some((probed, probes, until)) = due else { return Ok(()) };
    let Some(&delivery) = [caught(tx, endpoint, probed, 1)?, caught(tx, endpoint, 0, 1)?].iter().flatten().next()
    else {
        return forget(tx, endpoint).map(drop);
    };
    if !queue::standing(tx, delivery)?.resend_waiting {
        queue::ask(tx, endpoint, delivery, PROBE_REQUEST)?;
    }
    let next = Some(now + policy.probe_wait(probes + 1)).filter(|next| *next <= until);
    tx.run(
        "UPDATE outages SET probe_at = ?, probes = probes + 1, probed = ? WHERE endpoint = ?",
        params![next, delivery, endpoint],
    )
    .map(drop)
}

/// The endpoint works, or has a new URL: whatever is caught gets a new series.
pub fn end(tx: &mut Tx, endpoint: EndpointId) -> Result<()> {
    if forget(tx, endpoint)? {
        bulk::end_automatic(tx, endpoint)?;
        let count = "SELECT count(*) FROM deliveries WHERE endpoint = ?1 AND caught = (SELECT outage_round FROM endpoints WHERE id = ?1)";
        bulk::start(tx, endpoint, &Selection::all(BulkKind::Automatic), tx.value(count, [endpoint])?)?;
    }
    Ok(())
}

/// Leaves what is caught as plain failures, for a person to decide about.
pub fn let_go(tx: &mut Tx, endpoint: EndpointId) -> Result<()> {
    forget(tx, endpoint)?;
    bulk::end_automatic(tx, endpoint)?;
    tx.run("UPDATE endpoints SET outage_round = outage_round + 1 WHERE id = ?", [endpoint]).map(drop)
}

/// Returns whether there was an outage.
fn forget(tx: &Tx, endpoint: EndpointId) -> Result<bool> {
    Ok(tx.run("DELETE FROM outages WHERE endpoint = ?", [endpoint])? == 1)
}
