//! Alerts, and their messages, which are stored until they are sent.

pub mod alert_settings;
pub mod watches;

use itertools::Itertools;
use rusqlite::{Row, params};

use super::{Db, Result, Tx};
use crate::domain::alerts::alert::{Alert, Dispatch, Raised};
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
        at: row.get("at")?,
    })
}

/// Stores it with a message for the chat and, if there is a mail server, for each address.
pub fn raise(tx: &mut Tx, alert: &Alert, by_mail: bool) -> Result<AlertId> {
    let (Alert { workspace, kind, endpoint, label, failure, count, at }, (id, now)) = (alert, tx.new_id());
    tx.run(
        "INSERT INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![id, workspace, kind, endpoint, label, failure, count, at, now],
    )?;

    let (settings, admins) = (alert_settings::get(tx, *workspace)?, alert_settings::admins(tx, *workspace)?);
    let admins =
        admins.iter().filter(|admin| admin.wants_alerts).map(|admin| (admin.email.as_str(), &admin.preferences));
    let mailboxes = admins.chain(settings.addresses.iter().map(|address| (address.as_str(), &settings.preferences)));
    let chat = settings.chat.as_ref().map(|_| ("", &settings.preferences));
    for (address, Preferences { language, time_zone }) in
        mailboxes.filter(|_| by_mail).unique_by(|(address, _)| *address).chain(chat)
    {
        let sql = "INSERT INTO alert_messages (alert, workspace, address, language, time_zone, attempts, due_at) VALUES (?, ?, ?, ?, ?, 0, ?)";
        tx.run(sql, params![id, workspace, address, language, time_zone, now])?;
    }
    // What is new is not left behind an earlier message that waits out a long pause.
    tx.run("UPDATE alert_messages SET due_at = ? WHERE workspace = ? AND due_at IS NOT NULL", params![now, workspace])?;
    tx.wake_alerts();
    Ok(id)
}

/// Newest first.
pub fn list(db: &Db, workspace: WorkspaceId, before: Option<AlertId>, limit: usize) -> Result<Vec<Raised>> {
    let sql = "SELECT * FROM alerts WHERE workspace = ? AND id < ? ORDER BY id DESC LIMIT ?";
    let alerts = db.all(sql, params![workspace, before.map_or(i64::MAX, Id::key), limit], |row| {
        Ok((row.get("id")?, alert(row)?, row.get("created_at")?))
    })?;
    alerts
        .into_iter()
        .map(|(id, alert, created_at)| Ok(Raised { id, alert, created_at, messages: dispatches(db, id)? }))
        .collect()
}

pub fn dispatches(db: &Db, alert: AlertId) -> Result<Vec<Dispatch>> {
    let sql = "SELECT address, due_at IS NOT NULL, error FROM alert_messages WHERE alert = ? ORDER BY id";
    db.all(sql, [alert], |row| Ok(Dispatch { address: row.get(0)?, is_waiting: row.get(1)?, error: row.get(2)? }))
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
    let sql = "SELECT m.id AS message, address, language, time_zone, attempts, due_at, a.* FROM alert_messages m JOIN alerts a ON a.id = m.alert
               WHERE m.id IN (SELECT min(id) FROM alert_messages WHERE due_at IS NOT NULL GROUP BY workspace, address)";
    db.all(sql, [], |row| {
        Ok(Message {
            id: row.get("message")?,
            alert: alert(row)?,
            address: row.get("address")?,
            preferences: Preferences { language: row.get("language")?, time_zone: row.get("time_zone")? },
            attempts: row.get("attempts")?,
            due_at: row.get("due_at")?,
        })
    })
}

/// Those behind a message that failed show its error too, since it is why they wait.
pub fn record(tx: &Tx, message: &Message, error: Option<&str>, again_at: Option<Timestamp>) -> Result<()> {
    let behind = "UPDATE alert_messages SET error = ? WHERE workspace = ? AND address = ? AND due_at IS NOT NULL";
    tx.run(behind, params![error, message.alert.workspace, message.address])?;
    tx.run("UPDATE alert_messages SET attempts = attempts + 1, due_at = ? WHERE id = ?", params![again_at, message.id])
        .map(drop)
}
