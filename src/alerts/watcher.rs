//! Raises the alerts that are due.

use super::Alerter;
use crate::domain::alerts::alert::{Alert, AlertKind, AlertPolicy, Watch};
use crate::domain::deliveries::delivery::Status;
use crate::domain::id::EndpointId;
use crate::domain::time::{MINUTE, Timestamp};
use crate::store::alerts::alert_settings::{self, SilenceWatch};
use crate::store::alerts::{self, watches};
use crate::store::deliveries::rollups;
use crate::store::identity::workspaces;
use crate::store::{self, Db, Tx, endpoints, events};

/// Returns whether anything is being watched.
pub async fn look(alerter: &Alerter) -> store::Result<bool> {
    let (store, policy, by_mail) = (&alerter.context.store, alerter.policy, alerter.mailer.is_some());
    let survey = move |db: &Db| {
        store::Result::Ok((
            due(db, policy)?.is_empty(),
            watches::of_interest(db)?.len() + alert_settings::silence_watches(db)?.len(),
        ))
    };
    let (is_calm, watched) = store.read(survey).await?;
    if !is_calm {
        // Asked again where nothing can change in between.
        store
            .transaction(move |tx| due(tx, policy)?.iter().try_for_each(|alert| raise(tx, policy, alert, by_mail)))
            .await?;
    }
    Ok(watched > 0)
}

fn due(db: &Db, policy: AlertPolicy) -> store::Result<Vec<Alert>> {
    let of_endpoints = watches::of_interest(db)?.into_iter().map(|id| about_endpoint(db, policy, id));
    let of_publishers = alert_settings::silence_watches(db)?.into_iter().map(|watch| about_publisher(db, &watch));
    of_endpoints.chain(of_publishers).filter_map(Result::transpose).collect()
}

fn about_endpoint(db: &Db, policy: AlertPolicy, id: EndpointId) -> store::Result<Option<Alert>> {
    let (endpoint, watch, now) = (endpoints::get(db, id)?, watches::get(db, id)?, Timestamp::now());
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
    Ok(Some(Alert { workspace: endpoint.workspace_id, kind, endpoint: Some(id), label, failure, count, at }))
}

fn about_publisher(db: &Db, watch: &SilenceWatch) -> store::Result<Option<Alert>> {
    let last = events::last_published_at(db, watch.workspace)?;
    let quiet_for = Timestamp::now().since(last.unwrap_or_default().max(watch.saved_at));
    let kind = match watch.silent_since {
        None if quiet_for >= MINUTE * watch.minutes => AlertKind::Silent,
        Some(since) if last > Some(since) => AlertKind::PublishingAgain,
        _ => return Ok(None),
    };
    let (label, at) = (workspaces::get(db, watch.workspace)?.name, last.unwrap_or(watch.saved_at));
    Ok(Some(Alert { workspace: watch.workspace, kind, endpoint: None, label, failure: None, count: 0, at }))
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
        None => alert_settings::set_silent_since(
            tx,
            alert.workspace,
            (alert.kind == AlertKind::Silent).then_some(alert.at),
        )?,
    }
    alerts::raise(tx, alert, by_mail).map(drop)
}
