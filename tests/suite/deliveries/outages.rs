//! A receiver that is down for longer than the schedule.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use itertools::Itertools;
use nix::sys::signal::Signal;
use parking_lot::Mutex;

use crate::support::person::Person;
use crate::support::server::QUICK_RETRIES;
use crate::support::stored::{FAILED, LATE, PENDING, PROBE, RETRYING, SUCCEEDED};
use crate::support::waiting::outlast;
use crate::support::{Action, Recorder, Server, eventually, json, text};

const QUICK_PROBES: (&str, &str) = ("STEEL_PROBE_INTERVAL", "30ms");
const PROBE_INTERVAL: Duration = Duration::from_millis(30);
/// After a look, the task that raises alerts rests this long before it takes another.
const WATCHERS_REST: Duration = Duration::from_millis(250);

fn all_settled() -> String {
    format!("NOT EXISTS (SELECT 1 FROM deliveries WHERE status IN ({PENDING}, {RETRYING}) OR resend IS NOT NULL)")
}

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
    let mut server = Server::with(&[QUICK_RETRIES, QUICK_PROBES]);
    let receiver = Recorder::answering(503).await;
    let accepted = Arc::default();
    let endpoint = server.endpoint(&receiver.url).await;
    let poison = server.publish_as("order.poison", "{}").await;
    let events = server.publish_many(1_500).await;
    server.until_count_with_status(FAILED, 1_501).await;
    let page = Person::owner(&server.origin).await.get(&format!("/ajustes/webhooks/{}", endpoint.id)).await.text;
    assert!(page.contains("Próxima sondagem"));
    server.process.kill_and_restart();

    bring_up(&receiver, &accepted, 100);
    let is_full = format!("(SELECT count(*) FROM deliveries WHERE status = {SUCCEEDED}) = 100");
    server.until(&format!("{is_full} AND {}", all_settled())).await;

    bring_up(&receiver, &accepted, usize::MAX);
    server.until_count_with_status(SUCCEEDED, 1_500).await;
    assert!(accepted.lock().iter().sorted().eq(&events));
    let poison = server.deliveries(&format!("eventId={poison}")).await.remove(0);
    assert_eq!((&poison["status"], &poison["owed"]), (&json!("FAILED"), &json!(true)));
}

#[tokio::test]
async fn a_receiver_that_takes_one_request_in_fifty_is_failing_and_gets_everything_afterwards() {
    let server = Server::with(&[QUICK_RETRIES, ("STEEL_PROBE_INTERVAL", "300ms"), ("STEEL_ALERT_AFTER", "900ms")]);
    let receiver = Recorder::answering(503).await;
    let requests = AtomicUsize::new(1);
    receiver.behave(move |_| Action::status(if requests.fetch_add(1, Relaxed).is_multiple_of(50) { 204 } else { 503 }));
    server.endpoint(&receiver.url).await;
    eventually(async || {
        server.publish_many(2).await;
        server.alerts().pop()
    })
    .await;

    receiver.answer(204);
    server.until_all_have_succeeded().await;
    server.until("SELECT kind = 'back' FROM alerts ORDER BY id DESC").await;
    assert_eq!(server.alerts(), ["failing", "back"]);
}

#[tokio::test]
async fn a_refused_type_neither_blocks_the_others_nor_makes_the_endpoint_fail_and_ends_in_a_digest() {
    // All must run out of attempts well within STEEL_DISABLE_AFTER, on a busy machine too.
    let settings =
        [("STEEL_RETRY_SCHEDULE", "1ms"), QUICK_PROBES, ("STEEL_ALERT_AFTER", "90ms"), ("STEEL_DISABLE_AFTER", "15s")];
    let server = Server::with(&settings);
    let receiver = Recorder::answering(503).await;
    let accepted = Arc::default();
    let endpoint = server.endpoint(&receiver.url).await;
    let poison = vec![json!({ "type": "a.poison", "data": {} }); 200];
    server.post("/events/batch", json!({ "events": poison })).await.data(202);
    let good = server.publish_many(100).await;
    server.until_count_with_status(FAILED, 300).await;
    server.until("SELECT count(*) = 1 FROM alerts").await;

    bring_up(&receiver, &accepted, usize::MAX);
    server.until_count_with_status(SUCCEEDED, 100).await;
    assert!(accepted.lock().iter().sorted().eq(&good));
    server.until("NOT EXISTS (SELECT 1 FROM owed_deliveries) AND (SELECT count(*) >= 3 FROM alerts)").await;
    assert_eq!(server.alerts()[..3], ["failing", "back", "digest"]);
    assert!(server.alerts()[3..].iter().all(|kind| kind == "digest"));
    let most_late = server.column::<u32>(&format!(
        "SELECT max(n) FROM (SELECT count(*) n FROM attempts WHERE kind = {LATE} GROUP BY delivery)"
    ));
    assert!((2..=10).contains(&most_late[0]), "30 ms doubles to 15 s in nine waits, not {most_late:?}");
    assert!(server.get(&endpoint.path).await.data(200)["failingSince"].is_null());
    assert!(server.deliveries("status=FAILED").await.iter().all(|delivery| delivery["owed"] == false));
}

#[tokio::test]
async fn probes_take_turns_end_in_time_and_disable_nothing() {
    let settings =
        [("STEEL_RETRY_SCHEDULE", "1ms"), QUICK_PROBES, ("STEEL_DISABLE_AFTER", "3s"), ("STEEL_ALERT_AFTER", "300ms")];
    let server = Server::with(&settings);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    server.publish_many(2).await;
    server.until("EXISTS (SELECT 1 FROM alerts WHERE kind = 'digest')").await;
    server.until(&format!("{} AND NOT EXISTS (SELECT 1 FROM owed_deliveries)", all_settled())).await;
    let probed =
        server.column::<i64>(&format!("SELECT delivery FROM attempts WHERE kind = {PROBE} ORDER BY started_at"));
    assert!(probed.len() > 3 && probed[1..].iter().tuple_windows().all(|(one, next)| one != next), "{probed:?}");

    let requests = receiver.count();
    outlast(17 * PROBE_INTERVAL).await;
    assert_eq!((receiver.count(), &server.get(&endpoint.path).await.data(200)["active"]), (requests, &json!(true)));
}

#[tokio::test]
async fn a_ping_proves_too_little_but_a_new_url_gets_what_is_owed_at_once() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let events = server.publish_many(2).await;
    let owed = server.delivery_when(&events[0], "FAILED", 6).await;
    assert_eq!((&owed["owed"], &owed["nextAttemptAt"]), (&json!(true), &json!(null)));
    server.delivery_when(&events[1], "FAILED", 6).await;
    assert_eq!(server.ping(&endpoint).await["owed"], false);
    let dead_letters = Person::owner(&server.origin).await.get("/atividade/nao-entregues").await.text;
    assert_eq!(dead_letters.matches("vai sozinha quando o endpoint voltar; próxima sondagem em").count(), 2);

    receiver.answer(204);
    server.ping(&endpoint).await;
    let elsewhere = Recorder::answering(204).await;
    server.patch(&endpoint.path, json!({ "url": elsewhere.url })).await.data(200);
    for event in &events {
        assert_eq!(server.delivery_when(event, "SUCCEEDED", 7).await["attemptLog"][6]["kind"], "late");
    }
    assert_eq!(elsewhere.count(), 2);
}

#[tokio::test]
async fn a_final_error_is_not_owed_and_discarding_or_erasing_ends_the_owing() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(500).await;
    receiver.behave(|request| Action::status(if request.body.contains("poison") { 400 } else { 500 }));
    server.endpoint_having(&receiver.url, json!({ "retryClientErrors": false })).await;
    let refused = server.publish_as("order.poison", "{}").await;
    assert_eq!(server.delivery_when(&refused, "FAILED", 1).await["owed"], false);

    let discarded = server.publish().await;
    let erased = server.publish().await;
    let delivery = server.delivery_when(&discarded, "FAILED", 6).await;
    server.delivery_when(&erased, "FAILED", 6).await;
    server.post(&format!("/webhooks/deliveries/{}/discard", text(&delivery["id"])), "").await.data(200);
    server.delete(&format!("/events/{erased}")).await.data(200);
    assert!(server.deliveries("").await.iter().all(|delivery| delivery["owed"] == false));
}

#[tokio::test]
async fn nothing_is_sent_by_itself_without_auto_recover_or_after_switching_on_without_sending() {
    for opt_out in [json!({ "autoRecover": false }), json!({ "active": false })] {
        let server = Server::with(&[QUICK_RETRIES, ("STEEL_PROBE_INTERVAL", "1h")]);
        let receiver = Recorder::answering(500).await;
        let endpoint = server.endpoint(&receiver.url).await;
        let missed = server.publish().await;
        server.delivery_when(&missed, "FAILED", 6).await;
        server.patch(&endpoint.path, opt_out).await.data(200);
        server.switch(&endpoint, true).await;
        receiver.answer(204);
        for _ in 0..3 {
            server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
        }
        assert_eq!(server.delivery_when(&missed, "FAILED", 6).await["owed"], false);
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
        let end = self.start + (hours * 3_600_000.0) as i64;
        let due = format!(
            "SELECT status_at AS at FROM deliveries WHERE status = {RETRYING}
             UNION ALL
             SELECT CAST(unixepoch(health ->> '$.probing.at', 'subsec') * 1000 AS INTEGER)
             FROM endpoints
             WHERE disabled_at IS NULL"
        );
        // Each round moves the clock on by a second or more.
        loop {
            let now = self.now();
            let nothing_is_due = format!(
                "NOT EXISTS (SELECT 1 FROM deliveries WHERE status = {PENDING} OR resend IS NOT NULL)
                 AND NOT EXISTS (SELECT 1 FROM ({due}) WHERE at < {now})"
            );
            server.until(&nothing_is_due).await;
            if self.now() >= end {
                return;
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
    let mut server = Server::start();
    let receiver = Recorder::answering(502).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let owner = Person::owner(&server.origin).await;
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
        server.until(&format!("SELECT count(*) >= {} FROM alerts", alerts.len())).await;
        // A look that finds nothing leaves no trace, so an alert that would come too early is given the time to.
        outlast(2 * WATCHERS_REST).await;
        assert_eq!(
            (server.alerts(), &server.get(&endpoint.path).await.data(200)["active"]),
            (alerts.iter().map(|kind| kind.to_string()).collect(), &json!(active)),
            "at {hours} h"
        );
    }
    let waits = server.column::<i64>(&format!(
        "SELECT (started_at - lag(started_at, 1, started_at) OVER (ORDER BY started_at) + 30000) / 60000
         FROM attempts
         WHERE kind = {PROBE}"
    ));
    assert_eq!(waits[1..6], [10, 20, 40, 60, 60]);

    let accepted = Arc::default();
    bring_up(&receiver, &accepted, usize::MAX);
    let switch = format!("/ajustes/webhooks/{}/ativo", endpoint.id);
    assert!(owner.post(&switch, &[("active", "true")]).await.text.contains("7 eventos não chegaram"));
    owner.post(&switch, &[("active", "true"), ("sendMissed", "true")]).await;
    server.until_all_have_succeeded().await;
    assert!(accepted.lock().iter().sorted().eq(&events));
    server.until("SELECT kind = 'back' FROM alerts ORDER BY id DESC").await;
    assert!(server.process.end(Signal::SIGTERM).success());
}
