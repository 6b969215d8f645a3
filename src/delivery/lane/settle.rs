//! Records outcomes: the attempt, what comes next for its delivery, and the endpoint's health.

use super::healing;
use crate::delivery::send::sender::Outcome;
use crate::domain::deliveries::attempt::{Attempt, AttemptKind};
use crate::domain::deliveries::delivery::Progress;
use crate::domain::deliveries::retry::{RetryPolicy, Situation};
use crate::domain::endpoints::endpoint::{DisabledReason, Endpoint};
use crate::domain::id::EndpointId;
use crate::domain::identity::audit::Action;
use crate::domain::time::Timestamp;
use crate::store::deliveries::queue::{self, DeliveryState};
use crate::store::deliveries::{probes, replay, rollups};
use crate::store::identity::audit::{self, Author, Subject};
use crate::store::{self, LaneSignal, Tx, endpoints};

/// Reads and saves the endpoint once for all of `outcomes`.
pub fn settle(tx: &mut Tx, policy: &RetryPolicy, id: EndpointId, outcomes: &[Outcome]) -> store::Result<()> {
    let endpoint = endpoints::get(tx, id)?;
    let was_active = endpoint.active;
    let was_held_until = endpoint.hold_until;
    let mut recording = Recording { policy, endpoint, now: Timestamp::now() };
    let signals: Vec<_> = outcomes.iter().map(|outcome| recording.record(tx, outcome)).collect::<Result<_, _>>()?;

    let Recording { mut endpoint, now, .. } = recording;
    probes::start(tx, &mut endpoint, now + policy.probe_interval)?;
    if endpoint.active == was_active && endpoint.hold_until == was_held_until {
        endpoints::save_health(tx, &endpoint)?;
    } else {
        endpoints::save(tx, &endpoint)?;
    }
    // Last, so that the lane knows of a hold or a change of health before it goes on.
    for signal in signals {
        tx.signal_lane(id, signal);
    }
    Ok(())
}

struct Recording<'a> {
    policy: &'a RetryPolicy,
    endpoint: Endpoint,
    now: Timestamp,
}

impl Recording<'_> {
    /// Returns what the lane must hear.
    fn record(&mut self, tx: &mut Tx, outcome: &Outcome) -> store::Result<LaneSignal> {
        let Outcome { delivery, origin, resend, ref attempt, .. } = *outcome;
        let Some(mut state) = self.find_or_bring_back(tx, outcome)? else {
            return Ok(LaneSignal::Settled { delivery, retry_at: None, late_at: None });
        };
        let before = state.progress;
        let after = self.policy.next(&Situation {
            before,
            attempt,
            origin,
            options: &self.endpoint.options,
            holds_the_line: self.endpoint.options.ordered && !state.is_replay,
            endpoint_off: self.endpoint.off(),
            jitter: rand::random(),
            now: self.now,
        });
        queue::record_attempt(tx, &mut state, attempt)?;
        queue::advance(tx, &state, after)?;
        if let Some(request) = resend {
            queue::finish_resend(tx, delivery, request)?;
            tx.invalidate_caches();
        }
        if state.resend_waiting && attempt.failure.is_none() {
            queue::lapse_resend(tx, delivery)?;
            // This also wakes whoever waits for the resend.
            tx.invalidate_caches();
        }
        self.follow_hold(outcome);
        if origin.is_test() {
            return Ok(LaneSignal::Settled { delivery, retry_at: None, late_at: None });
        }

        rollups::count_response_time(tx, self.endpoint.id, attempt);
        self.note_health(tx, attempt);
        let ran_out = before.status().is_queued() && after == Progress::Failed;
        if ran_out || self.is_past_schedule(attempt, after) {
            self.disable_if_hopeless(tx)?;
        }
        let is_at_stake = ran_out || (state.is_owed && after == Progress::Failed);
        let late_at =
            if is_at_stake { healing::owe_or_lose(tx, self.policy, &self.endpoint, outcome, self.now)? } else { None };
        Ok(LaneSignal::Settled { delivery, retry_at: after.retry_at(), late_at })
    }

    /// A replay that was stopped may have lost its row while its attempt was in flight. `None` if the event is gone.
    fn find_or_bring_back(&self, tx: &mut Tx, outcome: &Outcome) -> store::Result<Option<DeliveryState>> {
        if let Some(state) = queue::find_state(tx, outcome.delivery)? {
            return Ok(Some(state));
        }
        replay::bring_back(tx, outcome.delivery, self.endpoint.id, outcome.event)?;
        queue::find_state(tx, outcome.delivery)
    }

    /// An attempt that began before the endpoint was changed says nothing of it now.
    fn is_fresh(&self, attempt: &Attempt) -> bool {
        attempt.started_at >= self.endpoint.fresh_since
    }

    /// A hold ends early only if something that a person asked for gets through.
    fn follow_hold(&mut self, outcome: &Outcome) {
        let attempt = &outcome.attempt;
        if !self.is_fresh(attempt) {
            return;
        }
        let is_lifted = attempt.kind == AttemptKind::Manual && attempt.failure.is_none();
        self.endpoint.hold_until = if is_lifted { None } else { self.endpoint.hold_until.max(outcome.hold_until) };
    }

    fn note_health(&mut self, tx: &mut Tx, attempt: &Attempt) {
        let ended_at = attempt.ended_at().min(self.now);
        if attempt.failure.is_none() {
            self.endpoint.last_success_at = Some(ended_at);
        }
        if !self.is_fresh(attempt) {
            return;
        }
        let endpoint = &mut self.endpoint;
        if let Some(failure) = &attempt.failure {
            endpoint.last_failure_at = Some(ended_at);
            endpoint.last_failure = Some(failure.clone());
            // A late attempt does not start the count towards disabling. Otherwise one event that is always refused
            // would disable an endpoint that works but gets little else.
            if attempt.kind != AttemptKind::Late {
                endpoint.failing_since.get_or_insert(ended_at);
            }
            tx.wake_alerts();
        } else {
            endpoint.failing_since = None;
        }
        if attempt.counts_for_health() {
            endpoint.health.count(attempt.failure.is_some(), self.now, self.policy.recent);
        }
        if attempt.kind == AttemptKind::Probe && attempt.failure.is_none() {
            healing::follow_up_probe(&mut endpoint.health, self.now);
        }
    }

    /// The head of an ordered line never runs out of attempts, so each one past its schedule stands for that.
    fn is_past_schedule(&self, attempt: &Attempt, after: Progress) -> bool {
        let waits = self.policy.waits(&self.endpoint.options);
        attempt.is_of_series() && matches!(after, Progress::Retrying { series_attempts, .. } if series_attempts > waits)
    }

    fn disable_if_hopeless(&mut self, tx: &mut Tx) -> store::Result<()> {
        let endpoint = &mut self.endpoint;
        let Some(since) = endpoint.failing_since else { return Ok(()) };
        if endpoint.off().is_some() || !self.policy.should_disable(since, self.now) {
            return Ok(());
        }
        let error = endpoint.last_failure.as_ref().map(ToString::to_string).unwrap_or_default();
        tracing::warn!(endpoint = %endpoint.id, "disabled after failing since {since}; the last error was {error}");
        endpoint.switch_off(DisabledReason::Auto, self.now);
        let subject = Subject::new(endpoint.id, endpoint.label()).with_detail(DisabledReason::Auto.name());
        audit::record(tx, Author::system(endpoint.workspace_id), Action::EndpointDisabled, subject)
    }
}
