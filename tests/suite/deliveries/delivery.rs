//! The wire format, the series of attempts, holds and health.

use crate::support::certificates::Certificate;
use crate::support::server::QUICK_RETRIES;
use crate::support::stored::SUCCEEDED;
use crate::support::{Action, Recorder, Server, Value, eventually, json, millis, text};

#[tokio::test]
async fn an_event_arrives_over_tls_signed_and_in_the_documented_form() {
    let server = Server::start();
    let receiver = Recorder::start(Some(Certificate::Valid), Action::reply(200, "", b"thanks")).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let data = r#"{"z":1,"a":9007199254740993,"p":10.50, "s":"a\u0000b"}"#;
    let event = server.publish_as("order.paid", data).await;

    let request = receiver.request(1).await;
    let delivery = server.delivery_when(&event, "SUCCEEDED", 1).await;
    let created_at = text(&delivery["createdAt"]);
    let workspace = text(&server.credentials["workspaceId"]);
    let start = format!(r#""id":"{event}","type":"order.paid","createdAt":"{created_at}""#);
    assert_eq!(request.body, format!(r#"{{{start},"workspaceId":"{workspace}","data":{data}}}"#));
    assert!(request.head.starts_with("POST /hook HTTP/1.1\r\n") && request.is_signed_by(&[&endpoint.secret]));
    assert_eq!(request.header("Content-Type"), Some("application/json"));
    assert_eq!(request.header("User-Agent"), Some("Steel-Webhooks/1.0"));
    assert_eq!((request.id(), request.header("Steel-Webhook-Test")), (event.as_str(), None));
    assert_eq!(
        request.header("Steel-Webhook-Timestamp").unwrap(),
        (millis(&delivery["lastAttemptAt"]) / 1_000).to_string()
    );
    assert!(event.strip_prefix("evt_").unwrap().bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()));
    assert_eq!(created_at.len(), "2026-10-18T12:00:00.000Z".len());

    assert_eq!((&delivery["requestBody"], &delivery["responseBody"]), (&json!(request.body), &json!("thanks")));
    assert_eq!(
        (&delivery["responseStatus"], &delivery["error"], &delivery["nextAttemptAt"]),
        (&json!(200), &Value::Null, &Value::Null)
    );
    assert!(server.get(&format!("/events/{event}")).await.text.contains(&request.body));
}

#[tokio::test]
async fn any_other_status_gets_six_attempts_and_a_redirect_is_not_followed() {
    let elsewhere = Recorder::answering(200).await;
    for status in [301, 401, 404, 500] {
        let server = Server::with(&[QUICK_RETRIES]);
        let receiver = Recorder::doing(Action::reply(status, &format!("Location: {}\r\n", elsewhere.url), b"no")).await;
        server.endpoint(&receiver.url).await;
        let event = server.publish().await;
        let delivery = server.delivery_when(&event, "FAILED", 6).await;
        assert_eq!((&delivery["error"], &delivery["nextAttemptAt"]), (&json!(format!("http_{status}")), &Value::Null));
        let log = delivery["attemptLog"].as_array().unwrap();
        assert!(
            log.len() == 6
                && log.iter().all(|attempt| attempt["responseStatus"] == status && attempt["responseBody"] == "no")
        );
        assert!(log.windows(2).all(|pair| millis(&pair[1]["attemptedAt"]) - millis(&pair[0]["attemptedAt"]) >= 20));
        assert_eq!((receiver.count(), receiver.ids()), (6, [event].into()));
    }
    assert_eq!(elsewhere.count(), 0);
}

#[tokio::test]
async fn the_first_wait_is_a_minute_stretched_by_up_to_a_tenth() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    server.endpoint(&receiver.url).await;
    server.publish_many(30).await;
    let retrying =
        eventually(async || Some(server.deliveries("status=RETRYING").await).filter(|found| found.len() == 30)).await;
    let wait = |delivery: &Value| {
        millis(&delivery["nextAttemptAt"])
            - millis(&delivery["lastAttemptAt"])
            - delivery["durationMs"].as_i64().unwrap()
    };
    let waits: Vec<_> = retrying.iter().map(wait).collect();
    assert!(
        waits.iter().all(|wait| (60_000..=66_000).contains(wait)) && waits.iter().any(|wait| *wait != waits[0]),
        "{waits:?}"
    );
}

#[tokio::test]
async fn a_retry_goes_to_the_current_url_with_the_current_secret() {
    let server = Server::with(&[("STEEL_RETRY_SCHEDULE", &["100ms"; 300].join(","))]);
    let old = Recorder::answering(500).await;
    let new = Recorder::answering(204).await;
    let endpoint = server.endpoint(&old.url).await;
    server.publish().await;
    old.request(1).await;
    let rotated = server.post(&format!("{}/secret", endpoint.path), json!({ "overlapSeconds": 0 })).await.data(200);
    server.patch(&endpoint.path, json!({ "url": new.url })).await.data(200);
    assert!(new.request(1).await.is_signed_by(&[text(&rotated["secret"])]));
}

#[tokio::test]
async fn retry_after_holds_the_whole_endpoint_for_that_long() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::doing(Action::reply(429, "Retry-After: 2\r\n", b"")).await;
    server.endpoint(&receiver.url).await;
    let first = server.publish().await;
    let refused_at = millis(&server.delivery_when(&first, "RETRYING", 1).await["lastAttemptAt"]);
    receiver.answer(204);
    let second = server.publish().await;
    for (event, attempts) in [(first, 2), (second, 1)] {
        assert!(
            millis(&server.delivery_when(&event, "SUCCEEDED", attempts).await["lastAttemptAt"]) >= refused_at + 2_000
        );
    }
}

#[tokio::test]
async fn a_hold_is_capped_survives_a_restart_and_ends_when_a_person_shows_it_is_over() {
    for ending in ["ping", "resend", "new url", "switching on"] {
        let mut server = Server::with(&[QUICK_RETRIES]);
        let receiver = Recorder::doing(Action::reply(503, "Retry-After: Fri, 31 Dec 2100 23:59:59 GMT\r\n", b"")).await;
        let endpoint = server.endpoint(&receiver.url).await;
        let held = server.delivery_when(&server.publish().await, "RETRYING", 1).await;
        assert_eq!(
            millis(&held["nextAttemptAt"]) - millis(&held["lastAttemptAt"]) - held["durationMs"].as_i64().unwrap(),
            3_600_000
        );
        server.process.kill_and_restart();
        let mut waiting = server.publish().await;
        assert_eq!(server.ping(&endpoint).await["responseStatus"], 503);
        assert_eq!(server.delivery_when(&waiting, "PENDING", 0).await["nextAttemptAt"], held["nextAttemptAt"]);

        receiver.answer(204);
        match ending {
            "ping" => drop(server.ping(&endpoint).await),
            "resend" => server.resend(&held).await,
            "new url" => drop(server.patch(&endpoint.path, json!({ "url": format!("{}2", receiver.url) })).await),
            _ => {
                server.switch(&endpoint, false).await;
                server.switch(&endpoint, true).await;
                waiting = server.publish().await;
            }
        }
        server.delivery_when(&waiting, "SUCCEEDED", 1).await;
    }
}

#[tokio::test]
async fn health_follows_real_deliveries_and_ignores_pings() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let health = async || server.get(&endpoint.path).await.data(200);
    server.ping(&endpoint).await;
    assert_eq!(health().await["failingSince"], Value::Null);

    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    let since = health().await["failingSince"].clone();
    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    receiver.answer(204);
    server.ping(&endpoint).await;
    let failing = health().await;
    assert!(
        failing["failingSince"] == since
            && millis(&failing["lastFailureAt"]) > millis(&since)
            && failing["lastSuccessAt"].is_null()
    );

    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    let healthy = health().await;
    assert!(healthy["failingSince"].is_null() && healthy["lastSuccessAt"].is_string());

    receiver.answer(500);
    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    let moved = server.patch(&endpoint.path, json!({ "url": format!("{}2", receiver.url) })).await.data(200);
    assert_eq!(moved["failingSince"], Value::Null);
}

#[tokio::test]
async fn an_endpoint_is_disabled_when_attempts_run_out_after_failing_for_long_and_never_by_time_alone() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    server.delivery_when(&server.publish().await, "FAILED", 6).await;
    server.database().execute("UPDATE endpoints SET failing_since = failing_since - 72 * 3600000", []).unwrap();
    server.ping(&endpoint).await;
    assert_eq!(server.get(&endpoint.path).await.data(200)["active"], true);

    server.delivery_when(&server.publish().await, "FAILED", 6).await;
    let disabled = server.get(&endpoint.path).await.data(200);
    assert_eq!((&disabled["active"], &disabled["disabledReason"]), (&json!(false), &json!("auto")));
    assert_eq!(server.delivery_when(&server.publish().await, "SKIPPED", 0).await["error"], "endpoint_disabled");
    assert!(server.process.log().contains("disabled after failing since"));
    assert_eq!(server.column::<String>("SELECT action FROM audit_entries WHERE user IS NULL"), ["endpoint.disabled"]);

    let enabled = server.switch(&endpoint, true).await;
    assert!(["failingSince", "disabledAt", "disabledReason"].iter().all(|field| enabled[field].is_null()));
}

#[tokio::test]
async fn a_backlog_larger_than_memory_arrives_whole_and_once() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    let mut events = server.publish_many(3_000).await;
    let large = format!(r#"{{"pad":"{}"}}"#, "x".repeat(1_000_000));
    for _ in 0..12 {
        events.push(server.publish_as("order.large", &large).await);
    }
    eventually(async || (receiver.count() >= events.len()).then_some(())).await;
    server.until_queue_is_empty().await;
    assert_eq!((receiver.count(), receiver.ids()), (events.len(), events.into_iter().collect()));
    assert_eq!(
        server.column::<String>("SELECT status || ':' || sum(count) FROM delivery_counts GROUP BY status"),
        [format!("{SUCCEEDED}:3012")]
    );
}

#[tokio::test]
async fn an_endpoint_that_hangs_gets_few_connections_times_out_and_slows_no_other() {
    let server = Server::start();
    let dead = Recorder::doing(Action::Hang).await;
    let healthy = Recorder::answering(204).await;
    let dead_endpoint = server.endpoint(&dead.url).await;
    server.endpoint(&healthy.url).await;
    server.publish_many(200).await;
    healthy.request(200).await;
    assert_eq!(dead.count(), 2);

    let query = format!("endpointId={}&status=RETRYING", dead_endpoint.id);
    let timed_out = eventually(async || server.deliveries(&query).await.pop()).await;
    assert!(timed_out["error"] == "timeout" && timed_out["durationMs"].as_u64() >= Some(10_000), "{timed_out}");
    assert_eq!(healthy.count(), 200);
}
