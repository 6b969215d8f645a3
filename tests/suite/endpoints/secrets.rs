//! Signing secrets, and what is never stored in clear.

use std::fs;

use crate::support::process::PASSWORD;
use crate::support::server::{Endpoint, QUICK_RETRIES};
use crate::support::{Recorder, Server, Value, eventually, json, text};

async fn rotate(server: &Server, endpoint: &Endpoint, body: Value) -> String {
    text(&server.post(&format!("{}/secret", endpoint.path), body).await.data(200)["secret"]).to_owned()
}

async fn signs_with(server: &Server, endpoint: &Endpoint, receiver: &Recorder, secrets: &[&str]) -> bool {
    server.ping(endpoint).await;
    receiver.requests().last().unwrap().is_signed_by(secrets)
}

#[tokio::test]
async fn replaced_secrets_sign_newest_first_and_five_at_most_until_all_are_ended() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server
        .endpoint_with(json!({ "url": receiver.url, "events": ["*"], "secret": "the receiver's own secret" }))
        .await;
    assert_eq!(server.get(&endpoint.path).await.data(200)["secretHint"], "…cret");
    let mut secrets = vec![endpoint.secret.clone()];
    for _ in 0..7 {
        secrets.insert(0, rotate(&server, &endpoint, json!({})).await);
        let signing: Vec<_> = secrets.iter().take(6).map(String::as_str).collect();
        assert!(signs_with(&server, &endpoint, &receiver, &signing).await);
    }
    let only = rotate(&server, &endpoint, json!({ "overlapSeconds": 0 })).await;
    assert!(signs_with(&server, &endpoint, &receiver, &[&only]).await);
    assert_eq!(server.get(&format!("{}/secret", endpoint.path)).await.data(200), json!({ "secret": only }));
    server
        .post(&format!("{}/secret", endpoint.path), json!({ "overlapSeconds": -1 }))
        .await
        .invalid("out_of_range", json!(["overlapSeconds"]));
}

#[tokio::test]
async fn each_replaced_secret_has_an_overlap_of_its_own() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    rotate(&server, &endpoint, json!({})).await;
    let newest = rotate(&server, &endpoint, json!({ "overlapSeconds": 1 })).await;
    eventually(async || signs_with(&server, &endpoint, &receiver, &[&newest, &endpoint.secret]).await.then_some(()))
        .await;
}

#[tokio::test]
async fn a_secret_copied_from_another_row_is_unreadable_which_is_final_until_it_is_rotated() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint_with(json!({ "url": receiver.url, "events": ["none.*"] })).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let copy = "UPDATE secrets
                SET sealed = (SELECT sealed FROM secrets WHERE purpose = 'signing' ORDER BY id)
                WHERE purpose = 'signing'";
    server.database().execute(copy, []).unwrap();
    server.patch(&endpoint.path, json!({ "description": "read again" })).await.data(200);

    assert_eq!(server.delivery_when(&server.publish().await, "FAILED", 1).await["error"], "secret_unreadable");
    assert_eq!(receiver.count(), 0);
    let secret = rotate(&server, &endpoint, json!({})).await;
    assert!(signs_with(&server, &endpoint, &receiver, &[&secret]).await);
}

#[tokio::test]
async fn no_secret_token_or_password_is_in_the_data_folder_or_the_log() {
    let server = Server::with(&[QUICK_RETRIES, ("STEEL_DISABLE_AFTER", "1ms")]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&format!("{}?key=in-the-url", receiver.url)).await;
    let rotated = rotate(&server, &endpoint, json!({})).await;
    server.get(&format!("{}/secret", endpoint.path)).await.data(200);
    server.delivery_when(&server.publish_as("order.paid", r#"{"cpf":"in-the-payload"}"#).await, "FAILED", 6).await;

    let key = fs::read_to_string(server.process.data_dir().join("master.key")).unwrap();
    let files = fs::read_dir(server.process.data_dir())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("master.key"));
    let stored: String = files.map(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()).collect();
    let log = server.process.log();
    assert!(stored.contains("in-the-payload") && log.contains("disabled"), "the search must be able to find something");
    let token = text(&server.credentials["token"]);
    let publish_key = text(&server.credentials["publishKey"]);
    for secret in [&endpoint.secret, &rotated, token, publish_key, PASSWORD, key.trim()] {
        let tail = &secret[secret.len() - 20..];
        assert!(!stored.contains(tail) && !log.contains(tail), "{secret}");
    }
    assert!(!log.contains("in-the-url") && !log.contains("in-the-payload"));
}
