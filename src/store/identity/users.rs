//! Accounts. One account serves all of a person's workspaces.

use rusqlite::{Row, params};

use crate::domain::id::UserId;
use crate::domain::identity::access::User;
use crate::domain::identity::account::Preferences;
use crate::store::{Db, Result, Tx};

pub(in crate::store) fn user(row: &Row) -> rusqlite::Result<User> {
    Ok(User { id: row.get("id")?, name: row.get("name")?, email: row.get("email")? })
}

pub fn any(db: &Db) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM users)", [])
}

/// The user and her password's hash.
pub fn by_email(db: &Db, email: &str) -> Result<Option<(User, String)>> {
    db.optional("SELECT * FROM users WHERE email = ?", [email], |row| Ok((user(row)?, row.get("password_hash")?)))
}

/// Whether it is the address of someone who belongs to a workspace.
pub fn is_in_use(db: &Db, email: &str) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM users JOIN members ON user = id WHERE email = ?)", [email])
}

pub fn preferences(db: &Db, id: UserId) -> Result<Preferences> {
    db.one("SELECT language, time_zone FROM users WHERE id = ?", [id], read_preferences)
}

pub(in crate::store) fn read_preferences(row: &Row) -> rusqlite::Result<Preferences> {
    Ok(Preferences { language: row.get("language")?, time_zone: row.get("time_zone")? })
}

pub fn insert(tx: &Tx, user: &User, password_hash: &str) -> Result<()> {
    let sql = "INSERT INTO users (id, email, name, password_hash) VALUES (?, ?, ?, ?)";
    tx.run(sql, params![user.id, user.email, user.name, password_hash])
}

pub fn set_profile(tx: &Tx, id: UserId, name: &str, preferences: &Preferences) -> Result<()> {
    let sql = "UPDATE users SET name = ?, language = ?, time_zone = ? WHERE id = ?";
    tx.run(sql, params![name, preferences.language, preferences.time_zone, id])
}

/// Also ends all that the old password opened: her sessions, and any link to reset it.
pub fn set_password(tx: &Tx, user: &User, password_hash: &str) -> Result<()> {
    tx.run("UPDATE users SET password_hash = ? WHERE id = ?", params![password_hash, user.id])?;
    tx.run("DELETE FROM sessions WHERE user = ?", [user.id])?;
    tx.run("DELETE FROM links WHERE purpose IN ('reset', 'second-factor') AND email = ?", [&user.email])
}
