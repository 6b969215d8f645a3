//! The one row about the installation itself.

pub mod retention;
pub mod secrets;

use std::ops::RangeInclusive;
use std::time::Duration;

use const_format::formatcp;
use rusqlite::params;

use super::{Db, Result, Tx};
use crate::domain::alerts::alert::AlertKind;
use crate::domain::id;
use crate::domain::time::{Period, Timestamp};
use crate::store::engine::codes::{QUEUED, UNDELIVERED};

/// Writes something, but at most once a second however often it is asked.
pub fn probe(tx: &Tx, now: Timestamp) -> Result<()> {
    tx.run("UPDATE installation SET probed_at = ?1 WHERE abs(probed_at - ?1) >= 1000", [now])
}

/// The highest key that was ever given out. After the clock is set back, new keys go on from here.
pub(super) fn last_key(db: &Db) -> Result<i64> {
    const KEYED_TABLES: [&str; 14] = [
        "alerts",
        "audit_entries",
        "bulk_sends",
        "deliveries",
        "endpoints",
        "events",
        "links",
        "replies",
        "secrets",
        "sessions",
        "templates",
        "tokens",
        "users",
        "workspaces",
    ];
    let sql = "SELECT max(expired_through, coalesce((SELECT max(last) FROM dropped_history), 0)) FROM installation";
    let mut last: i64 = db.value(sql, [])?;
    for table in KEYED_TABLES {
        last = last.max(db.value(&format!("SELECT coalesce(max(id), 0) FROM {table}"), [])?);
    }
    Ok(last)
}

/// The keys that rows created in `period` can have.
pub(super) fn keys_of(db: &Db, period: Period) -> Result<RangeInclusive<i64>> {
    // The lead of keys over the clock matters only at the end of a period.
    let lead = if period.until.is_some() { db.value("SELECT key_lead FROM installation", [])? } else { 0 };
    Ok(id::keys_of(period, lead))
}

#[derive(Clone, Copy)]
pub struct Installation {
    pub created_at: Timestamp,
    pub is_held: bool,
    pub saved_key: u32,
}

pub fn get(db: &Db) -> Result<Installation> {
    db.one("SELECT created_at, held, saved_key FROM installation", [], |row| {
        Ok(Installation {
            created_at: row.get("created_at")?,
            is_held: row.get("held")?,
            saved_key: row.get("saved_key")?,
        })
    })
}

/// Returns whether it was held.
pub fn release(tx: &Tx) -> Result<bool> {
    Ok(tx.run_and_count("UPDATE installation SET held = false WHERE held", [])? == 1)
}

pub fn set_saved_key(tx: &Tx, version: u32) -> Result<()> {
    tx.run("UPDATE installation SET saved_key = ?", [version])
}

/// Returns the one that was noted before.
pub fn note_retention(tx: &Tx, retention: Duration) -> Result<Option<Duration>> {
    let before: Option<u64> = tx.value("SELECT retention FROM installation", [])?;
    let millis = i64::try_from(retention.as_millis()).unwrap_or(i64::MAX);
    tx.run("UPDATE installation SET retention = ?1 WHERE retention IS NOT ?1", [millis])?;
    Ok(before.map(Duration::from_millis))
}

pub fn troubles(db: &Db) -> Result<Vec<(AlertKind, String)>> {
    db.all("SELECT kind, detail FROM troubles", [], |row| Ok((row.get("kind")?, row.get("detail")?)))
}

/// Returns whether it is new.
pub fn add_trouble(tx: &Tx, kind: AlertKind, detail: &str) -> Result<bool> {
    let is_new = !end_trouble(tx, kind)?;
    tx.run("INSERT INTO troubles (kind, detail) VALUES (?, ?)", params![kind, detail])?;
    Ok(is_new)
}

/// Returns whether there was one.
pub fn end_trouble(tx: &Tx, kind: AlertKind) -> Result<bool> {
    Ok(tx.run_and_count("DELETE FROM troubles WHERE kind = ?", [kind])? == 1)
}

/// Across all workspaces.
#[derive(Default)]
pub struct Workload {
    pub queued: i64,
    pub undelivered: i64,
    pub oldest_queued: Option<Timestamp>,
    pub endpoints: i64,
    pub failing: i64,
    pub disabled: i64,
}

pub fn workload(db: &Db) -> Result<Workload> {
    // An id is a time in microseconds, so the lowest id that is queued also tells since when.
    let sql = formatcp!(
        "SELECT (SELECT coalesce(sum(count), 0)
                 FROM delivery_counts
                 WHERE endpoint IN (SELECT id FROM endpoints) AND status IN ({QUEUED})
                ) AS queued,
                (SELECT coalesce(sum(count), 0)
                 FROM delivery_counts
                 WHERE endpoint IN (SELECT id FROM endpoints WHERE NOT removed) AND status IN ({UNDELIVERED})
                ) AS undelivered,
                (SELECT min((SELECT id
                             FROM deliveries INDEXED BY deliveries_by_status
                             WHERE status IN ({QUEUED})
                               AND endpoint = e.id
                               AND type IN (SELECT id FROM event_types WHERE workspace = e.workspace)
                             ORDER BY id
                             LIMIT 1)) / 1000
                 FROM endpoints e
                 WHERE EXISTS (SELECT 1 FROM deliveries WHERE status IN ({QUEUED}) AND endpoint = e.id)
                ) AS oldest_queued,
                count(*) AS endpoints,
                count(iif(disabled_at, NULL, failing_since)) AS failing,
                count(disabled_at) AS disabled
         FROM endpoints
         WHERE NOT removed"
    );
    db.one(sql, [], |row| {
        Ok(Workload {
            queued: row.get("queued")?,
            undelivered: row.get("undelivered")?,
            oldest_queued: row.get("oldest_queued")?,
            endpoints: row.get("endpoints")?,
            failing: row.get("failing")?,
            disabled: row.get("disabled")?,
        })
    })
}
