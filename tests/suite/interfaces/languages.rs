//! Errors that come from libraries are wholly in the reader's language, even those that were stored.

use reqwest::Method;

use crate::support::api::Answer;
use crate::support::mail::{self, MailServer};
use crate::support::person::Person;
use crate::support::program::free_port;
use crate::support::{Recorder, Server, Value, json, text};

const LANGUAGES: [&str; 2] = ["pt-BR", "en"];

async fn call(server: &Server, language: &str, method: Method, path: &str, body: &Value) -> Answer {
    Answer::to(server.request(method, path).header("Accept-Language", language).body(body.to_string())).await
}

/// `said` is in Portuguese and in English.
async fn assert_page_says(person: &Person, path: &str, said: [&str; 2]) {
    for (language, words) in LANGUAGES.into_iter().zip(said) {
        let page = person.send(person.request(Method::GET, path).header("Accept-Language", language)).await.text;
        assert!(page.contains(words), "no {words} in {page}");
    }
}

async fn assert_refusal_ends_with(server: &Server, method: Method, path: &str, body: Value, said: [&str; 2]) {
    for (language, words) in LANGUAGES.into_iter().zip(said) {
        let refusal = call(server, language, method.clone(), path, &body).await;
        assert!(refusal.message().ends_with(words), "{body}: {}", refusal.text);
    }
}

#[tokio::test]
async fn a_filter_or_template_is_refused_in_the_readers_language() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let operators = ["com and, or e not.", "with and, or and not."];
    let left_open = ["fechar um parêntese ou um bloco.", "a bracket or a block is left open."];
    for (change, said) in [
        (json!({ "filter": "data.a > > 1" }), ["“>” não era esperado aqui.", "“>” was not expected here."]),
        (json!({ "filter": "data.a = 1" }), operators),
        (json!({ "filter": "data.a && data.b" }), operators),
        (json!({ "filter": "data.a >" }), left_open),
        (json!({ "filter": "data.a == 'ação" }), ["aspas, um parêntese ou um bloco.", "a block are left open."]),
        (json!({ "template": "{% if data.a %}1" }), left_open),
        (json!({ "template": "{a: 1}" }), ["não é JSON (linha 1, coluna 2 dele).", "(at its line 1, column 2)."]),
    ] {
        assert_refusal_ends_with(&server, Method::PATCH, &endpoint.path, change, said).await;
    }
}

#[tokio::test]
async fn what_a_filter_or_template_met_in_an_event_is_shown_in_the_readers_language() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let owner = Person::owner(&server.origin).await;
    let endpoint = server.endpoint(&receiver.url).await;
    for (filter, template, said) in [
        (Some("data.total > 1"), None, ["comparar um número com um texto", "a number cannot be compared with a text"]),
        (None, Some("{{ data.total * 2 }}"), ["um número, e recebeu um texto", "a number, and got a text"]),
        (None, Some("{{ data.a.b }}"), ["na linha 1, é usado um valor", "at line 1, a value is used"]),
        (None, Some("{{ data.secret // 0 }}"), ["dividir por zero", "dividing by zero"]),
    ] {
        let options = json!({ "filter": filter, "template": template });
        server.patch(&endpoint.path, &options).await.data(200);
        let event = server.publish_as("order.paid", r#"{"total":"5","secret":98765}"#).await;
        let delivery = server.delivery_when(&event, "FAILED", template.is_some().into()).await;
        assert!(!text(&delivery["error"]).contains("98765"), "an error outlives the erasure of its data");

        let page = format!("/atividade/entregas/{}", text(&delivery["id"]));
        assert_page_says(&owner, &page, said).await;
        assert!(!owner.get(&page).await.text.contains("line 1"));
        if filter.is_some() {
            assert_page_says(&owner, &format!("/atividade/eventos/{event}"), said).await;
        }
        for (language, words) in LANGUAGES.into_iter().zip(said) {
            let preview = call(&server, language, Method::POST, "/webhooks/preview", &options).await;
            assert!(preview.text.contains(words), "{}", preview.text);
        }
    }
}

#[tokio::test]
async fn a_schema_refuses_data_in_the_readers_language() {
    let server = Server::start();
    for (rule, value, said) in [
        (json!({ "type": ["string", "null"] }), json!(1), ["ser null ou um texto.", "be null or a text."]),
        (json!({ "required": ["id"] }), json!({}), [r#"falta o campo "id"."#, r#"the field "id" is missing."#]),
        (json!({ "minLength": 2 }), json!("a"), ["pelo menos 2 caracteres.", "at least 2 characters."]),
        (json!({ "maxItems": 1 }), json!([1, 2]), ["no máximo 1 item.", "at most 1 item."]),
        (json!({ "format": "email" }), json!("a"), ["no formato “email”.", "in the format “email”."]),
        (json!({ "not": { "const": 1 } }), json!(1), ["não cumpre a regra “not”.", "breaks the rule “not”."]),
        (
            json!({ "properties": { "a": {} }, "additionalProperties": false }),
            json!({ "b": 1 }),
            [r#"o campo "b" não é permitido."#, r#"the field "b" is not allowed."#],
        ),
    ] {
        let definition = json!({ "schema": { "properties": { "x": rule } }, "enforceSchema": true });
        server.put("/webhooks/events/doc.saved", definition).await.data(200);
        let event = json!({ "type": "doc.saved", "data": { "x": value } });
        assert_refusal_ends_with(&server, Method::POST, "/events", event, said).await;
    }
}

#[tokio::test]
async fn a_schema_is_refused_in_the_readers_language() {
    let server = Server::start();
    for (schema, said) in [
        (json!({ "required": "id" }), ["/required: o valor precisa ser uma lista.", "the value must be a list."]),
        (json!({ "pattern": "(?=a)" }), ["não aceitamos, como (?=…).", "not supported, such as (?=…)."]),
        (json!({ "$ref": "#/$defs/a" }), ["“/$defs/a”, que não existe.", "“/$defs/a”, which does not exist."]),
        (json!({ "$ref": "urn:other" }), ["para dentro do próprio schema.", "into the schema itself work."]),
    ] {
        let path = "/webhooks/events/doc.saved";
        assert_refusal_ends_with(&server, Method::PUT, path, json!({ "schema": schema }), said).await;
    }
}

#[tokio::test]
async fn why_a_message_was_not_sent_is_shown_in_the_readers_language() {
    let server = Server::with(&[("STEEL_SMTP_URL", &mail::url(free_port())), mail::FROM]);
    let chat = Recorder::answering(404).await;
    let owner = Person::owner(&server.origin).await;
    let settings = [("addresses", "ti@example.com"), ("chatService", "slack"), ("url", &chat.url)];
    assert_eq!(owner.post("/ajustes/alertas/editar", &settings).await.status, 303);
    owner.post("/ajustes/alertas/teste", &[]).await;
    let alerts_say = async |said| assert_page_says(&owner, "/ajustes/alertas", said).await;
    alerts_say(["servidor de e-mail: Conexão recusada)", "mail server: Connection refused)"]).await;
    alerts_say(["(Rota não encontrada (404))", "(404))"]).await;
    let invited = owner.post("/ajustes/membros/convidar", &[("email", "ana@example.com"), ("role", "MEMBER")]).await;
    assert!(invited.text.contains("servidor de e-mail: Conexão recusada)"), "{}", invited.text);

    server.database().execute("UPDATE alert_messages SET error = 'tls error'", []).unwrap();
    alerts_say(["uma versão anterior registrou “tls error”", "an earlier version recorded “tls error”"]).await;
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_mail_servers_refusal_is_quoted_as_its_own_words() {
    let port = free_port();
    let _mail_server = MailServer::start(port).await;
    let server = Server::with(&[("STEEL_SMTP_URL", &format!("smtp://steel:wrong@localhost:{port}")), mail::FROM]);
    let owner = Person::owner(&server.origin).await;
    owner.post("/ajustes/alertas/teste", &[]).await;
    let said = ["login de STEEL_SMTP_URL, e respondeu “5.7.8", "login in STEEL_SMTP_URL, and answered “5.7.8"];
    assert_page_says(&owner, "/ajustes/alertas", said).await;
}
