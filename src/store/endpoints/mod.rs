//! Endpoints.

pub mod destinations;
pub mod templates;

use rusqlite::{Row, named_params, params};

use super::deliveries::{bulk, owed, queue};
use super::{Db, LaneSignal, Result, Tx};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{EndpointId, WorkspaceId};
use crate::domain::time::Timestamp;

fn endpoint(row: &Row) -> rusqlite::Result<Endpoint> {
    let disabled_at: Option<Timestamp> = row.get("disabled_at")?;
    Ok(Endpoint {
        id: row.get("id")?,
        workspace_id: row.get("workspace")?,
        url: row.get("url")?,
        description: row.get("description")?,
        events: row.get("events")?,
        active: disabled_at.is_none(),
        secret_hint: row.get("secret_hint")?,
        disabled_at,
        disabled_reason: row.get("disabled_reason")?,
        failing_since: row.get("failing_since")?,
        last_success_at: row.get("last_success_at")?,
        last_failure_at: row.get("last_failure_at")?,
        last_failure: row.get("last_failure")?,
        created_by_id: row.get("created_by")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        options: row.get("options")?,
        health: row.get("health")?,
        hold_until: row.get("hold_until")?,
        fresh_since: row.get("fresh_since")?,
        template: row.get("template")?,
        removed: row.get("removed")?,
    })
}

/// Oldest first, without the removed ones.
pub fn list(db: &Db, workspace: WorkspaceId) -> Result<Vec<Endpoint>> {
    db.all("SELECT * FROM endpoints WHERE workspace = ? AND removed = 0 ORDER BY id", [workspace], endpoint)
}

/// Oldest first, with the removed ones, which the log still names.
pub fn list_all(db: &Db, workspace: WorkspaceId) -> Result<Vec<Endpoint>> {
    db.all("SELECT * FROM endpoints WHERE workspace = ? ORDER BY id", [workspace], endpoint)
}

pub fn find(db: &Db, workspace: WorkspaceId, id: EndpointId) -> Result<Option<Endpoint>> {
    let sql = "SELECT * FROM endpoints WHERE workspace = ? AND id = ? AND NOT removed";
    db.optional(sql, params![workspace, id], endpoint)
}

/// For the dispatcher, which serves every workspace, and removed endpoints too.
pub fn get(db: &Db, id: EndpointId) -> Result<Endpoint> {
    db.one("SELECT * FROM endpoints WHERE id = ?", [id], endpoint)
}

/// Also has its lane read it again, and [ends](stop_sending) what it no longer takes.
pub fn save(tx: &mut Tx, endpoint: &Endpoint) -> Result<()> {
    let sql = "INSERT INTO endpoints (id, workspace, created_by, created_at, url, description, events, secret_hint,
                                      disabled_at, disabled_reason, hold_until, fresh_since, removed, updated_at,
                                      options, template)
               VALUES (:id, :workspace, :created_by, :created_at, :url, :description, :events, :secret_hint,
                       :disabled_at, :disabled_reason, :hold_until, :fresh_since, :removed, :updated_at,
                       :options, :template)
               ON CONFLICT DO UPDATE
               SET url = :url, description = :description, events = :events, secret_hint = :secret_hint,
                   disabled_at = :disabled_at, disabled_reason = :disabled_reason, hold_until = :hold_until,
                   fresh_since = :fresh_since, removed = :removed, updated_at = :updated_at,
                   options = :options, template = :template";
    let params = named_params! {
        ":id": endpoint.id,
        ":workspace": endpoint.workspace_id,
        ":created_by": endpoint.created_by_id,
        ":created_at": endpoint.created_at,
        ":url": endpoint.url,
        ":description": endpoint.description,
        ":events": endpoint.events,
        ":secret_hint": endpoint.secret_hint,
        ":disabled_at": endpoint.disabled_at,
        ":disabled_reason": endpoint.disabled_reason,
        ":hold_until": endpoint.hold_until,
        ":fresh_since": endpoint.fresh_since,
        ":removed": endpoint.removed,
        ":updated_at": endpoint.updated_at,
        ":options": endpoint.options,
        ":template": endpoint.template,
    };
    tx.run(sql, params)?;
    tx.state.recipient_cache.clear();
    tx.signal_lane(endpoint.id, LaneSignal::Changed);
    tx.wake_alerts();
    save_health(tx, endpoint)?;
    stop_sending(tx, endpoint)?;
    Ok(())
}

pub fn save_health(tx: &mut Tx, endpoint: &Endpoint) -> Result<()> {
    let Endpoint { id, failing_since, last_success_at, last_failure_at, last_failure, health, .. } = endpoint;
    tx.signal_lane(*id, LaneSignal::Health(*health));
    let sql = "UPDATE endpoints
               SET failing_since = ?, last_success_at = ?, last_failure_at = ?, last_failure = ?, health = ?
               WHERE id = ?";
    tx.run(sql, params![failing_since, last_success_at, last_failure_at, last_failure, health, id])
}

/// Ends the sending to an endpoint that is off, and the owing to one that takes no debts.
/// Returns whether more remains, which its lane then goes on with.
pub fn stop_sending(tx: &mut Tx, endpoint: &Endpoint) -> Result<bool> {
    if endpoint.off().is_some() {
        bulk::end_all(tx, endpoint.id)?;
    }
    let more_to_skip = queue::skip_some(tx, endpoint)?;
    let more_owed = !endpoint.takes_debts() && owed::end_some(tx, endpoint.id)?;
    Ok(more_to_skip || more_owed)
}
