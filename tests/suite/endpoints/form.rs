//! The endpoint's form and dialogs: stored headers, hidden URLs, the preview and rotation.

use serde_json::json;

use crate::support::api::Answer;
use crate::support::form::Form;
use crate::support::person::{Person, handover};
use crate::support::server::Endpoint;
use crate::support::{Recorder, Server};

fn page_of(endpoint: &Endpoint, action: &str) -> String {
    format!("/ajustes/webhooks/{}{action}", endpoint.id)
}

#[tokio::test]
async fn each_stored_header_is_kept_replaced_or_removed_by_itself() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let headers = json!({ "Authorization": "Bearer kept", "X-Old": "old", "X-Gone": "gone", "X-Again": "one" });
    let endpoint = server.endpoint_having(&receiver.url, json!({ "headers": headers })).await;
    let owner = Person::owner(&server.origin).await;
    let form = Form::open(&owner, &page_of(&endpoint, "/editar")).await;
    let form = form.with("headers", "X-New: new\r\nx-again: two").with("removeHeaders", "X-Gone");

    let both = form.clone().with("headers.X-Gone", "back").send(&owner).await;
    assert!(both.text.contains("Escolha um dos dois"));
    let malformed = form.clone().with("headers.X-Old", "ação").send(&owner).await;
    assert!(malformed.text.contains(r#"id="note-headers.X-Old" class="note"><p class="error""#), "{malformed:?}");
    let moved = form.clone().with("url", "http://127.0.0.1:1/").send(&owner).await;
    assert!(moved.text.contains("Informe de novo ou remova: Authorization, X-Old."));

    assert_eq!(form.with("headers.X-Old", "replaced").send(&owner).await.status, 303);
    server.ping(&endpoint).await;
    let head = receiver.request(1).await.head.to_lowercase();
    for line in ["authorization: bearer kept", "x-old: replaced", "x-new: new", "x-again: two"] {
        assert!(head.contains(line), "{line} is not in {head}");
    }
    assert!(!head.contains("x-gone") && !head.contains("x-again: one"));
}

#[tokio::test]
async fn a_credential_typed_for_one_address_does_not_go_to_another() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let owner = Person::owner(&server.origin).await;
    let stale = Form::open(&owner, &page_of(&endpoint, "/editar")).await;
    server.patch(&endpoint.path, json!({ "url": "http://127.0.0.1:2/" })).await.data(200);

    // Another refusal comes first, which tells her nothing of the address.
    let mistyped = stale.with("headers", "Authorization: Bearer abc").with("rateLimit", "abc").send(&owner).await;
    let refusal = Form::on(&mistyped, "/editar").with("rateLimit", "5").send(&owner).await;
    assert!(refusal.text.contains("agora é “http://127.0.0.1:2/”"));
    assert_eq!(server.get(&endpoint.path).await.data(200)["headerNames"], json!([]));
}

#[tokio::test]
async fn a_mask_is_never_a_value_of_the_form_nor_saved_as_a_url() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let url = format!("{}/T000/key-6789", receiver.url);
    let endpoint = server.endpoint_having(&url, json!({ "preset": "slack" })).await;
    let owner = Person::owner(&server.origin).await;
    let form = Form::open(&owner, &page_of(&endpoint, "/editar")).await;
    assert_eq!(form.value("url"), "");

    let alerts = Form::open(&owner, "/ajustes/alertas/editar").await.with("chatService", "slack");
    for mask in ["/…6789x", "/%E2%80%A66789", "/hook?key=•••"] {
        let masked = receiver.url.replace("/hook", mask);
        for form in [&form, &alerts] {
            assert!(form.clone().with("url", &masked).send(&owner).await.text.contains("parte oculta"), "{masked}");
        }
    }
    assert_eq!(form.with("description", "Vendas").with("preset", "").send(&owner).await.status, 303);
    server.ping(&endpoint).await;
    assert!(receiver.request(1).await.head.contains("/T000/key-6789"));
    assert!(!owner.get(&page_of(&endpoint, "/editar")).await.text.contains("key-6789"));
}

#[tokio::test]
async fn the_preview_shows_what_saving_would_send() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "preset": "slack" })).await;
    let owner = Person::owner(&server.origin).await;
    let page = owner.get(&page_of(&endpoint, "/editar")).await;
    let action = format!("/previa?endpointId={}", endpoint.id);
    assert!(page.text.contains(&action));
    let form = Form::on(&page, "/editar");
    let preview = async |mut form: Form| -> Answer {
        form.action = form.action.replace(&format!("/{}/editar", endpoint.id), &action);
        form.send(&owner).await
    };

    let plain = preview(form.clone().with("preset", "")).await.text;
    assert!(plain.contains("createdAt") && !plain.contains("mrkdwn"));
    assert_eq!(form.value("template"), "");
    let discord = form.with("preset", "discord");
    let own = preview(discord.clone().with("template", "{}")).await.text;
    assert!(own.contains("no lugar do formato do Discord"));
    let shown = preview(discord.clone()).await.text;
    assert!(shown.contains("allowed_mentions") && !shown.contains("mrkdwn"));
    discord.send(&owner).await;
    server.ping(&endpoint).await;
    assert!(receiver.request(1).await.body.contains("allowed_mentions"));
}

#[tokio::test]
async fn a_number_that_may_be_a_thousand_is_refused_in_a_filter_or_template() {
    let server = Server::start();
    let stored = json!({ "filter": "data.total > 1.500" });
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", stored).await;
    let owner = Person::owner(&server.origin).await;
    let open = async || Form::open(&owner, &page_of(&endpoint, "/editar")).await;

    assert_eq!(open().await.with("description", "The filter is left alone").send(&owner).await.status, 303);
    for (name, text) in [("filter", "data.total > 1.000"), ("template", "{{ data.total * 1.000 }}")] {
        let refusal = open().await.with(name, text).send(&owner).await;
        assert!(refusal.status == 422 && refusal.text.contains("1.000 pode ser lido de duas formas"));
    }
    let clear = r#"data.total > 1000.5 and data.rate < 0.125 and data.code == "1.000" and data.n in [100,200]"#;
    assert_eq!(open().await.with("filter", clear).send(&owner).await.status, 303);
}

#[tokio::test]
async fn rotation_says_which_secret_signs_and_until_when() {
    let server = Server::start();
    let usual = server.endpoint("http://127.0.0.1:1/").await;
    let single = server.endpoint_having("http://127.0.0.1:1/", json!({ "signature": "x-signature" })).await;
    let owner = Person::owner(&server.origin).await;

    for (endpoint, is_single) in [(usual, false), (single, true)] {
        let dialog = page_of(&endpoint, "/trocar");
        let before = owner.get(&dialog).await;
        assert_eq!(before.text.contains("assinadas com os dois"), !is_single);
        assert_eq!(before.text.contains("X-Signature leva uma assinatura só"), is_single);
        assert!(!before.text.contains("ainda assina"));

        Form::on(&before, &dialog).send(&owner).await;
        let running = format!("whsec_…{} ainda assina até", &endpoint.secret[endpoint.secret.len() - 4..]);
        for path in [page_of(&endpoint, ""), dialog.clone()] {
            let page = owner.get(&path).await.text;
            assert!(page.contains(&running));
            assert_eq!(page.contains("X-Signature é feito só com ele"), is_single);
        }
        Form::open(&owner, &dialog).await.with("when", "now").send(&owner).await;
        assert!(!owner.get(&page_of(&endpoint, "")).await.text.contains("ainda assina"));
    }
}

#[tokio::test]
async fn a_dialog_opened_before_a_rotation_does_not_end_the_new_secret() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let owner = Person::owner(&server.origin).await;
    let dialog = page_of(&endpoint, "/trocar");
    let stale = Form::open(&owner, &dialog).await;
    let secret = handover(&Form::open(&owner, &dialog).await.send(&owner).await);

    assert!(stale.with("when", "now").send(&owner).await.text.contains("não foi trocado de novo"));
    assert_eq!(handover(&owner.post(&page_of(&endpoint, "/revelar"), &[]).await), secret);
}

#[tokio::test]
async fn a_stale_form_does_not_overwrite_a_credential_that_someone_else_gave() {
    let server = Server::start();
    let oauth2 = |secret| json!({ "tokenUrl": "http://127.0.0.1:1/", "clientId": "steel", "clientSecret": secret });
    let first = json!({ "headers": { "X-Key": "one" }, "oauth2": oauth2("one") });
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", first).await;
    let owner = Person::owner(&server.origin).await;
    let stale = Form::open(&owner, &page_of(&endpoint, "/editar")).await;
    server.patch(&endpoint.path, json!({ "description": "Not a credential" })).await.data(200);
    assert_eq!(stale.clone().with("headers.X-Key", "two").send(&owner).await.status, 303);
    let theirs = json!({ "headers": { "X-Key": "three", "X-New": "three" }, "oauth2": oauth2("three") });
    server.patch(&endpoint.path, theirs).await.data(200);

    for (field, typed) in [
        ("headers.X-Key", "mine"),
        ("removeHeaders", "X-Key"),
        ("headers", "x-new: mine"),
        ("oauth2.clientSecret", "mine"),
    ] {
        let refusal = stale.clone().with(field, typed).send(&owner).await;
        assert!(refusal.text.contains("O valor guardado foi alterado"), "{field}");
        assert_eq!(Form::on(&refusal, "/editar").send(&owner).await.status, 303, "{field}");
        // Someone else again.
        let theirs = json!({ "headers": { "X-Key": field, "X-New": field }, "oauth2": oauth2(field) });
        server.patch(&endpoint.path, theirs).await.data(200);
    }
}

#[tokio::test]
async fn a_prefix_that_all_events_would_swallow_is_refused_and_not_called_saved() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let owner = Person::owner(&server.origin).await;
    let form = Form::open(&owner, &page_of(&endpoint, "/editar")).await.with("patterns", "crm.*");
    assert!(form.send(&owner).await.text.contains("já inclui estes"));
    assert_eq!(form.with("events", "").send(&owner).await.status, 303);
    assert_eq!(server.get(&endpoint.path).await.data(200)["events"], json!(["crm.*"]));
}
