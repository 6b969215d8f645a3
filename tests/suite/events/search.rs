//! Searching events.

use regex::Regex;
use steel_webhooks::domain::identity::token::TokenKind;
use url::form_urlencoded::byte_serialize;

use crate::support::api::Api;
use crate::support::person::{Person, find};
use crate::support::program::Ended;
use crate::support::{Recorder, Server, Value, in_time, json, text};

const SOME_WORDS: &str = "Nenhum evento tem todas as palavras";

fn query(typed: &str) -> String {
    format!("q={}", String::from_iter(byte_serialize(typed.as_bytes())))
}

fn link(label: &str, page: &str) -> String {
    find(&format!(r#"href="([^"]*)">{label}<"#), page).replace("&#38;", "&")
}

/// Every page that a reader without JavaScript gets by clicking until the search ends.
async fn pages(person: &Person, query: &str) -> String {
    let mut page = person.get(&format!("/atividade/eventos?{query}")).await.text;
    let mut all = page.clone();
    let read_on = async {
        while let Some(label) = ["Continuar a busca", "Mais antigos"].into_iter().find(|label| page.contains(label)) {
            page = person.get(&link(label, &page)).await.text;
            all += &page;
        }
    };
    in_time(read_on).await;
    all
}

fn rows(pages: &str) -> Vec<String> {
    let row = Regex::new(r#"/eventos/(evt_\w+)""#).unwrap();
    row.captures_iter(pages).map(|found| found[1].to_owned()).collect()
}

fn ids(page: &Value) -> Vec<&str> {
    page["items"].as_array().unwrap().iter().map(|event| text(&event["id"])).collect()
}

async fn search(api: &Api, query: &str) -> Value {
    api.get(&format!("/events/search?{query}")).await.data(200)
}

#[tokio::test]
async fn all_the_words_are_found_in_any_order_case_and_spelling_and_so_are_ids() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    let escaped =
        server.publish_as("order.paid", r#"{"order":4812,"name":"Jo\u00e3o","note":"Pedido\nurgente"}"#).await;
    let plain = server.publish_as("order.paid", r#"{"order": 4813, "name": "JOÃO Conceição"}"#).await;
    let decomposed = server.publish_as("order.paid", r#"{"order":4814,"name":"Joa\u0303o"}"#).await;
    let delivery = server.delivery_when(&plain, "SUCCEEDED", 1).await;
    let owner = Person::owner(&server.origin).await;
    let stranger = server.newcomer(None, TokenKind::Write, 1).await;
    stranger.post("/events", r#"{"type":"order.paid","data":{"pedido":4812,"name":"João"}}"#).await.data(202);
    let newest = server.publish_as("order.paid", r#"{"order":1}"#).await;

    let cases: &[(&str, &[&str])] = &[
        ("pedido 4812", &[&escaped]),
        ("4812 URGENTE pedido", &[&escaped]),
        ("#4812", &[&escaped]),
        (r#""order": 4812"#, &[&escaped]),
        (r#""order":4813"#, &[&plain]),
        ("conceicao joão", &[&plain]),
        ("joao", &[&decomposed, &plain, &escaped]),
        (r"Jo\u00e3o", &[&decomposed, &plain, &escaped]),
        ("order", &[&newest, &decomposed, &plain, &escaped]),
        (&format!(" {escaped} "), &[&escaped]),
        (text(&delivery["id"]), &[&plain]),
        ("u00e3o", &[]),
        ("nurgente", &[]),
    ];
    for &(typed, expected) in cases {
        let shown = pages(&owner, &query(typed)).await;
        assert_eq!(rows(&shown), expected, "{typed}");
        assert!(!shown.contains(SOME_WORDS), "{typed}");
        assert_eq!(ids(&search(&server, &query(typed)).await), expected, "{typed}");
    }
    assert_eq!(search(&stranger, &query(text(&delivery["id"]))).await["items"], json!([]));
    assert!(pages(&owner, "q=urgente").await.contains("João"), "the excerpt has its escapes resolved");
}

#[tokio::test]
async fn the_page_offers_events_with_some_words_only_when_none_in_the_whole_log_has_all() {
    let server = Server::start();
    let oldest = server.publish_as("order.paid", r#"{"order":4812,"name":"Ana"}"#).await;
    server.publish_padding().await;
    let newest = server.publish_as("order.paid", r#"{"order":4813,"name":"Bruno"}"#).await;
    let owner = Person::owner(&server.origin).await;

    for (typed, only) in [("order 4812", &oldest), ("order 4813", &newest)] {
        let shown = pages(&owner, &query(typed)).await;
        assert_eq!(rows(&shown), [only.as_str()]);
        assert!(!shown.contains(SOME_WORDS) && !shown.contains("Nenhum evento encontrado"));
    }
    let shown = pages(&owner, "q=bruno+ana").await;
    assert_eq!(rows(&shown), [newest, oldest]);
    assert!(shown.contains(SOME_WORDS));
    assert_eq!(search(&server, "q=bruno+4812").await, json!({ "items": [], "nextCursor": null }));
    let shown = pages(&owner, "q=carla+4899").await;
    assert!(shown.contains("Nenhum evento encontrado") && !shown.contains(SOME_WORDS));
}

#[tokio::test]
async fn some_words_means_the_numbers_if_there_are_any_and_never_the_shortest_words() {
    let server = Server::start();
    let order = server.publish_as("order.paid", r#"{"order":4812}"#).await;
    let other = server.publish_as("order.paid", r#"{"tipo":"pedido","order":5001}"#).await;
    server.publish_as("note.added", r#"{"text":"Obrigado"}"#).await;
    let owner = Person::owner(&server.origin).await;
    assert_eq!(rows(&pages(&owner, "q=pedido+4812").await), [order]);
    assert_eq!(rows(&pages(&owner, "q=pedido+do+joao").await), [other]);
}

#[tokio::test]
async fn a_cpf_or_cnpj_is_found_with_or_without_its_punctuation() {
    let server = Server::start();
    for spellings in [["529.982.247-25", "52998224725"], ["11.222.333/0001-81", "11222333000181"]] {
        let older = server.publish_as("order.paid", &json!({ "document": spellings[0] }).to_string()).await;
        let newer = server.publish_as("order.paid", &json!({ "document": spellings[1] }).to_string()).await;
        for typed in spellings {
            assert_eq!(ids(&search(&server, &query(typed)).await), [&newer, &older], "{typed}");
        }
    }
}

#[tokio::test]
async fn pages_of_matches_neither_skip_nor_repeat_any() {
    let server = Server::start();
    let mut events = server.publish_many(30).await;
    server.publish_padding().await;
    events.extend(server.publish_many(30).await);
    events.reverse();
    let owner = Person::owner(&server.origin).await;
    assert_eq!(rows(&pages(&owner, "q=number").await), events);
    assert_eq!(rows(&pages(&owner, "q=number+absent").await), events);
    assert_eq!(rows(&pages(&owner, "q=number&eventType=order.step1&periodo=1h").await).len(), 20);
}

#[tokio::test]
async fn the_api_reads_on_until_it_has_a_match_and_narrows_by_type_and_period() {
    let server = Server::start();
    let event = server.publish_as("order.paid", r#"{"order":4812,"total":10.50}"#).await;
    server.publish_padding().await;

    let answer = server.get("/events/search?q=4812").await;
    assert!(answer.text.contains(r#""data":{"order":4812,"total":10.50}}],"nextCursor":null"#), "{}", answer.text);
    for (narrowed, count) in [
        ("eventType=order.paid", 1),
        ("eventType=padding.added", 0),
        ("eventType=never.seen", 0),
        ("since=2020-01-01T00:00:00Z", 1),
        ("until=2020-01-01", 0),
        ("since=2999-01-01T00:00:00Z", 0),
    ] {
        assert_eq!(ids(&search(&server, &format!("q=4812&{narrowed}")).await), vec![&event; count], "{narrowed}");
    }
    server.get("/events/search?q=+").await.invalid("required", json!(["q"]));
    server.get(&format!("/events/search?q={}", "a".repeat(255))).await.invalid("too_long", json!(["q"]));
}

#[tokio::test]
async fn the_command_lists_matches_a_page_at_a_time_or_all() {
    let server = Server::start();
    let mut events = server.publish_many(5).await;
    events.reverse();
    server.publish_as("order.paid", r#"{"order":4812,"name":"Jo\u00e3o\u001b"}"#).await;

    let page = server.run("steel events search number --limit 3").await.json();
    assert_eq!(ids(&page), events[..3]);
    let rest = server.run(&format!("steel events search number --cursor {}", text(&page["nextCursor"]))).await.json();
    assert_eq!(ids(&rest), events[3..]);
    assert_eq!(ids(&server.run("steel events search number --limit 2 --all").await.json()), events);
    let table = Ended::of(server.terminal("steel events search joao '#4812'"), b"").await.out;
    assert!(table.contains("order.paid") && table.contains(r#""name":"João ""#), "{table}");
}

#[tokio::test]
async fn the_list_refuses_a_long_search_at_its_field_and_says_which_events_were_erased() {
    let server = Server::start();
    let event = server.publish_as("order.paid", r#"{"order":4812}"#).await;
    server.delete(&format!("/events/{event}")).await.data(200);
    let owner = Person::owner(&server.origin).await;
    assert!(pages(&owner, "").await.contains("O conteúdo deste evento foi apagado"));

    let typed = "x".repeat(255);
    let refused = owner.get(&format!("/atividade/eventos?q={typed}")).await;
    assert!(refused.status == 422 && refused.text.contains(&format!(r#"value="{typed}""#)));
    assert!(find(r#"id="note-q"[^>]*><p[^>]*>([^<]*)"#, &refused.text).contains("254"));
    assert!(!refused.text.contains("Nenhum evento encontrado"));
}
