//! Endpoints.

pub mod destinations;
pub mod templates;

use rusqlite::{Row, params};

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
    db.optional(
        "SELECT * FROM endpoints WHERE workspace = ? AND id = ? AND NOT removed",
        params![workspace, id],
        endpoint,
    )
}

/// For the dispatcher, which serves every workspace, and removed endpoints too.
pub fn get(db: &Db, id: EndpointId) -> Result<Endpoint> {
    db.one("SELECT * FROM endpoints WHERE id = ?", [id], endpoint)
}

/// Also has its lane read it again, and [ends](stop_sending) what it no longer takes.
pub fn save(tx: &mut Tx, endpoint: &Endpoint) -> Result<()> {
    let Endpoint { id, workspace_id, url, description, events, secret_hint, disabled_at, disabled_reason, .. } =
        endpoint;
    let Endpoint { hold_until, fresh_since, removed, updated_at, created_by_id, created_at, options, template, .. } =
        endpoint;
    let sql = "INSERT INTO endpoints (id, workspace, created_by, created_at, url, description, events, secret_hint, disabled_at,
                                      disabled_reason, hold_until, fresh_since, removed, updated_at, options, template)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)
               ON CONFLICT DO UPDATE SET (url, description, events, secret_hint, disabled_at, disabled_reason, hold_until, fresh_since,
                                          removed, updated_at, options, template) = (?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)";
    tx.run(
        sql,
        params![
            id,
            workspace_id,
            created_by_id,
            created_at,
            url,
            description,
            events,
            secret_hint,
            disabled_at,
            disabled_reason,
            hold_until,
            fresh_since,
            removed,
            updated_at,
            options,
            template
        ],
    )?;
    tx.state.recipient_cache.clear();
    tx.signal_lane(*id, LaneSignal::Changed);
    tx.wake_alerts();
    save_health(tx, endpoint)?;
    stop_sending(tx, endpoint).map(drop)
}

pub fn save_health(tx: &mut Tx, endpoint: &Endpoint) -> Result<()> {
    let Endpoint { id, failing_since, last_success_at, last_failure_at, last_failure, health, .. } = endpoint;
    tx.signal_lane(*id, LaneSignal::Health(*health));
    let sql =
        "UPDATE endpoints SET (failing_since, last_success_at, last_failure_at, last_failure, health) = (?, ?, ?, ?, ?)
               WHERE id = ?";
    tx.run(sql, params![failing_since, last_success_at, last_failure_at, last_failure, health, id]).map(drop)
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
