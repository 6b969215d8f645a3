//! Fixed headers, OAuth2, client certificates, and the operator's proxy.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base64::Engine;

use crate::support::certificates::{self, Certificate};
use crate::support::nginx::Nginx;
use crate::support::person::Person;
use crate::support::program::{Program, free_port};
use crate::support::receiver::Request;
use crate::support::waiting::outlast;
use crate::support::{Action, Recorder, Server, Value, json, text};

#[tokio::test]
async fn headers_are_sent_and_kept_but_never_shown_stored_in_clear_or_moved() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let other = Recorder::answering(204).await;
    let echo = |request: &Request| {
        format!("{} {}{}", request.head, "x".repeat(1_012 - request.head.len()), "very/secret-token")
    };
    receiver.behave(move |request| Action::reply(500, "", echo(request).as_bytes()));
    let endpoint = server
        .endpoint_having(&receiver.url, json!({ "headers": { " authorization ": " Bearer very/secret-token " } }))
        .await;
    let edited = server
        .patch(&endpoint.path, json!({ "url": format!("{}/2", receiver.url), "description": "ERP" }))
        .await
        .data(200);
    let ping = server.ping(&endpoint).await;
    assert_eq!(
        (receiver.request(1).await.header("Authorization"), &edited["headerNames"]),
        (Some("Bearer very/secret-token"), &json!(["authorization"]))
    );

    let owner = Person::owner(&server.origin).await;
    let delivery = owner.get(&format!("/atividade/entregas/{}", text(&ping["id"]))).await.text;
    let form = owner.get(&format!("/ajustes/webhooks/{}/editar", endpoint.id)).await.text;
    assert!(
        delivery.contains("authorization: •••")
            && !format!("{edited}{ping}{delivery}{form}{}", server.files()).contains("very/")
    );

    server.patch(&endpoint.path, json!({ "url": other.url })).await.invalid("credentials_required", json!(["headers"]));
    server.patch(&endpoint.path, json!({ "url": other.url, "headers": null })).await.data(200);
    server.ping(&endpoint).await;
    assert_eq!(other.request(1).await.header("Authorization"), None);
}

#[tokio::test]
async fn a_bad_option_is_refused_at_its_field() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let [certificate, key] = certificates::pem_pair();
    let [_, other_key] = certificates::pem_pair();
    let oauth2 = json!({ "tokenUrl": "http://127.0.0.1:1/", "clientId": "a", "clientSecret": "b" });
    for (change, code, path) in [
        (json!({ "headers": { "STEEL-signature": "x" } }), "invalid_header", json!(["headers", "STEEL-signature"])),
        (json!({ "headers": { "Host": "x" } }), "invalid_header", json!(["headers", "Host"])),
        (json!({ "headers": { "A B": "x" } }), "invalid_header", json!(["headers", "A B"])),
        (json!({ "headers": { "A": "x\r\nB: y" } }), "invalid_header", json!(["headers", "A"])),
        (json!({ "headers": { "A": "x", "a": "y" } }), "invalid_header", json!(["headers", "a"])),
        (json!({ "headers": { "A": 1 } }), "invalid_type", json!(["headers", "A"])),
        (json!({ "headers": { "Authorization": "x" }, "oauth2": oauth2 }), "invalid_header", json!(["headers"])),
        (
            json!({ "oauth2": { "tokenUrl": "http://127.0.0.1:1/", "clientId": "a" } }),
            "required",
            json!(["oauth2", "clientSecret"]),
        ),
        (json!({ "oauth2": { "url": "x" } }), "unknown_field", json!(["oauth2", "url"])),
        (
            json!({ "clientCertificate": { "certificatePem": "x", "keyPem": key } }),
            "invalid_pem",
            json!(["clientCertificate", "certificatePem"]),
        ),
        (
            json!({ "clientCertificate": { "certificatePem": certificate, "keyPem": other_key } }),
            "invalid_pem",
            json!(["clientCertificate", "keyPem"]),
        ),
        (json!({ "signature": "md5" }), "invalid_choice", json!(["signature"])),
        (json!({ "rateLimit": 0 }), "out_of_range", json!(["rateLimit"])),
        (json!({ "maxConcurrency": 0 }), "out_of_range", json!(["maxConcurrency"])),
        (json!({ "timeoutSeconds": 61 }), "out_of_range", json!(["timeoutSeconds"])),
        (json!({ "retrySchedule": [1, -1] }), "out_of_range", json!(["retrySchedule", 1])),
    ] {
        server.patch(&endpoint.path, change).await.invalid(code, path);
    }
    let private = json!({ "oauth2": { "tokenUrl": "https://10.0.0.1/", "clientId": "a", "clientSecret": "b" } });
    assert_eq!(
        server.patch(&endpoint.path, private).await.refused(422, "WEBHOOK_URL_NOT_ALLOWED").json["error"]["details"][0]
            ["path"],
        json!(["oauth2", "tokenUrl"])
    );
}

/// Takes the client's secret in only one of the two ways, and numbers the tokens that it gives.
async fn token_server(in_body: bool, expires_in: Value) -> Recorder {
    let server = Recorder::answering(500).await;
    let given = AtomicUsize::new(0);
    let basic = format!("Basic {}", base64::prelude::BASE64_STANDARD.encode("my+app:s%3Acr%2Bt-value"));
    server.behave(move |request| {
        let form = "grant_type=client_credentials&scope=read+write".to_owned()
            + if in_body { "&client_id=my+app&client_secret=s%3Acr%2Bt-value" } else { "" };
        let is_form = request.header("Content-Type") == Some("application/x-www-form-urlencoded");
        if !is_form || request.body != form || request.header("Authorization") != (!in_body).then_some(&basic) {
            return Action::reply(401, "", br#"{"error":"invalid_client"}"#);
        }
        let token = format!("token{}.{}", given.fetch_add(1, Ordering::Relaxed), "x".repeat(2_000));
        Action::reply(
            200,
            "",
            json!({ "access_token": token, "token_type": "bearer", "expires_in": expires_in }).to_string().as_bytes(),
        )
        .after(100)
    });
    server
}

fn oauth2(tokens: &Recorder, secret: Option<&str>) -> Value {
    json!({ "oauth2": { "tokenUrl": tokens.url, "clientId": "my app", "clientSecret": secret, "scope": "read write" } })
}

fn accept_only(receiver: &Recorder, token: &'static str) {
    receiver.behave(move |request| {
        Action::status(if request.header("Authorization").unwrap().starts_with(token) { 204 } else { 401 })
    });
}

#[tokio::test]
async fn one_oauth2_token_serves_all_who_wait_until_it_is_refused() {
    for in_body in [false, true] {
        let server = Server::start();
        let receiver = Recorder::answering(500).await;
        let tokens = token_server(in_body, json!(3_600)).await;
        let endpoint = server.endpoint_having(&receiver.url, oauth2(&tokens, Some("s:cr+t-value"))).await;
        for (token, fetches) in [("Bearer token0.", 1), ("Bearer token0.", 1), ("Bearer token1.", 2)] {
            accept_only(&receiver, token);
            server.patch(&endpoint.path, oauth2(&tokens, None)).await.data(200);
            server.publish_many(100).await;
            server.until_queue_is_empty().await;
            assert_eq!(tokens.count(), fetches + usize::from(in_body));
        }
        assert_eq!(server.column::<u32>("SELECT max(attempts) FROM deliveries"), [1]);
        assert!(!server.files().contains("cr+t-value"));

        server
            .patch(&endpoint.path, oauth2(&receiver, None))
            .await
            .invalid("credentials_required", json!(["oauth2", "clientSecret"]));
        server
            .patch(&endpoint.path, json!({ "url": tokens.url }))
            .await
            .invalid("credentials_required", json!(["oauth2"]));
        server.patch(&endpoint.path, oauth2(&tokens, Some("wrong"))).await.data(200);
        assert_eq!(
            server.ping(&endpoint).await["error"],
            "network_error: OAuth2 token request failed: http_401 invalid_client"
        );
    }
}

#[tokio::test]
async fn an_oauth2_token_is_renewed_before_it_expires() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let tokens = token_server(false, json!("1")).await;
    let endpoint = server.endpoint_having(&receiver.url, oauth2(&tokens, Some("s:cr+t-value"))).await;
    server.ping(&endpoint).await;
    outlast(Duration::from_secs(1)).await;
    server.ping(&endpoint).await;
    assert!(receiver.request(2).await.header("Authorization").unwrap().starts_with("Bearer token1."));
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn nginx_takes_the_client_certificate_of_the_one_endpoint_that_has_it() {
    let server = Server::start();
    let nginx = Nginx::start(
        "ssl_client_certificate ca.pem; ssl_verify_client on; location / { return 200 $ssl_client_verify; }",
    )
    .await;
    let url = format!("https://localhost:{}/", nginx.port);
    let [certificate, key] = certificates::pem_pair().map(|pem| format!("\u{feff}  {}", pem.replace('\n', " \r\n")));
    for (name, pem) in [("c.pem", &certificate), ("k.pem", &key)] {
        std::fs::write(server.process.root.path().join(name), pem).unwrap();
    }
    let with = server.endpoint(&url).await;
    let without = server.endpoint(&url).await;
    server
        .run(&format!("steel webhooks endpoints update {} --client-certificate c.pem --client-key k.pem", with.id))
        .await
        .json();
    assert_eq!(server.ping(&with).await["responseBody"], "SUCCESS");
    assert_eq!(server.ping(&without).await["error"], "http_400");
    assert!(!server.files().contains(key.lines().nth(1).unwrap().trim()));

    server.run(&format!("steel webhooks endpoints update {} --unset clientCertificate", with.id)).await.json();
    assert_eq!(server.ping(&with).await["error"], "http_400");
}

#[tokio::test]
#[ignore = "needs tinyproxy"]
async fn deliveries_go_through_the_proxy_and_it_is_their_target_that_is_judged() {
    let port = free_port();
    let folder = tempfile::tempdir().unwrap();
    let configuration = folder.path().join("tinyproxy.conf");
    std::fs::write(
        &configuration,
        format!("Port {port}\nListen 127.0.0.1\nBasicAuth steel proxypass\nLogLevel Connect\n"),
    )
    .unwrap();
    let proxy = Program::start(Command::new("tinyproxy").args(["-d", "-c"]).arg(configuration));
    proxy.listens_on(port).await;
    let mut server = Server::with(&[
        ("STEEL_EGRESS_PROXY", &format!("http://steel:proxypass@127.0.0.1:{port}")),
        ("STEEL_EGRESS_IPS", "203.0.113.7"),
    ]);
    let secure = Recorder::start(Some(Certificate::Valid), Action::status(204)).await;
    let plain = Recorder::answering(204).await;
    let by_name = server.endpoint(&secure.url.replace("127.0.0.1", "localhost")).await;
    let by_address = server.endpoint(&plain.url).await;
    for endpoint in [&by_name, &by_address] {
        assert_eq!(server.ping(endpoint).await["status"], "SUCCEEDED");
    }
    assert!(
        proxy.says("CONNECT localhost:").await.contains("POST http://127.0.0.1:")
            && plain.request(1).await.head.contains("tinyproxy")
    );
    assert!(Person::owner(&server.origin).await.get("/ajuda/receber").await.text.contains("203.0.113.7"));

    // The proxy is now as private as the targets, and still it is they that are refused.
    server.process.set("STEEL_ALLOW_NETWORKS", "127.0.0.2/32");
    server.process.kill_and_restart();
    for endpoint in [&by_name, &by_address] {
        assert_eq!(server.ping(endpoint).await["error"], "url_not_allowed: private_host");
    }
    let nobody_home = server.endpoint("https://127.0.0.2:1/").await;
    assert!(text(&server.ping(&nobody_home).await["error"]).starts_with("network_error: proxy failed"));
    proxy.says("CONNECT 127.0.0.2:1").await;
    assert!(secure.count() == 1 && !server.files().contains("proxypass"));
}

#[tokio::test]
async fn a_key_is_masked_though_another_header_is_part_of_it() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::reply(401, "", b"bad key sk_live_9f8e7d6c")).await;
    let headers = json!({ "headers": { "A-Env": "live", "X-Api-Key": "sk_live_9f8e7d6c", "Z-Env": "9f8e" } });
    let endpoint = server.endpoint_having(&receiver.url, headers).await;
    assert_eq!(server.ping(&endpoint).await["responseBody"], "bad key •••");
}

#[tokio::test]
async fn a_client_certificate_does_not_follow_the_token_url() {
    let server = Server::start();
    let tokens = Recorder::answering(500).await;
    let [certificate, key] = certificates::pem_pair();
    let options = json!({ "clientCertificate": { "certificatePem": certificate, "keyPem": key } });
    let endpoint = server.endpoint_having("https://127.0.0.1:1/", options).await;
    server
        .patch(&endpoint.path, oauth2(&tokens, Some("secret")))
        .await
        .invalid("credentials_required", json!(["clientCertificate"]));
}

#[tokio::test]
async fn those_that_waited_for_a_token_keep_to_the_rate() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let tokens =
        Recorder::doing(Action::reply(200, "", br#"{"access_token":"t","token_type":"bearer"}"#).after(1_000)).await;
    let mut options = oauth2(&tokens, Some("secret"));
    options["rateLimit"] = json!(5);
    server.endpoint_having(&receiver.url, options).await;
    server.publish_many(4).await;
    server.until_queue_is_empty().await;
    let spread = server.column::<i64>("SELECT max(started_at + duration_ms) - min(started_at) FROM attempts")[0];
    assert!(spread >= 1_550, "{spread}");
}
