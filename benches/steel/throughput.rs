//! The rate and latency of delivery, against the relay's.

use std::time::{Duration, Instant};

use crate::load::{self, Load};
use crate::median;
use crate::sink::{Sink, percentile};
use crate::subject::Subject;

const ROUNDS: usize = 3;
const FLAT_OUT: Load = Load::FLAT_OUT;

struct Scenario {
    name: &'static str,
    load: Load,
    endpoints: usize,
    receiver_ms: u64,
    /// The relay's requests in flight for each endpoint.
    relay_window: usize,
}

const SCENARIOS: [Scenario; 5] = [
    Scenario { name: "one endpoint", load: FLAT_OUT, endpoints: 1, receiver_ms: 0, relay_window: 64 },
    Scenario {
        name: "fan-out to 20",
        load: Load { events: 6_000, ..FLAT_OUT },
        endpoints: 20,
        receiver_ms: 0,
        relay_window: 16,
    },
    Scenario {
        name: "100 KB events",
        load: Load { events: 4_000, bytes: 100_000, ..FLAT_OUT },
        endpoints: 1,
        receiver_ms: 0,
        relay_window: 16,
    },
    Scenario {
        name: "200 events/s",
        load: Load { events: 600, per_second: Some(200), ..FLAT_OUT },
        endpoints: 1,
        receiver_ms: 0,
        relay_window: 64,
    },
    Scenario {
        name: "100 ms receiver",
        load: Load { events: 4_000, ..FLAT_OUT },
        endpoints: 1,
        receiver_ms: 100,
        relay_window: 128,
    },
];

/// Deliveries a second, median and 99th percentile of latency in ms, and idle and peak memory in MB.
type Figures = [f64; 5];

pub async fn run(wanted: &dyn Fn(&str) -> bool) {
    for scenario in SCENARIOS.iter().filter(|scenario| wanted(scenario.name)) {
        let mut steel = Vec::new();
        let mut relay = Vec::new();
        for _ in 0..ROUNDS {
            let sink = Sink::start(scenario.endpoints, scenario.receiver_ms).await;
            relay.push(measure(Subject::relay(&sink.urls(), scenario.relay_window), &sink, scenario).await);
            steel.push(measure(Subject::steel(&sink.urls()).await, &sink, scenario).await);
        }
        let medians = |rounds: Vec<Figures>| {
            std::array::from_fn(|figure| median(rounds.iter().map(|round| round[figure]).collect()))
        };
        let steel: Figures = medians(steel);
        let relay: Figures = medians(relay);
        println!(
            "\n{:<18}{:>14}{:>10}{:>10}{:>10}{:>10}",
            scenario.name, "deliveries/s", "p50 ms", "p99 ms", "idle MB", "peak MB"
        );
        for (name, [rate, p50, p99, idle, peak]) in [("steel", steel), ("relay", relay)] {
            println!("  {name:<16}{rate:>14.0}{p50:>10.2}{p99:>10.2}{idle:>10.1}{peak:>10.1}");
        }
        println!("  {:<16}{:>13.0}%{:>9.1}x", "steel / relay", 100.0 * steel[0] / relay[0], steel[1] / relay[1]);
    }
}

async fn measure(subject: Subject, sink: &Sink, scenario: &Scenario) -> Figures {
    // Idle memory is that of a process which has finished starting.
    tokio::time::sleep(Duration::from_millis(200)).await;
    let idle = subject.megabytes("VmRSS");
    let started = Instant::now();
    load::publish(&subject, scenario.load).await;
    let (ended, latencies) = sink.wait_for(scenario.load.events * scenario.endpoints).await;

    [
        latencies.len() as f64 / (ended - started).as_secs_f64(),
        percentile(&latencies, 50),
        percentile(&latencies, 99),
        idle,
        subject.megabytes("VmHWM"),
    ]
}
