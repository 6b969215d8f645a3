//! The signature checker.

use crate::support::person::{Person, find};
use crate::support::receiver::Request;
use crate::support::{Recorder, Server, Value, json, text};

async fn check(person: &Person, secret: &str, request: &Request, body: &str) -> String {
    let header = |name| request.header(name).unwrap();
    let fields = [
        ("secret", secret),
        ("timestamp", header("Steel-Webhook-Timestamp")),
        ("signature", header("Steel-Signature")),
        ("body", body),
    ];
    banners(person, &fields).await
}

async fn banners(person: &Person, fields: &[(&str, &str)]) -> String {
    let page = person.post("/ajuda/assinatura", fields).await.text;
    page.split("class=\"banner").skip(1).map(|banner| banner.split("</p>").next().unwrap()).collect()
}

async fn check_pasted(person: &Person, secret: &str, signature: &str, timestamp: &str, body: &str) -> String {
    banners(person, &[("secret", secret), ("signature", signature), ("timestamp", timestamp), ("body", body)]).await
}

#[tokio::test]
async fn the_checker_says_why_a_signature_does_not_match() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let owner = Person::owner(&server.origin).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let rotated = server.post(&format!("{}/secret", endpoint.path), json!({ "overlapSeconds": 0 })).await.data(200);
    let secret = text(&rotated["secret"]);
    let hint = text(&rotated["endpoint"]["secretHint"]);
    server.publish_as("order.paid", "{\n  \"price\": 10.50\n}").await;
    let request = receiver.request(1).await;
    let reserialised = serde_json::from_str::<Value>(&request.body).unwrap().to_string();

    for (secret, body, said) in [
        (secret, request.body.replace('\n', "\r\n"), &["A assinatura bate"][..]),
        (secret, request.body.replace('\n', "\r\n") + "\r\n", &["quebra de linha ou um espaço a mais"]),
        (&endpoint.secret, request.body.clone(), &["foi trocado", hint]),
        ("whsec_another", request.body.clone(), &["não é o que assinou", hint]),
        (&format!("\"{}\" ", &secret[6..]), request.body.clone(), &["copiado com defeito"]),
        (secret, reserialised.clone(), &["O corpo mudou"]),
        (&endpoint.secret, reserialised, &["foi trocado", "O corpo mudou"]),
        (secret, "{}".to_owned(), &["não bate"]),
    ] {
        let banners = check(&owner, secret, &request, &body).await;
        assert!(said.iter().all(|words| banners.contains(words)) && !banners.contains("de agora"), "{banners}");
    }

    let mut old = Request { head: "Steel-Webhook-Timestamp: 1760788800".into(), ..request.clone() };
    old.head += &format!("\r\nSteel-Signature: {}", old.signature_by(secret));
    let banners = check(&owner, secret, &old, &old.body).await;
    assert!(banners.contains("de agora") && !banners.contains("não bate"));

    let shouting = Request { head: request.head.replace("v1=", "V1="), ..request.clone() };
    assert!(check(&owner, secret, &shouting, &request.body).await.contains("cabeçalho foi alterado"));

    let member = owner.welcome("member@example.com", "MEMBER").await;
    let hers = check(&member, "whsec_another", &request, &request.body).await;
    assert!(!hers.contains(hint) && hers.contains("de um administrador diria mais"), "{hers}");
    assert!(!check(&owner, secret, &request, "{}").await.contains("diria mais"));
}

#[tokio::test]
async fn headers_are_read_as_they_were_pasted() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    for (scheme, name) in [
        ("standard-webhooks", "webhook-signature"),
        ("x-signature", "X-Signature"),
        ("x-signature-timestamped", "X-Signature"),
    ] {
        let receiver = Recorder::answering(204).await;
        let endpoint = server.endpoint_having(&receiver.url, json!({ "signature": scheme })).await;
        server.publish().await;
        let request = receiver.request(1).await;
        let line = |name: &str| find(&format!(r"(?im)^({name}: [^\r]+)"), &request.head);
        let time = if name == "X-Signature" { String::new() } else { line("webhook-timestamp") };
        for (signature, timestamp, matches) in [
            (line("Steel-Signature"), line("Steel-Webhook-Timestamp"), 1),
            (line(name), time, 1),
            (request.head.clone(), String::new(), 2),
        ] {
            let said = check_pasted(&owner, &endpoint.secret, &signature, &timestamp, &request.body).await;
            assert_eq!(said.matches("A assinatura bate").count(), matches, "{signature}: {said}");
        }
    }
    let others = [("secret", "whsec_a"), ("signature", "Host: example.com"), ("body", "{}")];
    assert!(owner.post("/ajuda/assinatura", &others).await.text.contains("Não há uma assinatura aqui"));
}

#[tokio::test]
async fn each_signature_in_a_block_of_headers_gets_its_own_answer() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "signature": "x-signature" })).await;
    let rotated = server.post(&format!("{}/secret", endpoint.path), "").await.data(200);
    server.publish().await;
    let request = receiver.request(1).await;

    let fields = [("secret", text(&rotated["secret"])), ("signature", &request.head), ("body", &request.body)];
    let page = Person::owner(&server.origin).await.post("/ajuda/assinatura", &fields).await.text;
    let (ours, plain) = page.split_once("<h2>X-Signature</h2>").unwrap();
    assert!(ours.contains("A assinatura bate") && plain.contains("o segredo anterior de"), "{page}");
}

#[tokio::test]
async fn a_valid_signature_matches_whatever_a_language_printed_around_it() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    server.publish().await;
    let request = receiver.request(1).await;
    let signed = request.header("Steel-Signature").unwrap();
    let time = request.header("Steel-Webhook-Timestamp").unwrap();
    let as_json = json!({ "steel-signature": signed, "steel-webhook-timestamp": time }).to_string();
    let owner = Person::owner(&server.origin).await;

    for (signature, timestamp) in [
        (format!("\"{signed}\""), format!("\"{time}\"")),
        (
            format!(r#"["HTTP_STEEL_SIGNATURE"]=> string(67) "{signed}""#),
            format!(r#"["HTTP_STEEL_WEBHOOK_TIMESTAMP"]=> string(10) "{time}""#),
        ),
        (format!("{{steel-signature={signed}, steel-webhook-timestamp={time}, host=a}}"), String::new()),
        (json!(as_json).to_string(), String::new()),
    ] {
        let said = check_pasted(&owner, &endpoint.secret, &signature, &timestamp, &request.body).await;
        assert!(said.contains("A assinatura bate"), "{signature}: {said}");
    }
}
