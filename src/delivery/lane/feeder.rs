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
use crate::store::{self, Db, LaneSignal, Tx, Urgency, endpoints, events};

const FEWEST_ROWS: usize = 8;
const MOST_ROWS: usize = 512;
/// A batch waits in memory, so it should last only about this long.
const BATCH_TIME: Duration = Duration::from_secs(1);

pub struct Feeder {
    pub has_work: bool,
    is_busy: bool,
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
        let is_quick = std::mem::replace(&mut self.ordered_at, Instant::now()).elapsed() < BATCH_TIME;
        self.rows = if is_quick { self.rows * 2 } else { self.rows / 2 }.clamp(FEWEST_ROWS, MOST_ROWS);
        self.is_busy = true;
        Some(Order { rows: self.rows, bytes, send })
    }

    pub fn batch_queued(&mut self, more: bool) {
        (self.is_busy, self.has_work) = (false, more);
        if !more {
            self.rows = FEWEST_ROWS;
        }
    }
}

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

/// Ends with a [`LaneSignal::BatchQueued`], unless the lane is gone first.
pub async fn feed(context: Arc<Context>, endpoint: EndpointId, order: Order) {
    let once = async || {
        let batch = context.store.read(move |db| read(db, endpoint, order)).await?;
        let write = move |tx: &mut Tx| {
            batch.map_or(Ok(()), |batch| store(tx, endpoint, batch))?;
            let more = !bulk::to_feed(tx, endpoint)?.is_empty();
            tx.signal_lane(endpoint, LaneSignal::BatchQueued { more });
            Ok(())
        };
        context.store.write_or_abort_batch(Urgency::Now, write).await
    };
    while let Err(error) = once().await {
        tracing::error!(%endpoint, "cannot go on with a bulk send: {error}");
        tokio::time::sleep(PAUSE_AFTER_STORE_ERROR).await;
    }
}

fn read(db: &Db, id: EndpointId, order: Order) -> store::Result<Option<Batch>> {
    let is_wanted = |send: &BulkSend| order.send.is_none_or(|wanted| wanted == send.id);
    let Some(send) = bulk::to_feed(db, id)?.into_iter().find(is_wanted) else { return Ok(None) };
    let endpoint = endpoints::get(db, id)?;
    let (selected, mut cursor) = match send.kind {
        BulkKind::Recover => to_recover(db, &endpoint, &send, order.rows)?,
        BulkKind::Replay => {
            let (chosen, cursor) = replay::select(db, &endpoint, &send.selection, send.cursor, send.last, order.rows)?;
            (chosen.into_iter().map(|(key, verdict)| (Item::Event(key), verdict)).collect(), cursor)
        }
    };
    let (mut items, mut bytes) = (Vec::new(), 0);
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

/// The filter is asked only about those on which it erred: the others have passed it.
fn to_recover(db: &Db, endpoint: &Endpoint, send: &BulkSend, rows: usize) -> store::Result<Selected> {
    let ids = bulk::undelivered(db, endpoint, send, rows)?;
    let cursor = ids.last().filter(|_| ids.len() == rows).map(|id| id.key());
    let filter = endpoint.options.compiled_filter();
    let mut items = Vec::new();
    for id in ids {
        let mut verdict = Ok(true);
        if filter.is_some() {
            let state = queue::get_state(db, id)?;
            verdict = filtering::ask(db, filter.as_ref().filter(|_| state.awaits_filter), state.event)?;
        }
        items.push((Item::Delivery(id), verdict));
    }
    Ok((items, cursor))
}

fn store(tx: &mut Tx, endpoint: EndpointId, batch: Batch) -> store::Result<()> {
    let Batch { send, items, cursor } = batch;
    let was_cancelled = bulk::to_feed(tx, endpoint)?.iter().all(|current| current.id != send.id);
    if was_cancelled {
        return Ok(());
    }
    let mut queued = 0;
    for (item, verdict, payload) in items {
        let delivery = match item {
            Item::Delivery(id) => bulk::requeue(tx, send.id, id, &verdict)?.then_some(id),
            Item::Event(key) => replay::queue(tx, send.id, endpoint, (key, verdict))?,
        };
        if let Some(delivery) = delivery {
            tx.signal_lane(endpoint, LaneSignal::Requeued(Job::first(delivery, payload)));
            queued += 1;
        }
    }
    bulk::advance(tx, &send, cursor, queued)
}
