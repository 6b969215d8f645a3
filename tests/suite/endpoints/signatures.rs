//! The signature schemes that go beside Steel's own.

use std::process::Command;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};

use crate::support::children::output_of;
use crate::support::person::Person;
use crate::support::program::project_file;
use crate::support::receiver::Request;
use crate::support::waiting::outlast;
use crate::support::{Recorder, Server, json, text};

/// A request from before a rotation, one from its overlap and one from after it, with the old and the new secret.
async fn through_a_rotation(server: &Server, scheme: &str) -> ([Request; 3], [String; 2]) {
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "signature": scheme })).await;
    server.ping(&endpoint).await;
    let rotated = server.post(&format!("{}/secret", endpoint.path), json!({ "overlapSeconds": 2 })).await.data(200);
    server.publish_as("order.paid", r#"{"name":"João"}"#).await;
    receiver.request(2).await;
    outlast(Duration::from_secs(2)).await;
    server.ping(&endpoint).await;
    server.switch(&endpoint, false).await;
    (receiver.requests().try_into().unwrap(), [endpoint.secret, text(&rotated["secret"]).to_owned()])
}

#[tokio::test]
#[ignore = "needs the standardwebhooks library"]
async fn the_official_library_verifies_standard_webhooks_with_either_secret() {
    let server = Server::start();
    let (requests, secrets) = through_a_rotation(&server, "Standard-Webhooks").await;
    let verifies = |request: &Request, secret: &String| {
        let headers = ["Webhook-Id", "Webhook-Timestamp", "Webhook-Signature"]
            .map(|name| (name.to_owned(), json!(request.header(name))));
        let request = json!({ "body": request.body, "headers": serde_json::Map::from_iter(headers) }).to_string();
        let mut python = Command::new(project_file("target/tools/python/bin/python"));
        python.args([&project_file("tests/tools/verify_standard.py"), secret, &request]);
        output_of(&mut python, b"").status.success()
    };
    assert_eq!(
        requests.map(|request| secrets.each_ref().map(|secret| verifies(&request, secret))),
        [[true, false], [true, true], [false, true]]
    );

    let own = json!({
        "url": "http://127.0.0.1:1/", "events": ["*"], "signature": "standard-webhooks", "secret": "not base 64 at all!"
    });
    server.post("/webhooks/endpoints", own).await.invalid("invalid_secret", json!(["signature"]));
}

#[tokio::test]
async fn the_x_signatures_last_through_a_rotation_and_the_checker_knows_every_scheme() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let is_accepted = async |request: &Request, secret: &str, header, timestamp| {
        let fields = [
            ("secret", secret),
            ("signature", request.header(header).unwrap()),
            ("timestamp", request.header(timestamp).unwrap_or("")),
            ("body", &request.body),
        ];
        owner.post("/ajuda/assinatura", &fields).await.text.contains("A assinatura bate")
    };

    let (requests, [old, new]) = through_a_rotation(&server, "x-signature").await;
    for (request, secret) in requests.iter().zip([&old, &old, &new]) {
        let mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(&request.body);
        assert_eq!(request.header("X-Signature").unwrap(), const_hex::encode(mac.finalize().into_bytes()));
    }
    assert!(
        is_accepted(&requests[0], &old, "X-Signature", "").await
            && !is_accepted(&requests[0], &new, "X-Signature", "").await
    );

    let ([_, during, _], [old, new]) = through_a_rotation(&server, "x-signature-timestamped").await;
    let expected = format!(
        "t={},{},{}",
        during.header("Steel-Webhook-Timestamp").unwrap(),
        during.signature_by(&new),
        during.signature_by(&old)
    );
    assert!(
        during.header("X-Signature") == Some(&expected)
            && during.is_signed_by(&[&new, &old])
            && is_accepted(&during, &old, "X-Signature", "").await
    );

    let ([_, during, _], [old, _]) = through_a_rotation(&server, "standard-webhooks").await;
    assert!(is_accepted(&during, &old, "Webhook-Signature", "Webhook-Timestamp").await);
}
