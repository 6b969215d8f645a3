//! The polling feed.

use nix::sys::signal::Signal;
use steel_webhooks::domain::identity::access::Role;
use steel_webhooks::domain::identity::token::TokenKind;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;

use crate::support::api::{Answer, Api};
use crate::support::person::{Person, handover};
use crate::support::receiver::read_message;
use crate::support::{Server, Value, in_time, json, text};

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
    let second = server.publish_as("stock.low", "{}").await;
    let third = server.publish_as("Order.Sent", "{}").await;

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

/// The request has been sent when this returns, which an HTTP client would not tell.
async fn start_long_poll(api: &Api, types: &str) -> JoinHandle<Answer> {
    let mut stream = TcpStream::connect(api.origin.trim_start_matches("http://")).await.unwrap();
    let token = api.token.as_ref().unwrap();
    let path = format!("/api/v1/events?wait=60&types={types}");
    let request = format!("GET {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n\r\n");
    stream.write_all(request.as_bytes()).await.unwrap();
    tokio::spawn(in_time(async move {
        let (head, text) = read_message(&mut stream, &mut Vec::new()).await.unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Answer { status, headers: Default::default(), json: serde_json::from_str(&text).unwrap(), text }
    }))
}

#[tokio::test]
async fn a_long_poll_ends_with_an_event_a_revocation_or_the_server() {
    let mut server = Server::start();
    let other = server.newcomer(Some(Role::Admin), TokenKind::Read, 1).await;
    let served = start_long_poll(&server, "a.b").await;
    let revoked = start_long_poll(&other, "x.y").await;
    let stopped = start_long_poll(&server, "x.y").await;
    // Connections are accepted in order, so the polls are in once a later call is answered.
    read(&server, "").await;
    server.publish().await;
    assert!(!served.is_finished());

    let event = server.publish_as("a.b", "{}").await;
    assert_eq!(served.await.unwrap().data(200)["items"][0]["id"], event);
    other.delete("/auth/token").await;
    revoked.await.unwrap().refused(401, "UNAUTHORIZED");
    assert!(server.process.end(Signal::SIGTERM).success());
    assert_eq!(stopped.await.unwrap().data(200)["items"], Value::Array(Vec::new()));
}
