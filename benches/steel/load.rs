//! Publishers, and the events that they send.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use itertools::Itertools;

use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::sink::{self, Sink};
use crate::subject::{Connection, Subject};

impl Connection {
    pub async fn publish_in_batches(&mut self, events: usize, bytes: usize, type_of: impl Fn(usize) -> String) {
        let filler = filler(bytes);
        let size = (8_000_000 / bytes).min(1_000);
        for first in (0..events).step_by(size) {
            let event =
                |number| format!(r#"{{"type":"{}","data":{{{},{filler}}}}}"#, type_of(number), sink::stamp(number));
            let batch: Vec<_> = (first..events.min(first + size)).map(event).collect();
            self.api("POST", "/events/batch", &format!(r#"{{"events":[{}]}}"#, batch.join(","))).await;
        }
    }
}

#[derive(Clone, Copy)]
pub struct Load {
    pub events: usize,
    pub bytes: usize,
    pub publishers: usize,
    /// Without it, each publisher sends again as soon as it is answered.
    pub per_second: Option<u32>,
}

impl Load {
    pub const FLAT_OUT: Self = Self { events: 100_000, bytes: 1_000, publishers: 64, per_second: None };
}

/// Members of an object, of about this size, shaped like an order.
pub fn filler(bytes: usize) -> String {
    let item = |number: usize| {
        format!(
            r#"{{"sku":"SKU-{:06}","name":"Peça número {number}","price":{}.90}}"#,
            number * 7_919 % 1_000_000,
            10 + number % 90
        )
    };
    format!(r#""items":[{}]"#, (0..bytes.div_ceil(62)).map(item).collect::<Vec<_>>().join(","))
}

/// Returns how long each took to be accepted, shortest first.
pub async fn publish(subject: &Subject, load: Load) -> Vec<Duration> {
    let next = Arc::new(AtomicUsize::new(0));
    let filler = Arc::<str>::from(filler(load.bytes));
    let mut publishers = JoinSet::new();
    let started = Instant::now();
    for _ in 0..load.publishers {
        let mut connection = Connection::open(subject).await;
        let next = next.clone();
        let filler = filler.clone();
        publishers.spawn(async move {
            let mut waits = Vec::new();
            while let number = next.fetch_add(1, Ordering::Relaxed)
                && number < load.events
            {
                if let Some(rate) = load.per_second {
                    tokio::time::sleep_until(started + Duration::from_secs(number as u64) / rate).await;
                }
                let event = format!(r#"{{"type":"order.paid","data":{{{},{filler}}}}}"#, sink::stamp(number));
                let asked = Instant::now();
                connection.api("POST", "/events", &event).await;
                waits.push(asked.elapsed());
            }
            waits
        });
    }
    publishers.join_all().await.into_iter().flatten().sorted().collect()
}

/// Deliveries a second to one endpoint, from the first publish to the last arrival.
pub async fn delivery_rate(subject: &Subject, sink: &Sink, load: Load) -> f64 {
    let started = Instant::now().into_std();
    publish(subject, load).await;
    load.events as f64 / (sink.wait_for(load.events).await.0 - started).as_secs_f64()
}
