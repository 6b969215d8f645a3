//! Resending and discarding the deliveries that someone chose on a page. Each is acted on only if it still is as the
//! page showed it.

use super::{find, give_up, may_resend, outcome_of_resend};
use crate::app::{App, Result};
use crate::domain::deliveries::attempt::AttemptKind;
use crate::domain::deliveries::delivery::{Delivery, Status};
use crate::domain::deliveries::seen::Seen;
use crate::domain::identity::access::{Grant, Manage};
use crate::store::deliveries::queue::{self, IfDelivered};
use crate::store::{Tx, deliveries};

/// What became of one of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Done,
    /// It was left alone, since it has been delivered meanwhile.
    Arrived,
    /// It was left alone, since something else has happened to it.
    Changed,
    /// Its endpoint's filter was asked again, and did not let it go.
    HeldBack,
}

type Act = fn(&mut Tx, &Grant<Manage>, &Delivery) -> Result<Effect>;

/// Waits for the attempt. It is not made if one that is in flight delivers first.
pub async fn resend(app: &App, grant: Grant<Manage>, seen: Seen) -> Result<Effect> {
    let id = seen.id;
    let writer = grant.clone();
    let write = move |tx: &mut Tx| -> Result<_> {
        let delivery = find(tx, &writer, id)?;
        let effect = act_if_unchanged(tx, &writer, &seen, &delivery, ask_resend)?;
        Ok((effect, delivery.attempts))
    };
    let (effect, attempts_before) = app.store.transaction(write).await?;
    if effect != Effect::Done {
        return Ok(effect);
    }

    let delivery = outcome_of_resend(app, grant, id).await?.delivery;
    let unsent = left_alone(&delivery);
    let attempts = app.store.read(move |db| deliveries::attempts(db, &delivery)).await?;
    let was_made = attempts.iter().skip(attempts_before as usize).any(|attempt| attempt.kind == AttemptKind::Manual);
    Ok(if was_made { Effect::Done } else { unsent })
}

/// They go in the order given. It does not wait for their attempts.
pub async fn resend_all(app: &App, grant: Grant<Manage>, chosen: Vec<Seen>) -> Result<Vec<Effect>> {
    act_on_all(app, grant, chosen, ask_resend).await
}

pub async fn discard_all(app: &App, grant: Grant<Manage>, chosen: Vec<Seen>) -> Result<Vec<Effect>> {
    act_on_all(app, grant, chosen, |tx, grant, delivery| give_up(tx, grant, delivery).map(|()| Effect::Done)).await
}

/// Some may refuse, as when their endpoint has been removed. That is an error only if all of them do.
async fn act_on_all(app: &App, grant: Grant<Manage>, chosen: Vec<Seen>, act: Act) -> Result<Vec<Effect>> {
    let write = move |tx: &mut Tx| {
        let mut effects = Vec::new();
        let mut refusals = Vec::new();
        for seen in &chosen {
            let outcome =
                find(tx, &grant, seen.id).and_then(|delivery| act_if_unchanged(tx, &grant, seen, &delivery, act));
            match outcome {
                Ok(effect) => effects.push(effect),
                Err(error) if error.code.is_temporary() => return Err(error),
                Err(refusal) => refusals.push(refusal),
            }
        }
        if effects.is_empty()
            && let Some(refusal) = refusals.pop()
        {
            return Err(refusal);
        }
        effects.resize(chosen.len(), Effect::Changed);
        Ok(effects)
    };
    app.store.transaction(write).await
}

fn act_if_unchanged(tx: &mut Tx, grant: &Grant<Manage>, seen: &Seen, delivery: &Delivery, act: Act) -> Result<Effect> {
    if seen.still_holds(delivery) { act(tx, grant, delivery) } else { Ok(left_alone(delivery)) }
}

fn left_alone(delivery: &Delivery) -> Effect {
    if delivery.status() == Status::Succeeded { Effect::Arrived } else { Effect::Changed }
}

fn ask_resend(tx: &mut Tx, grant: &Grant<Manage>, delivery: &Delivery) -> Result<Effect> {
    if !may_resend(tx, grant, delivery)? {
        return Ok(Effect::HeldBack);
    }
    // A resend that is on its way already answers this request too.
    if queue::has_manual_request(tx, delivery.id)? {
        return Ok(Effect::Done);
    }
    let wants_another_copy = delivery.status() == Status::Succeeded;
    let if_delivered = if wants_another_copy { IfDelivered::SendAnyway } else { IfDelivered::Lapse };
    queue::ask_resend(tx, delivery.endpoint, delivery.id, if_delivered)?;
    Ok(Effect::Done)
}
