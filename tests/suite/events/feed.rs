//! The polling feed.

use std::time::Duration;

use nix::sys::signal::Signal;

use crate::support::api::Api;
use crate::support::person::{Person, handover};
use crate::support::{Server, Value, json, text};

async fn read(api: &Api, query: &str) -> (Vec<String>, String) {
    let page = api.get(&format!("/events?{query}")).await.data(200);
    let ids = page["items"].as_array().unwrap().iter().map(|event| text(&event["id"]).to_owned());
    (ids.collect(), text(&page["nextCursor"]).to_owned())
}

#[tokio::test]
async fn the_feed_has_published_events_in_order_and_no_tests() {
    let server = Server::start();
    let (none, start) = read(&server, "cursor=").await;
    let first = server.publish_as("order.paid", r#"{"n":9007199254740993123}"#).await;
    server.ping(&server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["none.*"] })).await).await;
    server.post("/webhooks/trigger", json!({ "type": "order.paid" })).await.data(202);
    let (second, third) = (server.publish_as("stock.low", "{}").await, server.publish_as("Order.Sent", "{}").await);

    let (page, cursor) = read(&server, &format!("limit=2&cursor={start}")).await;
    let (rest, end) = read(&server, &format!("cursor={cursor}")).await;
    assert_eq!((none.len(), page, rest), (0, vec![first.clone(), second], vec![third.clone()]));
    assert_eq!(read(&server, &format!("cursor={end}")).await, (vec![], end));
    assert_eq!(read(&server, "types=order.*").await.0, [first, third]);
    assert!(read(&server, "since=2999-01-01T00:00:00Z").await.0.is_empty());
    assert!(server.get("/events").await.text.contains(r#""data":{"n":9007199254740993123}"#));
    server.get("/events?cursor=pos_zzzzzzzzzzz").await.refused(410, "CURSOR_EXPIRED");
    server.get("/events?wait=61").await.invalid("out_of_range", json!(["wait"]));
}

#[tokio::test]
async fn a_feed_key_reads_only_its_types() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let create = async |types| {
        owner.post("/ajustes/integracoes/novo", &[("name", "BI"), ("kind", "feed"), ("types", types)]).await
    };
    assert_eq!(create(" ").await.status, 422);
    let key = server.with_token(&handover(&create("order.*, crm.deal.won").await));
    let wanted = server.publish().await;
    server.publish_as("salary.paid", "{}").await;

    for query in ["", "types=*"] {
        assert_eq!(read(&key, query).await.0, [wanted.as_str()]);
    }
    key.get("/events?types=salary.paid").await.refused(403, "FORBIDDEN");
}

#[tokio::test]
async fn a_long_poll_ends_with_an_event_a_revocation_or_the_server() {
    let mut server = Server::start();
    let wait =
        |api: Api, query: &'static str| tokio::spawn(async move { api.get(&format!("/events?wait=60&{query}")).await });
    let other = server
        .newcomer(
            Some(steel_webhooks::domain::identity::access::Role::Admin),
            steel_webhooks::domain::identity::token::TokenKind::Read,
            1,
        )
        .await;
    let (served, revoked, stopped) =
        (wait(server.clone(), "types=a.b"), wait(other.clone(), "types=x.y"), wait(server.clone(), "types=x.y"));
    tokio::time::sleep(Duration::from_millis(300)).await;
    server.publish().await;
    assert!(!served.is_finished());

    let event = server.publish_as("a.b", "{}").await;
    assert_eq!(served.await.unwrap().data(200)["items"][0]["id"], event);
    other.delete("/auth/token").await;
    revoked.await.unwrap().refused(401, "UNAUTHORIZED");
    assert!(server.process.end(Signal::SIGTERM).success());
    assert_eq!(stopped.await.unwrap().data(200)["items"], Value::Array(Vec::new()));
}
