//! Works through one endpoint's queue, and sleeps when there is nothing due.

pub(super) mod backlog;
pub(super) mod feeder;
pub(super) mod healing;
pub(super) mod load;
pub(super) mod recorder;
pub(super) mod settle;
pub(super) mod turn;
pub(super) mod window;

use std::iter;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;

use self::backlog::Backlog;
use self::feeder::Feeder;
use self::recorder::Recorder;
use self::window::Window;
use super::pace::Pace;
use super::send::oauth2::Tokens;
use super::send::sender::{Outcome, SendSettings, Sender};
use super::{Context, PAUSE_AFTER_STORE_ERROR};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::health::Health;
use crate::domain::id::{DeliveryId, EndpointId};
use crate::domain::time::{MINUTE, Timestamp};
use crate::net::client::IDLE_CONNECTION;
use crate::runtime::metrics::METRICS;
use crate::runtime::threads::joined;
use crate::store::deliveries::{bulk, owed};
use crate::store::endpoints::{self, destinations};
use crate::store::installation::secrets;
use crate::store::{self, LaneSignal, Tx, Urgency};

/// Bodies in memory: for all lanes at work together, and for any one.
const ALL_LANES_BYTES: usize = 16 << 20;
const LANE_BYTES: usize = 8 << 20;

/// Each lane at work holds a clone, so its count tells how many share the memory.
pub type AtWork = Arc<()>;

pub struct Lane {
    id: EndpointId,
    context: Arc<Context>,
    at_work: std::sync::Weak<()>,
    /// Dropped, with its connections, when the lane has been idle a while.
    working_set: Option<WorkingSet>,
    must_reload: bool,
    gate: Gate,
    backlog: Backlog,
    must_stop_sending: bool,
    /// An attempt that asked for a hold, which the endpoint's row does not show yet.
    holding: Option<DeliveryId>,
    pace: Pace,
    tokens: Option<Arc<Tokens>>,
    attempts: JoinSet<Outcome>,
    /// How many of the attempts take a place in the window; resends and pings take none.
    automatic_in_flight: usize,
    recorder: Recorder,
    feeding: JoinSet<()>,
    feeder: Feeder,
    health: Health,
    takes_debts: bool,
}

struct WorkingSet {
    endpoint: Endpoint,
    sender: Arc<Sender>,
    window: Window,
    _share: Option<AtWork>,
}

/// Whether the endpoint takes automatic attempts.
#[derive(Clone, Copy)]
enum Gate {
    Open,
    HeldUntil(Timestamp),
    Off,
}

impl Lane {
    pub fn new(id: EndpointId, context: Arc<Context>, at_work: &AtWork) -> Self {
        Self {
            id,
            recorder: Recorder::new(context.clone(), id),
            context,
            at_work: Arc::downgrade(at_work),
            working_set: None,
            must_reload: true,
            gate: Gate::Off,
            backlog: Backlog::default(),
            must_stop_sending: false,
            holding: None,
            pace: Pace::default(),
            tokens: None,
            attempts: JoinSet::new(),
            automatic_in_flight: 0,
            feeding: JoinSet::new(),
            feeder: Feeder::default(),
            health: Health::default(),
            takes_debts: false,
        }
    }

    /// Runs until `inbox` closes, then lets the attempts in flight settle.
    pub async fn run(mut self, mut inbox: UnboundedReceiver<LaneSignal>) {
        while !inbox.is_closed() {
            // Every signal is heard before any attempt starts, so none starts on outdated settings.
            iter::from_fn(|| inbox.try_recv().ok()).for_each(|signal| self.handle(signal));
            self.collect(None);
            let now = Timestamp::now();
            let turn = match self.catch_up(now).await {
                Ok(true) => continue,
                Ok(false) => self.start_ready(now),
                Err(error) => {
                    tracing::error!(endpoint = %self.id, "cannot read the queue: {error}");
                    tokio::time::sleep(PAUSE_AFTER_STORE_ERROR).await;
                    continue;
                }
            };
            let nap = self.nap(now).into_iter().chain(turn).min();
            tokio::select! {
                biased;
                signal = inbox.recv() => signal.into_iter().for_each(|signal| self.handle(signal)),
                Some(outcome) = self.attempts.join_next() => self.collect(Some(joined(outcome))),
                () = tokio::time::sleep(nap.unwrap_or_default()), if nap.is_some() => {
                    self.context.store.check_clock();
                    if nap == Some(IDLE_CONNECTION) && self.backlog.is_idle() {
                        self.rest();
                    }
                }
            }
        }
        while let Some(outcome) = self.attempts.join_next().await {
            self.collect(Some(joined(outcome)));
        }
        self.recorder.finish().await;
        self.feeding.join_all().await;
    }

    fn handle(&mut self, signal: LaneSignal) {
        match signal {
            LaneSignal::Queued(job) => self.backlog.offer(job, self.budget()),
            LaneSignal::Requeued(job) => self.backlog.offer_from_bulk(job),
            LaneSignal::BatchQueued { more } => {
                self.feeder.batch_queued(more);
                self.backlog.recheck_line();
            }
            LaneSignal::Settled { delivery, retry_at, late_at } => {
                self.backlog.settled(delivery, retry_at, late_at);
                self.recorder.settled(delivery);
                self.holding.take_if(|holding| *holding == delivery);
            }
            LaneSignal::Health(health) => self.set_health(health),
            LaneSignal::ResendAsked(delivery) => self.backlog.expect_resend(delivery),
            LaneSignal::Changed => {
                self.backlog.rewind();
                self.must_reload = true;
            }
        }
    }

    fn set_health(&mut self, health: Health) {
        let is_new_round = health.round() != self.health.round();
        self.health = health;
        self.backlog.allow_late(self.takes_debts && !health.is_failing(), is_new_round);
    }

    /// Hands every finished attempt to the writer. Its place in the window is free at once.
    fn collect(&mut self, first: Option<Outcome>) {
        let lanes_at_work = self.lanes_at_work();
        for outcome in first.into_iter().chain(iter::from_fn(|| self.attempts.try_join_next().map(joined))) {
            METRICS.note_attempt(outcome.delivery, &outcome.attempt);
            self.backlog.sent(outcome.sent_bytes);
            self.automatic_in_flight -= usize::from(outcome.resend.is_none());
            self.holding = outcome.hold_until.and(Some(outcome.delivery)).or(self.holding);
            if let Some(working_set) = &mut self.working_set {
                working_set.window.learn(&outcome.attempt, outcome.busy, self.backlog.waiting(), lanes_at_work);
            }
            self.recorder.add(outcome);
        }
        self.recorder.flush(self.working_set.as_ref().is_none_or(|working_set| working_set.endpoint.options.ordered));
    }

    /// Takes the most urgent step that needs the disk. Returns whether there was one.
    async fn catch_up(&mut self, now: Timestamp) -> store::Result<bool> {
        let budget = self.budget();
        let wants_refill = self.backlog.wants_refill(now, budget) && self.may_send(now);
        let wants_late = self.backlog.wants_late(now, budget) && self.may_send(now);
        let is_timer_due = self.next_timer(now).is_some_and(|due| due <= now);
        let has_work = wants_refill
            || wants_late
            || is_timer_due
            || self.feeder.has_work
            || self.backlog.wants_resends()
            || !self.backlog.is_idle();
        if self.must_reload || (self.working_set.is_none() && has_work) {
            return self.load_endpoint().await.map(|()| true);
        }
        let Some(WorkingSet { endpoint, .. }) = &self.working_set else { return Ok(false) };
        let (store, id) = (&self.context.store, self.id);
        if self.backlog.wants_resends() {
            // The disk may have shown a resend that was asked after a change that has not been signalled yet.
            self.must_reload = self.backlog.load_resends(store, endpoint).await?;
        } else if self.must_stop_sending {
            let step = move |tx: &mut Tx| endpoints::stop_sending(tx, &endpoints::get(tx, id)?);
            self.must_stop_sending = store.write_or_abort_batch(Urgency::Now, step).await?;
        } else if is_timer_due {
            let (context, may_probe) = (self.context.clone(), self.may_send(now));
            let health = store
                .write_or_abort_batch(Urgency::Now, move |tx| healing::run_timers(tx, &context.policy, id, may_probe))
                .await?;
            self.set_health(health);
        } else if wants_late {
            self.backlog.load_late(store, id, self.health, budget).await?;
        } else if wants_refill {
            self.backlog.refill(store, endpoint, budget).await?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    async fn load_endpoint(&mut self) -> store::Result<()> {
        let (id, context) = (self.id, self.context.clone());
        let read = move |db: &store::Db| {
            let endpoint = endpoints::get(db, id)?;
            let settings = SendSettings {
                secrets: secrets::signing(db, id)?,
                credentials: secrets::credentials(db, &context.keyring, &endpoint)?,
                destination: destinations::current(db, id)?,
                endpoint,
            };
            store::Result::Ok((settings, owed::any(db, id)?, bulk::to_feed(db, id)?))
        };
        let (settings, is_owed_some, bulk_sends) = self.context.store.read(read).await?;
        let previous = self.working_set.take();
        let sender = Arc::new(Sender::new(
            &self.context,
            &settings,
            previous.as_ref().map(|working_set| &*working_set.sender),
            &mut self.tokens,
        ));
        let endpoint = settings.endpoint;
        self.takes_debts = endpoint.takes_debts();
        self.set_health(endpoint.health);
        self.feeder.has_work = !bulk_sends.is_empty();
        self.pace.follow(&endpoint.options);
        self.backlog.set_ordered(endpoint.options.ordered);
        let window = previous
            .filter(|working_set| working_set.endpoint.fresh_since == endpoint.fresh_since)
            .map(|working_set| working_set.window)
            .unwrap_or_default();
        let is_off = endpoint.off().is_some();
        self.must_stop_sending = is_off || (is_owed_some && !self.takes_debts);
        self.gate = if is_off { Gate::Off } else { endpoint.hold_until.map_or(Gate::Open, Gate::HeldUntil) };
        self.working_set = Some(WorkingSet { endpoint, sender, window, _share: self.at_work.upgrade() });
        self.must_reload = false;
        Ok(())
    }

    fn may_send(&self, now: Timestamp) -> bool {
        match self.gate {
            Gate::Off => false,
            Gate::HeldUntil(until) if until > now => false,
            Gate::HeldUntil(_) | Gate::Open => self.holding.is_none(),
        }
    }

    fn next_timer(&self, now: Timestamp) -> Option<Timestamp> {
        match self.gate {
            Gate::Off => None,
            Gate::HeldUntil(_) | Gate::Open => {
                healing::next_timer(&self.context.policy, &self.health, self.may_send(now))
            }
        }
    }

    /// Returns how long the next one must wait for the rate limit.
    fn start_ready(&mut self, now: Timestamp) -> Option<Duration> {
        let (working_set, may_send, mut turn) = (self.working_set.as_ref()?, self.may_send(now), self.pace.wait());
        while turn.is_none()
            && self.pace.has_place(self.attempts.len())
            && let Some(job) = self.backlog.next_resend().or_else(|| {
                (may_send && self.automatic_in_flight < working_set.window.size()).then(|| self.backlog.next())?
            })
        {
            self.automatic_in_flight += usize::from(job.resend.is_none());
            turn = self.pace.note_start();
            let sender = working_set.sender.clone();
            self.attempts.spawn(async move { sender.attempt(job).await });
        }
        let budget = self.budget();
        if may_send
            && let Some(left) = self.backlog.bulk_left(budget)
            && let Some(order) = self.feeder.order(left, budget / 4, self.backlog.needed_send())
        {
            iter::from_fn(|| self.feeding.try_join_next()).for_each(joined);
            self.feeding.spawn(feeder::feed(self.context.clone(), self.id, order));
        }
        turn.filter(|_| self.backlog.has_resend() || (may_send && self.backlog.waiting() > 0))
    }

    fn budget(&self) -> usize {
        LANE_BYTES.min(ALL_LANES_BYTES / self.lanes_at_work())
    }

    fn lanes_at_work(&self) -> usize {
        self.at_work.strong_count().max(1)
    }

    /// How long until something is due. Long waits go a minute at a time, in case the clock is set.
    fn nap(&self, now: Timestamp) -> Option<Duration> {
        let due = match self.gate {
            Gate::Off => None,
            Gate::HeldUntil(until) if until > now => Some(until),
            Gate::HeldUntil(_) | Gate::Open if self.holding.is_some() => None,
            Gate::HeldUntil(_) | Gate::Open => self.backlog.wake_at(now),
        };
        let due = due.into_iter().chain(self.next_timer(now)).min();
        let idle =
            (self.working_set.is_some() && self.backlog.is_idle() && !self.feeder.has_work).then_some(IDLE_CONNECTION);
        due.map(|due| due.since(now).min(MINUTE)).into_iter().chain(idle).min()
    }

    fn rest(&mut self) {
        self.working_set = None;
        self.backlog.shrink();
    }
}
