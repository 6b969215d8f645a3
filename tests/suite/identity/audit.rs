//! What the audit log tells.

use crate::support::person::{Person, find};
use crate::support::process::PASSWORD;
use crate::support::{Server, json};

/// The text of the newest entry that has these words.
async fn entry(person: &Person, words: &str) -> String {
    find(&format!("(?s)({words}.*?)</td>"), &person.get("/ajustes/auditoria").await.text)
}

#[tokio::test]
async fn an_edit_names_its_fields_as_the_form_does() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let change = json!({ "rateLimit": 5, "timeoutSeconds": 20, "autoRecover": false, "headers": { "X-Key": "1" } });
    server.patch(&endpoint.path, change).await.data(200);
    let said = entry(&Person::owner(&server.origin).await, "Editou o webhook").await;
    let labels = "(Credenciais guardadas; Requisições por segundo; Tempo para responder, em segundos; \
        Não reenviar sozinho depois de uma queda; Cabeçalhos fixos)";
    assert!(said.contains(labels), "{said}");
}

#[tokio::test]
async fn it_records_a_change_of_password_and_whose_token_was_revoked() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let member = owner.welcome("ana@example.com", "MEMBER").await;
    member.post("/conta/senha", &[("current", PASSWORD), ("password", "another password")]).await;
    assert!(entry(&owner, "Trocou a senha de").await.contains("ana@example.com"));

    member.post("/ajustes/integracoes/novo", &[("name", "script"), ("kind", "read")]).await;
    let token = find(r"(tok_\w+)", &member.get("/ajustes/integracoes").await.text);
    owner.post(&format!("/ajustes/integracoes/{token}/revogar"), &[]).await;
    assert!(entry(&owner, "Revogou a credencial").await.contains("token pessoal de ana@example.com"));
}
