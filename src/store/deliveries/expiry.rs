//! What never arrived expires only after a warning, and leaves a count in the audit log.

use const_format::formatcp;
use rusqlite::{named_params, params};

use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::EndpointId;
use crate::domain::identity::audit::Action;
use crate::domain::time::{Period, Timestamp};
use crate::store::engine::codes::{PUBLISHED, UNDELIVERED};
use crate::store::identity::audit::{self, Author, Subject};
use crate::store::{Db, Result, Tx, endpoints, installation};

/// One for the whole installation. The next is given only once this one is due.
#[derive(Clone, Copy)]
pub struct Warning {
    pub given_at: Timestamp,
    /// It is about the events that were published until then.
    pub covers: Timestamp,
    pub due_at: Timestamp,
}

impl Warning {
    /// Whether a dead letter may expire. One that was given up after the warning was not counted in it, and waits for
    /// the next.
    pub fn lets_go(&self, published_at: Timestamp, given_up_at: Timestamp, now: Timestamp) -> bool {
        self.due_at <= now && published_at <= self.covers && given_up_at <= self.given_at
    }
}

pub fn warning(db: &Db) -> Result<Warning> {
    db.one("SELECT expiry_warned_at, expiry_covers, expiry_due_at FROM installation", [], |row| {
        Ok(Warning {
            given_at: row.get("expiry_warned_at")?,
            covers: row.get("expiry_covers")?,
            due_at: row.get("expiry_due_at")?,
        })
    })
}

pub fn save_warning(tx: &Tx, warning: &Warning) -> Result<()> {
    let sql = "UPDATE installation SET expiry_warned_at = ?, expiry_covers = ?, expiry_due_at = ?";
    tx.run(sql, params![warning.given_at, warning.covers, warning.due_at])
}

/// Of the events published `until` then, how many deliveries failed or were not sent, and are not owed.
pub fn count_undelivered(db: &Db, endpoint: &Endpoint, until: Timestamp) -> Result<i64> {
    let last = *installation::keys_of(db, Period { since: None, until: Some(until) })?.end();
    let sql = formatcp!(
        "SELECT count(*)
         FROM (SELECT id
               FROM deliveries INDEXED BY deliveries_by_status
               WHERE status IN ({UNDELIVERED})
                 AND endpoint = :endpoint
                 AND type IN (SELECT id FROM event_types WHERE workspace = :workspace)
                 AND id <= :last
                 AND created_at <= :until
                 AND origin = {PUBLISHED}
                 AND NOT replay
               UNION ALL
               SELECT d.id
               FROM deliveries d INDEXED BY deliveries_replayed
               CROSS JOIN events e ON e.id = d.event
               WHERE replay
                 AND event <= :last
                 AND endpoint = :endpoint
                 AND status IN ({UNDELIVERED})
                 AND d.origin = {PUBLISHED}
                 AND e.created_at <= :until)
         WHERE NOT EXISTS (SELECT 1 FROM owed_deliveries WHERE delivery = id)"
    );
    let params =
        named_params! { ":endpoint": endpoint.id, ":workspace": endpoint.workspace_id, ":last": last, ":until": until };
    db.value(sql, params)
}

/// It is counted in the write that deletes it, so that a crash cannot leave it unrecorded.
pub(in crate::store) fn note_expired(tx: &Tx, endpoint: EndpointId) -> Result<()> {
    tx.run("UPDATE endpoints SET expired = expired + 1 WHERE id = ?", [endpoint])
}

/// One entry for each endpoint, however many writes the deleting took.
pub(in crate::store) fn record_expired(tx: &mut Tx) -> Result<()> {
    let sql = "SELECT id, expired FROM endpoints WHERE expired > 0";
    let counts: Vec<(EndpointId, i64)> = tx.all(sql, [], |row| Ok((row.get("id")?, row.get("expired")?)))?;
    for (id, count) in counts {
        let endpoint = endpoints::get(tx, id)?;
        let subject = Subject::new(id, endpoint.label()).with_detail(count.to_string());
        audit::record(tx, Author::system(endpoint.workspace_id), Action::DeliveriesExpired, subject)?;
        tx.run("UPDATE endpoints SET expired = 0 WHERE id = ?", [id])?;
    }
    Ok(())
}
