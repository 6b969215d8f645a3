//! Feeds a lane from its endpoint's bulk sends, a batch at a time and only as fast as the lane sends.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::delivery::{Context, PAUSE_AFTER_STORE_ERROR};
use crate::domain::deliveries::bulk::{BulkKind, BulkSend};
use crate::domain::deliveries::delivery::Job;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::template::Verdict;
use crate::domain::events::event::Payload;
use crate::domain::id::{BulkId, DeliveryId, EndpointId, EventKey, Id};
use crate::store::deliveries::{bulk, filtering, queue, replay};
use crate::store::{self, Db, LaneSignal, Store, Tx, Urgency, endpoints, events};

const FEWEST_ROWS: usize = 8;
const MOST_ROWS: usize = 512;
/// A batch waits in memory, so it should last only about this long.
const BATCH_TIME: Duration = Duration::from_secs(1);

pub struct Feeder {
    /// Whether some bulk send has more to queue.
    pub has_work: bool,
    /// Whether a batch has been ordered and is not queued yet.
    is_busy: bool,
    /// The size of the last batch. It doubles while the lane gets through them quickly, and otherwise halves.
    rows: usize,
    ordered_at: Instant,
}

/// What one batch may take.
#[derive(Clone, Copy)]
pub struct Order {
    rows: usize,
    bytes: usize,
    /// Absent for the send whose turn it is.
    send: Option<BulkId>,
}

impl Default for Feeder {
    fn default() -> Self {
        Self { has_work: false, is_busy: false, rows: FEWEST_ROWS, ordered_at: Instant::now() }
    }
}

impl Feeder {
    /// The next batch is fetched while the lane still has some of the last one `left`.
    pub fn order(&mut self, left: usize, bytes: usize, send: Option<BulkId>) -> Option<Order> {
        if !self.has_work || self.is_busy || left > self.rows / 2 {
            return None;
        }
        let rows = if self.ordered_at.elapsed() < BATCH_TIME { self.rows * 2 } else { self.rows / 2 };
        self.rows = rows.clamp(FEWEST_ROWS, MOST_ROWS);
        self.ordered_at = Instant::now();
        self.is_busy = true;
        Some(Order { rows: self.rows, bytes, send })
    }

    pub fn batch_queued(&mut self, more: bool) {
        self.is_busy = false;
        self.has_work = more;
        if !more {
            self.rows = FEWEST_ROWS;
        }
    }
}

/// A recovery goes through deliveries, and a replay through events.
#[derive(Clone, Copy)]
enum Item {
    Delivery(DeliveryId),
    Event(EventKey),
}

/// Read off the writer's thread, since old rows may have to come from the disk.
struct Batch {
    send: BulkSend,
    items: Vec<(Item, Verdict, Payload)>,
    /// Absent for the last batch.
    cursor: Option<i64>,
}

/// Queues one batch, trying until the disk takes it. The lane then gets a [`LaneSignal::BatchQueued`].
pub async fn feed(context: Arc<Context>, endpoint: EndpointId, order: Order) {
    while let Err(error) = try_to_feed(&context.store, endpoint, order).await {
        tracing::error!(%endpoint, "cannot go on with a bulk send: {error}");
        tokio::time::sleep(PAUSE_AFTER_STORE_ERROR).await;
    }
}

async fn try_to_feed(store: &Store, endpoint: EndpointId, order: Order) -> store::Result<()> {
    let batch = store.read(move |db| read_batch(db, endpoint, order)).await?;
    let write = move |tx: &mut Tx| {
        if let Some(batch) = batch {
            queue_batch(tx, endpoint, batch)?;
        }
        let more = !bulk::to_feed(tx, endpoint)?.is_empty();
        tx.signal_lane(endpoint, LaneSignal::BatchQueued { more });
        Ok(())
    };
    store.write_or_abort_batch(Urgency::Now, write).await
}

fn read_batch(db: &Db, id: EndpointId, order: Order) -> store::Result<Option<Batch>> {
    let is_wanted = |send: &BulkSend| order.send.is_none_or(|wanted| wanted == send.id);
    let Some(send) = bulk::to_feed(db, id)?.into_iter().find(is_wanted) else { return Ok(None) };
    let endpoint = endpoints::get(db, id)?;
    let (selected, mut cursor) = match send.kind {
        BulkKind::Recover => to_recover(db, &endpoint, &send, order.rows)?,
        BulkKind::Replay => to_replay(db, &endpoint, &send, order.rows)?,
    };
    let mut items = Vec::new();
    let mut bytes = 0;
    for (item, verdict) in selected {
        let (key, payload) = match item {
            Item::Delivery(id) => (id.key(), queue::job(db, id)?.payload),
            Item::Event(key) => (key.key(), events::get(db, key).map(|(event, data)| event.payload(&data))?),
        };
        bytes += payload.body.len();
        items.push((item, verdict, payload));
        if bytes >= order.bytes {
            cursor = Some(key);
            break;
        }
    }
    Ok(Some(Batch { send, items, cursor }))
}

/// Items with their filter's verdicts, and where to go on if there may be more.
type Selected = (Vec<(Item, Verdict)>, Option<i64>);

fn to_replay(db: &Db, endpoint: &Endpoint, send: &BulkSend, rows: usize) -> store::Result<Selected> {
    let (chosen, cursor) = replay::select(db, endpoint, &send.selection, send.cursor, send.last, rows)?;
    let items = chosen.into_iter().map(|(key, verdict)| (Item::Event(key), verdict)).collect();
    Ok((items, cursor))
}

/// The filter is asked only about those on which it erred: the others have passed it.
fn to_recover(db: &Db, endpoint: &Endpoint, send: &BulkSend, rows: usize) -> store::Result<Selected> {
    let ids = bulk::undelivered(db, endpoint, send, rows)?;
    let cursor = if ids.len() == rows { ids.last().map(|id| id.key()) } else { None };
    let filter = endpoint.options.compiled_filter();
    let mut items = Vec::new();
    for id in ids {
        let mut verdict = Ok(true);
        if filter.is_some() {
            let delivery = queue::get_state(db, id)?;
            if delivery.awaits_filter {
                verdict = filtering::ask(db, filter.as_ref(), delivery.event)?;
            }
        }
        items.push((Item::Delivery(id), verdict));
    }
    Ok((items, cursor))
}

fn queue_batch(tx: &mut Tx, endpoint: EndpointId, batch: Batch) -> store::Result<()> {
    let Batch { send, items, cursor } = batch;
    let was_cancelled = bulk::to_feed(tx, endpoint)?.iter().all(|current| current.id != send.id);
    if was_cancelled {
        return Ok(());
    }
    let mut queued = 0;
    for (item, verdict, payload) in items {
        let delivery = match item {
            Item::Delivery(id) => bulk::requeue(tx, &send, id, &verdict)?.then_some(id),
            Item::Event(key) => replay::queue(tx, &send, endpoint, (key, verdict))?,
        };
        if let Some(delivery) = delivery {
            tx.signal_lane(endpoint, LaneSignal::Requeued(Job::first(delivery, payload)));
            queued += 1;
        }
    }
    bulk::advance(tx, &send, cursor, queued)
}
