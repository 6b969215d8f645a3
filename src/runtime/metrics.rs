//! What Prometheus is told. Counts are since the process started.

use std::sync::LazyLock;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::domain::deliveries::attempt::Attempt;
use crate::domain::id::{DeliveryId, Id};
use crate::domain::time::Timestamp;

pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    published: Counter::default(),
    refused: Counter::default(),
    succeeded: Counter::default(),
    failed: Counter::default(),
    attempt_time: Histogram::new(exponential_buckets(0.005, 2.0, 14)),
    delivery_time: Histogram::new(exponential_buckets(0.005, 4.0, 13)),
});

pub struct Metrics {
    pub published: Counter,
    pub refused: Counter,
    succeeded: Counter,
    failed: Counter,
    attempt_time: Histogram,
    delivery_time: Histogram,
}

impl Metrics {
    pub fn note_attempt(&self, delivery: DeliveryId, attempt: &Attempt) {
        self.attempt_time.observe(f64::from(attempt.duration_ms) / 1e3);
        if attempt.failure.is_some() {
            self.failed.inc();
        } else {
            self.succeeded.inc();
            // An id is the time of its making, in microseconds.
            let queued_at = Timestamp::from_millis(delivery.key() / 1_000);
            self.delivery_time.observe(attempt.ended_at().since(queued_at).as_secs_f64());
        }
    }

    /// In OpenMetrics' text form, with `gauges` given as name, help and value.
    pub fn encode(&self, gauges: impl IntoIterator<Item = (&'static str, &'static str, i64)>) -> String {
        let mut registry = Registry::with_prefix("steel");
        registry.register("events_published", "Events stored", self.published.clone());
        registry.register("publishes_refused", "Requests to publish that got a 503", self.refused.clone());
        registry.register("attempts_succeeded", "Attempts that got a 2xx", self.succeeded.clone());
        registry.register("attempts_failed", "Attempts that did not", self.failed.clone());
        registry.register("attempt_duration_seconds", "How long receivers take", self.attempt_time.clone());
        registry.register("delivery_latency_seconds", "From being queued to arriving", self.delivery_time.clone());
        for (name, help, value) in gauges {
            registry.register(name, help, ConstGauge::new(value));
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).expect("a string takes any text");
        text
    }
}
