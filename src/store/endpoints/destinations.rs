//! Every URL that an endpoint has had, so that each attempt can say where it went.

use rusqlite::params;

use crate::domain::deliveries::attempt::DestinationKey;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::url_secrets;
use crate::domain::id::EndpointId;
use crate::domain::installation::keyring::Keyring;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::store::installation::secrets::{self, Slot};
use crate::store::{Db, Result, Tx};

pub fn current(db: &Db, endpoint: EndpointId) -> Result<Option<DestinationKey>> {
    db.value("SELECT max(id) FROM destinations WHERE endpoint = ?", [endpoint])
}

/// Notes the URL that the endpoint has from now on. `url` is all of it, with nothing masked.
pub fn add(tx: &mut Tx, keyring: &Keyring, endpoint: &Endpoint, url: &str) -> Result<()> {
    let key = tx.value("INSERT INTO destinations (endpoint, url) VALUES (?, '') RETURNING id", [endpoint.id])?;
    set_url(tx, keyring, endpoint, key, url)
}

/// A URL that is secret, or whose endpoint is removed, is never revealed, so no more of it is kept than is shown.
pub(in crate::store) fn set_url(
    tx: &mut Tx,
    keyring: &Keyring,
    endpoint: &Endpoint,
    key: DestinationKey,
    url: &str,
) -> Result<()> {
    let shown = url_secrets::shown(url, endpoint.options.url_is_secret);
    tx.run("UPDATE destinations SET url = ? WHERE id = ?", params![shown, key])?;
    let may_be_revealed = shown != url && !endpoint.options.url_is_secret && !endpoint.removed;
    let whole = may_be_revealed.then(|| Secret::new(url));
    secrets::set(tx, keyring, Slot::Destination(endpoint.id, key), whole.as_ref())
}

/// For an endpoint whose URL has just been marked as secret: the key may be in its earlier ones too.
pub fn hide_all(tx: &mut Tx, keyring: &Keyring, endpoint: &Endpoint) -> Result<()> {
    let sql = "SELECT id, url FROM destinations WHERE endpoint = ?";
    let urls: Vec<(DestinationKey, String)> =
        tx.all(sql, [endpoint.id], |row| Ok((row.get("id")?, row.get("url")?)))?;
    for (key, shown) in urls {
        let whole = secrets::open(tx, keyring, Slot::Destination(endpoint.id, key))?;
        set_url(tx, keyring, endpoint, key, whole.as_ref().map_or(&shown, Secret::expose))?;
        hide_in_names(tx, endpoint, &shown)?;
    }
    Ok(())
}

/// Alerts and audit entries keep what the endpoint was called, which may have been this URL's host and path.
fn hide_in_names(tx: &Tx, endpoint: &Endpoint, url: &str) -> Result<()> {
    let name = url_secrets::host_and_path(url);
    let host = name.as_deref().and_then(|name| name.split('/').next());
    let sql = "UPDATE audit_entries SET label = ? WHERE target = ? AND target != 0 AND label = ?";
    tx.run(sql, params![host, endpoint.id, name])?;
    let sql = "UPDATE alerts SET label = ? WHERE workspace = ? AND endpoint = ? AND label = ?";
    tx.run(sql, params![host, endpoint.workspace_id, endpoint.id, name])
}

/// Forgets those that their endpoints had left by `before`, and that no attempt in the log can name.
pub(in crate::store) fn forget_unused(tx: &Tx, before: Timestamp) -> Result<()> {
    let sql = "DELETE FROM destinations
               WHERE id < (SELECT max(id) FROM destinations newer WHERE newer.endpoint = destinations.endpoint)
                 AND endpoint IN (SELECT id FROM endpoints WHERE updated_at < ?)
               RETURNING endpoint, id";
    for (endpoint, key) in tx.all(sql, [before], |row| Ok((row.get("endpoint")?, row.get("id")?)))? {
        secrets::clear(tx, Slot::Destination(endpoint, key))?;
    }
    Ok(())
}
