//! A full installation of format 1, with every table and option in use, after the upgrade.

use std::fs;

use steel_webhooks::domain::id::{DeliveryId, Id};

use crate::support::person::Person;
use crate::support::process::Process;
use crate::support::program::project_file;
use crate::support::{Recorder, Server, Value, eventually, json, text};

fn fixture(name: &str) -> String {
    project_file(&format!("tests/fixtures/format-1-full/{name}"))
}

fn read_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(name)).unwrap()).unwrap()
}

/// It is on hold, as after any restore, so nothing changes while the test looks.
fn upgraded() -> Server {
    upgraded_after("")
}

/// `change` is SQL that runs on the database of format 1.
fn upgraded_after(change: &str) -> Server {
    let process = Process::new(&[("STEEL_MASTER_KEY_FILE", &fixture("master.key")), ("STEEL_RETENTION", "36500d")]);
    process.says(&["restore", &fixture("backup.db")], true);
    let keep_tokens_valid = "UPDATE tokens SET expires_at = expires_at * 2 WHERE expires_at IS NOT NULL";
    process.database().execute(keep_tokens_valid, []).unwrap();
    process.database().execute_batch(change).unwrap();
    Server::of_existing(process, read_json("credentials.json"))
}

struct Difference {
    /// The request's path, and the place in its answer.
    place: String,
    /// The id of the nearest object that has one.
    owner: Value,
    before: Value,
    after: Value,
}

/// A field that is new is no difference.
fn compare(place: &str, owner: &Value, before: &Value, after: &Value, found: &mut Vec<Difference>) {
    match (before, after) {
        (Value::Object(fields), Value::Object(_)) => {
            let owner = fields.get("id").unwrap_or(owner);
            for (name, value) in fields {
                let counterpart = after.get(name).unwrap_or_else(|| panic!("{place}/{name} is gone"));
                compare(&format!("{place}/{name}"), owner, value, counterpart, found);
            }
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            for (index, (item, other)) in items.iter().zip(others).enumerate() {
                compare(&format!("{place}/{index}"), owner, item, other, found);
            }
        }
        _ if before == after => {}
        _ => found.push(Difference {
            place: place.to_owned(),
            owner: owner.clone(),
            before: before.clone(),
            after: after.clone(),
        }),
    }
}

/// What `CHANGELOG.md` announces.
fn is_announced(difference: &Difference, known: &Value) -> bool {
    let Difference { place, owner, before, after } = difference;
    let field = place.rsplit('/').next().unwrap();
    let trigger = &known["deliveries"]["stuckTrigger"];
    if place.contains("status=RETRYING") && field == "items" {
        let others = before.as_array().unwrap().iter().filter(|delivery| delivery["id"] != *trigger);
        return others.map(|delivery| &delivery["id"]).eq(after.as_array().unwrap().iter().map(|kept| &kept["id"]));
    }
    if owner == trigger {
        return (field == "status" && after == "FAILED") || (field == "nextAttemptAt" && after.is_null());
    }
    if field == "responseBody" {
        return text(before).replace("CHAVE-NA-URL-123456", "•••") == text(after);
    }
    let was_automatic = field == "items" && before[0]["kind"] == "autoRecover" && *after == json!([]);
    was_automatic || place == "/me/token/expiresAt"
}

#[tokio::test]
async fn the_api_shows_all_that_it_showed_before() {
    let server = upgraded();
    let known = &server.credentials;
    let mut differences = Vec::new();
    for recorded in read_json("api.json").as_array().unwrap() {
        let path = text(&recorded["path"]);
        let api = server.with_token(text(&known[text(&recorded["token"])]));
        let answer = api.get(path).await.data(200);
        compare(path, &Value::Null, &recorded["data"], &answer, &mut differences);
    }

    let surprises: Vec<_> = differences
        .iter()
        .filter(|difference| !is_announced(difference, known))
        .map(|Difference { place, before, after, .. }| format!("{place}: {before} became {after}"))
        .collect();
    assert!(surprises.is_empty(), "{surprises:#?}");
    assert!(differences.iter().any(|difference| difference.owner == known["deliveries"]["stuckTrigger"]));
}

#[tokio::test]
async fn only_what_was_caught_in_an_outage_is_owed_and_it_arrives_by_itself() {
    let server = upgraded();
    let receiver = Recorder::answering(204).await;
    let delivery = async |name: &str| {
        server.get(&format!("/webhooks/deliveries/{}", text(&server.credentials["deliveries"][name]))).await.data(200)
    };
    for (name, is_owed) in [("caught", true), ("letGo", false), ("lost", false), ("stuckTrigger", false)] {
        assert_eq!(delivery(name).await["owed"], is_owed, "{name}");
    }

    // The fixture's own receiver is gone, and another program may have its port.
    for token in ["token", "otherToken"] {
        let api = server.with_token(text(&server.credentials[token]));
        for endpoint in api.get("/webhooks/endpoints").await.data(200)["items"].as_array().unwrap() {
            let change = json!({
                "url": receiver.url, "oauth2": null, "headers": {}, "clientCertificate": null, "rateLimit": null,
            });
            api.patch(&format!("/webhooks/endpoints/{}", text(&endpoint["id"])), change).await.data(200);
        }
    }
    server.database().execute_batch("DELETE FROM alert_settings; DELETE FROM alert_messages").unwrap();
    server.process.says(&["admin", "resume"], true);
    for name in ["caught", "behindTrigger"] {
        eventually(async || (delivery(name).await["status"] == "SUCCEEDED").then_some(())).await;
    }
    server.until("NOT EXISTS (SELECT 1 FROM owed_deliveries)").await;
    assert_eq!(delivery("letGo").await["status"], "FAILED");
}

#[tokio::test]
async fn data_from_before_the_upgrade_is_erased_whole() {
    let server = upgraded();
    assert!(server.files().contains("DADO-PESSOAL-123456"));
    let erased = server.delete(&format!("/events/{}", text(&server.credentials["events"]["personal"]))).await.data(200);
    assert!(erased["unfinished"].is_null() && !server.files().contains("DADO-PESSOAL-123456"));
}

#[tokio::test]
async fn keys_in_urls_are_left_in_no_clear_copy_and_attempts_claim_no_url_that_they_may_not_have_had() {
    let server = upgraded();
    let known = &server.credentials;
    let read_only = server.with_token(text(&known["readToken"])).get("/webhooks/endpoints").await.text;
    for key in ["CHAVE-NA-URL-123456", "CHAVE-DO-TOKEN-123456"] {
        assert!(!server.files().contains(key) && !read_only.contains(key), "{key}");
    }
    let first_url = async |name: &str| {
        let path = format!("/webhooks/deliveries/{}", text(&known["deliveries"][name]));
        server.get(&path).await.data(200)["attemptLog"][0]["url"].take()
    };
    let moved = server.get(&format!("/webhooks/endpoints/{}", text(&known["endpoints"]["moved"]))).await.data(200);
    assert_eq!([first_url("beforeMove").await, first_url("afterMove").await], [Value::Null, moved["url"].clone()]);
    assert!(text(&first_url("queryKeyDelivered").await).contains("CHAVE-NA-URL-123456"));
}

#[tokio::test]
async fn the_admins_are_told_once_which_types_became_stricter() {
    let mut server = upgraded();
    server.until("NOT EXISTS (SELECT 1 FROM upgrade_steps)").await;
    server.process.kill_and_restart();
    let page = Person::owner(&server.origin).await.get("/ajustes/alertas").await.text;
    assert!(page.contains("mais rigorosos") && page.contains("cliente.criado"));
    assert_eq!(server.column::<String>("SELECT label FROM alerts WHERE kind = 'stricter_types'"), ["cliente.criado"]);
}

#[tokio::test]
async fn a_key_of_an_earlier_url_is_masked_in_the_replies_that_repeat_it() {
    let delivery = read_json("credentials.json")["deliveries"]["beforeMove"].take();
    let key = DeliveryId::parse(text(&delivery)).unwrap().key();
    let echo = "Cannot POST /old?apikey=CHAVE-ANTIGA&v=2 here";
    let server = upgraded_after(&format!("UPDATE attempts SET response_body = '{echo}' WHERE delivery = {key}"));
    let shown = server.get(&format!("/webhooks/deliveries/{}", text(&delivery))).await.data(200);
    assert_eq!(shown["responseBody"], "Cannot POST /old?apikey=•••&v=••• here");
    assert!(!server.files().contains("CHAVE-ANTIGA"));
}
