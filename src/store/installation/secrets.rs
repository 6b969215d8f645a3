//! Everything that is stored encrypted.

use rusqlite::{Row, params};

use crate::domain::deliveries::attempt::DestinationKey;
use crate::domain::endpoints::credentials::Credentials;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{EndpointId, Id, SecretId, UserId, WorkspaceId};
use crate::domain::installation::keyring::{Keyring, Sealed};
use crate::domain::limits;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

fn sealed(row: &Row) -> rusqlite::Result<Sealed> {
    Ok(Sealed { id: row.get("id")?, key_version: row.get("key_version")?, bytes: row.get("sealed")? })
}

fn insert(db: &Db, owner: i64, purpose: &str, sealed: &Sealed) -> Result<()> {
    let sql = "INSERT INTO secrets (id, owner, purpose, key_version, sealed) VALUES (?, ?, ?, ?, ?)";
    db.run(sql, params![sealed.id, owner, purpose, sealed.key_version, sealed.bytes])
}

/// A value that only the database's own master key opens.
pub(in crate::store) fn key_check(db: &Db) -> Result<Option<Sealed>> {
    db.optional("SELECT * FROM secrets WHERE owner = 0 AND purpose = 'key-check'", [], sealed)
}

pub(in crate::store) fn key_versions(db: &Db) -> Result<Vec<u32>> {
    db.values("SELECT DISTINCT key_version FROM secrets", [])
}

pub(in crate::store) fn insert_key_check(db: &Db, keyring: &Keyring) -> Result<()> {
    insert(db, 0, "key-check", &keyring.seal(SecretId::from_key(0), &Secret::random("")))
}

/// An endpoint's signing secrets, newest first, each with the end of its overlap.
pub fn signing(db: &Db, endpoint: EndpointId) -> Result<Vec<(Sealed, Option<Timestamp>)>> {
    let sql = "SELECT * FROM secrets WHERE owner = ? AND purpose = 'signing' ORDER BY id DESC";
    db.all(sql, [endpoint], |row| Ok((sealed(row)?, row.get("expires_at")?)))
}

pub fn add_signing(tx: &mut Tx, keyring: &Keyring, endpoint: EndpointId, secret: &Secret) -> Result<()> {
    let (id, _) = tx.new_id();
    insert(tx, endpoint.key(), "signing", &keyring.seal(id, secret))
}

/// Lets the current secret sign until `until`, and erases the ones that are over or too many.
pub fn retire_signing(tx: &Tx, endpoint: EndpointId, now: Timestamp, until: Timestamp) -> Result<()> {
    let sql = "UPDATE secrets SET expires_at = ? WHERE owner = ? AND purpose = 'signing' AND expires_at IS NULL";
    tx.run(sql, params![until, endpoint])?;
    let sql = "DELETE FROM secrets
               WHERE owner = ?1
                 AND purpose = 'signing'
                 AND id NOT IN (SELECT id
                                FROM secrets
                                WHERE owner = ?1 AND purpose = 'signing' AND expires_at > ?2
                                ORDER BY id DESC
                                LIMIT ?3)";
    let kept = if until > now { limits::OVERLAPPING_SECRETS } else { 0 };
    tx.run(sql, params![endpoint, now, kept])
}

/// A secret of which its owner has at most one.
#[derive(Clone, Copy)]
pub enum Slot {
    /// What signs a person's `steel listen` in one workspace.
    Listener(UserId, WorkspaceId),
    AlertChat(WorkspaceId),
    Credentials(EndpointId),
    /// The whole of a URL that the endpoint has had.
    Destination(EndpointId, DestinationKey),
    SecondFactor(UserId),
    /// The server's own certificate and ACME account.
    Acme,
}

impl Slot {
    /// Its `owner` and `purpose` in the table.
    fn place(self) -> (i64, String) {
        match self {
            Self::Listener(user, workspace) => (user.key(), listener_purpose(workspace)),
            Self::Credentials(endpoint) => (endpoint.key(), "credentials".to_owned()),
            Self::Destination(endpoint, key) => (endpoint.key(), format!("destination {key}")),
            Self::SecondFactor(user) => (user.key(), "second-factor".to_owned()),
            Self::Acme => (0, "acme".to_owned()),
            Self::AlertChat(workspace) => (workspace.key(), "alert-chat".to_owned()),
        }
    }
}

fn listener_purpose(workspace: WorkspaceId) -> String {
    format!("listener {workspace}")
}

pub fn get(db: &Db, slot: Slot) -> Result<Option<Sealed>> {
    db.optional("SELECT * FROM secrets WHERE owner = ? AND purpose = ?", slot.place(), sealed)
}

/// `None` also for one that cannot be decrypted.
pub fn open(db: &Db, keyring: &Keyring, slot: Slot) -> Result<Option<Secret>> {
    Ok(get(db, slot)?.and_then(|sealed| keyring.open(&sealed)))
}

/// `None` if it should have some, and they cannot be decrypted.
pub fn credentials(db: &Db, keyring: &Keyring, endpoint: &Endpoint) -> Result<Option<Credentials>> {
    if !endpoint.has_credentials() {
        return Ok(Some(Credentials::default()));
    }
    Ok(open(db, keyring, Slot::Credentials(endpoint.id))?.and_then(|json| serde_json::from_str(json.expose()).ok()))
}

pub fn set_credentials(tx: &mut Tx, keyring: &Keyring, endpoint: &Endpoint, credentials: &Credentials) -> Result<()> {
    let json = endpoint.has_credentials().then(|| Secret::new(serde_json::json!(credentials).to_string()));
    set(tx, keyring, Slot::Credentials(endpoint.id), json.as_ref())
}

/// With no secret, it empties the slot.
pub fn set(tx: &mut Tx, keyring: &Keyring, slot: Slot, secret: Option<&Secret>) -> Result<()> {
    clear(tx, slot)?;
    let Some(secret) = secret else { return Ok(()) };
    let (owner, purpose) = slot.place();
    let (id, _) = tx.new_id();
    insert(tx, owner, &purpose, &keyring.seal(id, secret))
}

pub fn clear(tx: &Tx, slot: Slot) -> Result<()> {
    tx.run("DELETE FROM secrets WHERE owner = ? AND purpose = ?", slot.place())
}

pub fn erase_all(tx: &Tx, owner: impl Id) -> Result<()> {
    tx.run("DELETE FROM secrets WHERE owner = ?", [owner.key()])
}

/// Everyone's in this workspace, those of former members too.
pub fn erase_listeners(tx: &Tx, workspace: WorkspaceId) -> Result<()> {
    tx.run("DELETE FROM secrets WHERE purpose = ?", [listener_purpose(workspace)])
}

/// Encrypts everything anew with the newest key. Returns how many it could not open, and left as they were.
pub fn reseal_all(tx: &Tx, keyring: &Keyring) -> Result<usize> {
    let mut unreadable = 0;
    for old in tx.all("SELECT * FROM secrets", [], sealed)? {
        let Some(secret) = keyring.open(&old) else {
            unreadable += 1;
            continue;
        };
        let new = keyring.seal(old.id, &secret);
        let sql = "UPDATE secrets SET key_version = ?, sealed = ? WHERE id = ?";
        tx.run(sql, params![new.key_version, new.bytes, new.id])?;
    }
    Ok(unreadable)
}

/// After the master key was lost: drops every secret, and what said that there was one.
pub fn start_over(tx: &Tx, keyring: &Keyring) -> Result<()> {
    for sql in [
        "DELETE FROM secrets",
        "DELETE FROM recovery_codes",
        "UPDATE users SET code_step = NULL",
        "UPDATE alert_settings SET chat_service = NULL, chat_hint = NULL",
        "UPDATE installation SET saved_key = 0",
    ] {
        tx.run(sql, [])?;
    }
    insert_key_check(tx, keyring)
}
