//! Resends and pings.

use crate::support::server::QUICK_RETRIES;
use crate::support::{Action, Recorder, Server, Value, json, millis, text};

#[tokio::test]
async fn each_resend_is_one_more_attempt_and_a_success_stays_one() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(500).await;
    server.endpoint(&receiver.url).await;
    let event = server.publish().await;
    let delivery = server.delivery_when(&event, "FAILED", 6).await;
    for (status, outcome, attempts) in
        [(500, "FAILED", 7), (204, "SUCCEEDED", 8), (204, "SUCCEEDED", 9), (500, "SUCCEEDED", 10)]
    {
        receiver.answer(status);
        server.resend(&delivery).await;
        let resent = server.delivery_when(&event, outcome, attempts).await;
        assert_eq!(resent["error"].is_null(), outcome == "SUCCEEDED");
    }
    assert_eq!((receiver.count(), receiver.ids()), (10, [event].into()));
}

#[tokio::test]
async fn a_failed_resend_leaves_the_series_as_it_was() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    server.endpoint(&receiver.url).await;
    let event = server.publish().await;
    let before = server.delivery_when(&event, "RETRYING", 1).await;
    server.resend(&before).await;
    assert_eq!(server.delivery_when(&event, "RETRYING", 2).await["nextAttemptAt"], before["nextAttemptAt"]);
}

#[tokio::test]
async fn a_resend_waits_for_the_attempt_in_flight_and_takes_none_of_the_six() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::doing(Action::status(500).after(150)).await;
    server.endpoint(&receiver.url).await;
    let event = server.publish().await;
    receiver.request(1).await;
    server.resend(&server.deliveries("").await[0]).await;
    let delivery = server.delivery_when(&event, "FAILED", 7).await;
    let end = |attempt: &Value| millis(&attempt["attemptedAt"]) + attempt["durationMs"].as_i64().unwrap();
    assert!(
        delivery["attemptLog"]
            .as_array()
            .unwrap()
            .windows(2)
            .all(|pair| end(&pair[0]) <= millis(&pair[1]["attemptedAt"]))
    );
}

#[tokio::test]
async fn a_resend_that_was_accepted_survives_a_crash() {
    let mut server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    let event = server.publish().await;
    let delivery = server.delivery_when(&event, "SUCCEEDED", 1).await;
    receiver.behave(|_| Action::Hang);
    server.resend(&delivery).await;
    receiver.request(2).await;
    receiver.answer(204);
    server.process.kill_and_restart();
    server.delivery_when(&event, "SUCCEEDED", 2).await;
}

#[tokio::test]
async fn a_resend_reaches_a_disabled_endpoint_but_not_a_removed_one() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["*"], "active": false })).await;
    let event = server.publish().await;
    let delivery = server.delivery_when(&event, "SKIPPED", 0).await;
    server.resend(&delivery).await;
    server.delivery_when(&event, "SUCCEEDED", 1).await;
    server.delete(&endpoint.path).await.data(200);
    server
        .post(&format!("/webhooks/deliveries/{}/retry", text(&delivery["id"])), "")
        .await
        .refused(404, "WEBHOOK_ENDPOINT_NOT_FOUND");
}

#[tokio::test]
async fn a_ping_is_one_logged_attempt_to_one_endpoint_even_a_disabled_one() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(500).await;
    let other = Recorder::answering(204).await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["crm.*"], "active": false })).await;
    server.endpoint(&other.url).await;
    let delivery = server.ping(&endpoint).await;
    assert_eq!(
        (&delivery["status"], &delivery["attempts"], &delivery["error"]),
        (&json!("FAILED"), &json!(1), &json!("http_500"))
    );
    assert_eq!(server.deliveries("").await, [delivery]);

    let request = receiver.request(1).await;
    let body: Value = serde_json::from_str(&request.body).unwrap();
    assert!(
        body["type"] == "steel.ping"
            && body["data"]["message"].is_string()
            && request.is_signed_by(&[&endpoint.secret])
    );
    assert_eq!((request.header("Steel-Webhook-Test"), other.count()), (Some("true"), 0));
}

#[tokio::test]
async fn resends_that_hang_do_not_hold_up_new_events() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    let old = server.publish_many(20).await;
    server.until_queue_is_empty().await;
    receiver.behave(
        move |request| if old.iter().any(|id| id == request.id()) { Action::Hang } else { Action::status(204) },
    );
    for delivery in server.deliveries("").await {
        server.resend(&delivery).await;
    }
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    assert!(server.deliveries("").await.iter().all(|delivery| delivery["attempts"] == 1), "it waited for a time-out");
}
