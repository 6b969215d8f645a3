//! What the pages show, read over plain HTTP.

use std::process::Command;

use crate::support::person::{Person, find};
use crate::support::program::Ended;
use crate::support::stored::{DISCARDED, SUCCEEDED};
use crate::support::{Recorder, Server, eventually, in_time, json, text};

#[tokio::test]
async fn a_search_finds_text_in_any_case_and_escaping_within_its_filters() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let event = server.publish_as("order.paid", r#"{"order":4812,"name":"JO\u00c3O","path":"a\/b (50%)"}"#).await;
    server.publish_many(1_500).await;
    // Follows the link to older events, as a reader without JavaScript would.
    let finds = async |query: &str| {
        let mut page = owner.get(&format!("/atividade/eventos?{query}")).await.text;
        while page.contains("A busca já voltou") && !page.contains("/eventos/evt_") {
            page = owner.get(&find(r#"href="([^"]*cursor=pos[^"]*)""#, &page).replace("&#38;", "&")).await.text;
        }
        page.contains(&format!("/eventos/{event}"))
    };
    for query in ["q=4812", "q=jo%C3%A3o", "q=a/b+(50%25)", &format!("q=+{event}"), "eventType=order.paid&periodo=1h"] {
        assert!(in_time(finds(query)).await, "{query}");
    }
    for query in ["q=4813", "q=4812&eventType=order.step1", "q=4812&dia=2020-01-01", "q=.*", ""] {
        assert!(!in_time(finds(query)).await, "{query}");
    }
    assert!(owner.get(&format!("/atividade/eventos/{event}")).await.text.contains("Nenhum webhook assinava"));
}

#[tokio::test]
async fn a_key_shows_its_last_use_and_why_it_was_last_refused() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let key = server.with_token(text(&server.credentials["publishKey"]));
    key.post("/events", json!({ "type": "a.b", "data": {} })).await.data(202);
    key.post("/events", json!({ "type": "a.b" })).await.refused(422, "VALIDATION_ERROR");
    let page = eventually(async || {
        Some(owner.get("/ajustes/integracoes").await.text)
            .filter(|page| page.contains("data: Este campo é obrigatório."))
    })
    .await;
    assert!(page.contains(r#"data-label="Último uso"><time"#));
}

#[tokio::test]
async fn counts_plurals_and_numbers_follow_the_language_and_the_button_is_disabled_at_twenty() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["*"], "active": false })).await;
    let list = async || owner.get("/ajustes/webhooks").await.text;
    server.publish().await;
    assert!(list().await.contains("1 evento não foi enviado"));
    server.publish_many(1_203).await;
    assert!(list().await.contains("1.204 eventos não foram enviados") && list().await.contains("cabem mais 19"));

    owner.post("/conta", &[("name", "Dona"), ("language", "en"), ("timeZone", "asia/tokyo")]).await;
    assert!(list().await.contains("1,204 events were not sent") && !list().await.contains(" disabled>"));
    for _ in 0..19 {
        server.endpoint("http://127.0.0.1:1/").await;
    }
    assert!(list().await.contains(" disabled>New webhook"));
}

#[tokio::test]
#[ignore = "needs curl and openssl"]
async fn the_copied_curl_repeats_the_delivery_and_runs_none_of_its_text() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&format!("{}/[1-2]/'$(id)", receiver.url)).await;
    let event = server.publish_as("a.b", r#"{"x":"it's $(touch pwned) `id` \\ %s <é>"}"#).await;
    let id = text(&server.delivery_when(&event, "SUCCEEDED", 1).await["id"]).to_owned();
    let page = Person::owner(&server.origin).await.get(&format!("/atividade/entregas/{id}")).await.text;
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    let script = entities
        .iter()
        .fold(find(r"(?s)\n(body=.*?)</pre>", &page), |script, (entity, letter)| script.replace(entity, letter));
    assert!(!script.contains(&endpoint.secret));

    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script])
        .current_dir(server.process.root.path())
        .env("STEEL_WEBHOOK_SECRET", &endpoint.secret)
        .env("no_proxy", "*");
    assert_eq!(Ended::of(shell, b"").await.code, Some(0));
    let original = receiver.request(1).await;
    let repeat = receiver.request(2).await;
    assert!(repeat.body == original.body && repeat.id() == event && repeat.is_signed_by(&[&endpoint.secret]));
    assert_eq!(repeat.head.lines().next(), original.head.lines().next());
}

#[tokio::test]
async fn a_form_refuses_what_it_could_misread() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let save = async |field| {
        owner.post("/ajustes/webhooks/novo", &[("url", "http://127.0.0.1:1/"), ("events", "*"), field]).await.status
    };
    for field in [("rateLimit", "1.000"), ("rateLimit", "2,500"), ("headers", "X-Key: one\nX-Key: two")] {
        assert_eq!(save(field).await, 422, "{field:?}");
    }
    assert_eq!((save(("rateLimit", "0,125")).await, save(("rateLimit", "1,1250")).await), (200, 200));
    let endpoint: String =
        server.column("SELECT options ->> 'rateLimit' || '' FROM endpoints ORDER BY id DESC").remove(0);
    assert_eq!(endpoint, "1.125");
    assert_eq!(owner.post("/conta", &[("a", ""); 2_001]).await.status, 422);
}

#[tokio::test]
async fn acting_on_several_dead_letters_passes_over_those_that_have_changed() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    server.endpoint_having(&receiver.url, json!({ "retrySchedule": [], "autoRecover": false })).await;
    let owner = Person::owner(&server.origin).await;
    let mut deliveries = Vec::new();
    for event in server.publish_many(3).await {
        deliveries.push(server.delivery_when(&event, "FAILED", 1).await);
    }
    receiver.answer(204);
    server.resend(&deliveries[1]).await;
    server.until_count_with_status(SUCCEEDED, 1).await;
    let fields: Vec<_> = deliveries.iter().map(|it| ("id", text(&it["id"]))).chain([("action", "discard")]).collect();
    let report = owner.post("/atividade/nao-entregues", &fields).await.text;
    assert!(report.contains("1 entrega chegou") && report.contains("2 entregas foram descartadas"), "{report}");
    assert_eq!(server.column::<u8>("SELECT status FROM deliveries ORDER BY id"), [DISCARDED, SUCCEEDED, DISCARDED]);

    server.delete(&format!("/events/{}", text(&deliveries[0]["eventId"]))).await.data(200);
    assert_eq!(owner.get("/atividade/entregas").await.text.matches(">Reenviar<").count(), 2);
}

#[tokio::test]
async fn an_edit_does_not_quietly_drop_credentials_that_cannot_be_read() {
    let server = Server::start();
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", json!({ "headers": { "X-Key": "secret" } })).await;
    server.database().execute("UPDATE secrets SET sealed = x'00' WHERE purpose = 'credentials'", []).unwrap();
    server.patch(&endpoint.path, json!({ "oauth2": null })).await.invalid("required", json!(["headers"]));
    server.patch(&endpoint.path, json!({ "oauth2": null, "headers": { "X-Key": "again" } })).await.data(200);
}
