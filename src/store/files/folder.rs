//! The data folder: creating it, locking it, and whose its files are.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::domain::time::Timestamp;
use crate::store::OpenError;

/// An empty file. With the key kept elsewhere and no backup yet, it is the only trace of an installation.
const INSTALLED_MARK: &str = "installed";

#[derive(Clone)]
pub struct Folder {
    path: PathBuf,
    key_file: PathBuf,
}

/// Held until it is dropped or the process ends, however it ends.
pub struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough while a child that is being spawned shares the file.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

/// For `map_err`: names the file that an error is about.
pub(in crate::store) fn about(path: &Path) -> impl FnOnce(io::Error) -> OpenError {
    move |cause| OpenError::File { path: path.into(), cause }
}

/// It follows no link, which the service's user could have aimed at a file of root's.
fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
    options
}

impl Folder {
    /// Touches nothing.
    pub fn at(path: &Path, key_file: Option<&Path>) -> Self {
        Self { path: path.into(), key_file: key_file.map_or_else(|| path.join("master.key"), Path::to_owned) }
    }

    /// Creates the folder if it is missing, readable by its owner alone.
    pub fn create(&self) -> Result<(), OpenError> {
        let create = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.path)?;
            // An empty folder was made for us; one with other things in it is not ours to change.
            if fs::read_dir(&self.path)?.next().is_none() {
                fs::set_permissions(&self.path, Permissions::from_mode(0o700))?;
            }
            Ok(())
        };
        create().map_err(about(&self.path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates it if need be.
    pub fn backups(&self) -> io::Result<PathBuf> {
        let path = self.path.join("backups");
        DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
        self.hand_over(&path);
        Ok(path)
    }

    /// When any backup last succeeded. It is a file's time, so that taking one writes nothing to the database.
    pub fn last_backup(&self) -> Option<Timestamp> {
        modified(&self.path.join("last-backup"))
    }

    pub(super) fn note_backup(&self) -> io::Result<()> {
        let path = self.path.join("last-backup");
        private_file().open(&path)?.set_modified(SystemTime::now())?;
        self.hand_over(&path);
        Ok(())
    }

    /// Gives `path` to the folder's owner, since what root makes here under `sudo` must still open for the service's
    /// user. Only root may do that, and only root needs to, so a failure is ignored.
    pub(in crate::store) fn hand_over(&self, path: &Path) {
        if let Ok(folder) = fs::metadata(&self.path) {
            lchown(path, Some(folder.uid()), Some(folder.gid())).ok();
        }
    }

    pub fn database(&self) -> PathBuf {
        self.path.join("steel.db")
    }

    /// Refuses a folder whose database is missing or empty, although it held an installation. A blank one would take
    /// its place, and in a few days so would its backups.
    pub(super) fn check_database_is_not_lost(&self) -> Result<(), OpenError> {
        // Judged without opening it: SQLite deletes the WAL of an empty database.
        if self.database().metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        self.check_held_no_installation()
    }

    pub(super) fn check_held_no_installation(&self) -> Result<(), OpenError> {
        let traces = [INSTALLED_MARK, "master.key", "last-backup", "backups"];
        let is_trace = |path: PathBuf| path.is_file() || path.read_dir().is_ok_and(|mut files| files.next().is_some());
        match traces.into_iter().find(|name| is_trace(self.path.join(name))) {
            Some(trace) => Err(OpenError::DatabaseLost { folder: self.path.clone(), trace }),
            None => Ok(()),
        }
    }

    pub(super) fn mark_as_installed(&self) -> io::Result<()> {
        let path = self.path.join(INSTALLED_MARK);
        private_file().open(&path)?;
        self.hand_over(&path);
        Ok(())
    }

    pub fn key_file(&self) -> &Path {
        &self.key_file
    }

    /// Only one server may send from a folder, or deliveries would go out twice.
    pub fn lock_for_serving(&self) -> Result<Lock, OpenError> {
        let path = self.path.join("steel.lock");
        let file = private_file().open(&path).map_err(about(&path))?;
        self.hand_over(&path);
        match file.try_lock() {
            Ok(()) => Ok(Lock(file)),
            Err(TryLockError::WouldBlock) => Err(OpenError::InUse(self.path.clone())),
            Err(TryLockError::Error(cause)) => Err(about(&path)(cause)),
        }
    }

    /// Makes `serve` and `init`, started together on a new folder, take turns.
    pub(super) fn lock_for_setup(&self) -> Result<Lock, OpenError> {
        let folder = File::open(&self.path).map_err(about(&self.path))?;
        folder.lock().map_err(about(&self.path))?;
        Ok(Lock(folder))
    }

    /// SQLite would make it readable by all; its WAL takes the same mode.
    pub(super) fn create_database_file(&self) -> Result<(), OpenError> {
        let path = self.database();
        // Never opened once it exists: closing any descriptor of it would drop this process's SQLite locks.
        match private_file().create_new(true).open(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => Err(about(&path)(cause)),
            _ => {
                self.hand_over(&path);
                Ok(())
            }
        }
    }
}

pub(super) fn folder_of(file: &Path) -> io::Result<PathBuf> {
    Ok(std::path::absolute(file)?.with_file_name("."))
}

/// Makes a rename last.
pub(super) fn sync_folder_of(file: &Path) -> io::Result<()> {
    File::open(folder_of(file)?)?.sync_all()
}

pub fn modified(path: &Path) -> Option<Timestamp> {
    let modified = path.metadata().ok()?.modified().ok()?;
    jiff::Timestamp::try_from(modified).ok().map(Timestamp::from)
}
