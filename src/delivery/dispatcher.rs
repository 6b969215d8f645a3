//! The thread that sends. It passes the writer's signals to the lanes, starting each when first needed.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;

use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::Context;
use super::lane::Lane;
use super::lane::at_work::LanesAtWork;
use crate::domain::id::EndpointId;
use crate::runtime::threads::joined;
use crate::store::deliveries::queue;
use crate::store::{LaneSignal, Signal, Signals};

pub struct Dispatcher {
    stop: oneshot::Sender<()>,
    stopped: oneshot::Receiver<()>,
}

impl Dispatcher {
    /// Takes up whatever an earlier run left queued.
    pub fn start(context: Arc<Context>, signals: Signals) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (stop, stopping) = oneshot::channel();
        let (done, stopped) = oneshot::channel();
        crate::runtime::threads::spawn("dispatcher", move || {
            let lanes = Lanes {
                context,
                is_sending: false,
                at_work: LanesAtWork::default(),
                inboxes: HashMap::new(),
                tasks: JoinSet::new(),
            };
            runtime.block_on(lanes.run(signals, stopping));
            done.send(()).ok();
        })?;
        Ok(Self { stop, stopped })
    }

    /// Starts no more attempts, and returns once those in flight are on record.
    pub async fn stop(self) {
        drop(self.stop);
        self.stopped.await.ok();
    }
}

struct Lanes {
    context: Arc<Context>,
    /// False while the hold after a restore lasts.
    is_sending: bool,
    at_work: LanesAtWork,
    inboxes: HashMap<EndpointId, UnboundedSender<LaneSignal>>,
    tasks: JoinSet<()>,
}

impl Lanes {
    async fn run(mut self, mut signals: Signals, mut stopping: oneshot::Receiver<()>) {
        let store = self.context.store.clone();
        let mut released = pin!(store.until_released());
        loop {
            tokio::select! {
                () = &mut released, if !self.is_sending => self.start_sending().await,
                Some(batch) = signals.recv() => {
                    for signal in batch {
                        self.pass(signal);
                    }
                }
                // A lane ends early only by a panic, which must end the process.
                Some(ended) = self.tasks.join_next() => joined(ended),
                _ = &mut stopping => break,
            }
        }
        self.inboxes.clear();
        self.tasks.join_all().await;
    }

    /// Starts a lane for each endpoint that has work on disk. That covers every signal that was dropped until now,
    /// and those that come during the reading stay in the channel.
    async fn start_sending(&mut self) {
        let endpoints = self.context.store.read(queue::endpoints_with_work).await;
        for endpoint in endpoints.expect("a dispatcher that cannot read cannot go on") {
            self.inbox(endpoint);
        }
        self.is_sending = true;
    }

    fn pass(&mut self, signal: Signal) {
        match signal {
            Signal::Lane(endpoint, signal) => {
                if self.is_sending {
                    self.inbox(endpoint).send(signal).ok();
                }
            }
            Signal::Probe(alive) => {
                alive.send(()).ok();
            }
        }
    }

    /// Starts the endpoint's lane if it has none.
    fn inbox(&mut self, endpoint: EndpointId) -> &UnboundedSender<LaneSignal> {
        self.inboxes.entry(endpoint).or_insert_with(|| {
            let (sender, inbox) = mpsc::unbounded_channel();
            self.tasks.spawn(Lane::new(endpoint, self.context.clone(), self.at_work.clone()).run(inbox));
            sender
        })
    }
}
