//! The programs that the guides show.

use std::process::Command;

use nix::sys::signal::Signal;

use crate::support::api::Answer;
use crate::support::person::Person;
use crate::support::program::{Program, free_port, project_file};
use crate::support::receiver::Request;
use crate::support::{Server, json, text};

#[tokio::test]
#[ignore = "needs node, python3 and php"]
async fn each_receiver_accepts_real_deliveries_through_a_rotation_and_refuses_forged_ones() {
    for line in ["node receiver.mjs PORT", "python3 receiver.py PORT", "php -S 127.0.0.1:PORT receiver.php"] {
        let server = Server::start();
        let port = free_port();
        let url = format!("http://127.0.0.1:{port}/");
        let endpoint = server.endpoint(&url).await;
        let mut command = Command::new("sh");
        command.args(["-c", &line.replace("PORT", &port.to_string())]).current_dir(project_file("docs/examples"));
        let receiver = Program::start(command.env("STEEL_WEBHOOK_SECRET", &endpoint.secret));
        receiver.listens_on(port).await;

        for _ in 0..2 {
            let event = server.publish_as("order.paid", "{\"name\": \"João\",\n\"n\": 9007199254740993123}").await;
            receiver.says(&format!("verified order.paid {event}")).await;
            server.delivery_when(&event, "SUCCEEDED", 1).await;
            server.post(&format!("{}/secret", endpoint.path), "").await.data(200);
        }

        let body = r#"{"id":"evt_1","type":"a.b"}"#;
        for (age, sent, status) in
            [(0, body, 204), (0, r#"{"id":"evt_2","type":"a.b"}"#, 401), (400, body, 401), (-400, body, 401)]
        {
            let timestamp = jiff::Timestamp::now().as_second() - age;
            let signed = Request {
                head: format!("Steel-Webhook-Timestamp: {timestamp}"),
                body: body.into(),
                earlier_on_connection: 0,
            };
            let request = server.client.post(&url).header("Steel-Webhook-Timestamp", timestamp).body(sent);
            assert_eq!(
                Answer::to(request.header("Steel-Signature", signed.signature_by(&endpoint.secret))).await.status,
                status,
                "{line}"
            );
        }
        assert_eq!(Answer::to(server.client.post(&url).body(body)).await.status, 401);
    }
}

#[tokio::test]
#[ignore = "needs python3"]
async fn the_outbox_publishes_each_event_once_through_crashes_on_both_sides() {
    let mut server = Server::start();
    let outbox = format!("python3 {} shop.db", project_file("docs/examples/outbox.py"));
    server.process.end(Signal::SIGKILL);
    Program::start(&mut server.shell(&format!("{outbox} 1 2 3"))).says("trying again").await;
    server.process.start();
    // The copy is the shop as it was before it noted any answer.
    let ended = server.run(&format!("cp shop.db before.db && {outbox} && cp before.db shop.db && {outbox} 4")).await;
    assert_eq!(ended.code, Some(0), "{ended:?}");
    assert_eq!(server.column::<i64>("SELECT data ->> 'order' FROM events ORDER BY id"), [1, 2, 3, 4]);
}

#[tokio::test]
async fn the_guides_show_those_very_files_and_this_address_in_both_languages() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let escaped = |name: &str| {
        let source = std::fs::read_to_string(project_file(&format!("docs/examples/{name}"))).unwrap();
        ['&', '<', '>', '"', '\''].into_iter().fold(source, |text, c| text.replace(c, &format!("&#{};", c as u32)))
    };
    for (language, heading) in [("pt-BR", "O que chega"), ("en", "What arrives")] {
        owner.post("/conta", &[("name", "Dona"), ("language", language)]).await;
        let pages = owner.get("/ajuda/receber").await.text + &owner.get("/ajuda/publicar").await.text;
        assert!(
            pages.contains(heading)
                && pages.contains(&format!("--url {}", server.origin))
                && !pages.contains("href=\"examples")
        );
        for name in ["steel-signature.mjs", "receiver.mjs", "receiver.py", "receiver.php", "outbox.py"] {
            assert!(pages.contains(&format!("<code>{name}</code>")) && pages.contains(&escaped(name)), "{name}");
        }
    }
    let triggered = owner.post("/ajustes/catalogo/tipos/crm.deal.won/disparar", &[]).await;
    let event =
        server.get(triggered.header("location").replace("/atividade/eventos", "/events").as_str()).await.data(200);
    assert_eq!((text(&event["event"]["type"]), &event["deliveries"]), ("crm.deal.won", &json!([])));
}
