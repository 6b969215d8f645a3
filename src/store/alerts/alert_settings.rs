//! Who is told of alerts, and how.

use rusqlite::params;

use crate::domain::alerts::alert::AlertSettings;
use crate::domain::id::{UserId, WorkspaceId};
use crate::domain::identity::account::Preferences;
use crate::domain::text;
use crate::domain::time::Timestamp;
use crate::store::identity::users;
use crate::store::{Db, Result, Tx};

pub fn get(db: &Db, workspace: WorkspaceId) -> Result<AlertSettings> {
    let found = db.optional("SELECT * FROM alert_settings WHERE workspace = ?", [workspace], |row| {
        let addresses: String = row.get("addresses")?;
        let chat_service: Option<_> = row.get("chat_service")?;
        let chat_hint: Option<_> = row.get("chat_hint")?;
        Ok(AlertSettings {
            addresses: text::words(&addresses).map(str::to_owned).collect(),
            chat: chat_service.zip(chat_hint),
            silence_minutes: row.get("silence_minutes")?,
            preferences: users::read_preferences(row)?,
        })
    });
    Ok(found?.unwrap_or_default())
}

pub fn save(tx: &mut Tx, workspace: WorkspaceId, settings: &AlertSettings) -> Result<()> {
    let AlertSettings { addresses, chat, silence_minutes, preferences: Preferences { language, time_zone } } = settings;
    let (service, hint) = chat.clone().unzip();
    let sql = "REPLACE INTO alert_settings (workspace, addresses, chat_service, chat_hint, silence_minutes, language,
                                            time_zone, saved_at, silent_since)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,
                       (SELECT silent_since FROM alert_settings WHERE workspace = ?1 AND ?5 IS NOT NULL))";
    tx.wake_alerts();
    tx.run(
        sql,
        params![workspace, addresses.join(","), service, hint, silence_minutes, language, time_zone, Timestamp::now()],
    )
}

pub struct Admin {
    pub id: UserId,
    pub email: String,
    pub preferences: Preferences,
    pub wants_alerts: bool,
}

pub fn admins(db: &Db, workspace: WorkspaceId) -> Result<Vec<Admin>> {
    let sql = "SELECT id, email, language, time_zone, wants_alerts
               FROM members
               JOIN users ON id = user
               WHERE workspace = ? AND role != 'MEMBER'
               ORDER BY created_at";
    db.all(sql, [workspace], |row| {
        Ok(Admin {
            id: row.get("id")?,
            email: row.get("email")?,
            preferences: users::read_preferences(row)?,
            wants_alerts: row.get("wants_alerts")?,
        })
    })
}

pub fn set_wanted(tx: &Tx, workspace: WorkspaceId, user: UserId, wanted: bool) -> Result<()> {
    tx.run("UPDATE members SET wants_alerts = ? WHERE workspace = ? AND user = ?", params![wanted, workspace, user])
}

/// A workspace that wants to know when its publisher goes quiet.
pub struct SilenceWatch {
    pub workspace: WorkspaceId,
    pub minutes: u32,
    pub saved_at: Timestamp,
    /// Set once people have been told.
    pub silent_since: Option<Timestamp>,
}

pub fn silence_watches(db: &Db) -> Result<Vec<SilenceWatch>> {
    let sql = "SELECT workspace, silence_minutes, saved_at, silent_since
               FROM alert_settings
               WHERE silence_minutes IS NOT NULL";
    db.all(sql, [], |row| {
        Ok(SilenceWatch {
            workspace: row.get("workspace")?,
            minutes: row.get("silence_minutes")?,
            saved_at: row.get("saved_at")?,
            silent_since: row.get("silent_since")?,
        })
    })
}

pub fn set_silent_since(tx: &Tx, workspace: WorkspaceId, since: Option<Timestamp>) -> Result<()> {
    tx.run("UPDATE alert_settings SET silent_since = ? WHERE workspace = ?", params![since, workspace])
}
