//! What people have been told of each endpoint.

use rusqlite::params;

use super::{Db, Result, Tx};
use crate::domain::alert::Watch;
use crate::domain::id::EndpointId;
use crate::domain::time::Timestamp;

/// The endpoints that an alert may come to be about.
pub fn of_interest(db: &Db) -> Result<Vec<EndpointId>> {
    let sql = "SELECT id FROM endpoints LEFT JOIN watches ON endpoint = id
               WHERE NOT removed AND iif(disabled_at, disabled_reason = 'auto' AND disabled_at > coalesce(told_at, 0),
                                         failing_since IS NOT NULL OR told IS NOT NULL OR lost > 0)";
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
            digested_at: row.get("digested_at")?,
        })
    });
    Ok(found?.unwrap_or_default())
}

pub fn save(tx: &Tx, endpoint: EndpointId, watch: &Watch) -> Result<()> {
    let Watch { told, told_at, flaps, lost, lost_since, digested_at } = watch;
    tx.run(
        "REPLACE INTO watches VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![endpoint, told, told_at, flaps, lost, lost_since, digested_at],
    )
    .map(drop)
}

/// Counts a delivery that nothing will send again by itself.
pub fn note_loss(tx: &Tx, endpoint: EndpointId, now: Timestamp) -> Result<()> {
    let sql = "INSERT INTO watches (endpoint, lost, lost_since) VALUES (?1, 1, ?2)
               ON CONFLICT DO UPDATE SET lost = lost + 1, lost_since = iif(lost = 0, ?2, lost_since)";
    tx.run(sql, params![endpoint, now]).map(drop)
}
