//! Sees to what is [owed](crate::domain::deliveries::owing): when owing begins and ends, and the probes of a failing
//! endpoint.

use crate::delivery::earliest;
use crate::delivery::send::sender::Outcome;
use crate::domain::deliveries::attempt::AttemptKind;
use crate::domain::deliveries::owing::Debt;
use crate::domain::deliveries::retry::{self, RetryPolicy};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::health::{Health, Probing};
use crate::domain::id::EndpointId;
use crate::domain::time::Timestamp;
use crate::store::alerts::watches;
use crate::store::deliveries::{owed, probes};
use crate::store::{self, Tx, endpoints};

/// For a delivery that has just run out of attempts, or is owed and has failed again.
/// Returns when its late attempt is due, if it is owed from here on.
pub fn owe_or_lose(
    tx: &mut Tx,
    policy: &RetryPolicy,
    endpoint: &Endpoint,
    outcome: &Outcome,
    now: Timestamp,
) -> store::Result<Option<Timestamp>> {
    let Outcome { delivery, ref attempt, .. } = *outcome;
    let health = &endpoint.health;
    let is_final = attempt.failure.as_ref().is_some_and(|failure| retry::is_final(failure, &endpoint.options));
    let is_outdated = attempt.started_at < endpoint.fresh_since;
    let debt = match owed::find(tx, delivery)? {
        _ if is_final || !endpoint.takes_debts() => None,
        None if is_outdated => Some(Debt::new(policy.probe_interval, health, now).due_at_once()),
        None => Some(Debt::new(policy.probe_interval, health, now)),
        Some(debt) if is_outdated || attempt.kind != AttemptKind::Late => Some(debt),
        Some(debt) => debt.after_failed_late_attempt(policy, health, now),
    };
    if let Some(debt) = debt {
        owed::save(tx, delivery, &debt)?;
        return Ok(Some(debt.late_at(health, now)));
    }
    owed::end(tx, delivery)?;
    // The alert that it was disabled counts this one.
    if !endpoint.was_auto_disabled() {
        watches::note_losses(tx, endpoint.id, 1, attempt.failure.as_ref())?;
    }
    Ok(None)
}

/// After a probe that got through, another of its type goes at once, until there are enough to end the failing.
pub fn follow_up_probe(health: &mut Health, now: Timestamp) {
    if let Some(probing) = &mut health.probing {
        *probing = Probing { at: now, next_type: probing.next_type - 1, ..Probing::default() };
    }
}

/// When [`run_timers`] has something to do.
pub fn next_timer(policy: &RetryPolicy, health: &Health, may_probe: bool) -> Option<Timestamp> {
    let review_at = health.review_at(policy.recent);
    match health.probing {
        Some(probing) if may_probe => earliest(review_at, Some(probing.at)),
        _ => review_at,
    }
}

/// Does what time alone calls for. Returns the endpoint's health after that.
pub fn run_timers(tx: &mut Tx, policy: &RetryPolicy, id: EndpointId, may_probe: bool) -> store::Result<Health> {
    let mut endpoint = endpoints::get(tx, id)?;
    let now = Timestamp::now();
    endpoint.health.review(now, policy.recent);
    probes::start(tx, &mut endpoint, now + policy.probe_interval)?;
    if may_probe
        && let Some(probing) = endpoint.health.probing
        && probing.at <= now
    {
        endpoint.health.probing = probe(tx, policy, &endpoint, probing, now)?;
    }
    tx.wake_alerts();
    endpoints::save_health(tx, &endpoint)?;
    Ok(endpoint.health)
}

/// Returns how probing goes on, if anything is still owed.
fn probe(
    tx: &mut Tx,
    policy: &RetryPolicy,
    endpoint: &Endpoint,
    mut probing: Probing,
    now: Timestamp,
) -> store::Result<Option<Probing>> {
    if probing.fruitless >= policy.disable_after {
        let given_up = owed::end_oldest(tx, endpoint.id, now - policy.disable_after)?;
        if given_up > 0 {
            watches::note_losses(tx, endpoint.id, given_up, endpoint.last_failure.as_ref())?;
        }
        // The probe is still due, so the lane comes straight back for the rest.
        if given_up == owed::END_BATCH {
            return Ok(Some(probing));
        }
    }
    if !probes::is_waiting(tx, endpoint.id)? {
        let Some(probed_type) = probes::ask(tx, endpoint.id, probing.next_type)? else { return Ok(None) };
        probing.next_type = probed_type + 1;
    }
    probing.probes = probing.probes.saturating_add(1);
    let wait = policy.probe_wait(probing.probes);
    probing.at = now + wait;
    probing.fruitless += wait;
    Ok(Some(probing))
}
