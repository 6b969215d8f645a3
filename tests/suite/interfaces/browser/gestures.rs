//! The focus, arrow keys, Back and double clicks.

use nix::sys::signal::Signal;

use super::{log_in, log_in_with};
use crate::support::browser::Browser;
use crate::support::browser::gestures::{ARROW_DOWN, ENTER, ESCAPE};
use crate::support::{Recorder, Server, json};

const ROWS: &str = "document.querySelectorAll('tbody tr').length";

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_focus_returns_to_where_it_was() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let first = server.endpoint(&receiver.url).await;
    let second = server.endpoint(&receiver.url).await;
    let browser = log_in(&server).await;

    // The item that opened the dialog is in a menu that has closed.
    browser.click("Mais").await;
    browser.click("Trocar segredo").await;
    browser.sees("Invalidar agora").await;
    browser.press(ESCAPE).await;
    browser.until_focus_is_on("Mais").await;

    for endpoint in [first, second] {
        let card = "document.activeElement.closest('article').id";
        browser.evaluate(&format!("document.querySelector('#{} .switch').focus()", endpoint.id)).await;
        browser.press(ENTER).await;
        browser.until("document.activeElement.ariaChecked", "false").await;
        browser.until(card, endpoint.id.as_str()).await;
    }

    browser.click("Editar").await;
    browser.fill("Descrição (opcional)", "ERP").await;
    browser.press(ENTER).await;
    browser.sees("Alterações salvas").await;
    browser.until_focus_is_on("Editar").await;

    browser.click("Novo webhook").await;
    browser.fill("URL do endpoint", &receiver.url).await;
    browser.click("Todos os eventos").await;
    browser.click("Cadastrar").await;
    browser.until_focus_is_on("Copiar").await;
    browser.take_handover().await;
    browser.sees("3 de 20").await;
    browser.until_focus_is_on("Novo webhook").await;

    // Its button went with it.
    browser.click("Mais").await;
    browser.click("Remover").await;
    browser.sees("Cancelar").await;
    browser.click("Remover").await;
    browser.sees("2 de 20").await;
    browser.until_focus_is_on("MAIN").await;
}

/// One delivery that arrived, and two that were not sent.
async fn open_the_log(server: &Server, receiver: &Recorder, javascript: bool) -> Browser {
    let endpoint = server.endpoint(&receiver.url).await;
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    server.switch(&endpoint, false).await;
    server.publish_many(2).await;
    let browser = log_in_with(server, javascript).await;
    browser.open("/atividade/entregas").await;
    browser
}

async fn until_log_shows(browser: &Browser, status: &str, rows: usize) {
    let shown = format!("[document.querySelector('[name=status]').value, {ROWS}]");
    browser.until(&shown, json!([status, rows])).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn arrow_keys_go_through_a_filter_and_back_restores_it_with_its_rows() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let browser = open_the_log(&server, &receiver, true).await;
    browser.evaluate("document.querySelector('[name=status]').focus()").await;
    browser.press(ARROW_DOWN).await;
    until_log_shows(&browser, "PENDING", 0).await;
    browser.press(ARROW_DOWN).await;
    until_log_shows(&browser, "SUCCEEDED", 1).await;
    browser.until_focus_is_on("status").await;

    browser.click("Ver detalhes").await;
    browser.sees("Tentativas").await;
    for (status, rows) in [("SUCCEEDED", 1), ("PENDING", 0), ("", 3)] {
        browser.go_back().await;
        until_log_shows(&browser, status, rows).await;
    }

    browser.fill("Buscar por id do evento ou da entrega", "evt_0").await;
    browser.press(ENTER).await;
    browser.until(ROWS, 0).await;
    browser.until_focus_is_on("eventId").await;
    browser.go_back().await;
    browser.until(&format!("[document.querySelector('[name=eventId]').value, {ROWS}]"), json!(["", 3])).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_filter_that_got_no_answer_gets_its_rows_when_the_server_is_back() {
    let mut server = Server::start();
    let receiver = Recorder::answering(204).await;
    let browser = open_the_log(&server, &receiver, true).await;
    server.process.end(Signal::SIGKILL);
    browser.evaluate("document.querySelector('[name=status]').focus()").await;
    browser.press(ARROW_DOWN).await;
    browser.is_told("Sem resposta do servidor").await;
    server.process.start();
    until_log_shows(&browser, "PENDING", 0).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn back_restores_filters_with_their_rows_without_javascript() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let browser = open_the_log(&server, &receiver, false).await;
    browser.click("Entregue").await;
    browser.click("Filtrar").await;
    until_log_shows(&browser, "SUCCEEDED", 1).await;
    browser.go_back().await;
    until_log_shows(&browser, "", 3).await;
}

async fn double_click_keeps_the_secret(javascript: bool) {
    let server = Server::start();
    server.endpoint("http://127.0.0.1:1/").await;
    let browser = log_in_with(&server, javascript).await;
    browser.click("Mais").await;
    browser.click("Trocar segredo").await;
    browser.click("Invalidar agora").await;
    // Without a script, the guard is an animation that lasts as long as a double click can.
    browser.freeze_animations(true).await;
    browser.click_at(browser.position_of(".dialog .danger").await, 1).await;
    // The worst case, in which the new button is under the pointer.
    browser.click_at(browser.position_of("[data-after-close]").await, 2).await;
    browser.freeze_animations(false).await;
    browser.rest().await;
    assert!(browser.take_handover().await.starts_with("whsec_"));
    browser.until("document.querySelector('.handover') === null", true).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_double_click_does_not_dismiss_the_secret_that_it_brought_up() {
    double_click_keeps_the_secret(true).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_double_click_does_not_dismiss_a_secret_without_javascript() {
    double_click_keeps_the_secret(false).await;
}
