//! A refusal is seen, wherever the form was scrolled to.

use nix::sys::signal::Signal;

use super::{inspect, log_in, log_in_with};
use crate::support::browser::Browser;
use crate::support::person::Person;
use crate::support::{Server, json};

/// Its button ends up far below its first fields.
async fn open_a_long_form(browser: &Browser) {
    browser.click("Novo webhook").await;
    browser.fill("URL do endpoint", "http://127.0.0.1:1/").await;
    for section in ["CRM", "Avançado", "Assinatura e autenticação", "Ritmo e tentativas"] {
        browser.click(section).await;
    }
    browser.fill("Cabeçalhos fixos", "X-Api-Key: abc123").await;
    browser.fill("Requisições por segundo", "2").await;
}

async fn errors_come_into_view(javascript: bool) {
    let server = Server::start();
    let browser = log_in_with(&server, javascript).await;
    open_a_long_form(&browser).await;
    browser.click("Cadastrar").await;
    browser.is_told("Escolha pelo menos um evento").await;
    browser.until_focus_is_on("Escolha pelo menos um evento.").await;

    browser.click("Todos os eventos").await;
    browser.fill("Requisições por segundo", "99999").await;
    browser.click("Cadastrar").await;
    browser.until_focus_is_on("rateLimit").await;
    browser.is_told("10000").await;

    for _ in 0..20 {
        server.endpoint("http://127.0.0.1:1/").await;
    }
    browser.fill("Requisições por segundo", "2").await;
    browser.click("Cadastrar").await;
    browser.is_told("que é o limite").await;

    // The fault is inside the example, at a place that is no field of the form.
    browser.open("/ajustes/catalogo").await;
    browser.click("Novo tipo").await;
    browser.fill("Nome", "order.paid").await;
    browser.fill("Exemplo (opcional)", r#"{"total":"dez"}"#).await;
    browser.fill("JSON Schema (opcional)", r#"{"properties":{"total":{"type":"number"}}}"#).await;
    browser.click("Recusar eventos fora do schema").await;
    browser.click("Salvar").await;
    browser.is_told("total: ").await;
    browser.until_focus_is_on("example").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn every_error_comes_into_view_at_its_field() {
    errors_come_into_view(true).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn every_error_comes_into_view_without_javascript() {
    errors_come_into_view(false).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_form_that_got_no_answer_says_so_above_the_dialog_and_can_be_sent_again() {
    let mut server = Server::start();
    let browser = log_in(&server).await;
    open_a_long_form(&browser).await;
    browser.click("Todos os eventos").await;
    server.process.end(Signal::SIGKILL);
    // The preview is asked for as its section opens.
    browser.click("Filtro e formato").await;
    browser.is_told("Sem resposta do servidor").await;
    browser.click("Cadastrar").await;
    browser.is_told("Sem resposta do servidor").await;
    assert_eq!(inspect(&browser, "no-answer").await, [""; 0]);

    server.process.start();
    browser.click("Cadastrar").await;
    browser.take_handover().await;
    browser.sees("1 de 20").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_count_that_lost_a_step_says_so_and_goes_on() {
    let server = Server::start();
    server.publish_many(1_600).await;
    server.endpoint_having("http://127.0.0.1:1/", json!({ "filter": "data.number >= 1500" })).await;
    let browser = log_in(&server).await;
    browser.lose_requests(&["*counted=*"]).await;
    browser.click("Mais").await;
    browser.click("Repetir eventos").await;
    browser.is_told("Sem resposta do servidor").await;
    browser.lose_requests(&[]).await;
    browser.sees("Enviar 100 eventos").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_error_that_ends_a_form_leaves_what_was_typed_in_it() {
    let server = Server::start();
    let endpoint = server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["*"] })).await;
    let browser = log_in(&server).await;
    browser.click("Editar").await;
    browser.fill("Descrição (opcional)", "ERP").await;
    server.delete(&endpoint.path).await;
    browser.click("Salvar").await;
    browser.is_told("não existe").await;
    assert_eq!(browser.value_of("description").await, "ERP");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_form_opened_as_a_page_is_refused_in_that_page() {
    let server = Server::start();
    let browser = log_in(&server).await;
    browser.open("/ajustes/webhooks/novo").await;
    browser.fill("URL do endpoint", "http://127.0.0.1:1/").await;
    browser.click("Cadastrar").await;
    browser.is_told("Escolha pelo menos um evento").await;
    assert_eq!(browser.evaluate("document.querySelectorAll('[name=url]').length").await, 1);
}

#[tokio::test]
async fn an_error_at_a_field_that_the_form_does_not_draw_is_shown_too() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let key_with_days = [("name", "ERP"), ("kind", "publish"), ("days", "0")];
    let page = owner.post("/ajustes/integracoes/novo", &key_with_days).await.text;
    assert!(!page.contains(r#"name="days""#) && page.contains("autofocus>days: "), "{page}");
}
