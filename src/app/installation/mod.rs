//! The installation as a whole: how it is doing, the hold after a restore, and the key's copy.

pub mod gauges;
pub mod health;
pub mod master_key;
pub mod setup;

use super::{App, Code, Error, Result};
use crate::domain::alerts::alert::AlertKind;
use crate::domain::id::UserId;
use crate::domain::identity::access::{Grant, Own, Workspace};
use crate::domain::identity::audit::Action;
use crate::domain::time::Timestamp;
use crate::msg;
pub use crate::store::files::disk::Room;
use crate::store::identity::audit::{self, Author, Subject};
use crate::store::identity::workspaces;
use crate::store::installation::{self, Workload};
use crate::store::{Db, Tx};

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

pub(super) async fn read_status(app: &App) -> Result<Status> {
    let size = |name| app.folder.path().join(name).metadata().map_or(0, |file| file.len());
    let read = |db: &Db| -> Result<_> {
        let workload = installation::workload(db)?;
        let is_held = installation::get(db)?.is_held;
        let troubles = installation::troubles(db)?;
        Ok((workload, is_held, troubles))
    };
    let (workload, is_held, troubles) = app.store.read(read).await?;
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

/// The workspaces that have a failing endpoint, hers or not.
pub async fn failing_workspaces(app: &App, _: Grant<Own>) -> Result<Vec<Workspace>> {
    Ok(app.store.read(workspaces::failing).await?)
}

/// Refuses a ping or a resend while sending is on hold, since its caller would wait for an attempt in vain.
pub(super) fn check_not_held(db: &Db) -> Result<()> {
    if installation::get(db)?.is_held {
        return Err(Error::new(Code::Validation, msg!("sending-held")));
    }
    Ok(())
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
        if was_held {
            for workspace in workspaces::all(tx)? {
                let author = Author { workspace, user, token_name: None };
                audit::record(tx, author, Action::SendingResumed, Subject::named(""))?;
            }
        }
        Ok(was_held)
    };
    app.store.transaction(write).await
}

pub async fn confirm_key_is_saved(app: &App, _: Grant<Own>) -> Result<()> {
    let version = app.keyring.version();
    Ok(app.store.transaction(move |tx| installation::set_saved_key(tx, version)).await?)
}
