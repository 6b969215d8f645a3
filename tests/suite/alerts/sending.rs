//! Alerts, in the interface, by mail and in chat.

use std::time::Duration;

use crate::support::api::Answer;
use crate::support::mail::{self, MailServer};
use crate::support::person::{Person, find};
use crate::support::process::EMAIL;
use crate::support::program::free_port;
use crate::support::waiting::outlast;
use crate::support::{Action, Recorder, Server, Value, eventually, json, text};

const HOSTILE: &str = "ERP\r\nBcc: x@example.com <!everyone> @everyone <users/all> *[a](b)* <b>&";

async fn configure(owner: &Person, fields: &[(&str, &str)]) -> Answer {
    let me = find(r"(usr_\w+)", &owner.get("/ajustes/alertas/editar").await.text);
    owner.post("/ajustes/alertas/editar", &[fields, &[("admins", &me)]].concat()).await
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn alerts_outlast_a_mail_outage_and_a_crash_and_arrive_in_order_as_plain_text() {
    let port = free_port();
    let receiver = Recorder::answering(502).await;
    let settings = [
        ("STEEL_SMTP_URL", &*mail::url(port)),
        mail::FROM,
        ("STEEL_ALERT_AFTER", "300ms"),
        ("STEEL_RETRY_SCHEDULE", "1h"),
    ];
    let mut server = Server::with(&settings);
    let owner = Person::owner(&server.origin).await;
    configure(&owner, &[("addresses", " TI@example.com; dona@example.com ")]).await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["*"], "description": HOSTILE })).await;
    server.publish_many(3).await;
    server.until("SELECT count(error) = 2 FROM alert_messages").await;
    assert!(owner.get("/ajustes/alertas").await.text.contains("vamos tentar de novo"));
    receiver.answer(204);
    server.publish().await;
    server.until("SELECT count(*) = 2 FROM alerts").await;
    server.process.kill_and_restart();

    let mails = MailServer::start(port).await.mails(4).await;
    for address in [EMAIL, "ti@example.com"] {
        let [failing, back] = mails.iter().filter(|mail| mail["rcpt"] == json!([address])).collect::<Vec<_>>()[..]
        else {
            panic!("{mails:#?}")
        };
        assert_eq!(failing["subject"], format!("“{}” está falhando", HOSTILE.replace("\r\n", " ")));
        assert!(
            ["(502)", "3 entregas", &format!("/ajustes/webhooks/{}", endpoint.id)]
                .iter()
                .all(|part| text(&failing["body"]).contains(part)),
            "{failing}"
        );
        assert!(
            text(&back["subject"]).ends_with("voltou a funcionar")
                && text(&back["content-type"]).starts_with("text/plain")
                && back["bcc"].is_null()
        );
    }
    assert!(!server.process.log().contains("p%40ss"));
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn invitations_and_resets_are_mailed_and_a_wrong_password_shows_in_the_test() {
    let port = free_port();
    let mailbox = MailServer::start(port).await;
    let mut server = Server::with(&[("STEEL_SMTP_URL", &mail::url(port)), mail::FROM]);
    let owner = Person::owner(&server.origin).await;
    let stranger = Person::new(&server.origin);
    let link = owner.invitation("ana@example.com", "ADMIN").await;
    assert!(text(&mailbox.mails(1).await[0]["body"]).contains(&link));

    for email in ["nobody@example.com", " DONA@example.com"] {
        assert_eq!(
            stranger.send(stranger.form("/esqueci", &[("email", email)]).header("Host", "evil.example")).await.status,
            303
        );
    }
    let reset = mailbox.mails(2).await.remove(1);
    let link = find(&format!(r"({}/nova-senha\S+)", server.origin), text(&reset["body"]));
    assert_eq!((&reset["rcpt"], stranger.get(&link).await.status), (&json!([EMAIL]), 200));

    server.process.set("STEEL_SMTP_URL", &mail::url(port).replace("word", "wrong"));
    server.process.kill_and_restart();
    owner.post("/ajustes/alertas/teste", &[]).await;
    assert!(owner.get("/ajustes/alertas").await.text.contains("credentials invalid"));
}

#[tokio::test]
async fn each_chat_gets_its_own_format_with_nothing_that_formats_or_mentions() {
    let server = Server::start();
    let chat = Recorder::answering(200).await;
    let owner = Person::owner(&server.origin).await;
    let url = format!("{}/very-secret-path", chat.url);
    owner.post("/workspaces/renomear", &[("name", HOSTILE)]).await;
    assert!(
        configure(&owner, &[("chatService", "slack"), ("url", "https://10.0.0.1/")])
            .await
            .text
            .contains("endereço privado")
    );
    let entities = "&lt;!everyone&gt; @everyone &lt;users/all&gt; *[a](b)* &lt;b&gt;&amp;";
    for (number, (service, pointer, expected)) in (1..).zip([
        ("slack", "/text", entities),
        ("discord", "/content", r"\<!everyone\> \@everyone \<users/all\> \*\[a\](b)\* \<b\>&"),
        ("google-chat", "/cardsV2/0/card/sections/0/widgets/0/textParagraph/text", entities),
        ("teams", "/attachments/0/content/body/0/inlines/0/text", "ERP Bcc: x@example.com <!everyone>"),
    ]) {
        assert_eq!(
            configure(&owner, &[("chatService", service)]).await.status,
            422,
            "another service needs its own URL"
        );
        configure(&owner, &[("chatService", service), ("url", &url)]).await;
        configure(&owner, &[("chatService", service)]).await;
        owner.post("/ajustes/alertas/teste", &[]).await;
        let message: Value = serde_json::from_str(&chat.request(number).await.body).unwrap();
        let said = text(message.pointer(pointer).unwrap());
        assert!(said.contains(expected) && said.contains("/ajustes/alertas"), "{said}");
        assert!(service != "discord" || message["allowed_mentions"] == json!({ "parse": [] }));
    }
    let pages = owner.get("/ajustes/alertas").await.text + &owner.get("/ajustes/alertas/editar").await.text;
    assert!(!(pages + &server.files()).contains("very-secret"));
}

#[tokio::test]
async fn a_flapping_endpoint_sends_no_flood() {
    let server = Server::with(&[("STEEL_ALERT_AFTER", "100ms"), ("STEEL_RETRY_SCHEDULE", "1h")]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    for _ in 0..20 {
        receiver.answer(500);
        server.delivery_when(&server.publish().await, "RETRYING", 1).await;
        // More than twice STEEL_ALERT_AFTER, so that each failure lasts long enough to be told.
        outlast(Duration::from_millis(250)).await;
        receiver.answer(204);
        server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    }
    server.until("SELECT kind = 'back' FROM alerts ORDER BY id DESC").await;
    let alerts = server.alerts();
    assert!(alerts.len() <= 12 && alerts.chunks(2).all(|pair| pair == ["failing", "back"]), "{alerts:?}");
    let page = Person::owner(&server.origin).await.get("/atividade").await.text;
    assert!(page.contains(&format!("{}\"><strong>“{}” voltou", endpoint.id, receiver.name())));
}

#[tokio::test]
async fn failures_on_a_working_endpoint_make_one_digest_and_a_silent_publisher_one_alert() {
    let server = Server::with(&[("STEEL_ALERT_AFTER", "2s"), ("STEEL_RETRY_SCHEDULE", "1s")]);
    let receiver = Recorder::answering(204).await;
    receiver.behave(|request| Action::status(if request.body.contains("poison") { 400 } else { 204 }));
    server.endpoint_having(&receiver.url, json!({ "retryClientErrors": false })).await;
    server
        .post("/events/batch", json!({ "events": vec![json!({ "type": "a.poison", "data": {} }); 3] }))
        .await
        .data(202);
    eventually(async || {
        server.publish().await;
        server.alerts().pop()
    })
    .await;
    let owner = Person::owner(&server.origin).await;
    assert!(
        owner
            .get("/ajustes/alertas")
            .await
            .text
            .contains(&format!("3 entregas para “{}” falharam de vez", receiver.name()))
    );

    configure(&owner, &[("silence", "1")]).await;
    server
        .database()
        .execute_batch("UPDATE events SET created_at = created_at - 61000; UPDATE alert_settings SET saved_at = 0")
        .unwrap();
    server.until("SELECT count(*) = 2 FROM alerts").await;
    server.publish().await;
    server.until("SELECT count(*) = 3 FROM alerts").await;
    assert_eq!(server.alerts(), ["digest", "silent", "publishing_again"]);
}

#[tokio::test]
async fn a_fix_that_does_not_help_is_reported_and_what_was_recovered_makes_no_digest() {
    let server = Server::with(&[("STEEL_ALERT_AFTER", "200ms"), ("STEEL_RETRY_SCHEDULE", "1ms")]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    server.publish().await;
    server.until("SELECT count(*) = 1 FROM alerts").await;
    server.patch(&endpoint.path, json!({ "url": format!("{}/2", receiver.url), "sendMissed": true })).await.data(200);
    server.until("SELECT count(*) = 2 FROM alerts").await;
    receiver.answer(204);
    server.post(&format!("{}/recover", endpoint.path), "").await.data(202);
    server.until("SELECT told IS NULL AND lost = 0 FROM watches").await;
    assert_eq!(server.alerts(), ["failing", "failing", "back"]);
}

#[tokio::test]
async fn an_alert_that_waits_for_a_chat_that_is_then_removed_is_not_sent_and_says_so() {
    let server = Server::with(&[("STEEL_ALERT_AFTER", "200ms"), ("STEEL_RETRY_SCHEDULE", "1h")]);
    let owner = Person::owner(&server.origin).await;
    let receiver = Recorder::answering(500).await;
    let broken = Recorder::answering(500).await;
    configure(&owner, &[("chatService", "slack"), ("url", &broken.url)]).await;
    server.endpoint(&receiver.url).await;
    server.publish().await;
    server.until("SELECT count(error) = 1 FROM alert_messages").await;

    configure(&owner, &[("chatService", "")]).await;
    let page = owner.get("/ajustes/alertas").await.text;
    assert_eq!(find(r"Chat:\s*([^<\n]+)", &page), "não foi enviado, porque este destino foi removido dos alertas");

    let other = Recorder::answering(200).await;
    configure(&owner, &[("chatService", "slack"), ("url", &other.url)]).await;
    owner.post("/ajustes/alertas/teste", &[]).await;
    assert!(other.request(1).await.body.contains("Teste de alerta"), "a later chat does not inherit it");
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_waiting_alert_is_not_mailed_to_a_removed_address_or_a_removed_admin() {
    let port = free_port();
    let settings = [
        ("STEEL_SMTP_URL", &*mail::url(port)),
        mail::FROM,
        ("STEEL_ALERT_AFTER", "300ms"),
        ("STEEL_RETRY_SCHEDULE", "1h"),
    ];
    let server = Server::with(&settings);
    let owner = Person::owner(&server.origin).await;
    let receiver = Recorder::answering(500).await;
    configure(&owner, &[("addresses", "ti@example.com")]).await;
    server.endpoint(&receiver.url).await;
    server.publish().await;
    server.until("SELECT count(error) = 2 FROM alert_messages").await;
    configure(&owner, &[("addresses", "")]).await;

    owner.welcome("ana@example.com", "ADMIN").await;
    server.endpoint(&receiver.url).await;
    server.publish().await;
    server.until("SELECT count(error) = 1 FROM alert_messages WHERE address = 'ana@example.com'").await;
    owner.post(&format!("{}/remover", owner.member("ana@example.com").await), &[]).await;

    let mailbox = MailServer::start(port).await;
    server.until("SELECT count(due_at) = 0 FROM alert_messages").await;
    let mails = mailbox.mails(2).await;
    assert!(mails.iter().all(|mail| mail["rcpt"] == json!([EMAIL])), "{mails:#?}");
    let page = owner.get("/ajustes/alertas").await.text;
    for address in ["ti@example.com", "ana@example.com"] {
        assert!(find(&format!(r"{address}:\s*([^<]+)"), &page).contains("removido dos alertas"));
    }
}

#[tokio::test]
async fn the_back_alert_tells_what_goes_by_itself_from_what_needs_a_resend() {
    let server = Server::with(&[("STEEL_ALERT_AFTER", "200ms"), ("STEEL_RETRY_SCHEDULE", "1ms")]);
    let receiver = Recorder::answering(400).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "retryClientErrors": false })).await;
    server.delivery_when(&server.publish().await, "FAILED", 1).await;
    receiver.answer(500);
    server.publish_many(3).await;
    server.until("SELECT count(*) = 3 FROM owed_deliveries").await;
    server.until("SELECT count(*) = 1 FROM alerts WHERE kind = 'failing'").await;

    // It works for new events. The three that are owed stay so, which keeps their number still.
    receiver.behave(|request| Action::status(if request.body.contains("order.paid") { 204 } else { 500 }));
    server.patch(&endpoint.path, json!({ "url": format!("{}/2", receiver.url) })).await.data(200);
    server.publish().await;
    server.until("SELECT count(*) = 1 FROM alerts WHERE kind = 'back'").await;
    let page = Person::owner(&server.origin).await.get("/ajustes/alertas").await.text;
    let said = find(r"(?s)voltou a funcionar.*?<p>(.*?)</p>", &page);
    assert!(said.contains("3 entregas que estavam esperando já estão sendo enviadas sozinhas"), "{said}");
    assert!(said.contains("1 entrega só segue se você pedir") && !said.contains("não chegaram"), "{said}");
}

#[tokio::test]
async fn erasing_the_newest_event_does_not_make_the_publisher_look_silent() {
    let server = Server::with(&[("STEEL_ALERT_AFTER", "200ms"), ("STEEL_RETRY_SCHEDULE", "1h")]);
    let owner = Person::owner(&server.origin).await;
    configure(&owner, &[("silence", "60")]).await;
    server.publish().await;
    server.database().execute_batch("UPDATE events SET created_at = created_at - 7200000").unwrap();
    let newest = server.publish().await;
    server.database().execute_batch("UPDATE alert_settings SET saved_at = 0").unwrap();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    server.delete(&format!("/events/{newest}")).await.data(200);

    // This alert needs no new event, and shows that the watcher has looked since the erasure.
    let everything = json!({ "since": "2020-01-01T00:00:00Z" });
    assert_eq!(server.post(&format!("{}/replay", endpoint.path), everything).await.data(202)["queued"], 1);
    server.until("SELECT count(*) > 0 FROM alerts").await;
    assert_eq!(server.alerts(), ["failing"]);
}
