//! What a migration leaves to do that SQL alone cannot. Each step stays on record until it is done.

use const_format::formatcp;
use rusqlite::params;

use crate::domain::endpoints::credentials::Mask;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::url_secrets;
use crate::domain::id::EndpointId;
use crate::domain::installation::keyring::Keyring;
use crate::domain::named_enum;
use crate::domain::secret::MASK;
use crate::store::endpoints::{self, destinations};
use crate::store::engine::codes::ANY_STATUS;
use crate::store::installation::secrets;
use crate::store::{Db, Result, Tx};

named_enum! {
    pub enum Step {
        /// Format 1 kept the queries of URLs in clear.
        SealUrls = "seal-urls",
        /// Format 1 left copies of data and replies in the file's unused space.
        RewriteFile = "rewrite-file",
        /// Format 1 enforced a schema's `format` only under the older drafts.
        AnnounceFormats = "announce-formats",
    }
}

pub fn is_pending(db: &Db, step: Step) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM upgrade_steps WHERE name = ?)", [step.name()])
}

pub fn mark_done(db: &Db, step: Step) -> Result<()> {
    db.run("DELETE FROM upgrade_steps WHERE name = ?", [step.name()])
}

pub(super) fn seal_urls(tx: &mut Tx, keyring: &Keyring) -> Result<()> {
    let transaction = tx.db.connection.unchecked_transaction()?;
    for id in tx.values("SELECT id FROM endpoints", [])? {
        seal_urls_of(tx, keyring, endpoints::get(tx, id)?)?;
        mask_replies_from_earlier_urls(tx, id)?;
    }
    mark_done(tx, Step::SealUrls)?;
    Ok(transaction.commit()?)
}

fn seal_urls_of(tx: &mut Tx, keyring: &Keyring, mut endpoint: Endpoint) -> Result<()> {
    let stored = secrets::credentials(tx, keyring, &endpoint)?;
    let mut credentials = stored.clone().unwrap_or_default();
    let before = endpoint.clone();
    if !endpoint.options.url_is_secret {
        credentials.hide_url(&mut endpoint, &before.url);
    }
    if let Some((client, old)) = endpoint.options.oauth2.as_mut().zip(before.options.oauth2.as_ref()) {
        credentials.hide_token_url(client, &old.token_url);
    }
    if endpoint.url == before.url && endpoint.options == before.options {
        return Ok(());
    }

    let sql = "UPDATE endpoints SET url = ?, options = ? WHERE id = ?";
    tx.run(sql, params![endpoint.url, endpoint.options, endpoint.id])?;
    // Saving these in place of unreadable ones would send without the others.
    if stored.is_some() && !endpoint.removed {
        secrets::set_credentials(tx, keyring, &endpoint, &credentials)?;
    }
    if let Some(key) = destinations::current(tx, endpoint.id)? {
        destinations::set_url(tx, keyring, &endpoint, key, &before.url)?;
    }
    mask_replies(tx, endpoint.id, &credentials.mask(endpoint.options.url_is_secret))
}

/// An error page often repeats the address that was asked for.
fn mask_replies(tx: &Tx, endpoint: EndpointId, mask: &Mask) -> Result<()> {
    let sql = formatcp!(
        "UPDATE replies
         SET body = replace(body, ?1, ?2)
         WHERE instr(body, ?1)
           AND id IN (SELECT reply
                      FROM deliveries d
                      CROSS JOIN attempts ON delivery = d.id
                      WHERE status IN ({ANY_STATUS}) AND endpoint = ?3)"
    );
    for secret in mask.secrets() {
        tx.run(sql, params![secret, MASK, endpoint])?;
    }
    Ok(())
}

/// Those URLs were not kept, so whatever looks like a query is masked.
fn mask_replies_from_earlier_urls(tx: &Tx, endpoint: EndpointId) -> Result<()> {
    let sql = formatcp!(
        "SELECT DISTINCT reply
         FROM deliveries d
         CROSS JOIN attempts ON delivery = d.id
         WHERE status IN ({ANY_STATUS}) AND endpoint = ? AND destination IS NULL AND reply IS NOT NULL"
    );
    for reply in tx.values::<i64>(sql, [endpoint])? {
        let body: String = tx.value("SELECT body FROM replies WHERE id = ?", [reply])?;
        let masked = url_secrets::mask_queries_in(&body);
        tx.run("UPDATE replies SET body = ?1 WHERE id = ?2 AND body != ?1", params![masked, reply])?;
    }
    Ok(())
}

/// It needs room for two more copies of the database. Without that, the server still starts.
pub(super) fn rewrite_file(db: &Db) -> Result<()> {
    if !is_pending(db, Step::RewriteFile)? || is_pending(db, Step::SealUrls)? {
        return Ok(());
    }
    let rewritten = db.connection.execute_batch("PRAGMA temp_store = FILE; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    db.connection.execute_batch("PRAGMA temp_store = MEMORY")?;
    match rewritten {
        Ok(()) => mark_done(db, Step::RewriteFile),
        Err(error) => {
            tracing::warn!("cannot rewrite the database after its upgrade; the next start tries again: {error}");
            Ok(())
        }
    }
}
