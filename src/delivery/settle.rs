//! Records outcomes: the attempt, what comes next for its delivery, and the endpoint's health.

use super::courier::Outcome;
use crate::domain::audit::Action;
use crate::domain::delivery::Progress;
use crate::domain::endpoint::{DisabledReason, Endpoint};
use crate::domain::id::EndpointId;
use crate::domain::options::Options;
use crate::domain::retry::{self, RetryPolicy, Situation};
use crate::domain::time::Timestamp;
use crate::store::audit::{self, Author, Subject};
use crate::store::{self, LaneSignal, Tx, endpoints, outages, queue, rollups, watches};

pub fn settle(tx: &mut Tx, policy: &RetryPolicy, endpoint_id: EndpointId, outcome: &Outcome) -> store::Result<()> {
    let Outcome { delivery, origin, resend, ref attempt, .. } = *outcome;
    // The usual outcome, an automatic attempt that succeeded, needs nothing of the endpoint.
    let endpoint = (attempt.failure.is_some() || !attempt.is_of_series())
        .then(|| endpoints::get_current(tx, endpoint_id))
        .transpose()?;
    let Some(mut standing) = queue::find_standing(tx, delivery)? else {
        tx.signal_lane(endpoint_id, LaneSignal::Settled { delivery, retry_at: None });
        return Ok(());
    };
    let before = standing.progress;
    let endpoint_off = endpoint.as_ref().and_then(Endpoint::off);
    let plain = Options::default();
    let options = endpoint.as_ref().map_or(&plain, |endpoint| &endpoint.options);
    let holds_the_line = options.ordered && !standing.is_replay;
    let after = policy.next(&Situation {
        before,
        attempt,
        origin,
        options,
        holds_the_line,
        endpoint_off,
        jitter: rand::random(),
    });
    let is_past_schedule = matches!(after, Progress::Retrying { series_attempts, .. } if series_attempts > policy.waits(options) && attempt.is_of_series());

    let ran_out = before.status().is_queued() && after == Progress::Failed;
    let attempt_before = ran_out.then(|| queue::last_series_attempt(tx, delivery)).transpose()?.flatten();
    queue::record_attempt(tx, &mut standing, attempt)?;
    queue::advance(tx, &standing, after)?;
    if let Some(endpoint) = endpoint.as_ref().filter(|_| ran_out && !origin.is_test()) {
        catch_or_lose(tx, policy, endpoint, outcome, attempt_before)?;
    }
    if let Some(request) = resend {
        queue::finish_resend(tx, delivery, request)?;
        tx.revise();
    }
    if let Some(endpoint) = endpoint.filter(|endpoint| attempt.started_at >= endpoint.fresh_since) {
        update_endpoint(tx, policy, endpoint, outcome, ran_out || is_past_schedule)?;
    }
    if !origin.is_test() {
        rollups::count_attempt(tx, endpoint_id, attempt);
    }
    tx.signal_lane(endpoint_id, LaneSignal::Settled { delivery, retry_at: after.retry_at() });
    Ok(())
}

/// A delivery that ran out of attempts waits for its endpoint to come back if nothing else got through
/// between its last two. Otherwise the fault is its own, and people hear of it in the digest.
fn catch_or_lose(
    tx: &mut Tx,
    policy: &RetryPolicy,
    endpoint: &Endpoint,
    outcome: &Outcome,
    attempt_before: Option<Timestamp>,
) -> store::Result<()> {
    let Outcome { delivery, ref attempt, success_before, .. } = *outcome;
    let in_outage = success_before <= attempt_before.or(Some(attempt.started_at))
        && !attempt.failure.as_ref().is_some_and(|failure| retry::is_final(failure, &endpoint.options));
    if !(in_outage && endpoint.options.auto_recover && outages::catch(tx, policy, endpoint.id, delivery)?) {
        return watches::note_loss(tx, endpoint.id, attempt.ended_at());
    }
    let is_over_already = endpoint.last_success_at.max(Some(endpoint.fresh_since)) > Some(attempt.started_at);
    if is_over_already { outages::end(tx, endpoint.id) } else { Ok(()) }
}

fn update_endpoint(
    tx: &mut Tx,
    policy: &RetryPolicy,
    mut endpoint: Endpoint,
    outcome: &Outcome,
    ran_out: bool,
) -> store::Result<()> {
    let now = outcome.attempt.ended_at();
    let Some(failure) = &outcome.attempt.failure else {
        return if endpoint.hold_until.take().is_some() { endpoints::save(tx, &endpoint) } else { Ok(()) };
    };
    if outcome.origin.is_test() {
        return Ok(());
    }
    endpoint.last_failure_at = Some(now);
    endpoint.last_failure = Some(failure.clone());
    let failing_since = *endpoint.failing_since.get_or_insert(now);

    if ran_out && endpoint.off().is_none() && policy.should_disable(failing_since, now) {
        tracing::warn!(endpoint = %endpoint.id, "disabled after failing since {failing_since}; the last error was {failure}");
        endpoint.switch_off(DisabledReason::Auto, now);
        let subject = Subject::new(endpoint.id, endpoint.label()).with_detail(DisabledReason::Auto.name());
        audit::record(tx, Author::system(endpoint.workspace_id), Action::EndpointDisabled, subject)?;
        endpoints::save(tx, &endpoint)?;
        endpoints::stand_down(tx, &endpoint)
    } else if outcome.hold_until > endpoint.hold_until {
        endpoint.hold_until = outcome.hold_until;
        endpoints::save(tx, &endpoint)
    } else {
        endpoints::save_health(tx, &endpoint)
    }
}
