//! Receivers, over TLS, that check every signature and count every event once.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::support::certificates::Certificate;
use crate::support::receiver::{Action, Receiver, Request};

pub const SECRET: &str = "whsec_benchmarkbenchmarkbenchmarkbenchmark0000";
const STAMP: &str = r#""stamp":""#;
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A member for an event's data that says which it is and when it was published.
pub fn stamp(number: usize) -> String {
    format!(r#"{STAMP}{number} {}""#, EPOCH.elapsed().as_micros())
}

#[derive(Default)]
struct Arrivals {
    seen: HashSet<(usize, u64)>,
    latencies: Vec<Duration>,
    last: Option<Instant>,
    faults: usize,
}

impl Arrivals {
    fn add(&mut self, endpoint: usize, request: &Request) {
        let stamp =
            request.body.split_once(STAMP).and_then(|(_, rest)| rest.split_once('"')?.0.split_once(' ')).unwrap();
        let is_new = self.seen.insert((endpoint, stamp.0.parse().unwrap()));
        self.faults += usize::from(!is_new || !request.is_signed_by(&[SECRET]));
        self.latencies.push(EPOCH.elapsed() - Duration::from_micros(stamp.1.parse().unwrap()));
        self.last = Some(Instant::now());
    }
}

pub struct Sink {
    receivers: Vec<Receiver>,
    arrivals: Arc<Mutex<Arrivals>>,
}

impl Sink {
    pub async fn start(endpoints: usize, delay_ms: u64) -> Self {
        let mut receivers = Vec::new();
        let arrivals = Arc::<Mutex<Arrivals>>::default();
        let answer = if delay_ms == 0 { Action::status(204) } else { Action::status(204).after(delay_ms) };
        for endpoint in 0..endpoints {
            let arrivals = arrivals.clone();
            let answer = answer.clone();
            let receive = move |request| {
                arrivals.lock().add(endpoint, &request);
                answer.clone()
            };
            receivers.push(Receiver::start(Some(Certificate::Valid), receive).await);
        }
        Self { receivers, arrivals }
    }

    pub fn urls(&self) -> Vec<String> {
        self.receivers.iter().map(|receiver| receiver.url.clone()).collect()
    }

    /// Returns when the last one arrived, and every latency from publishing to arrival, shortest first.
    pub async fn wait_for(&self, deliveries: usize) -> (Instant, Vec<Duration>) {
        let waiting = Instant::now();
        while self.arrivals.lock().seen.len() < deliveries {
            let quiet = self.arrivals.lock().last.unwrap_or(waiting).elapsed();
            assert!(quiet < Duration::from_secs(30), "some deliveries never arrived");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        let mut arrivals = std::mem::take(&mut *self.arrivals.lock());
        assert_eq!(arrivals.faults, 0, "some deliveries were repeated or badly signed");
        arrivals.latencies.sort();
        (arrivals.last.unwrap(), arrivals.latencies)
    }
}

/// In milliseconds, of latencies that are sorted.
pub fn percentile(latencies: &[Duration], rank: usize) -> f64 {
    latencies[latencies.len() * rank / 100].as_secs_f64() * 1e3
}
