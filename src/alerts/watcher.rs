//! Raises the alerts that are due.

use super::Alerter;
use crate::domain::alerts::alert::{Alert, AlertKind, AlertPolicy, Watch};
use crate::domain::deliveries::delivery::Status;
use crate::domain::id::EndpointId;
use crate::domain::time::{MINUTE, Timestamp};
use crate::store::alerts::alert_settings::{self, SilenceWatch};
use crate::store::alerts::{self, watches};
use crate::store::deliveries::{bulk, owed, rollups};
use crate::store::identity::workspaces;
use crate::store::{self, Db, Tx, endpoints, events};

/// Returns whether anything is being watched.
pub async fn raise_due(alerter: &Alerter) -> store::Result<bool> {
    let store = &alerter.context.store;
    let policy = alerter.policy;
    let by_mail = alerter.mailer.is_some();
    let survey = move |db: &Db| {
        let any_is_due = !due(db, policy)?.is_empty();
        let watched = watches::of_interest(db)?.len() + alert_settings::silence_watches(db)?.len();
        store::Result::Ok((any_is_due, watched))
    };
    let (any_is_due, watched) = store.read(survey).await?;
    if any_is_due {
        // What is due is worked out again in the transaction, where it cannot change before it is raised.
        let raise_all = move |tx: &mut Tx| {
            for alert in due(tx, policy)? {
                raise(tx, policy, &alert, by_mail)?;
            }
            store::Result::Ok(())
        };
        store.transaction(raise_all).await?;
    }
    Ok(watched > 0)
}

fn due(db: &Db, policy: AlertPolicy) -> store::Result<Vec<Alert>> {
    let mut alerts = Vec::new();
    for endpoint in watches::of_interest(db)? {
        alerts.extend(about_endpoint(db, policy, endpoint)?);
    }
    for watch in alert_settings::silence_watches(db)? {
        alerts.extend(about_publisher(db, &watch)?);
    }
    Ok(alerts)
}

fn about_endpoint(db: &Db, policy: AlertPolicy, id: EndpointId) -> store::Result<Option<Alert>> {
    let endpoint = endpoints::get(db, id)?;
    let watch = watches::get(db, id)?;
    let now = Timestamp::now();
    let Some((kind, _)) = policy.next(&endpoint, &watch).filter(|(_, due)| *due <= now) else { return Ok(None) };
    let waiting = rollups::total(db, id, &[Status::Pending, Status::Retrying, Status::Failed, Status::Skipped])?;
    let since = endpoint.failing_since.unwrap_or(now);
    let (count, at) = match kind {
        AlertKind::Digest => (watch.lost.min(rollups::total(db, id, &[Status::Failed])?), watch.lost_since),
        AlertKind::AboutToBeDisabled => (waiting, since + policy.disable_after),
        AlertKind::Back => (waiting, endpoint.last_success_at.unwrap_or(now)),
        AlertKind::Failing => (waiting, endpoint.health.failing_from().unwrap_or(since)),
        _ => (waiting, since),
    };
    let label = endpoint.label();
    let failure = match kind {
        AlertKind::Digest => watch.lost_failure,
        AlertKind::Back => None,
        _ => endpoint.last_failure,
    };
    let under_way = if kind == AlertKind::Back { count_under_way(db, id)? } else { 0 };
    Ok(Some(Alert { workspace: endpoint.workspace_id, kind, endpoint: Some(id), label, failure, count, under_way, at }))
}

/// The deliveries that will be sent without anyone asking: those that are queued, owed, or ahead of a recovery.
fn count_under_way(db: &Db, endpoint: EndpointId) -> store::Result<i64> {
    let queued = rollups::total(db, endpoint, &[Status::Pending, Status::Retrying])?;
    let undelivered = rollups::total(db, endpoint, Status::UNDELIVERED)?;
    // One delivery can be both owed and ahead of a recovery.
    let claimed = owed::count(db, endpoint)? + bulk::left_to_recover(db, endpoint)?;
    Ok(queued + claimed.min(undelivered))
}

fn about_publisher(db: &Db, watch: &SilenceWatch) -> store::Result<Option<Alert>> {
    let last = events::last_published_at(db, watch.workspace)?;
    let quiet_for = Timestamp::now().since(last.unwrap_or_default().max(watch.saved_at));
    let kind = match watch.silent_since {
        None if quiet_for >= MINUTE * watch.minutes => AlertKind::Silent,
        Some(since) if last > Some(since) => AlertKind::PublishingAgain,
        _ => return Ok(None),
    };
    let label = workspaces::get(db, watch.workspace)?.name;
    let at = last.unwrap_or(watch.saved_at);
    Ok(Some(Alert::new(watch.workspace, kind, label, at)))
}

fn raise(tx: &mut Tx, policy: AlertPolicy, alert: &Alert, by_mail: bool) -> store::Result<()> {
    match alert.endpoint {
        Some(endpoint) => {
            let mut watch = watches::get(tx, endpoint)?;
            // All that was lost has been resent or discarded meanwhile.
            if alert.kind == AlertKind::Digest && alert.count == 0 {
                return watches::save(tx, endpoint, &Watch { lost: 0, ..watch });
            }
            policy.note(&mut watch, alert, Timestamp::now());
            watches::save(tx, endpoint, &watch)?;
        }
        None => {
            let silent_since = if alert.kind == AlertKind::Silent { Some(alert.at) } else { None };
            alert_settings::set_silent_since(tx, alert.workspace, silent_since)?;
        }
    }
    alerts::raise(tx, alert, by_mail)?;
    Ok(())
}
