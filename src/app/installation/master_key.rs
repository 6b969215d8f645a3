//! Changes of the master key. The server must be stopped.

use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::app::endpoints::lookup::subject;
use crate::domain::endpoints::endpoint::DisabledReason;
use crate::domain::identity::audit::Action;
use crate::domain::installation::keyring::Keyring;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::store::files::backup;
use crate::store::files::folder::Folder;
use crate::store::files::inspect::Inspection;
use crate::store::identity::audit::{self, Author};
use crate::store::identity::workspaces;
use crate::store::installation::secrets;
use crate::store::{self, OpenError, Tx, endpoints};

/// The file gets the new key beside the old ones before anything is encrypted with it, and then one
/// transaction encrypts everything anew. So wherever it is stopped, the file opens every secret.
pub async fn rotate(folder: &Folder) -> anyhow::Result<u32> {
    let lock = folder.lock_for_serving()?;
    let opened = store::open(folder, Some(&lock))?;
    let keyring = folder.save_key(opened.keyring.with_new_key())?;
    let version = keyring.version();
    let unreadable = opened.store.transaction(move |tx| secrets::reseal_all(tx, &keyring)).await?;
    if unreadable > 0 {
        tracing::warn!("{unreadable} secrets could not be decrypted before either, and were left as they were");
    }
    opened.store.close().await;
    Ok(version)
}

pub struct NewStart {
    /// How many endpoints were given a new secret and switched off.
    pub endpoints: usize,
    /// The database as it was, in case the key turns up after all.
    pub copy: PathBuf,
}

/// For when the master key is lost: makes a new one, and keeps all but the secrets.
pub async fn start_over(folder: &Folder) -> anyhow::Result<NewStart> {
    let lock = folder.lock_for_serving()?;
    check_key_is_lost(folder)?;
    let copy = folder.backups()?.join(format!("before-key-reset-{}.db", Timestamp::now().millis()));
    backup::take(folder, &copy, 0, |_| {}).context("cannot copy the database first, so nothing was changed")?;

    let opened = store::open_despite_lost_key(folder, &lock)?;
    let keyring = opened.keyring.clone();
    let endpoints = opened.store.transaction(move |tx| replace_secrets(tx, &keyring)).await?;
    opened.store.close().await;
    Ok(NewStart { endpoints, copy })
}

fn check_key_is_lost(folder: &Folder) -> anyhow::Result<()> {
    let database = Inspection::of_folder(folder)?;
    match database.key(folder) {
        Err(OpenError::KeyMissing(_) | OpenError::KeyWrong(_) | OpenError::KeyMalformed { .. }) => {}
        Err(error) => return Err(error.into()),
        Ok(_) => bail!("{} is this database's key, so nothing is lost", folder.key_file().display()),
    }
    if let Some(file) = database.misplaced_key(folder) {
        bail!("{} is this database's key, so nothing is lost. Point STEEL_MASTER_KEY_FILE at it", file.display());
    }
    Ok(())
}

/// Endpoints go off, since their receivers would refuse the new signatures. Their events are kept meanwhile.
fn replace_secrets(tx: &mut Tx, keyring: &Keyring) -> store::Result<usize> {
    secrets::start_over(tx, keyring)?;
    let mut count = 0;
    for workspace in workspaces::all(tx)? {
        for mut endpoint in endpoints::list(tx, workspace)? {
            let secret = Secret::for_signing();
            endpoint.secret_hint = secret.signing_hint();
            endpoint.switch_off(DisabledReason::Manual, Timestamp::now());
            endpoint.options.header_names.clear();
            endpoint.options.oauth2 = None;
            endpoint.options.has_client_certificate = false;
            secrets::add_signing(tx, keyring, endpoint.id, &secret)?;
            endpoints::save(tx, &endpoint)?;
            audit::record(tx, Author::system(workspace), Action::SecretRotated, subject(&endpoint))?;
            count += 1;
        }
    }
    Ok(count)
}
