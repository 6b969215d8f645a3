//! What people have been told of each endpoint.

use rusqlite::params;

use crate::domain::alerts::alert::Watch;
use crate::domain::deliveries::attempt::Failure;
use crate::domain::id::EndpointId;
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

/// The endpoints that an alert may come to be about.
pub fn of_interest(db: &Db) -> Result<Vec<EndpointId>> {
    let sql = "SELECT id
               FROM endpoints
               LEFT JOIN watches ON endpoint = id
               WHERE NOT removed
                 AND (lost > 0 OR iif(disabled_at,
                                      disabled_reason = 'auto' AND disabled_at > coalesce(told_at, 0),
                                      health ->> 'failingFrom' IS NOT NULL OR told IS NOT NULL))";
    db.values(sql, [])
}

pub fn get(db: &Db, endpoint: EndpointId) -> Result<Watch> {
    let found = db.optional("SELECT * FROM watches WHERE endpoint = ?", [endpoint], |row| {
        Ok(Watch {
            told: row.get("told")?,
            told_at: row.get("told_at")?,
            flaps: row.get("flaps")?,
            lost: row.get("lost")?,
            lost_since: row.get("lost_since")?,
            lost_failure: row.get("lost_failure")?,
            digested_at: row.get("digested_at")?,
        })
    });
    Ok(found?.unwrap_or_default())
}

pub fn save(tx: &Tx, endpoint: EndpointId, watch: &Watch) -> Result<()> {
    let Watch { told, told_at, flaps, lost, lost_since, digested_at, lost_failure } = watch;
    let sql = "REPLACE INTO watches (endpoint, told, told_at, flaps, lost, lost_since, digested_at, lost_failure)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![endpoint, told, told_at, flaps, lost, lost_since, digested_at, lost_failure])
}

/// Counts, for the digest, deliveries that nothing will send again by itself.
pub fn note_losses(tx: &mut Tx, endpoint: EndpointId, count: usize, failure: Option<&Failure>) -> Result<()> {
    tx.wake_alerts();
    let sql = "INSERT INTO watches (endpoint, lost, lost_since, lost_failure)
               VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE
               SET lost = lost + ?2, lost_since = iif(lost = 0, ?3, lost_since), lost_failure = ?4";
    tx.run(sql, params![endpoint, count, Timestamp::now(), failure])
}
