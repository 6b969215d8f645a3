//! Expiring the log.

use std::time::Duration;

use nix::sys::signal::Signal;

use crate::support::person::Person;
use crate::support::waiting::outlast;
use crate::support::{Action, Recorder, Server, eventually, json, text};

#[tokio::test]
async fn old_events_go_and_give_their_space_back_but_a_queued_one_stays() {
    let server = Server::with(&[("STEEL_RETENTION", "2s")]);
    let receiver = Recorder::answering(204).await;
    receiver.behave(|request| Action::status(if request.body.contains("stuck") { 500 } else { 204 }));
    server.endpoint(&receiver.url).await;
    let position = server.get("/events").await.data(200)["nextCursor"].take();
    let stuck = server.publish_as("order.stuck", "{}").await;
    let size = |name| std::fs::metadata(server.process.data_dir().join(name)).unwrap().len();
    for _ in 0..20 {
        server.publish_as("order.large", &json!({ "text": "x".repeat(500_000) }).to_string()).await;
    }
    server.until("SELECT count(*) = 1 FROM events").await;
    eventually(async || (size("steel.db") + size("steel.db-wal") < 1_000_000).then_some(())).await;

    server.delivery_when(&stuck, "RETRYING", 1).await;
    assert_eq!(server.column::<u32>("SELECT count(*) FROM attempts UNION ALL SELECT count(*) FROM deliveries"), [1, 1]);
    server.get(&format!("/events?cursor={}", text(&position))).await.refused(410, "CURSOR_EXPIRED");
    assert_eq!(Person::owner(&server.origin).await.get("/atividade").await.status, 200);
}

/// Waits until retention has gone past all that was published so far.
async fn outlast_the_retention(server: &Server) {
    let marker = server.publish_as("nobody.listens", "{}").await;
    eventually(async || (server.get(&format!("/events/{marker}")).await.status == 404).then_some(())).await;
}

#[tokio::test]
async fn what_is_owed_outlasts_the_retention() {
    let settings = [("STEEL_RETENTION", "1s"), ("STEEL_RETRY_SCHEDULE", "1ms"), ("STEEL_PROBE_INTERVAL", "20ms")];
    let server = Server::with(&settings);
    let receiver = Recorder::answering(503).await;
    server.endpoint_with(json!({ "url": receiver.url, "events": ["order.*"] })).await;
    let events = server.publish_many(50).await;
    outlast_the_retention(&server).await;
    outlast_the_retention(&server).await;

    let elsewhere = Recorder::answering(204).await;
    let endpoint = server.get("/webhooks/endpoints").await.data(200)["items"][0]["id"].take();
    server.patch(&format!("/webhooks/endpoints/{}", text(&endpoint)), json!({ "url": elsewhere.url })).await.data(200);
    eventually(async || (elsewhere.ids() == events.iter().cloned().collect()).then_some(())).await;
    assert!(!server.alerts().contains(&"expiring".to_owned()));
}

#[tokio::test]
async fn what_is_ahead_of_a_bulk_send_outlasts_the_retention() {
    for (action, ordered) in [("recover", false), ("recover", true), ("replay", false)] {
        let server = Server::with(&[("STEEL_RETENTION", "3s")]);
        let receiver = Recorder::answering(204).await;
        // For the replay, it has no deliveries at all.
        let at_first = if action == "replay" { "stock.*" } else { "order.*" };
        let fields = json!({
            "url": receiver.url, "events": [at_first], "active": false, "rateLimit": 0.01, "ordered": ordered,
        });
        let endpoint = server.endpoint_with(fields).await;
        let events = server.publish_many(100).await;
        server.patch(&endpoint.path, json!({ "active": true, "events": ["order.*"] })).await.data(200);
        server.post(&format!("{}/{action}", endpoint.path), json!({ "since": "2020-01-01T00:00:00Z" })).await.data(202);
        outlast_the_retention(&server).await;

        server.patch(&endpoint.path, json!({ "rateLimit": null })).await.data(200);
        eventually(async || (receiver.ids() == events.iter().cloned().collect()).then_some(())).await;
    }
}

#[tokio::test]
async fn what_fails_after_a_warning_gets_a_warning_of_its_own() {
    let server = Server::with(&[("STEEL_RETENTION", "3s")]);
    let receiver = Recorder::answering(500).await;
    server.endpoint_having(&receiver.url, json!({ "active": false })).await;
    let late = server.endpoint_having(&receiver.url, json!({ "retrySchedule": [60], "autoRecover": false })).await;
    let event = server.publish().await;
    server.until("SELECT count(*) = 1 FROM alerts").await;

    server.patch(&late.path, json!({ "retryClientErrors": false })).await.data(200);
    receiver.answer(400);
    server.resend(&server.deliveries("status=RETRYING").await[0]).await;
    eventually(async || (server.get(&format!("/events/{event}")).await.status == 404).then_some(())).await;
    assert_eq!(server.column::<u32>("SELECT count(DISTINCT endpoint) FROM alerts WHERE kind = 'expiring'"), [2]);
}

#[tokio::test]
async fn what_never_arrived_expires_only_after_a_warning_and_is_counted() {
    let mut server = Server::start();
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", json!({ "active": false })).await;
    server.publish_many(7).await;
    server.ping(&endpoint).await;
    server.until("SELECT retention IS NOT NULL FROM installation").await;
    server.process.set("STEEL_RETENTION", "2s");
    server.process.end(Signal::SIGTERM);
    outlast(Duration::from_secs(2)).await;
    server.process.start();

    server.until("EXISTS (SELECT 1 FROM audit_entries WHERE action = 'deliveries.expired')").await;
    assert!(server.process.log().contains("STEEL_RETENTION was shortened from 30d to 2s"));
    assert_eq!(server.column::<String>("SELECT kind || ' ' || count FROM alerts"), ["expiring 7"]);
    let sql = "SELECT detail
               FROM audit_entries
               WHERE action = 'deliveries.expired' AND created_at >= (SELECT at FROM alerts)";
    assert_eq!(server.column::<String>(sql), ["7"]);
    let page = Person::owner(&server.origin).await.get("/ajustes/auditoria").await.text;
    assert!(page.contains("no fim do prazo de retenção") && server.deliveries("").await.is_empty());
}
