//! Telling workspaces apart: by name, by their health, in alerts, and when a terminal logs in.

use crate::support::mail::{self, MailServer};
use crate::support::person::{Person, find};
use crate::support::process::PASSWORD;
use crate::support::program::free_port;
use crate::support::{Recorder, Server, Value, eventually, json, text};

#[tokio::test]
async fn a_new_or_changed_name_cannot_be_another_workspaces() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let create = async |name| owner.post("/w/acme-ltda/workspaces/novo", &[("name", name)]).await;
    let rename = async |name| owner.post("/w/acme-ltda/workspaces/renomear", &[("name", name)]).await;
    assert_eq!(create("São Paulo").await.status, 303);
    for name in ["São Paulo", " SAO   paulo ", "Sa\u{303}o\u{a0}Paulo"] {
        for refused in [create(name).await, rename(name).await] {
            assert!(refused.status == 422 && refused.text.contains("Outro workspace já tem este nome"), "{name}");
        }
    }
    assert_eq!(create("São Paulo!").await.header("location"), "/w/sao-paulo-2/");
    assert_eq!(rename("ACME Ltda").await.status, 303, "its own name is not another's");
}

#[tokio::test]
async fn two_workspaces_that_already_share_a_name_are_told_apart_by_their_slugs() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    owner.post("/workspaces/novo", &[("name", "Beta")]).await;
    server.database().execute("UPDATE workspaces SET name = 'Loja'", []).unwrap();
    let page = owner.get("/w/beta/conta").await.text;
    assert!(page.contains("Loja (beta)") && page.contains("Loja (acme-ltda)"));
    assert_eq!(owner.post("/w/beta/workspaces/renomear", &[("name", "Loja")]).await.status, 303);
}

#[tokio::test]
async fn the_switcher_marks_a_workspace_while_an_endpoint_fails_and_the_server_page_names_it() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let owner = Person::owner(&server.origin).await;
    let member = owner.welcome("ana@example.com", "MEMBER").await;
    owner.post("/workspaces/novo", &[("name", "Beta")]).await;
    let outsider = owner.welcome("bia@example.com", "OWNER").await;
    let status = async |person: &Person| person.get("/w/beta/ajustes/servidor").await.text;
    assert!(!status(&owner).await.contains("om falhas"));

    server.publish().await;
    let page = eventually(async || Some(status(&owner).await).filter(|page| page.contains("Com falhas"))).await;
    assert_eq!(find(r#">([^<>]+) <span class="badge failed">Com falhas"#, &page), "Acme Ltda");
    assert_eq!(page.matches("Com falhas").count(), 1);
    assert!(page.contains("falhando em outro workspace"));
    assert!(page.contains(r#"<li><a href="/w/acme-ltda/ajustes/webhooks">Acme Ltda"#));
    assert!(status(&outsider).await.contains("<li>Acme Ltda</li>"));

    member.post(&owner.invitation("ana@example.com", "MEMBER").await, &[("password", PASSWORD)]).await;
    let page = member.get("/w/beta/conta").await.text;
    assert!(page.contains("Acme Ltda") && !page.contains("Com falhas"), "a member sees nothing of endpoints");

    server.switch(&endpoint, false).await;
    assert!(!status(&owner).await.contains("om falhas"));
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn an_alert_names_its_workspace_and_links_into_it_by_mail_in_chat_and_on_the_page() {
    let port = free_port();
    let mailbox = MailServer::start(port).await;
    let server = Server::with(&[("STEEL_SMTP_URL", &mail::url(port)), mail::FROM, ("STEEL_ALERT_AFTER", "100ms")]);
    let chat = Recorder::answering(200).await;
    let owner = Person::owner(&server.origin).await;
    let fields = [("addresses", "ti@example.com"), ("chatService", "slack"), ("url", &chat.url)];
    owner.post("/ajustes/alertas/editar", &fields).await;
    owner.post("/workspaces/novo", &[("name", "Beta")]).await;
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", json!({ "description": "ERP" })).await;
    server.publish_many(3).await;

    let path = format!("/w/acme-ltda/ajustes/webhooks/{}", endpoint.id);
    let mail = mailbox.mails(1).await.remove(0);
    let message: Value = serde_json::from_str(&chat.request(1).await.body).unwrap();
    assert_eq!(mail["subject"], "[Acme Ltda] “ERP” está falhando");
    for said in [text(&mail["body"]), text(&message["text"])] {
        assert!(said.contains("Workspace: Acme Ltda") && said.contains(&format!("{}{path}", server.origin)), "{said}");
    }
    assert_eq!(owner.get(&path).await.status, 200);
    let page = owner.get("/w/acme-ltda/ajustes/alertas").await.text;
    assert!(page.contains("um webhook de “Acme Ltda”") && page.contains(&path));
}
