//! The overview's figures and words agree with the log.

use regex::Regex;

use crate::support::person::{Person, find};
use crate::support::stored::{FAILED, RETRYING, SUCCEEDED};
use crate::support::{Action, Recorder, Server, json};

const FIRST_STEPS: &str = "Três passos";

async fn delivered(owner: &Person, range: &str) -> usize {
    let page = owner.get(&format!("/atividade?grafico={range}")).await.text;
    find(r"Entregues</dt>\s*<dd>(\d+)", &page).parse().unwrap()
}

#[tokio::test]
async fn erasing_the_only_event_does_not_bring_back_the_first_steps() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let owner = Person::owner(&server.origin).await;
    let ping = server.ping(&endpoint).await;
    server.delete(&format!("/events/{}", ping["eventId"].as_str().unwrap())).await.data(200);
    assert!(owner.get("/atividade").await.text.contains(FIRST_STEPS), "a test is no first event");

    let event = server.publish().await;
    server.delete(&format!("/events/{event}")).await.data(200);
    assert!(!owner.get("/atividade").await.text.contains(FIRST_STEPS));
}

#[tokio::test]
#[ignore = "needs faketime"]
async fn nor_does_the_expiry_of_every_event() {
    let mut server = Server::with(&[("STEEL_RETENTION", "7d")]);
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    server.process.advance_clock(8 * 86_400);
    server.process.kill_and_restart();
    server.until("SELECT count(*) = 0 FROM events").await;
    assert!(!Person::owner(&server.origin).await.get("/atividade").await.text.contains(FIRST_STEPS));
    server.process.end(nix::sys::signal::Signal::SIGTERM);
}

#[tokio::test]
#[ignore = "needs faketime"]
async fn each_period_counts_what_the_log_lists_for_it() {
    const HOUR: i64 = 3_600;
    let mut server = Server::with(&[("STEEL_RETENTION", "90d")]);
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    // The pages are read at twenty past an hour, 31 days from now.
    let reading_at = 31 * 24 * HOUR - jiff::Timestamp::now().as_second() % HOUR + 20 * 60;
    server.process.advance_clock(0);
    server.process.kill_and_restart();
    // Around the start of each period: an event in the hour before it, and one just inside it.
    for days in [30, 7, 1] {
        for offset in [-HOUR, 5 * 60] {
            server.process.advance_clock(reading_at - days * 24 * HOUR + offset);
            server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
        }
    }
    server.process.advance_clock(reading_at);

    let owner = Person::owner(&server.origin).await;
    let row = Regex::new(r"/atividade/entregas/(dlv_\w+)").unwrap();
    for (range, expected) in [("24h", 1), ("7d", 3), ("30d", 5)] {
        let log = owner.get(&format!("/atividade/entregas?periodo={range}")).await.text;
        let listed: std::collections::HashSet<_> = row.find_iter(&log).map(|found| found.as_str()).collect();
        assert_eq!((delivered(&owner, range).await, listed.len()), (expected, expected), "{range}");
    }
    server.process.end(nix::sys::signal::Signal::SIGTERM);
}

#[tokio::test]
async fn the_ticks_of_a_week_stand_at_the_readers_midnights() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    server.publish().await;
    let owner = Person::owner(&server.origin).await;
    server.database().execute("UPDATE users SET time_zone = 'Asia/Tokyo'", []).unwrap();
    let page = owner.get("/atividade?grafico=7d").await.text;
    let bar = Regex::new(r"<g><title>[^<]*?(\d\d:\d\d):").unwrap();
    let bar_times: Vec<_> = bar.captures_iter(&page).map(|found| found[1].to_owned()).collect();
    let tick = Regex::new(r#"<text x="([\d.]+)%""#).unwrap();
    let places: Vec<f64> = tick.captures_iter(&page).map(|found| found[1].parse().unwrap()).collect();
    assert!(places.len() >= 7, "{page}");
    for percent in places {
        let index = (percent * bar_times.len() as f64 / 100.0).round() as usize;
        assert_eq!(bar_times[index], "00:00");
    }
}

#[tokio::test]
async fn removing_endpoints_leaves_the_past_as_it_was() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoints = [server.endpoint(&receiver.url).await, server.endpoint(&receiver.url).await];
    server.publish_many(3).await;
    server.until_count_with_status(SUCCEEDED, 6).await;
    let owner = Person::owner(&server.origin).await;
    for endpoint in endpoints {
        server.delete(&endpoint.path).await.data(200);
        assert_eq!(delivered(&owner, "24h").await, 6);
    }
    let page = owner.get("/atividade").await.text;
    assert!(page.contains("nenhum webhook cadastrado") && !page.contains("Tudo certo"));
}

#[tokio::test]
async fn all_is_not_well_while_deliveries_are_retrying_on_an_endpoint_that_works() {
    let server = Server::with(&[("STEEL_RETRY_SCHEDULE", "1h")]);
    let receiver = Recorder::answering(204).await;
    receiver.behave(|request| Action::status(if request.body.contains("order.paid") { 500 } else { 204 }));
    server.endpoint(&receiver.url).await;
    let owner = Person::owner(&server.origin).await;
    server.publish_many(30).await;
    server.until_count_with_status(SUCCEEDED, 30).await;
    assert!(owner.get("/atividade").await.text.contains("Tudo certo"));

    server.publish().await;
    server.publish().await;
    server.until_count_with_status(RETRYING, 2).await;
    server.publish_many(1).await;
    server.until_count_with_status(SUCCEEDED, 31).await;
    let page = owner.get("/atividade").await.text;
    assert!(!page.contains("Tudo certo"));
    assert!(page.contains("2 entregas ainda não chegaram, e serão tentadas de novo sozinhas"));
}

#[tokio::test]
async fn all_is_not_well_above_failures_whose_endpoint_was_removed() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let removed = server.endpoint_having(&receiver.url, json!({ "retrySchedule": [] })).await;
    server.publish_many(4).await;
    server.until_count_with_status(FAILED, 4).await;
    server.endpoint(&receiver.url).await;
    server.delete(&removed.path).await.data(200);
    let page = Person::owner(&server.origin).await.get("/atividade").await.text;
    assert!(!page.contains("Tudo certo") && page.contains("4 entregas deste período não chegaram"), "{page}");
}
