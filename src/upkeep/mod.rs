//! What keeps an installation going for years: retention, the disk's watch and daily backups.

pub mod backups;
mod deleted_workspaces;
mod disk;
mod erasures;
mod retention;
mod upgrade_news;

use std::sync::Arc;
use std::time::Duration;

use self::backups::Plan;
use crate::app::App;
use crate::app::installation::health;
use crate::domain::alerts::alert::{Alert, AlertKind};
use crate::domain::time::Timestamp;
use crate::store::identity::workspaces;
use crate::store::{self, Tx, alerts, installation};

pub struct Upkeep {
    pub app: Arc<App>,
    pub retention: Duration,
    pub backups: Plan,
    /// How often the disk is looked at when nothing is being written.
    pub disk_tick: Duration,
}

impl Upkeep {
    /// A restored copy that is on hold must neither expire its events nor send its backups over the original's.
    pub async fn run(self) {
        upgrade_news::announce(&self.app).await;
        let once_released = async {
            self.app.store.until_released().await;
            tokio::join!(retention::run(&self.app, self.retention), backups::run(&self.app, &self.backups));
        };
        tokio::join!(
            health::answer_roll_calls(&self.app),
            disk::run(&self.app, self.disk_tick),
            erasures::run(&self.app.store),
            deleted_workspaces::run(&self.app.store),
            once_released
        );
    }
}

/// Tells every workspace of something that is about the server itself.
fn tell_all(tx: &mut Tx, kind: AlertKind, detail: &str, by_mail: bool) -> store::Result<()> {
    for workspace in workspaces::all(tx)? {
        let alert = Alert::new(workspace, kind, detail.to_owned(), Timestamp::now());
        alerts::raise(tx, &alert, by_mail)?;
    }
    Ok(())
}

/// Alerts when a recurring job begins to fail, and not again until it has worked.
pub async fn report(app: &App, kind: AlertKind, outcome: &anyhow::Result<()>) {
    let Err(error) = outcome else {
        app.store.transaction(move |tx| installation::end_trouble(tx, kind)).await.ok();
        return;
    };
    let error = format!("{error:#}");
    tracing::error!("{}: {error}", kind.name());
    let by_mail = app.has_mail();
    let write = move |tx: &mut Tx| -> store::Result<()> {
        let is_new = installation::add_trouble(tx, kind, &error)?;
        if is_new {
            tell_all(tx, kind, &error, by_mail)?;
        }
        Ok(())
    };
    app.store.transaction(write).await.ok();
}
