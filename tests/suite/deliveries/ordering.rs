//! Ordered endpoints.

use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::person::Person;
use crate::support::stored::{PENDING, RETRYING, SUCCEEDED};
use crate::support::waiting::pause_at_random;
use crate::support::{Action, Recorder, Server, json, text};

const HASTY: [(&str, &str); 2] = [("STEEL_RETRY_SCHEDULE", "2ms,2ms"), ("STEEL_PROBE_INTERVAL", "2ms")];

#[tokio::test(flavor = "multi_thread")]
async fn order_holds_through_failures_pauses_recoveries_and_crashes() {
    for seed in 0..3 {
        let mut server = Server::with(&HASTY);
        let receiver = Recorder::answering(204).await;
        let accepted = Arc::new(Mutex::new(Vec::new()));
        let mut random = StdRng::seed_from_u64(seed);
        let faults = Mutex::new(StdRng::seed_from_u64(seed));
        let log = accepted.clone();
        receiver.behave(move |request| match faults.lock().random_range(0..10) {
            0..2 => Action::status(500),
            2 => Action::WriteAndClose(Vec::new()),
            delay => {
                log.lock().push(request.id().to_owned());
                Action::status(204).after(delay % 3)
            }
        });
        let endpoint = server.endpoint_having(&receiver.url, json!({ "ordered": true })).await;
        let mut events = Vec::new();
        let mut crashes = 0;
        let resume = json!({ "active": true, "sendMissed": true });
        for _ in 0..60 {
            match random.random_range(0..10) {
                0 => drop(server.switch(&endpoint, false).await),
                1..3 => drop(server.patch(&endpoint.path, &resume).await.data(200)),
                3 => {
                    server.process.kill_and_restart();
                    crashes += 1;
                }
                _ => events.extend(server.publish_many(random.random_range(1..15)).await),
            }
            pause_at_random(&mut random, 30).await;
        }
        server.patch(&endpoint.path, &resume).await.data(200);
        server.until(&format!("NOT EXISTS (SELECT 1 FROM deliveries WHERE status != {SUCCEEDED})")).await;
        let accepted = accepted.lock();
        assert!(accepted.iter().dedup().eq(&events) && accepted.len() <= events.len() + crashes, "seed {seed}");
    }
}

#[tokio::test]
async fn a_failing_delivery_holds_the_line_until_it_is_discarded_but_not_a_replay() {
    let server = Server::with(&HASTY);
    let receiver = Recorder::answering(204).await;
    receiver.behave(|request| Action::status(if request.body.contains("poison") { 500 } else { 204 }));
    let endpoint = server.endpoint_having(&receiver.url, json!({ "ordered": true })).await;
    let before = server.publish().await;
    server.publish_as("order.poison", "{}").await;
    let behind = server.publish().await;
    receiver.request(10).await;
    let poison = server.deliveries("status=RETRYING").await.remove(0);

    let replay = server.post(&format!("{}/replay", endpoint.path), json!({ "since": "2020-01-01T00:00:00Z" })).await;
    assert_eq!(replay.data(202)["queued"], 1);
    server.delivery_when(&before, "SUCCEEDED", 1).await;
    server.until(&format!("SELECT status = {SUCCEEDED} FROM deliveries WHERE replay")).await;
    let owner = Person::owner(&server.origin).await;
    assert!(
        owner.get(&format!("/ajustes/webhooks/{}", endpoint.id)).await.text.contains("A fila está parada")
            && !receiver.ids().contains(&behind)
    );

    owner.post("/atividade/nao-entregues", &[("id", text(&poison["id"])), ("action", "discard")]).await;
    server.delivery_when(&behind, "SUCCEEDED", 1).await;
}

#[tokio::test]
async fn a_line_that_is_held_for_too_long_disables_its_endpoint() {
    let server = Server::with(&[HASTY[0], HASTY[1], ("STEEL_DISABLE_AFTER", "300ms")]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "ordered": true })).await;
    server.publish_many(3).await;
    server.until_queue_is_empty().await;
    assert_eq!(server.get(&endpoint.path).await.data(200)["disabledReason"], "auto");
    assert_eq!((server.deliveries("status=SKIPPED").await.len(), receiver.ids().len()), (3, 1));
}

#[tokio::test]
async fn a_replay_does_not_wait_for_a_long_line() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "ordered": true, "rateLimit": 10 })).await;
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    server.publish_many(500).await;
    let replay = json!({ "since": "2020-01-01T00:00:00Z", "types": ["order.paid"] });
    assert_eq!(server.post(&format!("{}/replay", endpoint.path), replay).await.data(202)["queued"], 1);
    server.until(&format!("SELECT status = {SUCCEEDED} FROM deliveries WHERE replay")).await;
    assert!(receiver.count() < 250);
}

#[tokio::test]
async fn a_replay_to_a_failing_receiver_is_not_all_queued_at_once() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    server.publish_many(2_000).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "ordered": true })).await;
    server.post(&format!("{}/replay", endpoint.path), json!({ "since": "2020-01-01T00:00:00Z" })).await.data(202);
    server.until(&format!("SELECT count(*) >= 256 AND min(status) = {RETRYING} FROM deliveries")).await;
    server.ping(&endpoint).await;
    assert!(
        server.column::<usize>(&format!("SELECT count(*) FROM deliveries WHERE status IN ({PENDING}, {RETRYING})"))[0]
            < 800
    );
}

#[tokio::test]
async fn a_trigger_gets_one_attempt_and_neither_holds_the_line_nor_waits_in_it() {
    let server = Server::with(&[("STEEL_RETRY_SCHEDULE", "1h")]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "ordered": true })).await;
    let trigger = async || {
        let asked = json!({ "type": "crm.deal.won", "endpointId": endpoint.id });
        text(&server.post("/webhooks/trigger", asked).await.data(202)["event"]["id"]).to_owned()
    };
    server.delivery_when(&trigger().await, "FAILED", 1).await;
    receiver.answer(204);
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;

    receiver.answer(500);
    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    receiver.answer(204);
    server.delivery_when(&trigger().await, "SUCCEEDED", 1).await;
}
