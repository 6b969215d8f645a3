//! Pages that refresh themselves.

use nix::sys::signal::Signal;

use super::{enter, inspect, log_in};
use crate::support::browser::gestures::ESCAPE;
use crate::support::{Recorder, Server, json};

const PAUSE_NOTICE: &str = "document.getElementById('paused').innerText";

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_page_refreshes_as_a_whole_and_keeps_what_she_is_doing() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["*"], "active": false })).await;
    let browser = log_in(&server).await;
    browser.sees("Desativado").await;
    server.switch(&endpoint, true).await;
    browser.until("document.querySelector('.switch').ariaChecked", "true").await;

    browser.open(&format!("/ajustes/webhooks/{}", endpoint.id)).await;
    browser.click("Enviar teste").await;
    browser.sees("Teste entregue").await;
    browser.fill("Buscar por id do evento ou da entrega", "evt_").await;
    server.patch(&endpoint.path, json!({ "description": "ERP" })).await.data(200);
    server.publish_many(3).await;
    server.until_queue_is_empty().await;
    browser.until("document.querySelectorAll('tbody .badge.succeeded').length", 4).await;
    browser.until("document.querySelector('.figures dd').innerText", "3").await;
    let page = browser.sees("ERP").await;
    assert!(page.contains("Teste entregue"));
    assert_eq!(browser.value_of("eventId").await, "evt_");
    browser.until_focus_is_on("eventId").await;
    browser.assert_console_is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_page_says_why_it_has_paused_and_goes_on_afterwards() {
    let mut server = Server::start();
    let endpoint = json!({ "url": "http://127.0.0.1:1/", "events": ["*"], "active": false });
    let endpoint = server.endpoint_with(endpoint).await;
    let event = server.publish().await;
    let browser = log_in(&server).await;
    let rows = "document.querySelectorAll('tbody tr').length";
    browser.click("Ver quais").await;
    browser.click(&event).await;
    browser.is_told("enquanto houver algo selecionado").await;
    server.publish().await;
    assert_eq!(inspect(&browser, "paused").await, [""; 0]);
    assert_eq!(browser.evaluate(rows).await, 1);
    browser.click(&event).await;
    browser.until(rows, 2).await;
    browser.until(PAUSE_NOTICE, "").await;

    browser.open(&format!("/ajustes/webhooks/{}", endpoint.id)).await;
    browser.click("Editar").await;
    browser.sees("enquanto a janela estiver aberta").await;
    browser.press(ESCAPE).await;
    browser.until(PAUSE_NOTICE, "").await;

    server.process.end(Signal::SIGKILL);
    browser.is_told("o servidor não responde").await;
    browser.is_told("Dados de ").await;
    server.process.start();
    browser.until(PAUSE_NOTICE, "").await;

    server.database().execute("DELETE FROM sessions", []).unwrap();
    browser.is_told("sua sessão terminou").await;
    browser.in_new_tab(enter(&browser)).await;
    browser.until(PAUSE_NOTICE, "").await;

    server.delete(&endpoint.path).await;
    browser.is_told("não existe mais").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_row_of_the_log_has_room_for_data_that_differs_only_after_a_long_start() {
    let server = Server::start();
    let url = "http://127.0.0.1:1/webhook/0b9f6a52-7c1e-4d3a-9f10-5e2d8c4b7a61";
    server.endpoint_having(url, json!({ "retrySchedule": [] })).await;
    let data = r#"{"tenant":"acme-comercio-ltda","source":"loja-virtual","version":2,"order":4812}"#;
    server.delivery_when(&server.publish_as("order.paid", data).await, "FAILED", 1).await;
    let browser = log_in(&server).await;
    browser.emulate(1200, "light").await;
    for list in ["/atividade/entregas", "/atividade/nao-entregues"] {
        browser.open(list).await;
        browser.sees("4812").await;
        let is_whole =
            "[...document.querySelectorAll('.start-of-data')].every(it => it.scrollHeight <= it.clientHeight)";
        assert_eq!(browser.evaluate(is_whole).await, true, "{list}");
    }
}
