//! Erasing every event that has some exact text.

use steel_webhooks::domain::identity::token::TokenKind;

use crate::support::person::{Person, find};
use crate::support::program::Ended;
use crate::support::{Action, Recorder, Server, Value, eventually, json, text};

const ADDRESS: &str = "sigilosa@x.com";

async fn publish_email(server: &Server, email: &str) -> String {
    server.publish_as("order.paid", &json!({ "email": email }).to_string()).await
}

async fn dry_run(server: &Server, typed: &str) -> Value {
    server.post("/events/erasures", json!({ "text": typed, "dryRun": true })).await.data(202)
}

fn path(erasure: &Value) -> String {
    format!("/events/erasures/{}", text(&erasure["id"]))
}

async fn confirm(server: &Server, erasure: &Value) {
    server.post(&format!("{}/confirm", path(erasure)), "").await.data(202);
}

async fn until_status(server: &Server, erasure: &Value, status: &str) -> Value {
    eventually(async || Some(server.get(&path(erasure)).await.data(200)).filter(|now| now["status"] == status)).await
}

async fn is_erased(server: &Server, event: &str) -> bool {
    server.get(&format!("/events/{event}")).await.data(200)["event"]["data"] == json!({})
}

#[tokio::test]
async fn only_what_was_counted_is_erased_and_nobody_elses() {
    let server = Server::start();
    let hers = [
        publish_email(&server, "ana@x.com").await,
        server.publish_as("note.added", r#"{"note":"Escreva para\nANA\u0040x.com."}"#).await,
    ];
    server.publish_padding().await;
    let mut others = Vec::new();
    for email in ["mariana@x.com", "maria.ana@x.com", "ana@x.com.br", "aná@x.com", "ana x.com"] {
        others.push(publish_email(&server, email).await);
    }
    let stranger = server.newcomer(None, TokenKind::Write, 1).await;
    stranger.post("/events", json!({ "type": "order.paid", "data": { "email": "ana@x.com" } })).await.data(202);

    let counted = dry_run(&server, " ana@x.com ").await;
    let (id, time) = (text(&counted["id"]), text(&counted["countedAt"]));
    assert_eq!(counted, json!({ "id": id, "status": "COUNTED", "total": 2, "erased": 0, "countedAt": time }));
    assert!(!is_erased(&server, &hers[0]).await);
    others.push(publish_email(&server, "ana@x.com").await);
    confirm(&server, &counted).await;
    confirm(&server, &counted).await;

    assert_eq!(until_status(&server, &counted, "DONE").await["erased"], 2);
    for event in hers.iter().chain(&others) {
        assert_eq!(is_erased(&server, event).await, hers.contains(event));
    }
    assert!(stranger.get("/events/search?q=ana@x.com").await.text.contains("ana@x.com"));
    assert_eq!(server.column::<String>("SELECT detail FROM audit_entries WHERE action = 'events.erased'"), ["2"]);
    server.post("/events/erasures", json!({ "text": "ana" })).await.invalid("wrong_length", json!(["text"]));
}

#[tokio::test]
async fn the_text_is_nowhere_afterwards_and_what_was_queued_is_discarded() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    receiver.behave(|request| Action::reply(500, "", request.body.as_bytes()));
    server.endpoint(&receiver.url).await;
    for _ in 0..3 {
        let event = publish_email(&server, ADDRESS).await;
        server.delivery_when(&event, "RETRYING", 1).await;
    }
    let reader = server.database();
    reader.execute_batch("BEGIN; SELECT count(*) FROM events").unwrap();

    let erasure = server.post("/events/erasures", json!({ "text": ADDRESS })).await.data(202);
    assert_eq!(until_status(&server, &erasure, "UNFINISHED").await["erased"], 3);
    drop(reader);
    until_status(&server, &erasure, "DONE").await;
    assert!(!server.files().contains("sigilosa"));
    assert_eq!(server.deliveries("status=SKIPPED").await.len(), 3);
    let audit = Person::owner(&server.origin).await.get("/ajustes/auditoria").await.text;
    assert!(audit.contains(text(&erasure["id"])) && audit.contains("3 eventos"), "{audit}");
}

#[tokio::test]
async fn an_erasure_goes_on_after_a_crash() {
    let mut server = Server::start();
    let event = json!({ "type": "order.paid", "data": { "email": ADDRESS, "text": "x".repeat(300) } });
    for _ in 0..2 {
        server.post("/events/batch", json!({ "events": vec![&event; 600] })).await.data(202);
    }
    let counted = dry_run(&server, ADDRESS).await;
    assert_eq!(counted["total"], 1_200);
    confirm(&server, &counted).await;
    server.until("SELECT erased > 0 FROM erasures").await;
    server.process.kill_and_restart();

    assert_eq!(until_status(&server, &counted, "DONE").await["erased"], 1_200);
    assert!(!server.files().contains("sigilosa"));
}

#[tokio::test]
async fn events_that_went_since_the_count_do_not_hold_it_up_and_an_old_count_is_forgotten() {
    let mut server = Server::start();
    let first = publish_email(&server, ADDRESS).await;
    publish_email(&server, ADDRESS).await;
    let counted = dry_run(&server, ADDRESS).await;
    let forgotten = dry_run(&server, ADDRESS).await;
    server.delete(&format!("/events/{first}")).await.data(200);
    let age = "UPDATE erasures SET created_at = 0 WHERE id = (SELECT max(id) FROM erasures)";
    server.database().execute(age, []).unwrap();
    server.process.set("STEEL_RETENTION", "1s");
    server.process.kill_and_restart();
    server.until("SELECT count(*) = 0 FROM events").await;
    server.until("SELECT count(*) = 2 FROM events_to_erase").await;

    confirm(&server, &counted).await;
    assert_eq!(until_status(&server, &counted, "DONE").await["erased"], 2);
    server.get(&path(&forgotten)).await.refused(404, "RESOURCE_NOT_FOUND");
}

#[tokio::test]
async fn the_page_counts_in_steps_and_offers_no_erasure_of_events_with_only_some_words() {
    let server = Server::start();
    let event = publish_email(&server, ADDRESS).await;
    server.publish_padding().await;
    let owner = Person::owner(&server.origin).await;
    let offers_erasure = async |query: &str| {
        let page = owner.get(&format!("/atividade/eventos?eventType=order.paid&q={query}")).await.text;
        assert!(page.contains(&event));
        page.contains("/eventos/apagamentos")
    };
    assert!(offers_erasure(ADDRESS).await);
    assert!(!offers_erasure(&format!("{ADDRESS}+absent")).await && !offers_erasure(&event).await);

    let refused = owner.post("/atividade/eventos/apagamentos", &[("text", "ana")]).await;
    assert!(refused.status == 422 && refused.text.contains("Use de 5 a 254 caracteres"));
    let mut page = owner.post("/atividade/eventos/apagamentos", &[("text", ADDRESS)]).await.text;
    let id = find(r#"name="erasure" value="(\w+)""#, &page);
    let erasure = format!("/atividade/eventos/apagamentos/{id}");
    assert_eq!(owner.post(&erasure, &[]).await.status, 422, "a count that is not complete cannot be confirmed");
    assert_eq!(server.column::<bool>("SELECT cursor = id FROM erasures"), [true], "an empty step writes nothing");
    while page.contains("Continuar a busca") {
        let cursor = find(r#"name="cursor" value="(\w+)""#, &page);
        let fields = [("text", ADDRESS), ("erasure", &id), ("cursor", &cursor)];
        // A step that is sent twice counts its events once.
        owner.post("/atividade/eventos/apagamentos", &fields).await;
        page = owner.post("/atividade/eventos/apagamentos", &fields).await.text;
    }
    assert!(page.contains("Apagar 1 evento") && page.contains(&event), "{page}");
    assert!(owner.get(&erasure).await.text.contains("nada foi apagado"));
    assert_eq!(owner.post(&erasure, &[]).await.status, 303);
    eventually(async || owner.get(&erasure).await.text.contains("de 1 evento foi apagado").then_some(())).await;
    assert!(is_erased(&server, &event).await);
}

#[tokio::test]
async fn the_outcome_says_when_it_was_counted_and_that_keys_stay_to_recognise_repeats() {
    let server = Server::start();
    let event = json!({ "type": "order.paid", "data": { "email": ADDRESS }, "idempotencyKey": "first" });
    server.post("/events", event.clone()).await.data(202);
    let counted = dry_run(&server, ADDRESS).await;
    let id = text(&counted["id"]);

    let said = Ended::of(server.terminal(&format!("steel events erase --counted {id}")), b"").await.out;
    assert!(said.contains("as counted at 2") && said.contains("Idempotency keys are not erased"), "{said}");
    let page = Person::owner(&server.origin).await.get(&format!("/atividade/eventos/apagamentos/{id}")).await.text;
    assert!(page.contains("Momento da contagem: ") && page.contains("idempotência não são apagadas"), "{page}");
    assert_eq!(server.post("/events", event).await.data(202)["duplicate"], true);
}

#[tokio::test]
async fn the_command_counts_asks_and_erases() {
    let server = Server::start();
    let first = publish_email(&server, ADDRESS).await;
    let command = format!("steel events erase {ADDRESS}");
    assert_eq!(server.run(&command).await.code, Some(2));
    let declined = Ended::of(server.terminal(&command), b"n\n").await;
    assert!(declined.code == Some(130) && declined.out.contains("that text: 1."), "{declined:?}");
    let counted = server.run(&format!("{command} --dry-run")).await.json();
    assert!(counted["total"] == 1 && !is_erased(&server, &first).await);

    let second = publish_email(&server, ADDRESS).await;
    let done = server.run(&format!("steel events erase --counted {}", text(&counted["id"]))).await.json();
    assert!(done["erased"] == 1 && is_erased(&server, &first).await && !is_erased(&server, &second).await);
    assert_eq!(server.run(&format!("{command} --yes")).await.json()["erased"], 1);
    assert!(is_erased(&server, &second).await);
}

#[tokio::test]
async fn a_longer_address_a_longer_name_and_the_name_of_a_field_are_not_counted() {
    let server = Server::start();
    for data in [
        json!({ "email": "joao&ana@x.com", "name": "Ana Maria Silva Santos", "address2": false }),
        json!({ "email": "https://x.com/?email=ana@x.com&x=1", "name": "MARIA SILVA " }),
        json!({ "ana@x.com": 1, "529.982.247-25": 2 }),
    ] {
        server.publish_as("order.paid", &data.to_string()).await;
    }
    for (typed, total) in
        [("ana@x.com", 2), ("Maria Silva", 1), ("529.982.247-25", 1), ("email", 0), ("address2", 0), ("false", 0)]
    {
        assert_eq!(dry_run(&server, typed).await["total"], total, "{typed}");
    }
}
