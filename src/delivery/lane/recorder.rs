//! Takes a lane's outcomes to the writer. One lot is on its way at a time, and the rest gather behind it.

use std::sync::Arc;
use std::{iter, mem};

use tokio::task::JoinSet;

use super::settle::settle;
use crate::delivery::send::sender::Outcome;
use crate::delivery::{Context, PAUSE_AFTER_STORE_ERROR};
use crate::domain::id::{DeliveryId, EndpointId};
use crate::runtime::threads::joined;
use crate::store::{Tx, Urgency};

pub struct Recorder {
    context: Arc<Context>,
    endpoint: EndpointId,
    waiting: Vec<Outcome>,
    /// The last delivery of the lot that is on its way.
    awaited: Option<DeliveryId>,
    tasks: JoinSet<()>,
}

impl Recorder {
    pub fn new(context: Arc<Context>, endpoint: EndpointId) -> Self {
        Self { context, endpoint, waiting: Vec::new(), awaited: None, tasks: JoinSet::new() }
    }

    pub fn add(&mut self, outcome: Outcome) {
        self.waiting.push(outcome);
    }

    pub fn settled(&mut self, delivery: DeliveryId) {
        self.awaited.take_if(|awaited| *awaited == delivery);
    }

    /// Nothing waits for a plain success to be on record, unless the next delivery does.
    pub fn flush(&mut self, holds_up_the_next: bool) {
        let Some(last) = self.waiting.last().filter(|_| self.awaited.is_none()) else { return };
        self.awaited = Some(last.delivery);
        let is_plain = |outcome: &Outcome| outcome.attempt.failure.is_none() && outcome.resend.is_none();
        let urgency =
            if !holds_up_the_next && self.waiting.iter().all(is_plain) { Urgency::Soon } else { Urgency::Now };
        iter::from_fn(|| self.tasks.try_join_next()).for_each(joined);
        self.tasks.spawn(record(self.context.clone(), self.endpoint, mem::take(&mut self.waiting), urgency));
    }

    pub async fn finish(self) {
        self.tasks.join_all().await;
        if !self.waiting.is_empty() {
            record(self.context, self.endpoint, self.waiting, Urgency::Now).await;
        }
    }
}

/// Tries until the disk takes them. The lane learns of it by a signal, in order with all the others.
async fn record(context: Arc<Context>, endpoint: EndpointId, outcomes: Vec<Outcome>, urgency: Urgency) {
    let outcomes = Arc::new(outcomes);
    loop {
        let (shared, outcomes) = (context.clone(), outcomes.clone());
        let all = move |tx: &mut Tx| settle(tx, &shared.policy, endpoint, &outcomes);
        if context.store.write_or_abort_batch(urgency, all).await.is_ok() {
            return;
        }
        tokio::time::sleep(PAUSE_AFTER_STORE_ERROR).await;
    }
}
