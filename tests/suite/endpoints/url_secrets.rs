//! Keys in URLs, and where each attempt went.

use nix::sys::signal::Signal;
use steel_webhooks::domain::endpoints::url_secrets;
use steel_webhooks::domain::identity::access::Role;
use steel_webhooks::domain::identity::token::TokenKind;

use crate::support::api::Api;
use crate::support::person::Person;
use crate::support::{Action, Recorder, Server, Value, json, text};

const KEY: &str = "CHAVE-SECRETA-0123456789";

async fn reader(server: &Server) -> Api {
    server.newcomer(Some(Role::Admin), TokenKind::Read, 1).await
}

fn path_of(delivery: &Value) -> String {
    format!("/webhooks/deliveries/{}", text(&delivery["id"]))
}

#[test]
fn every_value_of_a_query_is_masked() {
    for (url, shown) in [
        ("https://a.example/x", "https://a.example/x"),
        ("https://a.example/x?", "https://a.example/x?"),
        ("https://a.example/x?k=v&other=a=b", "https://a.example/x?k=•••&other=•••"),
        ("https://a.example?just-the-key", "https://a.example?•••"),
        ("https://a.example/?Y2hhdmU=&c2VuaGE9==", "https://a.example/?•••&•••"),
        ("https://a.example/#k=v?x=y", "https://a.example/#•••"),
    ] {
        assert_eq!(url_secrets::shown(url, false), shown);
    }
}

#[tokio::test]
async fn a_key_in_the_query_is_sent_but_is_in_no_file_and_only_shown_to_those_who_may_reveal_secrets() {
    let server = Server::with(&[("STEEL_ALERT_AFTER", "50ms")]);
    let receiver = Recorder::answering(500).await;
    receiver.behave(|request| Action::reply(404, "", request.head.lines().next().unwrap().as_bytes()));
    let url = format!("{}/in?apikey={KEY}", receiver.url);
    let masked = format!("{}/in?apikey=•••", receiver.url);
    let endpoint = server.endpoint(&url).await;
    let oauth2 = json!({ "tokenUrl": url, "clientId": "erp", "clientSecret": "segredo" });
    let with_oauth2 =
        server.endpoint_with(json!({ "url": receiver.url, "events": ["other.*"], "oauth2": oauth2 })).await;
    let delivery = server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    let token_failed = server.ping(&with_oauth2).await;
    server.until("EXISTS (SELECT 1 FROM alerts)").await;
    assert!(receiver.requests().iter().all(|request| request.head.contains(KEY)));
    assert!(!server.files().contains(KEY));

    assert_eq!(server.get(&endpoint.path).await.data(200)["url"], url);
    assert_eq!(server.get(&with_oauth2.path).await.data(200)["oauth2"]["tokenUrl"], url);
    assert_eq!(delivery["attemptLog"][0]["url"], url);
    let reader = reader(&server).await;
    for path in ["/webhooks/endpoints", &endpoint.path, &with_oauth2.path, &path_of(&delivery)] {
        let answer = reader.get(path).await.text;
        assert!(answer.contains(&masked) && !answer.contains(KEY), "{answer}");
    }
    assert!(!reader.get(&path_of(&token_failed)).await.text.contains(KEY));

    server.patch(&endpoint.path, json!({ "url": format!("{masked}&v=2") })).await.invalid("masked_url", json!(["url"]));
    for same in [&masked, &url] {
        let saved = server.patch(&endpoint.path, json!({ "url": same })).await.data(200);
        assert!(saved["url"] == url && !saved["failingSince"].is_null(), "{saved}");
    }
}

#[tokio::test]
async fn any_url_can_be_marked_as_secret_and_clearing_that_needs_it_again() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let url = format!("{}/{KEY}", receiver.url);
    let hint = receiver.url.replace("/hook", "/…6789");
    let endpoint = server.endpoint(&url).await;
    let earlier = server.ping(&endpoint).await;
    let marked = server.run(&format!("steel webhooks endpoints update {} --url-is-secret", endpoint.id)).await.json();
    assert_eq!((&marked["url"], &marked["urlIsSecret"]), (&json!(hint), &json!(true)));
    assert_eq!(server.get(&path_of(&earlier)).await.data(200)["attemptLog"][0]["url"], hint);
    assert!(server.ping(&endpoint).await["status"] == "SUCCEEDED" && receiver.request(2).await.head.contains(KEY));
    assert_eq!(server.patch(&endpoint.path, json!({ "url": format!("{url}/2") })).await.data(200)["urlIsSecret"], true);

    let owner = Person::owner(&server.origin).await;
    let edit = format!("/ajustes/webhooks/{}/editar", endpoint.id);
    assert!(!owner.get(&edit).await.text.contains(KEY));
    assert!(owner.post(&edit, &[("events", "*")]).await.text.contains("digite-a inteira"));
    server.patch(&endpoint.path, json!({ "urlIsSecret": false })).await.invalid("required", json!(["url"]));
    assert_eq!(server.patch(&endpoint.path, json!({ "urlIsSecret": false, "url": url })).await.data(200)["url"], url);
}

#[tokio::test]
async fn an_endpoint_whose_query_went_with_the_master_key_stays_off_until_its_url_is_typed_again() {
    let mut server = Server::start();
    let receiver = Recorder::answering(204).await;
    let url = format!("{}/?apikey={KEY}", receiver.url);
    let endpoint = server.endpoint(&url).await;
    server.process.end(Signal::SIGTERM);
    std::fs::remove_file(server.process.data_dir().join("master.key")).unwrap();
    server.process.says(&["admin", "reset-master-key", "--yes"], true);
    server.process.start();

    let shown = server.get(&endpoint.path).await.data(200)["url"].take();
    for change in [json!({ "active": true }), json!({ "active": true, "url": shown })] {
        server.patch(&endpoint.path, change).await.invalid("required", json!(["url"]));
    }
    assert_eq!((&server.ping(&endpoint).await["error"], receiver.count()), (&json!("secret_unreadable"), 0));
    server.patch(&endpoint.path, json!({ "active": true, "url": url })).await.data(200);
    assert_eq!(server.ping(&endpoint).await["status"], "SUCCEEDED");
}

#[tokio::test]
async fn each_attempt_keeps_where_it_went_and_where_a_redirect_pointed() {
    let moved = Action::reply(301, &format!("Location: /new/?apikey={KEY}\r\n"), b"");
    let server = Server::start();
    let old = Recorder::doing(moved).await;
    let new = Recorder::answering(204).await;
    let endpoint = server.endpoint(&old.url).await;
    let event = server.publish().await;
    let delivery = server.delivery_when(&event, "RETRYING", 1).await;
    server.patch(&endpoint.path, json!({ "url": new.url })).await.data(200);

    let location = old.url.replace("/hook", "/new/?apikey=•••");
    let page = format!("/atividade/entregas/{}", text(&delivery["id"]));
    let page = Person::owner(&server.origin).await.get(&page).await.text;
    assert!(page.contains(&format!("aponta para {location}")) && !page.contains(&new.url), "{page}");
    server.resend(&delivery).await;
    let log = server.delivery_when(&event, "SUCCEEDED", 2).await["attemptLog"].take();
    assert_eq!([&log[0]["url"], &log[0]["location"], &log[1]["url"]], [&old.url, &location, &new.url]);
    assert!(log[1]["location"].is_null() && !server.files().contains(KEY));
}

#[tokio::test]
async fn a_key_is_masked_as_it_was_sent_and_in_an_earlier_redirect_once_the_url_is_secret() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    receiver.behave(|request| {
        let path = request.head.split(' ').nth(1).unwrap();
        Action::reply(
            301,
            &format!("Location: https://example.com{path}\r\n"),
            path.split('?').nth(1).unwrap().as_bytes(),
        )
    });
    let endpoint = server.endpoint(&format!("{}/{KEY}?k=ação'SEGREDO", receiver.url)).await;
    let ping = server.ping(&endpoint).await;
    assert_eq!(ping["responseBody"], "k=•••");
    server.patch(&endpoint.path, json!({ "urlIsSecret": true })).await.data(200);
    let shown = reader(&server).await.get(&path_of(&ping)).await.text;
    assert!(shown.contains("https://example.com/…") && !shown.contains(KEY), "{shown}");
}
