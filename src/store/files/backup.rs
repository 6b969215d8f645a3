//! A backup is the database as one snapshot, followed by a mark and the SHA-256 of what comes before it.
//! SQLite ignores those last bytes, so any of its tools opens a backup.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};
use sha2::{Digest, Sha256};

use super::folder::{Folder, folder_of, sync_folder_of};
use super::inspect::Inspection;

const MARK: &[u8; 16] = b"steel-backup-v1\n";
/// Not hidden, since a command that is interrupted leaves one as large as the database.
pub(super) const DRAFT_PREFIX: &str = "unfinished-steel-copy-";
const TRAILER_BYTES: u64 = 48;
/// Synced a little at a time: one large flush would hold up the server's own syncs.
const PAGES_PER_STEP: i32 = 512;

#[derive(Debug, thiserror::Error)]
#[error("there is no room for it: it needs {needed}, and {free} is free")]
pub struct NoRoom {
    needed: ByteSize,
    free: ByteSize,
}

impl NoRoom {
    pub fn missing_bytes(&self) -> u64 {
        self.needed.0 - self.free.0
    }
}

/// Leaves `floor` bytes free on the data folder's disk. `progress` goes from 0 to 1, and then the file is verified.
pub fn take(folder: &Folder, destination: &Path, floor: u64, progress: impl Fn(f64)) -> anyhow::Result<u64> {
    let source = Inspection::of_folder(folder)?;
    let parent = folder_of(destination)?;
    ensure!(
        may_write(folder, destination),
        "{} is taken by something that is not a backup; choose a new file's name",
        destination.display()
    );

    let snapshot = source.0.unchecked_transaction()?;
    // A transaction takes its snapshot at its first read.
    source.db().value::<i64>("SELECT count(*) FROM sqlite_schema", [])?;
    let bytes: u64 = source.db().value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", [])?;
    let draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .tempfile_in(&parent)
        .with_context(|| format!("cannot write in {}", parent.display()))?;
    let is_same_disk = parent.metadata()?.dev() == folder.path().metadata()?.dev();
    let needed = if is_same_disk { bytes + floor } else { bytes };
    let free = fs4::available_space(&parent)?;
    ensure!(needed <= free, NoRoom { needed: ByteSize(needed), free: ByteSize(free) });

    copy(&source.0, &draft, progress)?;
    drop(snapshot);
    Inspection::of_file(draft.path())?
        .check_integrity(false)
        .context("the copy is damaged, and so may the database be")?;
    let checksum = checksum(draft.reopen()?)?;
    draft.as_file().write_all_at(&[&MARK[..], &checksum].concat(), bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(destination)?;
    sync_folder_of(destination)?;
    folder.note_backup().ok();
    Ok(bytes + TRAILER_BYTES)
}

/// A new name, an empty file or an earlier backup; never a device, a link or one of the server's own files.
fn may_write(folder: &Folder, destination: &Path) -> bool {
    let place = folder_of(destination).and_then(fs::canonicalize);
    let Ok(existing) = destination.symlink_metadata() else { return true };
    // The database is never opened as a plain file: closing it would drop this process's locks.
    let is_servers = place.ok() == folder.path().canonicalize().ok()
        && (existing.len() == 0 || destination.file_name() == folder.database().file_name());
    let is_backup = || File::open(destination).and_then(|file| stated_checksum(&file)).is_ok_and(|sum| sum.is_some());
    existing.is_file() && !is_servers && (existing.len() == 0 || is_backup())
}

/// Whether `file` is a backup of the installation that `folder` holds now. One that cannot be read is not.
pub fn belongs_to(folder: &Folder, file: &Path) -> bool {
    let Ok(database) = Inspection::of_folder(folder) else { return false };
    let Ok(backup) = Inspection::of_file(file) else { return false };
    database.is_same_installation(&backup).unwrap_or(false)
}

/// What a process that was killed while copying left in `folder`.
pub fn remove_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn copy(source: &Connection, draft: &tempfile::NamedTempFile, progress: impl Fn(f64)) -> anyhow::Result<()> {
    let mut copy = Connection::open(draft.path())?;
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    let backup = Backup::new(source, &mut copy)?;
    while backup.step(PAGES_PER_STEP)? != StepResult::Done {
        draft.as_file().sync_data()?;
        progress(1.0 - f64::from(backup.progress().remaining) / f64::from(backup.progress().pagecount));
    }
    progress(1.0);
    Ok(())
}

fn checksum(file: impl Read) -> io::Result<[u8; 32]> {
    let mut reader = BufReader::with_capacity(1 << 20, file);
    let mut hash = Sha256::new();
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            return Ok(hash.finalize().into());
        }
        hash.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
}

fn stated_checksum(file: &File) -> io::Result<Option<Vec<u8>>> {
    let Some(start) = file.metadata()?.len().checked_sub(TRAILER_BYTES) else { return Ok(None) };
    let mut trailer = [0; TRAILER_BYTES as usize];
    file.read_exact_at(&mut trailer, start)?;
    Ok(trailer.strip_prefix(MARK).map(<[u8]>::to_vec))
}

/// Returns the length of the database in it. A plain database, as Litestream restores one, has no checksum to compare.
pub(super) fn verify(path: &Path) -> anyhow::Result<(Inspection, u64)> {
    let file = File::open(path)?;
    let mut length = file.metadata()?.len();
    if let Some(stated) = stated_checksum(&file)? {
        length -= TRAILER_BYTES;
        ensure!(checksum(file.take(length))?[..] == stated, "it is damaged: its checksum does not match");
    }
    let wal = format!("{}-wal", path.display());
    ensure!(
        Path::new(&wal).metadata().map_or(0, |wal| wal.len()) == 0,
        "part of it is in {wal}; make one file of the two with `steel backup`"
    );
    let inspection = Inspection::of_file(path)?;
    check_whole(&inspection, length).context("it is cut short, damaged, or not a backup")?;
    inspection.check_format()?;
    Ok((inspection, length))
}

fn check_whole(inspection: &Inspection, length: u64) -> anyhow::Result<()> {
    // Every page size that SQLite allows is a multiple of this.
    ensure!(length.is_multiple_of(512), "its last page is incomplete");
    inspection.check_integrity(true)
}
