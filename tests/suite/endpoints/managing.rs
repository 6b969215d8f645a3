//! Managing endpoints.

use tokio::task::JoinSet;

use crate::support::api::Api;
use crate::support::stored::SKIPPED;
use crate::support::{Action, Recorder, Server, Value, json, text};

const URL: &str = "http://127.0.0.1:1/hook";

#[tokio::test]
async fn an_endpoint_is_created_listed_edited_and_removed() {
    let server = Server::start();
    let events = [" crm.deal.won", "crm.*", "CRM.deal.won"];
    let fields = json!({ "url": format!(" {URL}\n"), "events": events, "description": " ERP " });
    let created = server.post("/webhooks/endpoints", fields).await.data(201);
    let endpoint = &created["endpoint"];
    let secret = text(&created["secret"]);
    assert!(
        secret
            .strip_prefix("whsec_")
            .is_some_and(|random| random.len() == 44 && random.bytes().all(|b| b.is_ascii_alphanumeric()))
    );
    let expected = json!({
        "id": endpoint["id"], "workspaceId": server.credentials["workspaceId"], "url": URL, "description": "ERP",
        "events": ["crm.deal.won", "crm.*"], "active": true, "secretHint": format!("whsec_…{}", &secret[46..]),
        "disabledAt": null, "disabledReason": null, "failingSince": null, "lastSuccessAt": null, "lastFailureAt": null,
        "createdById": server.credentials["userId"],
        "createdAt": endpoint["createdAt"], "updatedAt": endpoint["createdAt"],
        "autoRecover": true, "retrySchedule": null, "timeoutSeconds": null, "retryClientErrors": true,
        "rateLimit": null, "maxConcurrency": null,
        "ordered": false, "signature": null, "filter": null, "template": null, "preset": null,
        "headerNames": [], "oauth2": null, "hasClientCertificate": false, "urlIsSecret": false,
    });
    assert_eq!(server.get("/webhooks/endpoints").await.data(200), json!({ "items": [expected], "nextCursor": null }));

    let path = format!("/webhooks/endpoints/{}", text(&endpoint["id"]));
    let edited = server.patch(&path, json!({ "description": null, "active": false })).await.data(200);
    assert_eq!(
        (&edited["description"], &edited["disabledReason"], &edited["url"]),
        (&Value::Null, &json!("manual"), &json!(URL))
    );
    assert_eq!(server.get(&path).await.data(200), edited);
    server.patch(&path, json!({ "secret": "0123456789abcdef" })).await.invalid("unknown_field", json!(["secret"]));

    assert_eq!(server.delete(&path).await.data(200), json!({ "id": endpoint["id"] }));
    server.get(&path).await.refused(404, "WEBHOOK_ENDPOINT_NOT_FOUND");
    assert_eq!(server.column::<String>("SELECT purpose FROM secrets"), ["key-check"]);
}

#[tokio::test]
async fn bad_fields_are_named() {
    let server = Server::start();
    for (field, value, code, path) in [
        ("events", json!([]), "required", json!(["events"])),
        ("events", json!("*"), "invalid_type", json!(["events"])),
        ("events", json!(["*", "*", "no.such"]), "unknown_event_type", json!(["events", 2])),
        ("events", json!(["crm*"]), "invalid_event_type", json!(["events", 0])),
        ("events", json!(["crm .*"]), "invalid_event_type", json!(["events", 0])),
        ("events", json!(["steel.ping"]), "reserved_event_type", json!(["events", 0])),
        ("url", json!(format!("{URL}{}", "a".repeat(2_048))), "too_long", json!(["url"])),
        ("url", json!(" "), "required", json!(["url"])),
        ("description", json!("é".repeat(201)), "too_long", json!(["description"])),
        ("active", json!("yes"), "invalid_type", json!(["active"])),
        ("secret", json!("short"), "wrong_length", json!(["secret"])),
    ] {
        let mut fields = json!({ "url": URL, "events": ["*"], "description": "é".repeat(200) });
        fields[field] = value;
        server.post("/webhooks/endpoints", fields).await.invalid(code, path);
    }
    assert_eq!(server.get("/webhooks/endpoints").await.data(200)["items"], json!([]));
}

#[tokio::test]
async fn thirty_two_parallel_creates_leave_exactly_twenty() {
    let server = Server::start();
    let create = |api: Api| async move {
        api.post("/webhooks/endpoints", json!({ "url": URL, "events": ["*"], "active": false })).await
    };
    let answers = JoinSet::from_iter(vec![server.clone(); 32].into_iter().map(create)).join_all().await;
    let refused = answers
        .iter()
        .filter(|answer| answer.status != 201)
        .map(|answer| answer.refused(409, "WEBHOOK_ENDPOINT_LIMIT_REACHED"));
    assert_eq!(refused.count(), 12);

    let first = server.get("/webhooks/endpoints?limit=15&cursor=").await.data(200);
    let rest = server.get(&format!("/webhooks/endpoints?cursor={}", text(&first["nextCursor"]))).await.data(200);
    assert_eq!((rest["items"].as_array().unwrap().len(), &rest["nextCursor"]), (5, &Value::Null));
    server.delete(&format!("/webhooks/endpoints/{}", text(&rest["items"][0]["id"]))).await.data(200);
    server.endpoint(URL).await;
}

#[tokio::test]
async fn an_event_goes_to_exactly_its_subscribers() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    for events in ["crm.deal.won", "crm.*", "crm.deal.*", "*"] {
        server.endpoint_with(json!({ "url": receiver.url, "events": [events] })).await;
    }
    for (event_type, deliveries) in
        [("crm.deal.won", 4), ("CRM.Deal.Won", 4), ("crm.later.type", 2), ("crmx.deal.won", 1), ("crm", 1)]
    {
        let receipt = server.post("/events", json!({ "type": event_type, "data": {} })).await.data(202);
        assert_eq!(
            (&receipt["deliveries"], &receipt["event"]["type"]),
            (&json!(deliveries), &json!(event_type.to_lowercase()))
        );
        let event = server.get(&format!("/events/{}", text(&receipt["event"]["id"]))).await.data(200);
        assert_eq!(event["deliveries"].as_array().unwrap().len(), deliveries);
    }
}

#[tokio::test]
async fn switching_off_or_removing_skips_a_long_queue_even_across_a_crash() {
    for reason in ["endpoint_disabled", "endpoint_deleted"] {
        let mut server = Server::start();
        let receiver = Recorder::doing(Action::Hang).await;
        let endpoint = server.endpoint(&receiver.url).await;
        server.publish_many(5_000).await;
        match reason {
            "endpoint_disabled" => server.switch(&endpoint, false).await,
            _ => server.delete(&endpoint.path).await.data(200),
        };
        server.process.kill_and_restart();
        server.until_queue_is_empty().await;
        assert_eq!(server.deliveries(&format!("endpointId={}", endpoint.id)).await[0]["error"], reason);
        assert_eq!(
            server.column::<String>("SELECT status || ':' || sum(count) FROM delivery_counts GROUP BY status"),
            [format!("{SKIPPED}:5000")]
        );
    }
}

#[tokio::test]
async fn an_attempt_in_flight_when_its_endpoint_is_switched_off_is_still_recorded() {
    for (status, outcome) in [(204, "SUCCEEDED"), (500, "SKIPPED")] {
        let server = Server::start();
        let receiver = Recorder::doing(Action::status(status).after(500)).await;
        let endpoint = server.endpoint(&receiver.url).await;
        let event = server.publish().await;
        receiver.request(1).await;
        server.switch(&endpoint, false).await;
        assert_eq!(server.delivery_when(&event, outcome, 1).await["responseStatus"], status);
    }
}
