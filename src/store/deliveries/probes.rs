//! Picks the owed deliveries that ask a failing endpoint whether it is back.

use rusqlite::params;

use super::owed;
use super::queue::{self, IfDelivered};
use crate::domain::deliveries::delivery::PROBE_REQUEST;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::health::Probing;
use crate::domain::id::{DeliveryId, EndpointId};
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

/// More than any random `probe_order`, so one that has been a probe goes behind all that have not.
const PROBED_ONCE: i64 = 1 << 32;

/// Does nothing unless the endpoint is failing and is owed something. The caller saves its health.
pub fn start(db: &Db, endpoint: &mut Endpoint, first_at: Timestamp) -> Result<()> {
    let health = &mut endpoint.health;
    if health.is_failing() && health.probing.is_none() && owed::any(db, endpoint.id)? {
        health.probing = Some(Probing { at: first_at, ..Probing::default() });
    }
    Ok(())
}

pub fn is_waiting(db: &Db, endpoint: EndpointId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM deliveries WHERE endpoint = ? AND resend = ?)";
    db.value(sql, params![endpoint, PROBE_REQUEST])
}

/// Asks for a probe with a delivery of `first_type`, or else of the next type that has one. Returns that type's key.
pub fn ask(tx: &mut Tx, endpoint: EndpointId, first_type: i64) -> Result<Option<i64>> {
    let mut next = next_in_turn(tx, endpoint, first_type)?;
    if next.is_none() {
        next = next_in_turn(tx, endpoint, 0)?;
    }
    let Some((delivery, type_key)) = next else { return Ok(None) };

    let sql = "UPDATE owed_deliveries SET probe_order = probe_order + ? WHERE delivery = ?";
    tx.run(sql, params![PROBED_ONCE, delivery])?;
    if !queue::get_state(tx, delivery)?.resend_waiting {
        queue::ask(tx, endpoint, delivery, PROBE_REQUEST, IfDelivered::Lapse)?;
    }
    Ok(Some(type_key))
}

/// The owed delivery whose turn it is among the types from `first_type` on, and its type's key.
fn next_in_turn(db: &Db, endpoint: EndpointId, first_type: i64) -> Result<Option<(DeliveryId, i64)>> {
    let sql = "SELECT delivery, type
               FROM owed_deliveries INDEXED BY owed_by_probe_order
               WHERE endpoint = ? AND type >= ?
               ORDER BY type, probe_order
               LIMIT 1";
    db.optional(sql, params![endpoint, first_type], |row| Ok((row.get("delivery")?, row.get("type")?)))
}
