//! A receiver that is down for longer than the schedule.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use nix::sys::signal::Signal;
use parking_lot::Mutex;

use crate::support::person::Person;
use crate::support::server::QUICK_RETRIES;
use crate::support::{Action, Recorder, Server, eventually, json};

const QUICK_PROBES: (&str, &str) = ("STEEL_PROBE_INTERVAL", "30ms");
const ALL_SETTLED: &str = "NOT EXISTS (SELECT 1 FROM deliveries WHERE status IN (0, 2) OR resend IS NOT NULL)";

/// Brings the receiver up for `capacity` events, and returns the ids that it accepts. It never takes poison.
fn bring_up(receiver: &Recorder, accepted: &Arc<Mutex<Vec<String>>>, capacity: usize) {
    let accepted = accepted.clone();
    receiver.behave(move |request| {
        let mut accepted = accepted.lock();
        if request.body.contains("poison") || accepted.len() >= capacity {
            return Action::status(500);
        }
        accepted.push(request.id().to_owned());
        Action::status(204)
    });
}

#[tokio::test]
async fn everything_arrives_once_by_itself_despite_a_crash_poison_and_a_second_fall() {
    let (mut server, receiver, accepted) =
        (Server::with(&[QUICK_RETRIES, QUICK_PROBES]), Recorder::answering(503).await, Arc::default());
    let endpoint = server.endpoint(&receiver.url).await;
    let poison = server.publish_as("order.poison", "{}").await;
    let events = server.publish_many(1_500).await;
    server.until("SELECT count(*) = 1501 FROM deliveries WHERE status = 3").await;
    assert!(
        Person::owner(&server.origin)
            .await
            .get(&format!("/ajustes/webhooks/{}", endpoint.id))
            .await
            .text
            .contains("Próxima sondagem")
    );
    server.process.kill_and_restart();

    bring_up(&receiver, &accepted, 100);
    server.until("(SELECT count(*) FROM deliveries WHERE status = 1) = 100 AND NOT EXISTS (SELECT 1 FROM bulk_sends WHERE ended_at IS NULL)").await;
    server.until(ALL_SETTLED).await;
    assert!(
        server.column::<usize>("SELECT count(*) FROM deliveries WHERE revivals = 0")[0] > 500,
        "the rest waits for the receiver"
    );

    bring_up(&receiver, &accepted, usize::MAX);
    server.until("SELECT count(*) = 1500 FROM deliveries WHERE status = 1").await;
    assert!(accepted.lock().iter().sorted().eq(&events));

    // However often it is caught again and something else gets through, the poison stops.
    for _ in 0..5 {
        server.until(ALL_SETTLED).await;
        server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
        server.until("NOT EXISTS (SELECT 1 FROM bulk_sends WHERE ended_at IS NULL)").await;
    }
    server.until(&format!("{ALL_SETTLED} AND NOT EXISTS (SELECT 1 FROM outages)")).await;
    assert_eq!(server.deliveries(&format!("eventId={poison}")).await[0]["status"], "FAILED");
    assert!(
        server.column::<u32>(
            "SELECT count(*) FROM attempts WHERE kind = 0 AND delivery = (SELECT min(id) FROM deliveries)"
        )[0] <= 24
    );
}

#[tokio::test]
async fn probes_take_turns_end_in_time_and_disable_nothing() {
    let (server, receiver) = (
        Server::with(&[("STEEL_RETRY_SCHEDULE", "1ms"), QUICK_PROBES, ("STEEL_DISABLE_AFTER", "3s")]),
        Recorder::answering(500).await,
    );
    let endpoint = server.endpoint(&receiver.url).await;
    let events = server.publish_many(2).await;
    server.until("SELECT probe_at IS NULL FROM outages").await;
    server.until(ALL_SETTLED).await;
    let probed: Vec<_> = receiver.requests()[4..].iter().map(|request| request.id().to_owned()).collect();
    assert!(probed.len() > 3 && probed[1..].iter().tuple_windows().all(|(one, next)| one != next), "{probed:?}");
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(
        (receiver.count(), &server.get(&endpoint.path).await.data(200)["active"]),
        (4 + probed.len(), &json!(true))
    );

    receiver.answer(204);
    server.ping(&endpoint).await;
    assert_eq!(server.deliveries("status=FAILED").await.len(), 2, "a ping proves too little");
    let elsewhere = Recorder::answering(204).await;
    server.patch(&endpoint.path, json!({ "url": elsewhere.url })).await.data(200);
    eventually(async || (elsewhere.ids() == events.iter().cloned().collect()).then_some(())).await;
}

#[tokio::test]
async fn nothing_is_sent_by_itself_without_auto_recover_or_after_switching_on_without_sending() {
    for opt_out in [json!({ "autoRecover": false }), json!({ "active": false })] {
        let (server, receiver) =
            (Server::with(&[QUICK_RETRIES, ("STEEL_PROBE_INTERVAL", "1h")]), Recorder::answering(500).await);
        let endpoint = server.endpoint(&receiver.url).await;
        let missed = server.publish().await;
        server.delivery_when(&missed, "FAILED", 6).await;
        server.patch(&endpoint.path, opt_out).await.data(200);
        server.switch(&endpoint, true).await;
        receiver.answer(204);
        for _ in 0..3 {
            server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
        }
        server.delivery_when(&missed, "FAILED", 6).await;
    }
}

/// Moves the server's clock to each moment at which it has something to do, until `hours` have passed.
struct Clock {
    start: i64,
    offset_ms: i64,
}

impl Clock {
    fn now(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond() + self.offset_ms
    }

    async fn run_until(&mut self, server: &mut Server, hours: f64) {
        let (end, due) = (
            self.start + (hours * 3_600_000.0) as i64,
            "SELECT status_at AS at FROM deliveries WHERE status = 2 UNION ALL SELECT probe_at FROM outages",
        );
        loop {
            server.until(&format!("NOT EXISTS (SELECT 1 FROM deliveries WHERE status = 0 OR resend IS NOT NULL) AND NOT EXISTS (SELECT 1 FROM ({due}) WHERE at < {})", self.now())).await;
            if self.now() >= end {
                // Long enough for the watcher's next look.
                return tokio::time::sleep(Duration::from_millis(600)).await;
            }
            let next = server.column::<Option<i64>>(&format!("SELECT min(at) FROM ({due})"))[0].unwrap_or(end).min(end);
            self.offset_ms += (next - self.now()).max(0) / 1_000 * 1_000 + 1_000;
            assert!(server.process.end(Signal::SIGTERM).success());
            server.process.advance_clock(self.offset_ms / 1_000);
            server.process.start();
        }
    }
}

#[tokio::test]
#[ignore = "needs faketime"]
async fn four_days_with_the_real_defaults() {
    let (mut server, receiver) = (Server::start(), Recorder::answering(502).await);
    let (endpoint, owner) = (server.endpoint(&receiver.url).await, Person::owner(&server.origin).await);
    let mut clock = Clock { start: jiff::Timestamp::now().as_millisecond(), offset_ms: 0 };
    let mut events = Vec::new();
    for (hours, alerts, active) in [
        (0.24, &[][..], true),
        (0.26, &["failing"], true),
        (47.9, &["failing"], true),
        (48.1, &["failing", "about_to_be_disabled"], true),
        // Time and failed probes disable nothing: it takes the next delivery that runs out.
        (72.1, &["failing", "about_to_be_disabled"], true),
        (73.0, &["failing", "about_to_be_disabled", "disabled"], false),
        (96.0, &["failing", "about_to_be_disabled", "disabled"], false),
    ] {
        events.push(server.publish().await);
        clock.run_until(&mut server, hours).await;
        assert_eq!(
            (server.alerts(), &server.get(&endpoint.path).await.data(200)["active"]),
            (alerts.iter().map(|kind| kind.to_string()).collect(), &json!(active)),
            "at {hours} h"
        );
    }
    let waits = server.column::<i64>("SELECT (started_at - lag(started_at, 1, started_at) OVER (ORDER BY started_at) + 30000) / 60000 FROM attempts WHERE kind = 2");
    assert_eq!(waits[1..6], [10, 20, 40, 60, 60]);

    let accepted = Arc::default();
    bring_up(&receiver, &accepted, usize::MAX);
    let switch = format!("/ajustes/webhooks/{}/ativo", endpoint.id);
    assert!(owner.post(&switch, &[("active", "true")]).await.text.contains("7 eventos não chegaram"));
    owner.post(&switch, &[("active", "true"), ("sendMissed", "true")]).await;
    server.until("SELECT min(status) = 1 AND max(status) = 1 FROM deliveries").await;
    assert!(accepted.lock().iter().sorted().eq(&events));
    server.until("SELECT kind = 'back' FROM alerts ORDER BY id DESC").await;
    assert!(server.process.end(Signal::SIGTERM).success());
}
