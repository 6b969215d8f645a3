//! Deletes what is past its time, a few milliseconds' worth at once, and gives the space back.

use std::time::{Duration, Instant};

use const_format::formatcp;
use rusqlite::params;

use crate::domain::time::{DAY, MINUTE, Timestamp};
use crate::store::deliveries::{bulk, expiry};
use crate::store::endpoints::destinations;
use crate::store::engine::codes::ANY_STATUS;
use crate::store::{Db, Result, Tx};

/// How long one step may keep other writes waiting.
pub(in crate::store) const STEP_TIME: Duration = Duration::from_millis(4);
const ROWS_PER_STEP: usize = 1_000;
/// The audit log is kept this long, if that is longer than the rest.
const AUDIT_TIME: Duration = DAY.saturating_mul(365);
/// How long a count of events to erase can be confirmed, and an erasure that has ended can be looked at.
const ERASURE_TIME: Duration = DAY.saturating_mul(7);

/// The tables that grow, besides [the events'](crate::store::events::expire_events). Returns whether there may be more.
pub fn expire_the_rest(tx: &mut Tx, before: Timestamp) -> Result<bool> {
    let now = Timestamp::now();
    let audit_entries = expire_audit_entries(tx, before.min(now - AUDIT_TIME))?;
    let alerts = expire_alerts(tx, before)?;
    let has_more_erasures = expire_erasure(tx, now - ERASURE_TIME)?;

    for sql in [
        "DELETE FROM sessions WHERE expires_at <= ?",
        "DELETE FROM links WHERE expires_at <= ?",
        "DELETE FROM secrets WHERE expires_at <= ?",
    ] {
        tx.run(sql, [now])?;
    }
    for sql in [
        "DELETE FROM tokens WHERE expires_at < ?",
        "DELETE FROM response_times WHERE endpoint IN (SELECT id FROM endpoints) AND hour < ? / 3600000",
    ] {
        tx.run(sql, [before])?;
    }
    expiry::record_expired(tx)?;
    bulk::forget_ended(tx)?;
    forget_unused(tx, before.min(now - MINUTE))?;
    Ok(audit_entries == ROWS_PER_STEP || alerts == ROWS_PER_STEP || has_more_erasures)
}

/// Returns how many it deleted. An entry that tells who has seen a secret stays for as long as that secret does.
fn expire_audit_entries(tx: &Tx, before: Timestamp) -> Result<usize> {
    let sql = "DELETE FROM audit_entries
               WHERE id IN (
                   SELECT id
                   FROM audit_entries
                   WHERE id < ? * 1000
                     AND NOT (action IN ('endpoint.created', 'secret.revealed', 'secret.rotated', 'token.created')
                              AND (target IN (SELECT owner FROM secrets) OR target IN (SELECT id FROM tokens)))
                   LIMIT ?)";
    tx.run_and_count(sql, params![before, ROWS_PER_STEP])
}

/// Returns how many it deleted. An alert stays while any of its messages waits to be sent.
fn expire_alerts(tx: &Tx, before: Timestamp) -> Result<usize> {
    let sql = "DELETE FROM alerts
               WHERE id IN (
                   SELECT id
                   FROM alerts
                   WHERE id < ? * 1000
                     AND NOT EXISTS (SELECT 1 FROM alert_messages WHERE alert = alerts.id AND due_at IS NOT NULL)
                   LIMIT ?)";
    tx.run_and_count(sql, params![before, ROWS_PER_STEP])
}

/// Deletes one that is not under way, or a part of its list of events. Returns whether there was any.
fn expire_erasure(tx: &Tx, before: Timestamp) -> Result<bool> {
    let sql = "SELECT id FROM erasures WHERE created_at < ? AND NOT (confirmed AND erased < total) LIMIT 1";
    let Some(id) = tx.optional_value::<i64>(sql, [before])? else { return Ok(false) };
    // With a cursor it is not fully counted, so that what is left of its list cannot be confirmed.
    tx.run("UPDATE erasures SET cursor = id WHERE id = ?", [id])?;
    let sql = "DELETE FROM events_to_erase
               WHERE erasure = ?1 AND event IN (SELECT event FROM events_to_erase WHERE erasure = ?1 LIMIT ?2)";
    if tx.run_and_count(sql, params![id, ROWS_PER_STEP])? < ROWS_PER_STEP {
        tx.run("DELETE FROM erasures WHERE id = ?", [id])?;
    }
    Ok(true)
}

/// Deletes the endpoints, templates, URLs and event types that were kept only because the log named them.
fn forget_unused(tx: &mut Tx, before: Timestamp) -> Result<()> {
    let sql = formatcp!(
        "SELECT id
         FROM endpoints e
         WHERE removed
           AND updated_at < ?
           AND NOT EXISTS (SELECT 1 FROM deliveries WHERE status IN ({ANY_STATUS}) AND endpoint = e.id)"
    );
    for endpoint in tx.values::<i64>(sql, [before])? {
        for table in ["watches", "bulk_sends", "templates", "destinations", "delivery_counts", "response_times"] {
            tx.run(&format!("DELETE FROM {table} WHERE endpoint = ?"), [endpoint])?;
        }
        tx.run("DELETE FROM endpoints WHERE id = ?", [endpoint])?;
    }
    let sql = "SELECT min(?1, coalesce((SELECT created_at FROM events WHERE id = (SELECT min(id) FROM events)), ?1))";
    let log_begins = tx.value(sql, [before])?;
    let templates = "DELETE FROM templates WHERE EXISTS (
                         SELECT 1 FROM endpoints e
                         WHERE e.id = templates.endpoint AND e.template IS NOT templates.id AND e.updated_at < ?)";
    tx.run(templates, [log_begins])?;
    destinations::forget_unused(tx, log_begins)?;
    let types = "DELETE FROM event_types
                 WHERE NOT listed AND NOT EXISTS (SELECT 1 FROM events WHERE type = event_types.id)";
    tx.run(types, [])
}

/// Moving pages is work, and new events would fill the gaps anyway, so a few are left.
pub fn is_worth_shrinking(db: &Db) -> Result<bool> {
    db.value("SELECT freelist_count > max(16, page_count / 20) FROM pragma_freelist_count, pragma_page_count", [])
}

/// Returns whether free pages remain.
pub fn shrink(tx: &Tx) -> Result<bool> {
    let started = Instant::now();
    while started.elapsed() < STEP_TIME {
        if tx.all("PRAGMA incremental_vacuum(32)", [], |_| Ok(()))?.is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}
