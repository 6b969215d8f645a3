//! The installation as a whole: how it is doing, the hold after a restore, and the key's copy.

use super::{App, Code, Error, Result};
use crate::domain::access::{Grant, Own};
use crate::domain::alert::AlertKind;
use crate::domain::audit::Action;
use crate::domain::id::UserId;
use crate::domain::time::Timestamp;
use crate::metrics::METRICS;
use crate::msg;
use crate::store::audit::{self, Author, Subject};
use crate::store::disk::Room;
use crate::store::installation::{self, Workload};
use crate::store::{Db, Tx, workspaces};

pub struct Status {
    pub workload: Workload,
    pub is_held: bool,
    pub troubles: Vec<(AlertKind, String)>,
    pub database_bytes: u64,
    pub free_bytes: u64,
    pub room: Room,
    pub last_backup: Option<Timestamp>,
    pub certificate_expiry: Option<Timestamp>,
}

async fn read_status(app: &App) -> Result<Status> {
    let read = |db: &Db| {
        Result::Ok((installation::workload(db)?, installation::get(db)?.is_held, installation::troubles(db)?))
    };
    let (workload, is_held, troubles) = app.store.read(read).await?;
    let size = |name| app.folder.path().join(name).metadata().map_or(0, |file| file.len());
    Ok(Status {
        workload,
        is_held,
        troubles,
        database_bytes: size("steel.db") + size("steel.db-wal"),
        free_bytes: app.disk.free(),
        room: app.disk.room(),
        last_backup: app.folder.last_backup(),
        certificate_expiry: *app.certificate_expiry.lock(),
    })
}

pub async fn status(app: &App, _: Grant<Own>) -> Result<Status> {
    read_status(app).await
}

/// The caller has checked the metrics' token.
pub async fn metrics(app: &App) -> Result<String> {
    let Status { workload, is_held, database_bytes, free_bytes, last_backup, certificate_expiry, .. } =
        read_status(app).await?;
    let age = workload.oldest_queued.map_or(0, |at| Timestamp::now().since(at).as_secs() as i64);
    let gauges = [
        ("queue_depth", "Deliveries that wait for an attempt", workload.queued),
        ("queue_age_seconds", "The age of the oldest of them", age),
        ("undelivered", "Deliveries that failed or were not sent", workload.undelivered),
        ("endpoints", "Endpoints", workload.endpoints),
        ("endpoints_failing", "Active endpoints that are failing", workload.failing),
        ("endpoints_disabled", "Endpoints that are off", workload.disabled),
        ("sending_held", "1 while a restore holds all sending", is_held.into()),
        ("database_bytes", "The database and its WAL", database_bytes as i64),
        ("disk_free_bytes", "Free space on the data folder's disk", free_bytes as i64),
        (
            "last_backup_timestamp_seconds",
            "When a backup last succeeded, or 0",
            last_backup.map_or(0, Timestamp::unix_seconds),
        ),
    ];
    let certificate = certificate_expiry.map(|at| {
        ("certificate_expiry_timestamp_seconds", "When the server's certificate runs out", at.unix_seconds())
    });
    Ok(METRICS.encode(gauges.into_iter().chain(certificate)))
}

/// For what would wait for an attempt that is not coming.
pub(super) fn check_not_held(db: &Db) -> Result<()> {
    if installation::get(db)?.is_held { Err(Error::new(Code::Validation, msg!("sending-held"))) } else { Ok(()) }
}

pub async fn resume(app: &App, grant: Grant<Own>) -> Result<bool> {
    release(app, grant.user()).await
}

/// Returns whether sending was on hold.
pub async fn resume_as_operator(app: &App) -> Result<bool> {
    release(app, None).await
}

async fn release(app: &App, user: Option<UserId>) -> Result<bool> {
    let write = move |tx: &mut Tx| {
        let was_held = installation::release(tx)?;
        for workspace in workspaces::all(tx)?.into_iter().filter(|_| was_held) {
            audit::record(
                tx,
                Author { workspace, user, token_name: None },
                Action::SendingResumed,
                Subject::named(""),
            )?;
        }
        Ok(was_held)
    };
    app.store.write(write).await
}

pub async fn confirm_key_is_saved(app: &App, _: Grant<Own>) -> Result<()> {
    let version = app.keyring.version();
    Ok(app.store.write(move |tx| installation::set_saved_key(tx, version)).await?)
}
