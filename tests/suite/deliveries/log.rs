//! Listing deliveries.

use steel_webhooks::domain::id::{DeliveryId, Id};

use crate::support::person::Person;
use crate::support::stored::PENDING;
use crate::support::{Recorder, Server, Value, json, millis, text};

async fn every_page(server: &Server, query: &str) -> (Vec<Value>, usize) {
    let mut items = Vec::new();
    let mut cursor = String::new();
    for pages in 1..100 {
        let page = server.get(&format!("/webhooks/deliveries?{query}&cursor={cursor}")).await.data(200);
        items.extend_from_slice(page["items"].as_array().unwrap());
        let Some(next) = page["nextCursor"].as_str() else { return (items, pages) };
        cursor = next.to_owned();
    }
    panic!("the pages of {query} do not end");
}

#[tokio::test]
async fn filters_combine_and_pages_go_newest_first_without_gaps() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let on = server.endpoint(&receiver.url).await;
    server.endpoint_with(json!({ "url": receiver.url, "events": ["*"], "active": false })).await;
    let mut events = Vec::new();
    for _ in 0..4 {
        events.extend(server.publish_many(15).await);
    }
    server.until_queue_is_empty().await;

    let (all, pages) = every_page(&server, "").await;
    assert_eq!(pages, 5);
    assert!(
        all.iter().map(|delivery| text(&delivery["eventId"])).eq(events.iter().rev().flat_map(|event| [event, event]))
    );

    let early = &all[80]["createdAt"];
    let late = &all[40]["createdAt"];
    let local = |time: &Value| {
        text(time).parse::<jiff::Timestamp>().unwrap().display_with_offset(jiff::tz::offset(3)).to_string()
    };
    let in_period = |delivery: &Value| (millis(early)..=millis(late)).contains(&millis(&delivery["createdAt"]));
    type Matches<'a> = &'a dyn Fn(&Value) -> bool;
    let filters: [(String, Matches); 6] = [
        ("status=skipped".into(), &|delivery| delivery["status"] == "SKIPPED"),
        (format!("endpointId={}&eventType=order.step1", on.id), &|delivery| {
            delivery["endpointId"] == on.id && delivery["eventType"] == "order.step1"
        }),
        (format!("eventId={}", events[7]), &|delivery| delivery["eventId"] == events[7]),
        (format!("since={}&until={}", text(early), text(late)), &in_period),
        (format!("since={}&until={}", local(early), local(late)), &in_period),
        ("endpointId=nonsense".into(), &|_| false),
    ];
    for (query, matches) in filters {
        let expected: Vec<_> = all.iter().filter(|delivery| matches(delivery)).cloned().collect();
        assert_eq!(every_page(&server, &format!("limit=7&{query}")).await.0, expected, "{query}");
    }
}

#[tokio::test]
async fn a_bad_filter_is_explained() {
    let server = Server::start();
    for (field, value, code) in [
        ("limit", "101", "out_of_range"),
        ("limit", "0", "out_of_range"),
        ("cursor", "x", "invalid_cursor"),
        ("status", "DONE", "invalid_choice"),
        ("since", "2026-10-18T12:00:00", "ambiguous_time"),
        ("until", "01/02/2026", "invalid_time"),
    ] {
        server.get(&format!("/webhooks/deliveries?{field}={value}")).await.invalid(code, json!([field]));
    }
}

#[tokio::test]
async fn a_page_of_large_bodies_ends_early() {
    let server = Server::start();
    server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["*"], "active": false })).await;
    for _ in 0..7 {
        server.publish_as("a.b", &json!({ "pad": "x".repeat(800_000) }).to_string()).await;
    }
    let (items, pages) = every_page(&server, "").await;
    assert!(
        pages == 3 && items.len() == 7 && items.iter().all(|delivery| text(&delivery["requestBody"]).len() > 800_000)
    );
}

/// The server of every other test applies this check to each statement that it runs.
#[test]
fn a_plan_that_scans_the_log_is_caught() {
    let server = Server::start();
    let scan = |sql: &str| steel_webhooks::store::engine::plans::scan(&server.database(), sql).unwrap();
    assert_eq!(scan("SELECT 1 FROM events e WHERE e.nonce = ?").as_deref(), Some("SCAN e"));
    assert!(scan("SELECT count(*) FROM deliveries WHERE endpoint = ?").is_some());
    let indexed = format!(
        "SELECT 1
         FROM endpoints e
         JOIN deliveries d ON d.endpoint = e.id AND d.status = {PENDING}
         WHERE e.url = ?"
    );
    assert_eq!(scan(&indexed), None);
}

#[tokio::test]
async fn periods_and_retention_still_work_after_the_clock_was_ahead() {
    let mut server = Server::start();
    server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["*"], "active": false })).await;
    server.publish().await;
    let a_year_later = "UPDATE events SET id = id + 31536000000000, created_at = created_at + 31536000000";
    server.database().execute_batch(&format!("DELETE FROM deliveries; {a_year_later}")).unwrap();
    server.process.kill_and_restart();

    server.publish().await;
    assert_eq!(server.deliveries(&format!("until={}", jiff::Timestamp::now())).await.len(), 1);
    server.process.set("STEEL_RETENTION", "1s");
    server.process.kill_and_restart();
    server.until("SELECT count(*) = 1 FROM events").await;
}

#[tokio::test]
async fn an_event_with_more_deliveries_than_fit_says_where_the_rest_are() {
    let server = Server::start();
    server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["*"], "active": false })).await;
    let event = server.publish_as("order.paid", &json!({ "text": "x".repeat(1_000_000) }).to_string()).await;
    server.add_a_hundred_replays();
    let shown = server.get(&format!("/events/{event}")).await.data(200);
    let rest = server.deliveries(&format!("eventId={event}&cursor={}", text(&shown["nextCursor"]))).await;
    let keys = server.column("SELECT id FROM deliveries ORDER BY id DESC");
    let id = |place: usize| DeliveryId::from_key(keys[place]).to_string();
    assert_eq!((shown["deliveries"].as_array().unwrap().len(), text(&rest[0]["id"])), (23, &*id(23)));

    let owner = Person::owner(&server.origin).await;
    let oldest = id(100);
    let page = owner.get(&format!("/atividade/eventos/{event}")).await.text;
    assert!(page.contains("as 100 entregas mais recentes") && !page.contains(&oldest));
    let query = page.split_once("/atividade/entregas?eventId=").unwrap().1.split('"').next().unwrap();
    assert!(
        owner.get(&format!("/atividade/entregas?eventId={}", query.replace("&#38;", "&"))).await.text.contains(&oldest)
    );
}
