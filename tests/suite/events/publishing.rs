//! Idempotency and batches.

use reqwest::Method;
use tokio::task::JoinSet;

use crate::support::api::{Answer, Api};
use crate::support::{Recorder, Server, Value, json};

fn keyed(key: &str, amount: u32) -> Value {
    json!({ "type": "order.paid", "data": { "amount": amount }, "idempotencyKey": key })
}

#[tokio::test]
async fn sixteen_parallel_publishes_with_one_key_make_one_event_and_the_key_outlasts_a_crash() {
    let mut server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    let publish = |api: Api| async move { api.post("/events", keyed("k", 1)).await.data(202) };
    let receipts = JoinSet::from_iter(vec![server.clone(); 16].into_iter().map(publish)).join_all().await;
    assert!(receipts.iter().all(|receipt| receipt["event"] == receipts[0]["event"] && receipt["deliveries"] == 1));
    assert_eq!(receipts.iter().filter(|receipt| receipt["duplicate"] == false).count(), 1);

    server.process.kill_and_restart();
    assert_eq!(
        publish(server.clone()).await,
        json!({ "event": receipts[0]["event"], "deliveries": 1, "duplicate": true })
    );
    assert_eq!(server.deliveries("").await.len(), 1);
}

#[tokio::test]
async fn a_key_with_other_content_is_a_conflict_but_other_spacing_is_not() {
    let server = Server::start();
    server.post("/events", keyed("k", 1)).await.data(202);
    assert_eq!(server.post("/events", format!("{:#}", keyed("k", 1))).await.data(202)["duplicate"], true);
    server.post("/events", keyed("k", 2)).await.refused(409, "IDEMPOTENCY_CONFLICT");
    server
        .post("/events", keyed("k", 1).to_string().replace("paid", "sent"))
        .await
        .refused(409, "IDEMPOTENCY_CONFLICT");
}

#[tokio::test]
async fn the_key_may_come_as_a_header_but_is_never_ignored() {
    let server = Server::start();
    let send = async |path, body: Value| {
        Answer::to(server.request(Method::POST, path).header("Idempotency-Key", "k").body(body.to_string())).await
    };
    send("/events", json!({ "type": "order.paid", "data": { "amount": 1 } })).await.data(202);
    assert_eq!(send("/events", keyed("k", 1)).await.data(202)["duplicate"], true);
    send("/events", keyed("other", 1)).await.invalid("conflicting_keys", json!(["idempotencyKey"]));
    let latin1 = server.request(Method::POST, "/events").header("Idempotency-Key", &b"pedido-\xe9"[..]);
    Answer::to(latin1.body(r#"{"type":"a.b","data":{}}"#)).await.invalid("invalid_encoding", json!(["idempotencyKey"]));
    send("/events/batch", json!({ "events": [keyed("b", 1)] })).await.invalid("header_not_allowed", json!([]));
}

#[tokio::test]
async fn a_batch_is_all_or_nothing_and_its_refusal_harms_no_other_write() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    let mut calls = JoinSet::new();
    for (number, api) in vec![server.clone(); 40].into_iter().enumerate() {
        calls.spawn(async move {
            let key = format!("k{number}");
            let batch = json!({ "events": [{ "type": "never.seen", "data": {} }, keyed(&key, 1), keyed(&key, 2)] });
            let answer = api.post("/events/batch", batch).await;
            assert_eq!(
                answer.refused(409, "IDEMPOTENCY_CONFLICT").json["error"]["details"][0]["path"],
                json!(["events", 2, "idempotencyKey"])
            );
            let items = api
                .post("/events/batch", json!({ "events": [keyed(&key, 3), keyed(&key, 3)] }))
                .await
                .data(202)["items"]
                .take();
            assert!(
                items[0]["duplicate"] == false
                    && items[1]["duplicate"] == true
                    && items[0]["event"] == items[1]["event"]
            );
        });
    }
    calls.join_all().await;
    server.until_queue_is_empty().await;
    assert_eq!((receiver.count(), server.column::<i64>("SELECT sum(count) FROM delivery_counts")), (40, vec![40]));
    server.get("/webhooks/events/never.seen").await.refused(404, "RESOURCE_NOT_FOUND");
}
