//! Runs retention, a step at a time between other writes.

use std::time::Duration;

use crate::app::App;
use crate::domain::alerts::alert::{Alert, AlertKind};
use crate::domain::time::{DAY, MINUTE, Timestamp};
use crate::store::deliveries::expiry::{self, Warning};
use crate::store::deliveries::replies;
use crate::store::events::expire_events::{self, Next};
use crate::store::identity::workspaces;
use crate::store::installation::{self, retention};
use crate::store::{self, Db, Store, Tx, Urgency, alerts, endpoints};

/// Enough for a warning on a Friday to be read on the Monday.
const LONGEST_NOTICE: Duration = DAY.saturating_mul(3);

pub async fn run(app: &App, keep: Duration) {
    say_if_shortened(&app.store, keep).await;
    let tick = (keep / 10).clamp(Duration::from_millis(100), MINUTE * 10);
    loop {
        if let Err(error) = sweep_and_warn(app, keep).await {
            tracing::error!("the clean-up will be tried again: {error}");
        }
        // The WAL still holds what has just expired.
        app.store.empty_wal().await;
        tokio::time::sleep(tick).await;
    }
}

async fn say_if_shortened(store: &Store, keep: Duration) {
    let before = store.transaction(move |tx| installation::note_retention(tx, keep)).await;
    if let Ok(Some(before)) = before
        && keep < before
    {
        let before = describe(before);
        let keep = describe(keep);
        tracing::warn!("STEEL_RETENTION was shortened from {before} to {keep}; older events are being deleted");
    }
}

fn describe(span: Duration) -> String {
    let is_whole_days = span >= DAY && span.as_secs().is_multiple_of(DAY.as_secs());
    if is_whole_days {
        return format!("{}d", span.as_secs() / DAY.as_secs());
    }
    format!("{:#}", jiff::SignedDuration::try_from(span).unwrap_or(jiff::SignedDuration::MAX))
}

async fn sweep_and_warn(app: &App, keep: Duration) -> store::Result<()> {
    let started = Timestamp::now();
    sweep(&app.store, started - keep).await?;
    // A warning is replaced only once a whole sweep has acted on it.
    if app.store.read(expiry::warning).await?.due_at > started {
        return Ok(());
    }
    let given_at = Timestamp::now();
    let due_at = given_at + LONGEST_NOTICE.min(keep / 3);
    let warning = Warning { given_at, covers: due_at - keep, due_at };
    let due = app.store.read(move |db| alerts_for(db, &warning)).await?;
    if due.is_empty() {
        return Ok(());
    }
    let by_mail = app.has_mail();
    let give = move |tx: &mut Tx| {
        expiry::save_warning(tx, &warning)?;
        for alert in &due {
            alerts::raise(tx, alert, by_mail)?;
        }
        Ok(())
    };
    app.store.transaction(give).await
}

fn alerts_for(db: &Db, warning: &Warning) -> store::Result<Vec<Alert>> {
    let mut due = Vec::new();
    for workspace in workspaces::all(db)? {
        for endpoint in endpoints::list(db, workspace)? {
            let count = expiry::count_undelivered(db, &endpoint, warning.covers)?;
            if count > 0 {
                due.push(Alert {
                    workspace,
                    kind: AlertKind::Expiring,
                    endpoint: Some(endpoint.id),
                    label: endpoint.label(),
                    failure: None,
                    count,
                    under_way: 0,
                    at: warning.due_at,
                });
            }
        }
    }
    Ok(due)
}

async fn sweep(store: &Store, before: Timestamp) -> store::Result<()> {
    let mut cursor = 0;
    let frontier = loop {
        match store.write_or_abort_batch(Urgency::Now, move |tx| expire_events::step(tx, cursor, before)).await? {
            Next::After(key) => cursor = key,
            Next::Done { frontier } => break frontier,
        }
    };
    let mut cursor = Some(0);
    while let Some(after) = cursor {
        cursor = store.write_or_abort_batch(Urgency::Now, move |tx| replies::expire(tx, after, frontier)).await?;
    }
    while store.transaction(move |tx| retention::expire_the_rest(tx, before)).await? {}
    if store.read(retention::is_worth_shrinking).await? {
        while store.write_or_abort_batch(Urgency::Now, |tx| retention::shrink(tx)).await? {
            // The file is cut at a checkpoint, and cutting a gigabyte at once would hold up every write.
            store.empty_wal().await;
        }
    }
    Ok(())
}
