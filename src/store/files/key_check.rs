//! Whether the master key in the folder is the database's own.

use super::error::OpenError;
use super::folder::Folder;
use crate::domain::installation::keyring::Keyring;
use crate::store::Db;
use crate::store::installation::secrets;

/// A new database adopts the key, which is made if need be; any other must know it.
pub(super) fn checked_keyring(folder: &Folder, db: &Db) -> Result<Keyring, OpenError> {
    if secrets::key_check(db)?.is_some() {
        return matching_key(folder, db);
    }
    let keyring = match folder.read_key()? {
        Some(keyring) => keyring,
        None => folder.save_key(Keyring::generate())?,
    };
    secrets::insert_key_check(db, &keyring)?;
    Ok(keyring)
}

pub(super) fn matching_key(folder: &Folder, db: &Db) -> Result<Keyring, OpenError> {
    let keyring = folder.read_key()?.ok_or_else(|| OpenError::KeyMissing(folder.key_file().into()))?;
    let fits = secrets::key_check(db)?.is_some_and(|check| keyring.open(&check).is_some())
        && secrets::key_versions(db)?.into_iter().all(|version| keyring.has(version));
    if fits { Ok(keyring) } else { Err(OpenError::KeyWrong(folder.key_file().into())) }
}
