//! Who may call what.

use std::collections::BTreeSet;

use reqwest::Method;
use steel_webhooks::domain::identity::access::Role;
use steel_webhooks::domain::identity::token::TokenKind;

use crate::support::api::{Answer, Api};
use crate::support::{Recorder, Server, json, millis, text};

#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nobody,
    AnyMember,
    FeedReader,
    AdminReading,
    AdminWriting,
    Publisher,
}
use Needs::*;

const EVENT: &str = r#"{"type":"a.b","data":{}}"#;

/// In an order in which the owner's calls all succeed.
const ROUTES: &[(&str, &str, Needs, &str)] = &[
    ("POST", "/events", Publisher, EVENT),
    ("POST", "/events/batch", Publisher, r#"{"events":[{"type":"a.b","data":{}}]}"#),
    ("GET", "/events", FeedReader, ""),
    ("GET", "/events/search", AdminReading, ""),
    ("POST", "/events/erasures", AdminWriting, r#"{"text":"nobody@example.com"}"#),
    ("GET", "/events/erasures/{id}", AdminReading, ""),
    ("POST", "/events/erasures/{id}/confirm", AdminWriting, ""),
    ("POST", "/webhooks/trigger", AdminWriting, r#"{"type":"crm.deal.won"}"#),
    ("POST", "/webhooks/preview", AdminWriting, ""),
    ("GET", "/webhooks/listen", AdminReading, ""),
    ("POST", "/auth/device", Nobody, ""),
    ("POST", "/auth/device/token", Nobody, ""),
    ("GET", "/events/{id}", AdminReading, ""),
    ("POST", "/events/{id}/send", AdminWriting, r#"{"endpointId":"{spare}"}"#),
    ("GET", "/webhooks/events", AnyMember, ""),
    ("GET", "/webhooks/events/{type}", AnyMember, ""),
    ("DELETE", "/webhooks/events/{type}", AdminWriting, ""),
    ("PUT", "/webhooks/events/{type}", AdminWriting, "{}"),
    ("GET", "/webhooks/deliveries", AdminReading, ""),
    ("GET", "/webhooks/deliveries/{id}", AdminReading, ""),
    ("POST", "/webhooks/deliveries/{id}/retry", AdminWriting, ""),
    ("POST", "/webhooks/deliveries/{id}/discard", AdminWriting, ""),
    ("GET", "/webhooks/endpoints", AdminReading, ""),
    ("POST", "/webhooks/endpoints", AdminWriting, r#"{"url":"http://127.0.0.1:1/","events":["none.*"]}"#),
    ("GET", "/webhooks/endpoints/{id}", AdminReading, ""),
    ("PATCH", "/webhooks/endpoints/{id}", AdminWriting, r#"{"description":"x"}"#),
    ("POST", "/webhooks/endpoints/{id}/test", AdminWriting, ""),
    ("GET", "/webhooks/endpoints/{id}/secret", AdminWriting, ""),
    ("POST", "/webhooks/endpoints/{id}/secret", AdminWriting, ""),
    ("POST", "/webhooks/endpoints/{id}/recover", AdminWriting, ""),
    ("POST", "/webhooks/endpoints/{id}/replay", AdminWriting, r#"{"since":"2020-01-01T00:00:00Z"}"#),
    ("GET", "/webhooks/endpoints/{id}/bulk-sends", AdminReading, ""),
    ("DELETE", "/webhooks/endpoints/{id}/bulk-sends", AdminWriting, ""),
    ("DELETE", "/webhooks/endpoints/{id}/bulk-sends/{bulkId}", AdminWriting, ""),
    ("DELETE", "/webhooks/endpoints/{id}", AdminWriting, ""),
    ("DELETE", "/events/{id}", AdminWriting, ""),
    ("GET", "/me", AnyMember, ""),
    ("DELETE", "/auth/token", AnyMember, ""),
];

#[test]
fn the_table_covers_every_route() {
    let served: BTreeSet<_> =
        steel_webhooks::api::routes().iter().map(|route| (route.method.to_string(), route.path)).collect();
    assert_eq!(served, ROUTES.iter().map(|(method, path, ..)| (method.to_string(), *path)).collect());
}

#[tokio::test]
async fn every_route_refuses_no_token_a_weak_role_or_scope_and_another_workspace() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let event = server.publish_as("private.thing", "{}").await;
    let delivery = text(&server.delivery_when(&event, "RETRYING", 1).await["id"]).to_owned();
    let spare = server.endpoint_with(json!({ "url": receiver.url, "events": ["none.*"] })).await;
    let counted = server.post("/events/erasures", json!({ "text": "nobody@example.com", "dryRun": true })).await;
    let erasure = text(&counted.data(202)["id"]).to_owned();

    let nobody = Api::new(server.origin.clone(), None);
    let expired = server.newcomer(Some(Role::Admin), TokenKind::Write, 0).await;
    let member = server.newcomer(Some(Role::Member), TokenKind::Write, 1).await;
    let reader = server.newcomer(Some(Role::Admin), TokenKind::Read, 1).await;
    let stranger = server.newcomer(None, TokenKind::Write, 1).await;
    let key = server.with_token(text(&server.credentials["publishKey"]));

    let feed_key = server.newcomer(Some(Role::Admin), TokenKind::Feed, 1).await;

    for &(method, pattern, needs, body) in ROUTES.iter().filter(|route| route.2 != Nobody) {
        let (id, not_found) = match pattern {
            _ if pattern.starts_with("/webhooks/endpoints") => (&endpoint.id, "WEBHOOK_ENDPOINT_NOT_FOUND"),
            _ if pattern.starts_with("/webhooks/deliveries") => (&delivery, "WEBHOOK_DELIVERY_NOT_FOUND"),
            _ if pattern.starts_with("/events/erasures") => (&erasure, "RESOURCE_NOT_FOUND"),
            _ => (&event, "RESOURCE_NOT_FOUND"),
        };
        let path =
            pattern.replace("{id}", id).replace("{type}", "private.thing").replace("{bulkId}", "blk_00000000001");
        let path = path.replace("/search", &format!("/search?q={event}"));
        let body = body.replace("{spare}", &spare.id);
        let call = async |api: &Api| api.call(method.parse().unwrap(), &path, &body).await;
        let expect = |answer: Answer, allowed: bool, code: &str| {
            if allowed {
                assert!(answer.status < 300, "{method} {path}: {}", answer.text);
            } else {
                answer.refused(403, code);
            }
        };

        for api in [&nobody, &expired, &server.with_token("stl_pat_unknown")] {
            call(api).await.refused(401, "UNAUTHORIZED");
        }
        expect(call(&member).await, needs == AnyMember, "FORBIDDEN");
        expect(call(&reader).await, matches!(needs, AnyMember | AdminReading | FeedReader), "API_TOKEN_SCOPE_REQUIRED");
        expect(call(&feed_key).await, needs == FeedReader, "API_TOKEN_SCOPE_REQUIRED");
        expect(call(&key).await, needs == Publisher, "API_TOKEN_SCOPE_REQUIRED");

        let foreign = call(&stranger).await;
        if pattern.contains('{') && method != "PUT" {
            foreign.refused(404, not_found);
        } else if method != "PUT" {
            let own = [&endpoint.id, &event, &delivery, "private.thing", text(&server.credentials["workspaceId"])];
            assert!(
                foreign.status < 300 && !own.iter().any(|id| foreign.text.contains(id)),
                "{method} {path}: {}",
                foreign.text
            );
        }
        expect(call(&server).await, true, "");
    }
    server.get("/me").await.refused(401, "UNAUTHORIZED");
}

#[tokio::test]
async fn another_workspace_neither_filters_its_way_into_the_log_nor_reaches_our_endpoints() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let event = server.publish().await;
    let stranger = server.newcomer(None, TokenKind::Write, 1).await;
    for filter in [format!("endpointId={}", endpoint.id), format!("eventId={event}"), "eventType=order.paid".into()] {
        assert_eq!(stranger.get(&format!("/webhooks/deliveries?{filter}")).await.data(200)["items"], json!([]));
    }
    assert_eq!(stranger.post("/events", EVENT).await.data(202)["deliveries"], 0);
}

#[tokio::test]
async fn me_describes_the_caller() {
    let server = Server::start();
    let me = server.get("/me").await.data(200);
    assert_eq!(me["user"], json!({ "id": server.credentials["userId"], "name": "dona", "email": "dona@example.com" }));
    assert_eq!(
        me["workspace"],
        json!({ "id": server.credentials["workspaceId"], "slug": "acme-ltda", "name": "Acme Ltda" })
    );
    assert_eq!((&me["role"], &me["scopes"]), (&json!("OWNER"), &json!(["api:read", "api:write"])));
    assert_eq!(me["modules"], json!(["SERVICE_DESK", "CRM", "COMMUNICATION", "AGENTS", "PLATFORM"]));
    let days = (millis(&me["token"]["expiresAt"]) - jiff::Timestamp::now().as_millisecond()) / 86_400_000;
    assert_eq!(days, 89);
    assert_eq!(server.column::<Option<i64>>("SELECT expires_at FROM tokens WHERE kind = 'publish'"), [None]);
}

#[tokio::test]
async fn unknown_routes_and_methods_get_the_envelope() {
    let server = Server::start();
    server.get("/nothing").await.refused(404, "RESOURCE_NOT_FOUND");
    Answer::to(server.client.get(format!("{}/api/v2/me", server.origin))).await.refused(404, "RESOURCE_NOT_FOUND");
    assert_eq!(server.call(Method::PUT, "/me", "").await.refused(405, "METHOD_NOT_ALLOWED").header("allow"), "GET");
}

#[tokio::test]
async fn each_change_and_reveal_is_audited_and_a_refused_one_is_not() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/hook/cr3dential-in-path").await;
    let secret = format!("{}/secret", endpoint.path);
    server.patch(&endpoint.path, json!({ "description": "ERP", "active": false })).await.data(200);
    server
        .patch(&endpoint.path, json!({ "description": "Other", "events": ["no.such"] }))
        .await
        .refused(422, "VALIDATION_ERROR");
    server.switch(&endpoint, true).await;
    server.get(&secret).await.data(200);
    server.post(&secret, "").await.data(200);
    server.delete(&endpoint.path).await.data(200);
    server.publish().await;
    server.put("/webhooks/events/order.paid", "{}").await.data(200);
    server.delete("/webhooks/events/order.paid").await.data(200);
    assert_eq!(server.delete("/auth/token").await.status, 204);

    let entries: Vec<String> = server.column(
        "SELECT action || ' ' || label FROM audit_entries WHERE token_name = 'steel init' AND user IS NOT NULL",
    );
    let expected = [
        "endpoint.created 127.0.0.1:1/hook/…path",
        "endpoint.updated ERP",
        "endpoint.disabled ERP",
        "endpoint.enabled ERP",
        "secret.revealed ERP",
        "secret.rotated ERP",
        "endpoint.removed ERP",
        "type.created order.paid",
        "type.updated order.paid",
        "type.removed order.paid",
        "token.revoked steel init",
    ];
    assert_eq!(entries, expected);
    assert_eq!(server.column::<i64>("SELECT count(*) FROM audit_entries WHERE action = 'token.created'"), [2]);
}
