//! An endpoint's own rate, concurrency, schedule and time-out.

use crate::support::{Action, Recorder, Server, json, millis};

#[tokio::test]
async fn no_second_has_more_requests_than_the_rate_and_waiting_costs_no_attempt() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "rateLimit": 10 })).await;
    let events = server.publish_many(20).await;
    let first = server.delivery_when(&events[0], "SUCCEEDED", 1).await;
    server.resend(&first).await;
    server.ping(&endpoint).await;
    server.until("SELECT count(*) = 22 FROM attempts").await;
    let gaps =
        server.column::<i64>("SELECT started_at - lag(started_at, 10, 0) OVER (ORDER BY started_at) FROM attempts");
    // An attempt reads the clock a little after its turn came.
    assert!(gaps.iter().all(|gap| *gap >= 950), "{gaps:?}");
    assert_eq!(receiver.count(), 22);
}

#[tokio::test]
async fn no_more_are_in_flight_than_allowed() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::status(204).after(50)).await;
    server.endpoint_having(&receiver.url, json!({ "maxConcurrency": 2 })).await;
    server.publish_many(20).await;
    for delivery in server.deliveries("").await.iter().take(5) {
        server.resend(delivery).await;
    }
    server.until_queue_is_empty().await;
    let overlaps = "SELECT max((
                        SELECT count(*) FROM attempts b WHERE a.started_at BETWEEN b.started_at AND b.started_at + 45
                    ))
                    FROM attempts a";
    assert_eq!(server.column::<u32>(overlaps), [2]);
}

#[tokio::test]
async fn an_endpoint_has_its_own_schedule_time_out_and_final_errors() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::Hang).await;
    let options =
        json!({ "retrySchedule": [1], "timeoutSeconds": 1, "retryClientErrors": false, "autoRecover": false });
    let endpoint = server.endpoint_having(&receiver.url, options).await;
    let log = server.delivery_when(&server.publish().await, "FAILED", 2).await["attemptLog"].take();
    assert!(log[0]["error"] == "timeout" && (1_000..5_000).contains(&log[0]["durationMs"].as_u64().unwrap()));
    assert!(millis(&log[1]["attemptedAt"]) - millis(&log[0]["attemptedAt"]) >= 2_000);

    for (status, attempts) in [(404, 1), (408, 2), (429, 2), (500, 2)] {
        receiver.answer(status);
        server.delivery_when(&server.publish().await, "FAILED", attempts).await;
    }
    receiver.answer(404);
    server.patch(&endpoint.path, json!({ "retrySchedule": null, "retryClientErrors": null })).await.data(200);
    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
}
