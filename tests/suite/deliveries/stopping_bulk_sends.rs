//! Stopping a recovery or a replay.

use crate::support::person::Person;
use crate::support::server::{Endpoint, QUICK_RETRIES};
use crate::support::stored::{FAILED, PENDING, PUBLISHED, SUCCEEDED};
use crate::support::{Action, Recorder, Server, Value, json, text};

async fn replay(server: &Server, endpoint: &Endpoint, types: &str) {
    let asked = json!({ "since": "2020-01-01T00:00:00Z", "types": [types] });
    assert_ne!(server.post(&format!("{}/replay", endpoint.path), asked).await.data(202)["queued"], 0);
}

async fn sends(server: &Server, endpoint: &Endpoint) -> Vec<Value> {
    server.get(&format!("{}/bulk-sends", endpoint.path)).await.data(200)["items"].as_array().unwrap().clone()
}

#[tokio::test]
async fn stopping_takes_back_what_is_queued_and_progress_counts_what_was_sent() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "active": false, "rateLimit": 0.01 })).await;
    server.publish_many(5).await;
    server.patch(&endpoint.path, json!({ "active": true, "sendMissed": true })).await.data(200);
    server.until_count_with_status(SUCCEEDED, 1).await;
    let send = sends(&server, &endpoint).await.remove(0);
    assert_eq!((&send["queued"], &send["total"]), (&json!(1), &json!(5)));

    let stop = format!("/ajustes/webhooks/{}/cancelar", endpoint.id);
    Person::owner(&server.origin).await.post(&stop, &[("send", text(&send["id"]))]).await;
    assert_eq!((server.deliveries("status=SKIPPED").await.len(), sends(&server, &endpoint).await.len()), (4, 0));
    server.patch(&endpoint.path, json!({ "rateLimit": null })).await.data(200);
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    assert_eq!(receiver.count(), 2);
}

#[tokio::test]
async fn stopping_one_send_leaves_the_others_and_what_is_owed() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(500).await;
    server.publish_many(60).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let unrelated = server.publish_as("stock.low", "{}").await;
    let taken = server.publish_as("user.new", "{}").await;
    server.until_count_with_status(FAILED, 2).await;

    // The ping takes the only turn, so what the replays queue stays queued.
    server.patch(&endpoint.path, json!({ "rateLimit": 0.01 })).await.data(200);
    server.ping(&endpoint).await;
    for types in ["user.new", "order.step0", "order.step1"] {
        replay(&server, &endpoint, types).await;
    }
    server.delivery_when(&taken, "PENDING", 6).await;
    for send in &sends(&server, &endpoint).await[..2] {
        let stop = format!("steel webhooks endpoints cancel {} --send {}", endpoint.id, text(&send["id"]));
        assert_eq!(server.run(&stop).await.json()["items"][0]["id"], send["id"]);
    }
    assert_eq!(server.delivery_when(&taken, "FAILED", 6).await["owed"], true);

    let elsewhere = Recorder::answering(204).await;
    server.patch(&endpoint.path, json!({ "url": elsewhere.url, "rateLimit": null })).await.data(200);
    server
        .until(&format!(
            "SELECT count(*) = 22 AND min(status = {SUCCEEDED}) FROM deliveries WHERE origin = {PUBLISHED}"
        ))
        .await;
    assert!(elsewhere.ids().contains(&unrelated) && elsewhere.count() == 22);
}

#[tokio::test]
async fn a_send_that_overlaps_a_stopped_one_still_sends_all_that_it_selected() {
    for action in ["recover", "replay"] {
        let server = Server::start();
        let receiver = Recorder::answering(204).await;
        let endpoint = server.endpoint_having(&receiver.url, json!({ "active": false, "rateLimit": 0.01 })).await;
        let events = server.publish_many(6).await;
        server.switch(&endpoint, true).await;
        // The ping takes the only turn.
        server.ping(&endpoint).await;
        replay(&server, &endpoint, "order.step0").await;
        server.until_count_with_status(PENDING, 2).await;
        server.post(&format!("{}/{action}", endpoint.path), json!({ "since": "2021-01-01T00:00:00Z" })).await.data(202);
        server.until_count_with_status(PENDING, 6).await;

        let page = Person::owner(&server.origin).await.get(&format!("/ajustes/webhooks/{}", endpoint.id)).await.text;
        let first = sends(&server, &endpoint).await.remove(0);
        assert!(first["types"] == json!(["order.step0"]) && page.contains("<code>order.step0</code> "));
        server.delete(&format!("{}/bulk-sends/{}", endpoint.path, text(&first["id"]))).await.data(200);
        assert_eq!(sends(&server, &endpoint).await[0]["total"], 6);
        server.patch(&endpoint.path, json!({ "rateLimit": null })).await.data(200);
        server.until(&format!("SELECT min(status = {SUCCEEDED}) FROM deliveries WHERE origin = {PUBLISHED}")).await;
        assert!(events.iter().all(|event| receiver.ids().contains(event)) && receiver.count() == 7, "{action}");
    }
}

#[tokio::test]
async fn a_replay_that_is_in_flight_when_it_is_stopped_stays_in_the_log() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::status(204).after(1_500)).await;
    let events = server.publish_many(30).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "maxConcurrency": 1 })).await;
    replay(&server, &endpoint, "*").await;
    receiver.request(1).await;
    server.delete(&format!("{}/bulk-sends", endpoint.path)).await.data(200);

    server.until(&format!("SELECT count(*) = 1 AND min(status) = {SUCCEEDED} FROM deliveries")).await;
    server.delivery_when(&events[0], "SUCCEEDED", 1).await;
    // One goes at a time, so any other of the replay would have gone before this.
    receiver.answer(204);
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    assert_eq!(receiver.count(), 2);
}

#[tokio::test]
async fn a_recovery_does_not_pour_a_replay_into_an_ordered_endpoints_queue() {
    let server = Server::start();
    let receiver = Recorder::answering(400).await;
    server.publish_many(3_000).await;
    let options = json!({ "ordered": true, "retryClientErrors": false, "rateLimit": 20 });
    let endpoint = server.endpoint_having(&receiver.url, options).await;
    let refused = server.publish_as("stock.low", "{}").await;
    server.delivery_when(&refused, "FAILED", 1).await;

    receiver.answer(204);
    replay(&server, &endpoint, "order.*").await;
    server.post(&format!("{}/recover", endpoint.path), "").await.data(202);
    server.delivery_when(&refused, "SUCCEEDED", 2).await;
    assert!(server.column::<usize>("SELECT count(*) FROM deliveries")[0] < 1_000);
}
