//! The count of a bulk send is what gets sent.

use crate::support::api::Answer;
use crate::support::person::{Person, find};
use crate::support::server::Endpoint;
use crate::support::stored::FAILED;
use crate::support::{Action, Recorder, Server, json, text};

const LONG_AGO: &str = "2020-01-01";

/// The dialog of `recuperar` or `repetir`, as it was drawn.
struct Dialog {
    path: String,
    page: String,
}

impl Dialog {
    async fn open(person: &Person, endpoint: &Endpoint, action: &str) -> Self {
        let path = format!("/ajustes/webhooks/{}/{action}", endpoint.id);
        let page = person.get(&format!("{path}?since={LONG_AGO}")).await.text;
        Self { path, page }
    }

    async fn send(&self, person: &Person) -> Answer {
        let counted = find(r#"name="counted" value="([\d.-]+)""#, &self.page);
        person.post(&self.path, &[("since", LONG_AGO), ("counted", &counted)]).await
    }
}

async fn until_done(server: &Server) {
    server.until("NOT EXISTS (SELECT 1 FROM bulk_sends WHERE ended_at IS NULL)").await;
    server.until_queue_is_empty().await;
}

/// Has one more event delivered, with an attempt that begins before `meanwhile` and ends after it.
async fn in_flight_during<T>(server: &Server, receiver: &Recorder, meanwhile: impl Future<Output = T>) -> T {
    let (slow, release) = Action::held_success();
    receiver.behave(move |_| slow.clone());
    let before = receiver.count();
    server.publish().await;
    receiver.request(before + 1).await;
    let outcome = meanwhile.await;
    release.send(true).unwrap();
    server.until_queue_is_empty().await;
    outcome
}

#[tokio::test]
async fn a_replay_leaves_out_what_came_or_arrived_after_its_count() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let owner = Person::owner(&server.origin).await;
    server.publish_many(5).await;
    server.until_all_have_succeeded().await;
    let dialog = in_flight_during(&server, &receiver, Dialog::open(&owner, &endpoint, "repetir")).await;
    assert!(dialog.page.contains("Enviar 5 eventos"));
    server.publish_many(8).await;
    server.until_all_have_succeeded().await;

    assert_eq!(dialog.send(&owner).await.status, 303);
    until_done(&server).await;
    assert_eq!(receiver.count(), 14 + 5);

    // A later count has a later end, but it is still the same request.
    let later = Dialog::open(&owner, &endpoint, "repetir").await.page;
    assert!(later.contains("acabou de terminar") && !later.contains("Enviar 14"), "{later}");
    assert!(dialog.send(&owner).await.text.contains("acabou de terminar"));
    until_done(&server).await;
    assert_eq!(receiver.count(), 14 + 5);
}

#[tokio::test]
async fn a_recovery_leaves_out_what_came_or_was_given_up_after_its_count() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "active": false })).await;
    let owner = Person::owner(&server.origin).await;
    let counted = server.publish_many(5).await;
    server.switch(&endpoint, true).await;
    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    let dialog = Dialog::open(&owner, &endpoint, "recuperar").await;
    assert!(dialog.page.contains("Enviar 5 eventos"));
    server.switch(&endpoint, false).await;
    server.publish_many(8).await;
    server.until_queue_is_empty().await;
    server.switch(&endpoint, true).await;

    receiver.answer(204);
    assert_eq!(dialog.send(&owner).await.status, 303);
    until_done(&server).await;
    let arrived = server.deliveries("status=SUCCEEDED").await;
    assert!(arrived.iter().rev().map(|delivery| text(&delivery["eventId"])).eq(&counted));
}

#[tokio::test]
async fn a_dry_run_of_the_api_can_be_sent_as_it_was_counted() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "retrySchedule": [], "autoRecover": false })).await;
    let recover = format!("{}/recover", endpoint.path);
    server.publish_many(2).await;
    server.until_count_with_status(FAILED, 2).await;
    let counted = server.post(&recover, json!({ "dryRun": true })).await.data(202)["counted"].take();
    server.publish_many(3).await;
    server.until_count_with_status(FAILED, 5).await;

    for wrong in ["", "1.2", "1.2...3.4.5.6", "1.2...3.-4", "1.2.x..3.4", "9223372036854775807.2...3.4"] {
        server.post(&recover, json!({ "counted": wrong })).await.invalid("invalid_count", json!(["counted"]));
    }
    receiver.answer(204);
    assert_eq!(server.post(&recover, json!({ "counted": counted })).await.data(202)["queued"], 2);
    until_done(&server).await;
    assert_eq!(receiver.count(), 5 + 2);
}

#[tokio::test]
async fn a_replay_is_counted_again_if_its_endpoint_was_changed() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.publish_many(6).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "filter": "data.number < 2" })).await;
    let owner = Person::owner(&server.origin).await;
    let dialog = Dialog::open(&owner, &endpoint, "repetir").await;
    assert!(dialog.page.contains("Enviar 2 eventos"));
    server.patch(&endpoint.path, json!({ "filter": null })).await.data(200);

    let page = dialog.send(&owner).await.text;
    assert!(page.contains("alterado depois da contagem") && page.contains("Enviar 6 eventos"), "{page}");
    assert!(server.deliveries("").await.is_empty());
}

#[tokio::test]
async fn a_recovery_is_not_offered_while_the_same_is_running() {
    let server = Server::start();
    let (slow, release) = Action::held_success();
    let receiver = Recorder::doing(slow).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "active": false })).await;
    let owner = Person::owner(&server.origin).await;
    server.publish_many(2).await;
    server.switch(&endpoint, true).await;
    Dialog::open(&owner, &endpoint, "recuperar").await.send(&owner).await;
    receiver.request(2).await;

    let page = Dialog::open(&owner, &endpoint, "recuperar").await.page;
    assert!(page.contains("já está em andamento") && !page.contains(r#"name="counted""#), "{page}");
    release.send(true).unwrap();
    until_done(&server).await;
    assert!(Dialog::open(&owner, &endpoint, "recuperar").await.page.contains("Nada a enviar"));
}

#[tokio::test]
async fn a_count_sends_only_what_it_was_made_for() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.publish_many(3).await;
    server.publish_as("stock.low", "{}").await;
    let endpoint = server.endpoint(&receiver.url).await;
    let other = server.endpoint(&receiver.url).await;
    let replay = format!("{}/replay", endpoint.path);
    let types = ["stock.low"];
    let dry_run = json!({ "since": LONG_AGO, "types": types, "dryRun": true });
    let counted = server.post(&replay, dry_run.clone()).await.data(202)["counted"].take();
    let same = json!({ "since": LONG_AGO, "types": types, "counted": counted });
    for (path, fields) in [
        (&replay, json!({ "since": LONG_AGO, "counted": counted })),
        (&replay, json!({ "since": "2019-01-01", "types": types, "counted": counted })),
        (&format!("{}/recover", endpoint.path), json!({ "since": LONG_AGO, "counted": counted })),
        (&format!("{}/replay", other.path), same.clone()),
    ] {
        server.post(path, fields).await.invalid("count_mismatch", json!(["counted"]));
    }
    assert_eq!(server.post(&replay, same).await.data(202)["queued"], 1);
    until_done(&server).await;
    assert_eq!(receiver.count(), 1);
    assert_eq!(server.post(&replay, dry_run.clone()).await.data(202)["repeat"], true);
}

#[tokio::test]
async fn a_count_that_another_tab_has_sent_starts_nothing() {
    for action in ["recuperar", "repetir"] {
        let server = Server::start();
        let receiver = Recorder::answering(500).await;
        let options = json!({ "retrySchedule": [], "autoRecover": false });
        let endpoint = server.endpoint_having(&receiver.url, options).await;
        let owner = Person::owner(&server.origin).await;
        server.publish_many(5).await;
        server.until_count_with_status(FAILED, 5).await;
        let first = Dialog::open(&owner, &endpoint, action).await;
        let second = Dialog::open(&owner, &endpoint, action).await;
        assert!(first.send(&owner).await.header("set-cookie").contains("sending"));
        until_done(&server).await;
        server.database().execute("UPDATE bulk_sends SET ended_at = ended_at - 62000", []).unwrap();

        let entries = || server.column::<usize>("SELECT count(*) FROM audit_entries");
        let before = entries();
        assert!(second.send(&owner).await.header("set-cookie").contains("nothing-new"), "{action}");
        assert_eq!(entries(), before);
    }
}

#[tokio::test]
async fn a_script_sends_what_its_dry_run_counted() {
    for action in ["recover", "replay"] {
        let server = Server::start();
        let receiver = Recorder::answering(204).await;
        let endpoint = server.endpoint_having(&receiver.url, json!({ "active": false })).await;
        server.publish_many(2).await;
        server.switch(&endpoint, true).await;
        let command = format!("steel webhooks endpoints {action} {}", endpoint.id);
        let dry_run = server.run(&format!("{command} --since 5m --dry-run")).await.json();
        server.publish().await;
        server.until_queue_is_empty().await;

        let sent = server.run(&format!("{command} --counted {}", text(&dry_run["counted"]))).await.json();
        assert_eq!(sent["queued"], 2);
        until_done(&server).await;
        assert_eq!(receiver.count(), 1 + 2);
    }
}
