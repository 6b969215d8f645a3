//! A filter that cannot decide.

use crate::support::person::Person;
use crate::support::{Recorder, Server, json, text};

/// It errs on a total that is text.
const FILTER: &str = "data.total > 1000";
const MENDED: &str = "data.total | int > 1000";

#[tokio::test]
async fn looking_inside_what_is_missing_says_no() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint_having(&receiver.url, json!({ "filter": "data.customer.id == 42" })).await;
    for (data, deliveries) in
        [(json!({}), 0), (json!({ "customer": null }), 0), (json!({ "customer": { "id": 42 } }), 1)]
    {
        let receipt = server.post("/events", json!({ "type": "order.paid", "data": data })).await.data(202);
        assert_eq!(receipt["deliveries"], deliveries, "{data}");
    }
}

#[tokio::test]
async fn an_error_sends_nothing_is_told_and_leaves_health_and_the_line_alone() {
    for active in [true, false] {
        let server = Server::with(&[("STEEL_ALERT_AFTER", "100ms")]);
        let receiver = Recorder::answering(204).await;
        let options = json!({ "filter": FILTER, "ordered": true, "active": active });
        let endpoint = server.endpoint_having(&receiver.url, options).await;
        let erring = server.publish_as("order.paid", r#"{"total":"5"}"#).await;
        let delivery = server.delivery_when(&erring, "FAILED", 0).await;
        assert!(text(&delivery["error"]).starts_with("filter_error: ") && delivery["owed"] == false, "{delivery}");

        server.until("SELECT count(*) = 1 FROM alerts").await;
        let alerts = Person::owner(&server.origin).await.get("/ajustes/alertas").await.text;
        assert!(alerts.contains("falhou de vez") && alerts.contains("O filtro deu erro"));
        assert!(server.switch(&endpoint, true).await["failingSince"].is_null());
        let next = server.publish_as("order.paid", r#"{"total":5000}"#).await;
        server.delivery_when(&next, "SUCCEEDED", 1).await;
        assert_eq!(receiver.count(), 1);
    }
}

#[tokio::test]
async fn every_way_of_sending_it_later_asks_the_filter_again() {
    for way in ["resend", "recover", "replay", "sendMissed"] {
        let server = Server::start();
        let receiver = Recorder::answering(204).await;
        let endpoint = server.endpoint_having(&receiver.url, json!({ "filter": FILTER })).await;
        let unwanted = server.publish_as("order.paid", r#"{"total":"5"}"#).await;
        let wanted = server.publish_as("order.paid", r#"{"total":"5000"}"#).await;
        let send_again = async |since: &str| match way {
            "resend" => {
                for delivery in server.deliveries("").await {
                    server.resend(&delivery).await;
                }
            }
            "sendMissed" => drop(server.patch(&endpoint.path, json!({ "sendMissed": true })).await.data(200)),
            _ => drop(server.post(&format!("{}/{way}", endpoint.path), json!({ "since": since })).await.data(202)),
        };

        send_again("2020-01-01T00:00:00Z").await;
        server.until("NOT EXISTS (SELECT 1 FROM bulk_sends WHERE ended_at IS NULL)").await;
        assert_eq!((server.deliveries("status=FAILED").await.len(), receiver.count()), (2, 0), "{way}");

        server.patch(&endpoint.path, json!({ "filter": MENDED })).await.data(200);
        send_again("2021-01-01T00:00:00Z").await;
        assert!(server.delivery_when(&wanted, "SUCCEEDED", 1).await["error"].is_null());
        assert_eq!(server.delivery_when(&unwanted, "SKIPPED", 0).await["error"], "filtered");
        assert_eq!((server.deliveries("status=SKIPPED").await.len(), receiver.count()), (1, 1), "{way}");
        let dead_letters = server.post(&format!("{}/recover", endpoint.path), json!({ "dryRun": true })).await;
        assert_eq!(dead_letters.data(202)["queued"], 0);
    }
}

#[tokio::test]
async fn a_replay_records_an_event_on_which_a_newer_filter_errs() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let event = server.publish_as("order.paid", r#"{"total":"5"}"#).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "filter": FILTER })).await;
    server.post(&format!("{}/replay", endpoint.path), json!({ "since": "2020-01-01T00:00:00Z" })).await.data(202);
    server.until("EXISTS (SELECT 1 FROM deliveries)").await;
    assert!(text(&server.delivery_when(&event, "FAILED", 0).await["error"]).starts_with("filter_error: "));
    assert_eq!(receiver.count(), 0);
}

#[tokio::test]
async fn the_page_says_what_came_of_a_resend() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "filter": FILTER })).await;
    let event = server.publish_as("order.paid", r#"{"total":"5000"}"#).await;
    let delivery = server.delivery_when(&event, "FAILED", 0).await;
    let owner = Person::owner(&server.origin).await;
    let resend = async || {
        let answer = owner.post(&format!("/atividade/entregas/{}/reenviar", text(&delivery["id"])), &[]).await;
        owner.get(answer.header("location")).await.text
    };
    let page = resend().await;
    assert!(page.contains("Nada foi reenviado") && page.contains("comparar um número com um texto"));
    server.patch(&endpoint.path, json!({ "filter": MENDED })).await.data(200);
    let page = resend().await;
    assert!(page.contains("Reenvio entregue") && !page.contains("deu erro"));
}
