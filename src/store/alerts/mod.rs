//! Alerts, and their messages, which are stored until they are sent.

pub mod alert_settings;
pub mod watches;

use itertools::Itertools;
use rusqlite::{Row, params};

use super::engine::db::json_array;
use super::identity::users;
use super::{Db, Result, Tx};
use crate::domain::alerts::alert::{Alert, Dispatch, Raised};
use crate::domain::alerts::send_error::SendError;
use crate::domain::id::{AlertId, Id, WorkspaceId};
use crate::domain::identity::account::Preferences;
use crate::domain::time::Timestamp;

fn alert(row: &Row) -> rusqlite::Result<Alert> {
    Ok(Alert {
        workspace: row.get("workspace")?,
        kind: row.get("kind")?,
        endpoint: row.get("endpoint")?,
        label: row.get("label")?,
        failure: row.get("failure")?,
        count: row.get("count")?,
        under_way: row.get("under_way")?,
        at: row.get("at")?,
    })
}

/// Stores it with a message for the chat and, if there is a mail server, for each address.
pub fn raise(tx: &mut Tx, alert: &Alert, by_mail: bool) -> Result<AlertId> {
    let Alert { workspace, kind, endpoint, label, failure, count, under_way, at } = alert;
    let (id, now) = tx.new_id();
    let sql = "INSERT INTO alerts (id, workspace, kind, endpoint, label, failure, count, under_way, at, created_at)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![id, workspace, kind, endpoint, label, failure, count, under_way, at, now])?;

    for (address, preferences) in addressees(tx, *workspace, by_mail)? {
        let sql = "INSERT INTO alert_messages (alert, workspace, address, language, time_zone, attempts, due_at)
                   VALUES (?, ?, ?, ?, ?, 0, ?)";
        tx.run(sql, params![id, workspace, address, preferences.language, preferences.time_zone, now])?;
    }
    // Messages go in order, so earlier ones that wait for a retry are made due, or they would hold this one up.
    tx.run("UPDATE alert_messages SET due_at = ? WHERE workspace = ? AND due_at IS NOT NULL", params![now, workspace])?;
    tx.wake_alerts();
    Ok(id)
}

/// Each address that is told of a workspace's alerts, once. The chat's address is empty.
fn addressees(db: &Db, workspace: WorkspaceId, by_mail: bool) -> Result<Vec<(String, Preferences)>> {
    let settings = alert_settings::get(db, workspace)?;
    let mut all = Vec::new();
    if by_mail {
        for admin in alert_settings::admins(db, workspace)? {
            if admin.wants_alerts {
                all.push((admin.email, admin.preferences));
            }
        }
        for address in settings.addresses {
            all.push((address, settings.preferences.clone()));
        }
    }
    if settings.chat.is_some() {
        all.push((String::new(), settings.preferences));
    }
    Ok(all.into_iter().unique_by(|(address, _)| address.clone()).collect())
}

/// Whether the workspace's alerts still go to this address.
pub fn is_addressee(db: &Db, workspace: WorkspaceId, address: &str) -> Result<bool> {
    Ok(addressees(db, workspace, true)?.iter().any(|(wanted, _)| wanted == address))
}

/// Gives up the waiting messages to the mailboxes and the chat that the workspace's alerts no longer go to.
pub fn withdraw_unwanted(tx: &Tx, workspace: WorkspaceId) -> Result<()> {
    let wanted = json_array(addressees(tx, workspace, true)?.into_iter().map(|(address, _)| address));
    let sql = "UPDATE alert_messages
               SET due_at = NULL, withdrawn = true
               WHERE workspace = ? AND due_at IS NOT NULL AND address NOT IN (SELECT value FROM json_each(?))";
    tx.run(sql, params![workspace, wanted])
}

/// Newest first.
pub fn list(db: &Db, workspace: WorkspaceId, before: Option<AlertId>, limit: usize) -> Result<Vec<Raised>> {
    let sql = "SELECT * FROM alerts WHERE workspace = ? AND id < ? ORDER BY id DESC LIMIT ?";
    let mut alerts = db.all(sql, params![workspace, before.map_or(i64::MAX, Id::key), limit], |row| {
        Ok(Raised { id: row.get("id")?, alert: alert(row)?, created_at: row.get("created_at")?, messages: Vec::new() })
    })?;
    for raised in &mut alerts {
        raised.messages = dispatches(db, raised.id)?;
    }
    Ok(alerts)
}

pub fn dispatches(db: &Db, alert: AlertId) -> Result<Vec<Dispatch>> {
    let sql = "SELECT address, due_at IS NOT NULL AS is_waiting, withdrawn, error
               FROM alert_messages
               WHERE alert = ?
               ORDER BY id";
    db.all(sql, [alert], |row| {
        Ok(Dispatch {
            address: row.get("address")?,
            is_waiting: row.get("is_waiting")?,
            is_withdrawn: row.get("withdrawn")?,
            error: row.get("error")?,
        })
    })
}

pub struct Message {
    id: i64,
    pub alert: Alert,
    /// Empty for the chat.
    pub address: String,
    pub preferences: Preferences,
    pub attempts: u32,
    pub due_at: Timestamp,
}

/// The oldest message that waits for each place, so that "it is back" never overtakes "it is failing".
pub fn waiting(db: &Db) -> Result<Vec<Message>> {
    let sql = "SELECT m.id AS message, address, language, time_zone, attempts, due_at, a.*
               FROM alert_messages m
               JOIN alerts a ON a.id = m.alert
               WHERE m.id IN (SELECT min(id) FROM alert_messages WHERE due_at IS NOT NULL GROUP BY workspace, address)";
    db.all(sql, [], |row| {
        Ok(Message {
            id: row.get("message")?,
            alert: alert(row)?,
            address: row.get("address")?,
            preferences: users::read_preferences(row)?,
            attempts: row.get("attempts")?,
            due_at: row.get("due_at")?,
        })
    })
}

/// Records an attempt to send `message`. Those that wait behind it show its error too, since it is why they wait.
pub fn record(tx: &Tx, message: &Message, error: Option<&SendError>, again_at: Option<Timestamp>) -> Result<()> {
    let behind = "UPDATE alert_messages SET error = ? WHERE workspace = ? AND address = ? AND due_at IS NOT NULL";
    tx.run(behind, params![error, message.alert.workspace, message.address])?;
    // It may have been withdrawn during the attempt. If that succeeded, it was sent after all.
    let sql = "UPDATE alert_messages
               SET attempts = attempts + 1, error = ?1, due_at = iif(withdrawn, NULL, ?2),
                   withdrawn = withdrawn AND ?1 IS NOT NULL
               WHERE id = ?3 AND workspace = ?4";
    // If its workspace was deleted meanwhile, its id may be another workspace's message by now.
    tx.run(sql, params![error, again_at, message.id, message.alert.workspace])
}
