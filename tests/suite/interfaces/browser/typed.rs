//! What was typed is kept, or she is asked.

use super::{enter, inspect, log_in, log_in_with};
use crate::support::browser::Browser;
use crate::support::browser::gestures::ESCAPE;
use crate::support::person::{Person, find};
use crate::support::process::PASSWORD;
use crate::support::{Server, json};

const OPEN_DIALOGS: &str = "document.querySelectorAll('dialog[open]').length";

#[tokio::test]
#[ignore = "needs Chromium"]
async fn escape_asks_before_it_throws_anything_away_however_often_it_is_pressed() {
    let server = Server::start();
    let browser = log_in(&server).await;
    browser.click("Novo webhook").await;
    browser.sees("URL do endpoint").await;
    browser.press(ESCAPE).await;
    browser.until(OPEN_DIALOGS, 0).await;

    browser.rest().await;
    browser.click("Novo webhook").await;
    browser.fill("Descrição (opcional)", "ERP").await;
    for open in [2, 1, 2, 1, 2] {
        browser.press(ESCAPE).await;
        browser.until(OPEN_DIALOGS, open).await;
    }
    assert_eq!(inspect(&browser, "discard-question").await, [""; 0]);
    browser.click("Continuar editando").await;
    browser.until_focus_is_on("description").await;
    assert_eq!(browser.value_of("description").await, "ERP");

    // A refused form is drawn again, and is still unsaved.
    browser.click("Cadastrar").await;
    browser.until_focus_is_on("url").await;
    browser.press(ESCAPE).await;
    browser.click("Descartar e fechar").await;
    browser.until(OPEN_DIALOGS, 0).await;
    browser.until_focus_is_on("Novo webhook").await;
}

async fn begin_a_type(browser: &Browser, example: &str) {
    browser.open("/ajustes/catalogo").await;
    browser.click("Novo tipo").await;
    browser.fill("Nome", "order.paid").await;
    browser.paste("Exemplo (opcional)", example).await;
}

async fn outlasts_its_session(javascript: bool) {
    let server = Server::start();
    let browser = log_in_with(&server, javascript).await;
    begin_a_type(&browser, "{\n\"note\": \"<b>&amp;\"\n}").await;
    server.database().execute("DELETE FROM sessions", []).unwrap();
    browser.click("Salvar").await;
    browser.is_told("Sua sessão terminou").await;
    if javascript {
        assert_eq!(inspect(&browser, "session-ended").await, [""; 0]);
        assert_eq!(browser.evaluate("sessionStorage.length + localStorage.length").await, 0);
    }

    browser.in_new_tab(enter(&browser)).await;
    if javascript {
        browser.click("Salvar").await;
    } else {
        browser.click("Enviar de novo").await;
        browser.is_told("será enviado como dona@example.com").await;
        assert_eq!(server.get("/webhooks/events/order.paid").await.status, 404);
        browser.click("Enviar de novo").await;
    }
    browser.sees("Alterações salvas").await;
    assert_eq!(server.get("/webhooks/events/order.paid").await.data(200)["example"], json!({ "note": "<b>&amp;" }));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_form_outlasts_its_session() {
    outlasts_its_session(true).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_form_outlasts_its_session_without_javascript() {
    outlasts_its_session(false).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_form_is_not_sent_in_the_name_of_someone_else_who_has_logged_in_since() {
    let server = Server::start();
    Person::owner(&server.origin).await.welcome("ana@example.com", "ADMIN").await;
    let browser = log_in(&server).await;
    begin_a_type(&browser, "{}").await;
    let change_person = async {
        browser.open("/").await;
        browser.click("Sair").await;
        browser.fill("E-mail", "ana@example.com").await;
        browser.fill("Senha", PASSWORD).await;
        browser.click("Entrar").await;
        browser.sees("Novo webhook").await;
    };
    browser.in_new_tab(change_person).await;
    browser.click("Salvar").await;
    browser.is_told("desatualizada").await;
    assert_eq!(browser.value_of("type").await, "order.paid");
    assert_eq!(server.get("/webhooks/events/order.paid").await.status, 404);
}

#[tokio::test]
async fn a_password_is_not_written_into_a_page_to_keep_its_form() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let form = owner.get("/conta/senha").await.text;
    let action = find(r#"class="fields" method="post" action="([^"]+)""#, &form);
    let fields = [("csrf", "old"), ("current", PASSWORD), ("password", "another long phrase")];
    for (person, status) in [(owner, 403), (Person::new(&server.origin), 303)] {
        let answer = person.send(person.form(&action, &fields)).await;
        assert!(answer.status == status && !answer.text.contains(PASSWORD), "{answer:?}");
    }
}

/// Each `é` is two bytes, and six in a form.
fn example_of(kilobytes: usize) -> String {
    format!(r#"{{"text":"{}"}}"#, "é".repeat(kilobytes * 512))
}

async fn keeps_a_large_example(javascript: bool) {
    let server = Server::start();
    let browser = log_in_with(&server, javascript).await;
    let length = "document.querySelector('[name=example]').value.trim().length";
    begin_a_type(&browser, &example_of(1_400)).await;
    browser.click("Salvar").await;
    browser.is_told("grande demais").await;
    if !javascript {
        browser.go_back().await;
    }
    browser.until(length, example_of(1_400).chars().count()).await;

    browser.fill("Nome", "order.paid").await;
    browser.paste("Exemplo (opcional)", &example_of(300)).await;
    browser.click("Salvar").await;
    browser.is_told("Passa do limite de 262.144 bytes").await;
    browser.until(length, example_of(300).chars().count()).await;

    browser.paste("Exemplo (opcional)", &example_of(250)).await;
    browser.click("Salvar").await;
    browser.sees("Alterações salvas").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_example_over_the_limit_is_kept_and_one_just_under_it_is_saved() {
    keeps_a_large_example(true).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_example_over_the_limit_is_kept_without_javascript() {
    keeps_a_large_example(false).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn escape_does_not_close_a_secret_before_it_is_copied() {
    let server = Server::start();
    server.endpoint("http://127.0.0.1:1/").await;
    let browser = log_in(&server).await;
    browser.click("Mais").await;
    browser.click("Revelar segredo").await;
    browser.sees("Concluir").await;
    browser.press(ESCAPE).await;
    browser.press(ESCAPE).await;
    browser.sees("Você ainda não copiou").await;
    browser.click("Copiar").await;
    browser.press(ESCAPE).await;
    browser.until(OPEN_DIALOGS, 0).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_form_opened_as_a_page_of_its_own_asks_before_it_is_left() {
    let server = Server::start();
    let browser = log_in(&server).await;
    let asks = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))";
    browser.open("/ajustes/webhooks/novo").await;
    browser.sees("URL do endpoint").await;
    browser.until(asks, false).await;
    browser.fill("Descrição (opcional)", "ERP").await;
    browser.until(asks, true).await;
}
