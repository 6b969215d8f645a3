//! Deleting a workspace.

use std::time::Duration;

use reqwest::Method;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::api::{Answer, Api};
use crate::support::person::{Person, handover};
use crate::support::process::PASSWORD;
use crate::support::waiting::outlast;
use crate::support::{Action, Recorder, Server, in_time, json, text};

/// Makes Beta, and returns its API. The owner is then back in Acme Ltda, which these tests delete.
async fn create_beta(server: &Server, owner: &Person) -> Api {
    owner.post("/workspaces/novo", &[("name", "Beta")]).await;
    let token = owner.post("/ajustes/integracoes/novo", &[("name", "API"), ("kind", "write")]).await;
    owner.get("/w/acme-ltda/conta").await;
    server.with_token(&handover(&token))
}

async fn delete_acme(owner: &Person) -> Answer {
    owner.post("/w/acme-ltda/workspaces/excluir", &[("name", "Acme Ltda")]).await
}

async fn until_erased(server: &Server) {
    server.until("SELECT max(deleted) AND NOT max(purging) FROM workspaces").await;
}

/// Every table that still has a row of the deleted workspace, but for what stays of its endpoints.
fn tables_with_leftovers(server: &Server) -> Vec<String> {
    let workspace = "SELECT id FROM workspaces WHERE deleted";
    let endpoints = format!("SELECT id FROM endpoints WHERE workspace IN ({workspace})");
    let mut found = Vec::new();
    for (column, keys) in [("workspace", workspace), ("endpoint", &endpoints), ("owner", &endpoints)] {
        let tables = format!(
            "SELECT s.name FROM sqlite_schema s, pragma_table_info(s.name) c
             WHERE s.type = 'table' AND s.name != 'endpoints' AND c.name = '{column}'"
        );
        for table in server.column::<String>(&tables) {
            if server.column::<bool>(&format!("SELECT EXISTS (SELECT 1 FROM {table} WHERE {column} IN ({keys}))"))[0] {
                found.push(table);
            }
        }
    }
    found
}

#[tokio::test]
async fn it_takes_the_exact_name_and_another_workspace() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    assert!(!owner.get("/conta").await.text.contains("Excluir workspace"));
    assert!(delete_acme(&owner).await.text.contains("O último workspace não pode ser excluído"));

    create_beta(&server, &owner).await;
    assert!(owner.get("/conta").await.text.contains("Excluir workspace"));
    for name in ["", "Beta", "acme ltda"] {
        let refused = owner.post("/w/acme-ltda/workspaces/excluir", &[("name", name)]).await;
        assert!(refused.status == 422 && refused.text.contains("não é o nome do workspace"));
    }
    server.get("/me").await.data(200);

    assert_eq!(delete_acme(&owner).await.header("location"), "/w/beta/");
    let audit = owner.get("/w/beta/ajustes/auditoria").await.text;
    assert!(audit.contains("O workspace foi excluído") && audit.contains("Excluiu o workspace"));
    assert_eq!(owner.post("/w/beta/workspaces/excluir", &[("name", "Beta")]).await.status, 422);
    let again = owner.post("/w/beta/workspaces/novo", &[("name", "Acme Ltda")]).await;
    assert_eq!(again.header("location"), "/w/acme-ltda-2/", "its name is free, and its slug is not");
}

#[tokio::test]
async fn it_is_gone_at_once_for_everyone() {
    let retries = vec!["50ms"; 20].join(",");
    let server = Server::with(&[("STEEL_RETRY_SCHEDULE", &retries), ("STEEL_ALERT_AFTER", "100ms")]);
    let receiver = Recorder::answering(500).await;
    let chat = Recorder::answering(500).await;
    let owner = Person::owner(&server.origin).await;
    let stranded = owner.welcome("ana@example.com", "ADMIN").await;
    let invitation = owner.invitation("bia@example.com", "ADMIN").await;
    owner.post("/ajustes/alertas/editar", &[("chatService", "slack"), ("url", &chat.url)]).await;
    let beta = create_beta(&server, &owner).await;
    let question = owner.get("/workspaces/excluir").await.text;
    assert!(question.contains("<code>ana@example.com") && !question.contains("<code>dona@example.com"));
    let mut stream = server.request(Method::GET, "/webhooks/listen").send().await.unwrap();
    server.endpoint(&receiver.url).await;
    server.publish_many(20).await;
    chat.request(1).await;

    assert_eq!(delete_acme(&owner).await.status, 303);
    server.get("/me").await.refused(401, "UNAUTHORIZED");
    let key = server.with_token(text(&server.credentials["publishKey"]));
    key.post("/events", json!({ "type": "a.b", "data": {} })).await.refused(401, "UNAUTHORIZED");
    assert_eq!(owner.get("/w/acme-ltda/ajustes/webhooks").await.status, 404);
    assert_eq!(Person::new(&server.origin).get(&invitation).await.status, 404);
    assert!(!stranded.is_logged_in().await && stranded.log_in("ana@example.com", PASSWORD).await.status == 403);
    while in_time(stream.chunk()).await.unwrap().is_some() {}
    beta.get("/me").await.data(200);

    until_erased(&server).await;
    receiver.until_idle().await;
    chat.until_idle().await;
    let sent = (receiver.count(), chat.count());
    outlast(Duration::from_millis(500)).await;
    assert_eq!((receiver.count(), chat.count()), sent);
    assert_eq!(tables_with_leftovers(&server), [""; 0]);
    assert_eq!(server.column::<i64>("SELECT count(*) FROM secrets WHERE owner != 0"), [0]);
    assert!(!server.process.log().contains("ERROR"));
    assert!(owner.welcome("ana@example.com", "MEMBER").await.is_logged_in().await);
}

#[tokio::test]
async fn an_owner_who_deletes_her_only_workspace_is_logged_out() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let partner = owner.welcome("ana@example.com", "OWNER").await;
    create_beta(&server, &owner).await;
    assert_eq!(delete_acme(&partner).await.header("location"), "/entrar");
    assert!(!partner.is_logged_in().await && owner.is_logged_in().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn its_data_leaves_the_files_despite_a_crash_and_its_neighbours_keep_theirs() {
    let mut server = Server::start();
    let receiver = Recorder::answering(200).await;
    receiver.behave(|request| Action::reply(200, "", request.body.as_bytes()));
    let owner = Person::owner(&server.origin).await;
    let beta = create_beta(&server, &owner).await;
    server.endpoint(&receiver.url).await;
    let mut kept = Vec::new();
    for round in 0..60 {
        let repeats = [1, 30, 300, 3_000][round % 4];
        server.publish_as("order.paid", &json!({ "name": "Maria Sigilosa ".repeat(repeats) }).to_string()).await;
        let data = json!({ "name": "Fulano Mantido ".repeat(1 + round * 7) });
        beta.post("/events", json!({ "type": "order.paid", "data": data })).await.data(202);
        kept.push(data.to_string());
    }
    server.publish_many(5_000).await;
    server.until_all_have_succeeded().await;
    server.post("/events/erasures", json!({ "text": "Maria Sigilosa", "dryRun": true })).await.data(202);
    let cursor = beta.get("/events?limit=100").await.data(200)["nextCursor"].take();

    // A reader keeps the WAL from being emptied, so the crash is sure to come before the end.
    let reader = server.database();
    reader.execute_batch("BEGIN; SELECT count(*) FROM events").unwrap();
    delete_acme(&owner).await;
    assert!(owner.get("/w/beta/ajustes/servidor").await.text.contains("<dd>Acme Ltda</dd>"));
    server.process.kill_and_restart();
    drop(reader);

    until_erased(&server).await;
    assert!(!server.files().contains("Sigilosa"));
    assert_eq!(tables_with_leftovers(&server), [""; 0]);
    assert_eq!(server.column::<i64>("SELECT count(*) FROM attempts"), [0]);
    assert_eq!(server.column::<i64>("SELECT count(*) FROM events_to_erase"), [0]);
    assert_eq!(server.column::<String>("SELECT url FROM endpoints"), [""]);
    assert_eq!(server.column::<String>("SELECT data FROM events ORDER BY id"), kept);
    beta.get(&format!("/events?cursor={}", text(&cursor))).await.data(200);
    assert!(!owner.get("/w/beta/ajustes/servidor").await.text.contains("Acme Ltda"));
}

#[tokio::test]
async fn a_request_that_was_let_in_before_the_deletion_leaves_nothing_behind() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    create_beta(&server, &owner).await;
    let mut slow_requests = Vec::new();
    for (path, body) in [
        ("/events", r#"{"type":"order.paid","data":{}}"#),
        ("/webhooks/endpoints", r#"{"url":"http://127.0.0.1:1/","events":["*"]}"#),
    ] {
        let mut stream = TcpStream::connect(&server.process.address).await.unwrap();
        let head = format!(
            "POST /api/v1{path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n",
            text(&server.credentials["token"]),
            body.len()
        );
        stream.write_all(head.as_bytes()).await.unwrap();
        slow_requests.push((stream, body));
    }

    delete_acme(&owner).await;
    until_erased(&server).await;
    for (mut stream, body) in slow_requests {
        stream.write_all(body.as_bytes()).await.unwrap();
        let mut status_line = [0; 10];
        in_time(stream.read_exact(&mut status_line)).await.unwrap();
        assert_ne!(&status_line, b"HTTP/1.1 2");
    }
    assert_eq!(tables_with_leftovers(&server), [""; 0]);
    assert_eq!(server.column::<i64>("SELECT count(*) FROM endpoints"), [0]);
}
