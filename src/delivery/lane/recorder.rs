//! Takes a lane's outcomes to the writer. One batch is on its way at a time, and the next gathers meanwhile.

use std::mem;
use std::sync::Arc;

use tokio::task::JoinSet;

use super::settle::settle;
use crate::delivery::send::sender::Outcome;
use crate::delivery::{Context, PAUSE_AFTER_STORE_ERROR};
use crate::domain::id::{DeliveryId, EndpointId};
use crate::runtime::threads::reap;
use crate::store::{Tx, Urgency};

pub struct Recorder {
    context: Arc<Context>,
    endpoint: EndpointId,
    waiting: Vec<Outcome>,
    /// The last delivery of the batch that is on its way. Once it has settled, all have.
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
        if self.awaited == Some(delivery) {
            self.awaited = None;
        }
    }

    /// Sends what has gathered to the writer, unless the last batch is still on its way.
    ///
    /// Plain successes may wait for a later commit. They go at once if the `next_delivery_waits` for them, as at an
    /// ordered endpoint. So do failures, which schedule a retry, and resends, which a person is watching.
    pub fn flush(&mut self, next_delivery_waits: bool) {
        if self.awaited.is_some() {
            return;
        }
        let Some(last) = self.waiting.last() else { return };
        self.awaited = Some(last.delivery);
        let outcomes = mem::take(&mut self.waiting);
        let is_plain_success = |outcome: &Outcome| outcome.attempt.failure.is_none() && outcome.resend.is_none();
        let can_wait = !next_delivery_waits && outcomes.iter().all(is_plain_success);
        let urgency = if can_wait { Urgency::Soon } else { Urgency::Now };
        reap(&mut self.tasks);
        self.tasks.spawn(record(self.context.clone(), self.endpoint, outcomes, urgency));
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
        let shared = context.clone();
        let outcomes = outcomes.clone();
        let write = move |tx: &mut Tx| settle(tx, &shared.policy, endpoint, &outcomes);
        if context.store.write_or_abort_batch(urgency, write).await.is_ok() {
            return;
        }
        tokio::time::sleep(PAUSE_AFTER_STORE_ERROR).await;
    }
}
