//! Recover, replay and discard.

use itertools::Itertools;
use nix::sys::signal::Signal;

use crate::support::program::Ended;
use crate::support::server::Endpoint;
use crate::support::stored::SUCCEEDED;
use crate::support::{Action, Recorder, Server, Value, eventually, json, millis, text};

const EVER: &str = "2000-01-01T00:00:00Z";

/// An endpoint that is on again, having missed this many events.
async fn with_missed(server: &Server, receiver: &Recorder, count: usize) -> (Endpoint, Vec<String>) {
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["*"], "active": false })).await;
    let events = server.publish_many(count).await;
    server.post(&format!("{}/recover", endpoint.path), "").await.invalid("endpoint_disabled", json!([]));
    server.switch(&endpoint, true).await;
    (endpoint, events)
}

async fn ask(server: &Server, endpoint: &Endpoint, action: &str, body: Value) -> Value {
    server.post(&format!("{}/{action}", endpoint.path), body).await.data(202)["queued"].take()
}

async fn until_done(server: &Server) {
    server.until("NOT EXISTS (SELECT 1 FROM bulk_sends WHERE ended_at IS NULL)").await;
    server.until_queue_is_empty().await;
}

fn arrivals(receiver: &Recorder) -> Vec<String> {
    receiver.requests().iter().map(|request| request.id().to_owned()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recovery_goes_oldest_first_lets_new_events_pass_survives_a_restart_and_sends_nothing_twice() {
    let mut server = Server::start();
    let receiver = Recorder::doing(Action::status(204).after(10)).await;
    let (endpoint, events) = with_missed(&server, &receiver, 3_000).await;
    assert_eq!(ask(&server, &endpoint, "recover", json!({ "dryRun": true })).await, 3_000);
    assert_eq!(receiver.count(), 0);
    assert_eq!(
        [ask(&server, &endpoint, "recover", json!({})).await, ask(&server, &endpoint, "recover", json!({})).await],
        [3_000, 0]
    );

    receiver.request(300).await;
    let new = server.publish().await;
    let sent_by_then = receiver.count();
    server.delivery_when(&new, "SUCCEEDED", 1).await;
    assert!(arrivals(&receiver).iter().position(|id| *id == new).unwrap() < sent_by_then + 100);
    let progress = server.get(&format!("{}/bulk-sends", endpoint.path)).await.data(200)["items"][0].take();
    assert!(progress["total"] == 3_000 && (300..3_000).contains(&progress["queued"].as_u64().unwrap()), "{progress}");

    server.process.end(Signal::SIGTERM);
    server.process.start();
    until_done(&server).await;
    let arrived: Vec<_> = arrivals(&receiver).into_iter().filter(|id| *id != new).collect();
    assert!(arrived.iter().sorted().eq(&events));
    assert!(arrived.iter().enumerate().all(|(at, id)| events.binary_search(id).unwrap().abs_diff(at) < 200));
    assert_eq!(ask(&server, &endpoint, "recover", json!({})).await, 0);
}

#[tokio::test]
async fn a_cancelled_recovery_stops_and_leaves_the_rest_for_another() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::status(204).after(20)).await;
    let (endpoint, mut events) = with_missed(&server, &receiver, 3_000).await;
    assert_eq!(
        server.run(&format!("steel webhooks endpoints recover {} --since 1h", endpoint.id)).await.json()["queued"],
        3_000
    );
    assert_eq!(
        server.run(&format!("steel webhooks endpoints cancel {}", endpoint.id)).await.json()["items"][0]["kind"],
        "recover"
    );
    until_done(&server).await;
    // Those in flight still arrive, and have done so by the time that a later event is delivered.
    let marker = server.publish().await;
    server.delivery_when(&marker, "SUCCEEDED", 1).await;
    events.push(marker);
    let sent = eventually(async || {
        let arrived = server.column::<usize>(&format!("SELECT count(*) FROM deliveries WHERE status = {SUCCEEDED}"))[0];
        (arrived == receiver.count()).then_some(arrived - 1)
    })
    .await;
    assert!(sent < 2_000);
    receiver.answer(204);
    assert_eq!(ask(&server, &endpoint, "recover", json!({})).await, 3_000 - sent);
    until_done(&server).await;
    assert!(arrivals(&receiver).iter().sorted().eq(&events));
}

#[tokio::test]
async fn a_period_is_counted_exactly_across_whole_hours_and_their_edges() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let (endpoint, _) = with_missed(&server, &receiver, 1).await;
    let middle = server.publish().await;
    let at = server.delivery_when(&middle, "SUCCEEDED", 1).await["createdAt"].take();
    server.switch(&endpoint, false).await;
    eventually(async || (jiff::Timestamp::now().as_millisecond() > millis(&at)).then_some(())).await;
    server.publish_many(2).await;
    server.switch(&endpoint, true).await;
    for (since, until, count) in [
        (json!(EVER), json!(null), 3),
        (at.clone(), json!("2999-01-01T00:00:00Z"), 2),
        (json!(EVER), at.clone(), 1),
        (json!(null), json!(EVER), 0),
    ] {
        assert_eq!(
            ask(&server, &endpoint, "recover", json!({ "since": since, "until": until, "dryRun": true })).await,
            count
        );
    }
    server
        .post(&format!("{}/recover", endpoint.path), json!({ "since": at, "until": EVER }))
        .await
        .invalid("invalid_time", json!(["until"]));
    ask(&server, &endpoint, "recover", json!({ "since": at })).await;
    until_done(&server).await;
    assert_eq!(server.deliveries("status=SKIPPED").await.len(), 1);
}

#[tokio::test]
async fn a_replay_sends_stored_events_by_todays_subscriptions_once() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let earlier = server.publish_many(1_200).await;
    server.publish_as("stock.low", "{}").await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["order.*"] })).await;
    let delivered = server.publish().await;
    server.post("/webhooks/trigger", json!({ "type": "order.paid" })).await.data(202);
    until_done(&server).await;

    server.post(&format!("{}/replay", endpoint.path), "").await.invalid("required", json!(["since"]));
    assert_eq!(
        ask(
            &server,
            &endpoint,
            "replay",
            json!({ "since": EVER, "types": ["order.step1", "stock.low"], "dryRun": true })
        )
        .await,
        400
    );
    for queued in [1_201, 0] {
        assert_eq!(ask(&server, &endpoint, "replay", json!({ "since": EVER })).await, queued);
        until_done(&server).await;
    }
    assert!(arrivals(&receiver).iter().sorted().eq(earlier.iter().chain([&delivered, &delivered])));
    assert_eq!(server.get(&format!("/events/{delivered}")).await.data(200)["deliveries"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn what_is_discarded_or_a_test_goes_in_no_bulk_send_and_only_its_own_resend_sends_it() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let event = server.publish().await;
    let delivery = server.delivery_when(&event, "RETRYING", 1).await;
    let discard = format!("/webhooks/deliveries/{}/discard", text(&delivery["id"]));
    let discarded = server.post(&discard, "").await.data(200);
    assert_eq!((&discarded["status"], &discarded["error"]), (&json!("SKIPPED"), &json!("discarded")));
    server.ping(&endpoint).await;
    server.resend(&delivery).await;
    server.delivery_when(&event, "SKIPPED", 2).await;
    assert_eq!(server.deliveries("status=skipped").await.len(), 1);

    receiver.answer(204);
    for action in ["recover", "replay"] {
        assert_eq!(ask(&server, &endpoint, action, json!({ "since": EVER })).await, 0);
    }
    server.resend(&delivery).await;
    server.delivery_when(&event, "SUCCEEDED", 3).await;
    server.post(&discard, "").await.invalid("already_delivered", json!([]));
}

#[tokio::test]
#[ignore = "needs script"]
async fn a_terminal_shows_the_count_asks_and_follows_the_progress() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let (endpoint, _) = with_missed(&server, &receiver, 1_234).await;
    let recover = format!("steel webhooks endpoints recover {}", endpoint.id);
    let refused = Ended::of(server.terminal(&recover), b"n\n").await;
    assert!(refused.out.contains("1,234") && refused.code == Some(130) && receiver.count() == 0);
    assert!(Ended::of(server.terminal(&recover), b"y\n").await.out.contains("Done."));
    receiver.request(1_234).await;
}

#[tokio::test]
async fn a_receiver_that_keeps_asking_for_pauses_is_not_fed_ahead_of_what_it_takes() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::reply(429, "Retry-After: 1\r\n", b"")).await;
    let (endpoint, _) = with_missed(&server, &receiver, 500).await;
    ask(&server, &endpoint, "recover", json!({})).await;
    receiver.request(12).await;
    assert!(server.column::<usize>("SELECT queued FROM bulk_sends")[0] <= 32);
}

#[tokio::test]
async fn what_waits_for_a_resend_is_not_also_sent_by_a_recovery() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::status(204).after(500)).await;
    let (endpoint, events) = with_missed(&server, &receiver, 40).await;
    for delivery in server.deliveries("").await {
        server.resend(&delivery).await;
    }
    ask(&server, &endpoint, "recover", json!({})).await;
    server
        .until(&format!("NOT EXISTS (SELECT 1 FROM deliveries WHERE status != {SUCCEEDED} OR resend IS NOT NULL)"))
        .await;
    assert!(arrivals(&receiver).iter().sorted().eq(&events));
}
