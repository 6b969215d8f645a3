//! The master key's file.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use super::folder::{Folder, about, folder_of, sync_folder_of};
use crate::domain::installation::keyring::Keyring;
use crate::domain::time::Timestamp;
use crate::runtime::text_file;
use crate::store::OpenError;

const LARGEST_KEY_FILE: u64 = 64 * 1024;

impl Folder {
    /// The files that may hold a master key: the small ones in the data folder, and beside the key that is set.
    pub(super) fn possible_key_files(&self) -> Vec<PathBuf> {
        let mut files = small_files_in(self.path());
        if let Ok(key_folder) = folder_of(self.key_file()) {
            files.extend(small_files_in(&key_folder));
        }
        files
    }

    pub(super) fn read_key(&self) -> Result<Option<Keyring>, OpenError> {
        let text = match text_file::read(self.key_file()) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(about(self.key_file()))?,
        };
        Keyring::parse(&text).map(Some).map_err(|cause| OpenError::KeyMalformed { path: self.key_file().into(), cause })
    }

    /// The key is whole and on disk before anything is encrypted with it. A file that it replaces keeps
    /// its owner and mode, and any link to it.
    pub fn save_key(&self, keyring: Keyring) -> Result<Keyring, OpenError> {
        let write = || {
            let path = self.key_file().canonicalize().unwrap_or_else(|_| self.key_file().into());
            let mut draft = tempfile::NamedTempFile::new_in(folder_of(&path)?)?;
            draft.write_all(keyring.to_file().as_bytes())?;
            match path.metadata() {
                Ok(old) => {
                    fchown(draft.as_file(), Some(old.uid()), Some(old.gid()))?;
                    draft.as_file().set_permissions(old.permissions())?;
                }
                Err(_) => self.hand_over(draft.path()),
            }
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            sync_folder_of(&path)
        };
        write().map_err(about(self.key_file()))?;
        Ok(keyring)
    }

    /// It does not fit this database, but may be some other's only key.
    pub(super) fn set_key_aside(&self) -> Result<(), OpenError> {
        let key = self.key_file();
        if !key.exists() {
            return Ok(());
        }
        let aside = key.with_added_extension(format!("unused-{}", Timestamp::now().millis()));
        fs::rename(key, aside).map_err(about(key))
    }
}

/// What cannot be read is left out.
fn small_files_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let mut files = Vec::new();
    for entry in entries.flatten() {
        // The database's files are never opened as plain files: closing one would drop this process's locks.
        if entry.file_name().to_string_lossy().starts_with("steel.db") {
            continue;
        }
        let path = entry.path();
        if path.metadata().is_ok_and(|file| file.is_file() && file.len() < LARGEST_KEY_FILE) {
            files.push(path);
        }
    }
    files
}
