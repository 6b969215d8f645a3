//! Tells the admins, once, what an upgrade changed for them.

use itertools::Itertools;

use crate::app::App;
use crate::domain::alerts::alert::{Alert, AlertKind};
use crate::domain::events::schema;
use crate::domain::time::Timestamp;
use crate::store::events::event_types;
use crate::store::files::upgrade::{self, Step};
use crate::store::identity::workspaces;
use crate::store::{self, Tx, alerts};

pub async fn announce(app: &App) {
    let by_mail = app.has_mail();
    if let Err(error) = app.store.transaction(move |tx| announce_stricter_types(tx, by_mail)).await {
        tracing::error!("the admins will be told of the upgrade at the next start: {error}");
    }
}

fn announce_stricter_types(tx: &mut Tx, by_mail: bool) -> store::Result<()> {
    if !upgrade::is_pending(tx, Step::AnnounceFormats)? {
        return Ok(());
    }
    for workspace in workspaces::all(tx)? {
        let enforced = event_types::enforced(tx, workspace)?;
        let stricter = enforced.iter().filter(|(_, source)| schema::has_format_that_its_draft_ignores(source));
        let label = stricter.map(|(name, _)| name.as_str()).join(", ");
        if label.is_empty() {
            continue;
        }
        tracing::warn!("events of these types must now fit the `format` in their schemas: {label}");
        let alert = Alert::new(workspace, AlertKind::StricterTypes, label, Timestamp::now());
        alerts::raise(tx, &alert, by_mail)?;
    }
    upgrade::mark_done(tx, Step::AnnounceFormats)
}
