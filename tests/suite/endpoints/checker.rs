//! The signature checker.

use crate::support::person::Person;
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
    let page = person.post("/ajuda/assinatura", &fields).await.text;
    page.split("class=\"banner").skip(1).map(|banner| banner.split("</p>").next().unwrap()).collect()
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
        (secret, request.body.replace('\n', "\r\n") + "\r\n", &["A assinatura bate"][..]),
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
    assert!(!check(&member, "whsec_another", &request, &request.body).await.contains(hint));
}
