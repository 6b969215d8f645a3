//! Recovering a million deliveries, beside an endpoint that takes new events.

use std::time::Instant;

use serde_json::json;

use crate::load::{self, Load};
use crate::sink::{SECRET, Sink, percentile};
use crate::subject::{Connection, Subject};

const MISSED: usize = 1_000_000;

pub async fn run() {
    let healthy = Sink::start(1, 0).await;
    let recovering = Sink::start(1, 0).await;
    let flat_out = Load::FLAT_OUT;
    let subject = Subject::steel(&healthy.urls()).await;
    let usual = load::delivery_rate(&subject, &healthy, flat_out).await;

    let mut subject = Subject::steel(&[]).await;
    let mut connection = Connection::open(&subject).await;
    connection.endpoint(json!({ "url": healthy.urls()[0], "events": ["order.*"], "secret": SECRET })).await;
    let path = connection
        .endpoint(json!({ "url": recovering.urls()[0], "events": ["old.*"], "secret": SECRET, "active": false }))
        .await;
    connection.publish_in_batches(MISSED, 1_000, |_| "old.order".to_owned()).await;
    subject.process.kill_and_restart();

    let mut connection = Connection::open(&subject).await;
    let started = Instant::now();
    connection.api("PATCH", &path, r#"{"active":true,"sendMissed":true}"#).await;
    let trickle = Load { events: 4_000, per_second: Some(200), ..flat_out };
    let (_, (ended, _)) = tokio::join!(load::publish(&subject, trickle), recovering.wait_for(MISSED));
    let (_, latencies) = healthy.wait_for(trickle.events).await;
    let rate = MISSED as f64 / (ended - started).as_secs_f64();
    println!("\nrecovery of {MISSED} deliveries");
    println!(
        "  {rate:.0} deliveries/s, {:.0}% of the usual {usual:.0}; peak {:.1} MB",
        100.0 * rate / usual,
        subject.megabytes("VmHWM")
    );
    println!(
        "  the healthy endpoint meanwhile: p50 {:.1} ms, p99 {:.1} ms",
        percentile(&latencies, 50),
        percentile(&latencies, 99)
    );
}
