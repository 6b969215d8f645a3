//! Expiring the log, and erasing one event.

use crate::support::person::Person;
use crate::support::{Action, Recorder, Server, eventually, json, text};

#[tokio::test]
async fn old_events_go_and_give_their_space_back_but_a_queued_one_stays() {
    let (server, receiver) = (Server::with(&[("STEEL_RETENTION", "2s")]), Recorder::answering(204).await);
    receiver.behave(|request| Action::status(if request.body.contains("stuck") { 500 } else { 204 }));
    server.endpoint(&receiver.url).await;
    let position = server.get("/events").await.data(200)["nextCursor"].take();
    let stuck = server.publish_as("order.stuck", "{}").await;
    let size = |name| std::fs::metadata(server.process.data_dir().join(name)).unwrap().len();
    for _ in 0..20 {
        server.publish_as("order.large", &json!({ "text": "x".repeat(500_000) }).to_string()).await;
    }
    server.until("SELECT count(*) = 1 FROM events").await;
    eventually(async || (size("steel.db") + size("steel.db-wal") < 1_000_000).then_some(())).await;

    server.delivery_when(&stuck, "RETRYING", 1).await;
    assert_eq!(server.column::<u32>("SELECT count(*) FROM attempts UNION ALL SELECT count(*) FROM deliveries"), [1, 1]);
    server.get(&format!("/events?cursor={}", text(&position))).await.refused(410, "CURSOR_EXPIRED");
    assert_eq!(Person::owner(&server.origin).await.get("/atividade").await.status, 200);
}

#[tokio::test]
async fn an_erased_event_is_gone_from_the_files_and_is_not_sent_again() {
    let (server, receiver) = (Server::start(), Recorder::answering(500).await);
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
