//! Why a data folder cannot be opened, and what to do about it.

use std::io;
use std::path::PathBuf;

use crate::domain::installation::keyring::KeyFileError;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("another server is using {}. Stop it, or give this one another STEEL_DATA_DIR.", .0.display())]
    InUse(PathBuf),
    #[error("an older version of steel is serving {}. Upgrade that server first, or run its own binary.", .0.display())]
    OlderServer(PathBuf),
    #[error(
        "the database in {} is missing or empty, but its `{trace}` shows that it held an installation. \
         Put the last backup in its place with `steel restore FILE --replace`; daily ones are in its backups folder. \
         To start afresh on purpose, move the whole folder away, or choose another STEEL_DATA_DIR.",
        folder.display()
    )]
    DatabaseLost { folder: PathBuf, trace: &'static str },
    #[error("the master key {} is missing. {KEY_REMEDY}", .0.display())]
    KeyMissing(PathBuf),
    #[error("{} is not the master key of this database, or is an outdated copy. {KEY_REMEDY}", .0.display())]
    KeyWrong(PathBuf),
    #[error("{} is not a master key file: {cause}. {KEY_REMEDY}", path.display())]
    KeyMalformed { path: PathBuf, cause: KeyFileError },
    #[error(
        "the database was written by a newer version of steel. \
         Run that version or a later one, or restore the copy that it left in the backups folder."
    )]
    TooNew,
    #[error("cannot copy the database before migrating it: {0:#}")]
    CopyFirst(anyhow::Error),
    #[error("cannot migrate the database")]
    Migration(#[from] rusqlite_migration::Error),
    #[error("cannot open the database")]
    Store(#[from] crate::store::Error),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

const KEY_REMEDY: &str = "Put back the master.key that this database was created with, \
     or point STEEL_MASTER_KEY_FILE at it. \
     If it is lost for good, `steel admin reset-master-key` keeps all but the secrets.";
