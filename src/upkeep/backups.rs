//! The daily backups.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, ensure};
use itertools::Itertools;

use super::report;
use crate::app::App;
use crate::domain::alerts::alert::AlertKind;
use crate::domain::time::{HOUR, Timestamp};
use crate::store::files::backup::{self, NoRoom};
use crate::store::files::folder::{Folder, modified};
use crate::store::installation;

const PREFIX: &str = "daily-";
const COMMAND_TIME: Duration = HOUR.saturating_mul(6);

#[derive(Clone)]
pub struct Plan {
    pub interval: Duration,
    /// Zero turns them off.
    pub keep: usize,
    pub command: Option<String>,
}

/// This installation's daily backups, oldest first. One that is dated in the future, since the clock was ahead,
/// counts as the oldest. Backups of another installation are left alone, since they may be all that is left of it.
fn existing(folder: &Folder) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder.path().join("backups")) else {
        return Vec::new();
    };
    let name_for_now = name_for(Timestamp::now());
    let is_in_the_past = |path: &Path| file_name(path) <= name_for_now;
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| file_name(path).starts_with(PREFIX))
        .filter(|path| path.extension().is_some_and(|extension| extension == "db"))
        .filter(|path| backup::belongs_to(folder, path))
        .sorted_by_key(|path| (is_in_the_past(path), path.clone()))
        .collect()
}

fn name_for(time: Timestamp) -> String {
    format!("{PREFIX}{}.db", time.to_string().replace(':', ""))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) async fn run(app: &App, plan: &Plan) {
    let installed_at =
        app.store.read(installation::get).await.map(|installation| installation.created_at).unwrap_or_default();
    let last_backup_at = existing(&app.folder).last().and_then(|newest| modified(newest));
    let mut due = last_backup_at.unwrap_or(installed_at) + plan.interval;
    let mut taken_at = None;
    loop {
        // A due time further off than that comes from a clock that has been set back since.
        due = due.min(Timestamp::now() + plan.interval);
        // An hour at a time, in case the clock is set or the machine is suspended.
        tokio::time::sleep(due.since(Timestamp::now()).min(HOUR)).await;
        if Timestamp::now() >= due {
            let outcome = if plan.keep == 0 { Ok(()) } else { back_up(app, plan, &mut taken_at).await };
            report(app, AlertKind::BackupFailed, &outcome).await;
            let wait = if outcome.is_ok() { plan.interval } else { plan.interval / 4 };
            due = Timestamp::now() + wait;
        }
    }
}

/// If only the command failed, only that is tried again: more backups would push out the older days'.
async fn back_up(app: &App, plan: &Plan, taken_at: &mut Option<Timestamp>) -> anyhow::Result<()> {
    let is_recent = taken_at.is_some_and(|at| Timestamp::steady().since(at) < plan.interval);
    let file = match existing(&app.folder).pop() {
        Some(newest) if is_recent => newest,
        _ => {
            let file = take_in_background(app, plan).await?;
            *taken_at = Some(Timestamp::steady());
            file
        }
    };
    let Some(command) = &plan.command else { return Ok(()) };
    copy_away(command, &file).await.context("the backup was taken, but STEEL_BACKUP_COMMAND failed")
}

/// On a thread of its own, which the server's stop does not wait for.
async fn take_in_background(app: &App, plan: &Plan) -> anyhow::Result<PathBuf> {
    let folder = app.folder.clone();
    let keep = plan.keep;
    let floor = app.disk.warning_level();
    let (done, outcome) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().name("backup".to_owned()).spawn(move || done.send(take(&folder, keep, floor)).ok())?;
    let file = outcome.await??;
    tracing::info!("backed up to {}", file.display());
    Ok(file)
}

/// If the disk has no room, older backups are removed to make it, provided that this is enough. The newest never is.
fn take(folder: &Folder, keep: usize, floor: u64) -> anyhow::Result<PathBuf> {
    let backups = folder.backups()?;
    backup::remove_drafts(&backups)?;
    let file = backups.join(name_for(Timestamp::now()));
    while let Err(error) = backup::take(folder, &file, floor, |_| {}) {
        let old = existing(folder);
        let removable: u64 = old.iter().rev().skip(1).flat_map(|file| file.metadata()).map(|file| file.len()).sum();
        match error.downcast_ref::<NoRoom>() {
            Some(no_room) if no_room.missing_bytes() <= removable => fs::remove_file(&old[0])?,
            _ => return Err(error),
        }
    }
    for surplus in existing(folder).iter().rev().skip(keep) {
        fs::remove_file(surplus)?;
    }
    Ok(file)
}

/// Its output goes to the server's log only, since it may hold a credential and alerts go to chats.
async fn copy_away(command: &str, file: &Path) -> anyhow::Result<()> {
    let file = std::path::absolute(file)?;
    let mut shell = tokio::process::Command::new("sh");
    shell
        .args(["-c", command, "sh"])
        .arg(&file)
        .env("STEEL_BACKUP_FILE", &file)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let status = tokio::time::timeout(COMMAND_TIME, shell.status()).await.context("it took over six hours")??;
    ensure!(status.success(), "{status}");
    Ok(())
}
