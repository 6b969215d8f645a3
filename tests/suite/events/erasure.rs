//! Erasing one event.

use std::collections::BTreeSet;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::support::person::Person;
use crate::support::server::QUICK_RETRIES;
use crate::support::{Action, Recorder, Server, Value, eventually, json, text};

#[tokio::test]
async fn an_erased_event_is_gone_from_the_files_and_is_not_sent_again() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    receiver.behave(|request| Action::reply(500, "", request.body.as_bytes()));
    server.endpoint(&receiver.url).await;
    let kept = server.publish_as("order.paid", r#"{"name":"Fulano Mantido"}"#).await;
    for repeats in [1, 5_000] {
        let event =
            server.publish_as("order.paid", &json!({ "name": "Maria Sigilosa ".repeat(repeats) }).to_string()).await;
        let delivery = server.delivery_when(&event, "RETRYING", 1).await;
        assert!(server.files().contains("Sigilosa"));
        assert_eq!(server.delete(&format!("/events/{event}")).await.data(200), json!({ "id": event }));
        assert!(!server.files().contains("Sigilosa") && server.files().contains("Mantido"));
        assert_eq!(server.post(&format!("/webhooks/deliveries/{}/retry", text(&delivery["id"])), "").await.status, 422);
    }
    assert_eq!(
        server.deliveries("status=PENDING,RETRYING").await[..]
            .iter()
            .map(|it| text(&it["eventId"]))
            .collect::<Vec<_>>(),
        [&kept]
    );
    assert_eq!(server.column::<u32>("SELECT count(*) FROM audit_entries WHERE action = 'event.erased'"), [2]);
}

fn people_in(bytes: &[u8]) -> BTreeSet<usize> {
    let mark = regex::bytes::Regex::new(r"CPF(\d{5})X").unwrap();
    mark.captures_iter(bytes).map(|found| String::from_utf8_lossy(&found[1]).parse().unwrap()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn no_byte_stays_in_the_files_or_a_backup_although_expiry_and_other_erasures_moved_rows() {
    let settings = [("STEEL_RETRY_SCHEDULE", "20ms,20ms,1h"), ("STEEL_RETENTION", "1s")];
    let server = Server::with(&settings);
    let receiver = Recorder::answering(204).await;
    // Refused events stay while their neighbours expire.
    receiver.behave(|request| {
        let data = serde_json::from_str::<Value>(&request.body).unwrap()["data"].take();
        let reply = format!("{} {}", data["cpf"], "y".repeat(rand::random_range(0..900)));
        Action::reply(if data["stays"] == true { 500 } else { 200 }, "", reply.as_bytes())
    });
    server.endpoint(&receiver.url).await;
    let mut random = StdRng::seed_from_u64(1);
    let mut staying = Vec::new();
    for person in 0..700 {
        let cpf = format!("CPF{person:05}X");
        let stays = random.random_bool(0.4);
        let length = [10, 300, 2_000, 20_000][random.random_range(0..4)];
        let data =
            json!({ "cpf": cpf, "stays": stays, "text": "x".repeat(random.random_range(0..length)), "end": cpf });
        let event = server.publish_as("order.paid", &data.to_string()).await;
        if stays {
            staying.push((person, event, data));
        }
    }
    server.until(&format!("SELECT count(*) = {} AND min(attempts) = 3 FROM deliveries", staying.len())).await;

    staying.shuffle(&mut random);
    let (erased, kept) = staying.split_at(staying.len() * 2 / 3);
    for (_, event, _) in erased {
        assert_eq!(server.delete(&format!("/events/{event}")).await.data(200), json!({ "id": event }));
    }
    server.process.says(&["backup", "data/after.db"], true);
    let found = people_in(server.files().as_bytes());
    let left: Vec<_> = erased.iter().map(|(person, ..)| person).filter(|person| found.contains(person)).collect();
    assert!(left.is_empty(), "{} of {} are still readable", left.len(), erased.len());
    for (person, event, data) in kept {
        let shown = server.get(&format!("/events/{event}")).await.data(200);
        assert!(found.contains(person) && shown["event"]["data"] == *data);
        assert_eq!(people_in(text(&shown["deliveries"][0]["responseBody"]).as_bytes()), [*person].into());
    }
}

#[tokio::test]
async fn an_event_keeps_the_same_reply_once() {
    let page = "Bad Gateway ".repeat(80);
    let receiver = Recorder::doing(Action::reply(502, "", page.as_bytes())).await;
    let server = Server::with(&[QUICK_RETRIES]);
    for _ in 0..20 {
        server.endpoint(&receiver.url).await;
    }
    server.publish().await;
    server.until("SELECT count(*) = 120 FROM attempts").await;
    assert!(server.deliveries("").await.iter().all(|delivery| delivery["responseBody"] == page));
    server.process.says(&["backup", "copy.db"], true);
    let file = std::fs::read(server.process.root.path().join("copy.db")).unwrap();
    assert_eq!(String::from_utf8_lossy(&file).matches(&page).count(), 1);
}

#[tokio::test]
async fn an_erasure_shows_as_unfinished_while_a_reader_keeps_the_old_bytes() {
    let server = Server::start();
    let event = server.publish_as("order.paid", r#"{"name":"Maria Sigilosa"}"#).await;
    let reader = server.database();
    reader.execute_batch("BEGIN; SELECT count(*) FROM events").unwrap();

    let path = format!("/events/{event}");
    assert_eq!(server.delete(&path).await.data(200)["unfinished"], true);
    assert_eq!(server.get(&path).await.data(200)["erasureUnfinished"], true);
    let page = Person::owner(&server.origin).await.get(&format!("/atividade/eventos/{event}")).await.text;
    assert!(page.contains("ainda não terminou") && !page.contains("Sigilosa"));

    drop(reader);
    eventually(async || (server.get(&path).await.data(200)["erasureUnfinished"] == false).then_some(())).await;
    assert!(!server.files().contains("Sigilosa"));
}
