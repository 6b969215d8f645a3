//! Works through one endpoint's queue, and sleeps when there is nothing due.
//!
//! A [`Lane`] is a loop. It handles the writer's signals, hands finished attempts to the [`Recorder`], reads from the
//! disk whatever its [`Backlog`] lacks, and starts as many attempts as the [`Gate`], the [`Window`] and the [`Pace`]
//! allow. Then it waits for a signal, the end of an attempt, or a due time.

pub(super) mod at_work;
mod backlog;
mod feeder;
mod gate;
mod healing;
mod load;
mod recorder;
mod settle;
mod turn;
mod window;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;

use self::at_work::{LanesAtWork, Share};
use self::backlog::Backlog;
use self::feeder::Feeder;
use self::gate::Gate;
use self::recorder::Recorder;
use self::window::Window;
use super::pace::Pace;
use super::send::oauth2::Tokens;
use super::send::sender::{Outcome, SendSettings, Sender};
use super::{Context, PAUSE_AFTER_STORE_ERROR, earliest};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::health::Health;
use crate::domain::id::EndpointId;
use crate::domain::time::{MINUTE, Timestamp};
use crate::net::client::IDLE_CONNECTION;
use crate::runtime::metrics::METRICS;
use crate::runtime::threads::{joined, reap};
use crate::store::deliveries::{bulk, owed};
use crate::store::endpoints::{self, destinations};
use crate::store::installation::secrets;
use crate::store::{self, Db, LaneSignal, Tx, Urgency};

pub struct Lane {
    id: EndpointId,
    context: Arc<Context>,
    lanes_at_work: LanesAtWork,

    /// Dropped, with its connections, when the lane has been idle a while.
    working_set: Option<WorkingSet>,
    must_reload: bool,
    /// The endpoint is off or takes no debts, and what it has queued or is owed has yet to be let go.
    must_stop_sending: bool,
    health: Health,
    takes_debts: bool,
    tokens: Option<Arc<Tokens>>,

    backlog: Backlog,
    feeder: Feeder,
    feeding: JoinSet<()>,

    gate: Gate,
    pace: Pace,
    attempts: JoinSet<Outcome>,
    /// How many of the attempts take a place in the window; resends and pings take none.
    automatic_in_flight: usize,
    recorder: Recorder,
}

/// What a lane holds only while it is at work.
struct WorkingSet {
    endpoint: Endpoint,
    sender: Arc<Sender>,
    window: Window,
    _share: Share,
}

impl Lane {
    pub fn new(id: EndpointId, context: Arc<Context>, lanes_at_work: LanesAtWork) -> Self {
        Self {
            id,
            context: context.clone(),
            lanes_at_work,
            working_set: None,
            must_reload: true,
            must_stop_sending: false,
            health: Health::default(),
            takes_debts: false,
            tokens: None,
            backlog: Backlog::default(),
            feeder: Feeder::default(),
            feeding: JoinSet::new(),
            gate: Gate::closed(),
            pace: Pace::default(),
            attempts: JoinSet::new(),
            automatic_in_flight: 0,
            recorder: Recorder::new(context, id),
        }
    }

    /// Runs until `inbox` closes, then lets the attempts in flight settle.
    pub async fn run(mut self, mut inbox: UnboundedReceiver<LaneSignal>) {
        while !inbox.is_closed() {
            // Every signal is handled before any attempt starts, so none starts on outdated settings.
            while let Ok(signal) = inbox.try_recv() {
                self.handle(signal);
            }
            self.collect_finished();
            let now = Timestamp::now();
            match self.catch_up(now).await {
                // Signals may have come in the meantime.
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => {
                    tracing::error!(endpoint = %self.id, "cannot read the queue: {error}");
                    tokio::time::sleep(PAUSE_AFTER_STORE_ERROR).await;
                    continue;
                }
            }
            let rate_wait = self.start_attempts(now);
            self.order_bulk_batch(now);
            let nap = earliest(self.time_until_due(now), rate_wait);
            self.wait(&mut inbox, nap).await;
        }
        while let Some(outcome) = self.attempts.join_next().await {
            self.note_outcome(joined(outcome));
            self.collect_finished();
        }
        self.recorder.finish().await;
        self.feeding.join_all().await;
    }

    /// Waits for a signal, the end of an attempt or the end of `nap`, whichever comes first.
    async fn wait(&mut self, inbox: &mut UnboundedReceiver<LaneSignal>, nap: Option<Duration>) {
        tokio::select! {
            biased;
            signal = inbox.recv() => {
                if let Some(signal) = signal {
                    self.handle(signal);
                }
            }
            Some(outcome) = self.attempts.join_next() => {
                self.note_outcome(joined(outcome));
                self.collect_finished();
            }
            () = tokio::time::sleep(nap.unwrap_or_default()), if nap.is_some() => {
                self.context.store.check_clock();
                if nap == Some(IDLE_CONNECTION) && self.backlog.is_idle() {
                    self.rest();
                }
            }
        }
    }

    fn handle(&mut self, signal: LaneSignal) {
        match signal {
            LaneSignal::Queued(job) => self.backlog.offer(job, self.lanes_at_work.budget()),
            LaneSignal::Requeued(job) => self.backlog.offer_from_bulk(job),
            LaneSignal::BatchQueued { more } => {
                self.feeder.batch_queued(more);
                self.backlog.recheck_line();
            }
            LaneSignal::Settled { delivery, retry_at, late_at } => {
                self.backlog.settled(delivery, retry_at, late_at);
                self.recorder.settled(delivery);
                self.gate.settled(delivery);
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

    /// Hands every finished attempt to the writer.
    fn collect_finished(&mut self) {
        while let Some(outcome) = self.attempts.try_join_next() {
            self.note_outcome(joined(outcome));
        }
        let next_delivery_waits = self.working_set.as_ref().is_none_or(|set| set.endpoint.options.ordered);
        self.recorder.flush(next_delivery_waits);
    }

    /// The attempt's place in the window is free at once, before it is on record.
    fn note_outcome(&mut self, outcome: Outcome) {
        METRICS.note_attempt(outcome.delivery, &outcome.attempt);
        self.backlog.sent(outcome.sent_bytes);
        if outcome.resend.is_none() {
            self.automatic_in_flight -= 1;
        }
        if outcome.hold_until.is_some() {
            self.gate.expect_hold(outcome.delivery);
        }
        if let Some(WorkingSet { window, .. }) = &mut self.working_set {
            window.learn(&outcome.attempt, outcome.busy, self.backlog.waiting(), self.lanes_at_work.shares());
        }
        self.recorder.add(outcome);
    }

    /// Takes the most urgent step that needs the disk. Returns whether there was one.
    async fn catch_up(&mut self, now: Timestamp) -> store::Result<bool> {
        self.backlog.note_due_retries(now);
        let budget = self.lanes_at_work.budget();
        let is_open = self.gate.is_open(now);
        let wants_refill = is_open && self.backlog.wants_refill(budget);
        let wants_late = is_open && self.backlog.wants_late(now, budget);
        let is_timer_due = self.next_timer(now).is_some_and(|due| due <= now);
        let has_work = wants_refill
            || wants_late
            || is_timer_due
            || self.feeder.has_work
            || self.backlog.wants_resends()
            || !self.backlog.is_idle();
        if self.must_reload || (self.working_set.is_none() && has_work) {
            self.load_endpoint().await?;
            return Ok(true);
        }
        let Some(WorkingSet { endpoint, .. }) = &self.working_set else { return Ok(false) };
        let store = &self.context.store;
        if self.backlog.wants_resends() {
            // A resend found on disk may have been asked after a change whose signal has not come yet.
            self.must_reload = self.backlog.load_resends(store, self.id).await?;
        } else if self.must_stop_sending {
            self.stop_sending_some().await?;
        } else if is_timer_due {
            self.run_timers(is_open).await?;
        } else if wants_late {
            self.backlog.load_late(store, self.id, self.health, budget).await?;
        } else if wants_refill {
            self.backlog.refill(store, endpoint, budget).await?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    async fn stop_sending_some(&mut self) -> store::Result<()> {
        let id = self.id;
        let step = move |tx: &mut Tx| endpoints::stop_sending(tx, &endpoints::get(tx, id)?);
        self.must_stop_sending = self.context.store.write_or_abort_batch(Urgency::Now, step).await?;
        Ok(())
    }

    async fn run_timers(&mut self, may_probe: bool) -> store::Result<()> {
        let id = self.id;
        let context = self.context.clone();
        let step = move |tx: &mut Tx| healing::run_timers(tx, &context.policy, id, may_probe);
        let health = self.context.store.write_or_abort_batch(Urgency::Now, step).await?;
        self.set_health(health);
        Ok(())
    }

    async fn load_endpoint(&mut self) -> store::Result<()> {
        let id = self.id;
        let keyring = self.context.keyring.clone();
        let read = move |db: &Db| {
            let endpoint = endpoints::get(db, id)?;
            let settings = SendSettings {
                secrets: secrets::signing(db, id)?,
                credentials: secrets::credentials(db, &keyring, &endpoint)?,
                destination: destinations::current(db, id)?,
                endpoint,
            };
            store::Result::Ok((settings, owed::any(db, id)?, bulk::to_feed(db, id)?))
        };
        let (settings, is_owed_some, bulk_sends) = self.context.store.read(read).await?;

        let previous = self.working_set.take();
        let previous_sender = previous.as_ref().map(|previous| previous.sender.as_ref());
        let sender = Arc::new(Sender::new(&self.context, &settings, previous_sender, &mut self.tokens));
        let endpoint = settings.endpoint;
        // What the window has learnt holds until the endpoint is changed enough to start afresh.
        let window = match previous {
            Some(previous) if previous.endpoint.fresh_since == endpoint.fresh_since => previous.window,
            _ => Window::default(),
        };

        self.takes_debts = endpoint.takes_debts();
        self.set_health(endpoint.health);
        self.feeder.has_work = !bulk_sends.is_empty();
        self.pace.follow(&endpoint.options);
        self.gate.follow(&endpoint);
        self.backlog.set_ordered(endpoint.options.ordered);
        self.must_stop_sending = self.gate.is_off() || (is_owed_some && !self.takes_debts);
        self.working_set = Some(WorkingSet { endpoint, sender, window, _share: self.lanes_at_work.take_share() });
        self.must_reload = false;
        Ok(())
    }

    /// When the endpoint's health is next to be reviewed, or a probe is due.
    fn next_timer(&self, now: Timestamp) -> Option<Timestamp> {
        if self.gate.is_off() {
            return None;
        }
        healing::next_timer(&self.context.policy, &self.health, self.gate.is_open(now))
    }

    /// Starts all that may start. Returns how long the next must wait, if it is the rate limit that holds it back.
    fn start_attempts(&mut self, now: Timestamp) -> Option<Duration> {
        let working_set = self.working_set.as_ref()?;
        let is_open = self.gate.is_open(now);
        let mut rate_wait = self.pace.wait(Instant::now());
        while rate_wait.is_none() && self.pace.has_place(self.attempts.len()) {
            let takes_automatic = is_open && self.automatic_in_flight < working_set.window.size();
            let Some(job) = self.backlog.next(takes_automatic) else { break };
            if job.resend.is_none() {
                self.automatic_in_flight += 1;
            }
            self.pace.note_start(Instant::now());
            rate_wait = self.pace.wait(Instant::now());
            let sender = working_set.sender.clone();
            self.attempts.spawn(async move { sender.attempt(job).await });
        }
        let has_more = self.backlog.has_resend() || (is_open && self.backlog.waiting() > 0);
        if has_more { rate_wait } else { None }
    }

    /// Has a bulk send queue its next batch, if the last is running out.
    fn order_bulk_batch(&mut self, now: Timestamp) {
        if self.working_set.is_none() || !self.gate.is_open(now) {
            return;
        }
        let budget = self.lanes_at_work.budget();
        let Some(left) = self.backlog.bulk_left(budget) else { return };
        let Some(order) = self.feeder.order(left, budget / 4, self.backlog.needed_send()) else { return };
        reap(&mut self.feeding);
        self.feeding.spawn(feeder::feed(self.context.clone(), self.id, order));
    }

    /// How long until something is due, or until an idle lane may rest.
    fn time_until_due(&self, now: Timestamp) -> Option<Duration> {
        let sending_at = if self.gate.is_open(now) { self.backlog.wake_at(now) } else { self.gate.opens_at(now) };
        let due_at = earliest(sending_at, self.next_timer(now));
        // Long waits go a minute at a time, in case the clock is set.
        let until_due = due_at.map(|due_at| due_at.since(now).min(MINUTE));
        let is_idle = self.working_set.is_some() && self.backlog.is_idle() && !self.feeder.has_work;
        if is_idle { earliest(until_due, Some(IDLE_CONNECTION)) } else { until_due }
    }

    fn rest(&mut self) {
        self.working_set = None;
        self.backlog.shrink();
    }
}
