//! What scripts add to the pages: dialogs, previews and parts that refresh themselves.

use nix::sys::signal::Signal;

use super::{inspect, log_in};
use crate::support::{Recorder, Server, json, text};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_double_click_acts_once_and_a_refresh_closes_nothing() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let browser = log_in(&server).await;
    browser.click("Novo webhook").await;
    browser.fill("URL do endpoint", &receiver.url).await;
    browser.click("CRM").await;
    browser.click("crm.deal.won").await;
    browser
        .evaluate("{ const form = document.querySelector('dialog form'); form.requestSubmit(); form.requestSubmit() }")
        .await;
    browser.take_handover().await;
    browser.sees("1 de 20 endpoints").await;
    browser.click("Visão geral").await;
    browser.sees(r#""type": "crm.deal.won""#).await;

    let delivery = server.delivery_when(&server.publish_as("crm.deal.won", "{}").await, "RETRYING", 1).await;
    browser.open(&format!("/atividade/entregas/{}", text(&delivery["id"]))).await;
    browser.evaluate("document.querySelector('.attempt').open = true").await;
    server.resend(&delivery).await;
    assert!(browser.sees("manual").await.contains("http_500"));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn options_are_set_under_advanced_with_a_live_preview_and_outlast_another_edit() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.publish_as("order.paid", r#"{"total":10.50}"#).await;
    let browser = log_in(&server).await;
    browser.click("Novo webhook").await;
    browser.fill("URL do endpoint", &receiver.url).await;
    for words in [
        "Todos os eventos",
        "Avançado",
        "Assinatura e autenticação",
        "Standard Webhooks",
        "Ritmo e tentativas",
        "Entregar em ordem",
        "Filtro e formato",
    ] {
        browser.click(words).await;
    }
    for (label, value, sees) in [
        ("Cabeçalhos fixos", "X-Api-Key: abc123\nHost: x", "com o último order.paid"),
        ("Requisições por segundo", "2,5", "Prévia"),
        ("Filtro", "data.total >", "coluna"),
        ("Filtro", "data.total > 1000", "não passa no filtro"),
        ("Modelo do corpo", r#"{"valor": {{ data.total }} }"#, r#""valor": 10.50"#),
    ] {
        browser.fill(label, value).await;
        browser.sees(sees).await;
    }
    assert_eq!(inspect(&browser, "advanced").await, [""; 0]);
    browser.click("Cadastrar").await;
    browser.sees("O cabeçalho Host é definido").await;
    browser.sees(r#""valor": 10.50"#).await;
    browser.fill("Cabeçalhos fixos", "X-Api-Key: abc123").await;
    browser.click("Cadastrar").await;
    browser.take_handover().await;

    let endpoint = async || server.get("/webhooks/endpoints").await.data(200)["items"][0].take();
    let before = endpoint().await;
    browser.sees("1 de 20").await;
    browser.click("Editar").await;
    browser.click("Salvar").await;
    browser.sees("Nada foi alterado").await;
    assert_eq!((&before["rateLimit"], &before["ordered"], &before), (&json!(2.5), &json!(true), &endpoint().await));
    browser.click("Enviar teste").await;
    let ping = receiver.request(1).await;
    assert!(
        ping.header("X-Api-Key") == Some("abc123")
            && ping.header("Webhook-Signature").is_some()
            && ping.body.contains("valor")
    );
    browser.assert_console_is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_event_with_many_deliveries_leads_to_the_older_ones() {
    let server = Server::start();
    server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["*"], "active": false })).await;
    let event = server.publish().await;
    let browser = log_in(&server).await;
    server.add_a_hundred_replays();
    browser.open(&format!("/atividade/eventos/{event}")).await;
    let faults = browser.faults().await;
    assert!(faults.is_empty(), "{faults:?}");
    browser.click("Ver as mais antigas").await;
    browser.sees("Endpoint desativado").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_preview_that_gets_no_answer_says_so_and_shows_no_outdated_body() {
    let mut server = Server::start();
    server.endpoint_having("http://127.0.0.1:1/", json!({ "template": r#"{"before": {{ 1 + 1 }} }"# })).await;
    let browser = log_in(&server).await;
    browser.click("Editar").await;
    browser.sees(r#""before": 2"#).await;

    server.process.end(Signal::SIGKILL);
    browser.fill("Modelo do corpo", r#"{"after": {{ 1 + 2 }} }"#).await;
    assert!(!browser.sees("Sem resposta do servidor").await.contains(r#""before": 2"#));
    server.process.start();
    browser.sees(r#""after": 3"#).await;
}
