//! Clearing up after an outage, with and without JavaScript.

use super::{inspect, log_in_with};
use crate::support::stored::{FAILED, SUCCEEDED};
use crate::support::{Action, Recorder, Server, json, text};

async fn after_an_outage(javascript: bool) {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let chat = Recorder::answering(200).await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["*"], "active": false })).await;
    let events = server.publish_many(5).await;
    let browser = log_in_with(&server, javascript).await;
    let mut faults = Vec::new();
    let mut steps = async |steps: &[(&str, &str)]| {
        for (click, sees) in steps {
            browser.click(click).await;
            browser.sees(sees).await;
            if javascript {
                faults.extend(inspect(&browser, &format!("outage-{}", slug::slugify(click))).await);
            }
        }
    };
    steps(&[
        ("Ativo", "5 eventos não chegaram"),
        ("Ativar sem enviar", "Webhook ativado"),
        ("Ver quais", "Reenviar selecionadas"),
    ])
    .await;
    browser.click(&events[0]).await;
    steps(&[("Descartar", "Descartar esta entrega?"), ("Descartar", "Descartado.")]).await;
    browser.click(&events[1]).await;
    steps(&[("Reenviar selecionadas", "Envio iniciado")]).await;
    server.delivery_when(&events[1], "SUCCEEDED", 1).await;
    steps(&[("Reenviar tudo", "Enviar 3 eventos"), ("Enviar 3 eventos", "Envio iniciado")]).await;
    receiver.request(4).await;
    server.until_queue_is_empty().await;
    steps(&[("Mais", "Repetir eventos"), ("Repetir eventos", "Enviar 4 eventos")]).await;
    browser.fill("Só estes tipos (opcional)", "order.step1").await;
    steps(&[("Recontar", "Enviar 2 eventos"), ("Enviar 2 eventos", "Envio iniciado")]).await;
    receiver.request(6).await;

    server.switch(&endpoint, false).await;
    server.publish_many(200).await;
    receiver.behave(|_| Action::Hang);
    browser.open("/ajustes/webhooks").await;
    steps(&[("Ativo", "200 eventos"), ("Ativar e enviar", " de 200."), ("Parar o envio", "Envio interrompido")]).await;

    steps(&[("Alertas", "Nenhum alerta"), ("Editar", "URL do webhook do chat"), ("Discord", "Salvar")]).await;
    browser.fill("URL do webhook do chat", &chat.url).await;
    steps(&[("Salvar", "Alterações salvas"), ("Enviar teste", "Chat: enviado")]).await;
    assert!(faults.is_empty() && !receiver.ids().contains(&events[0]), "{faults:#?}");
    browser.assert_console_is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_admin_clears_up_after_an_outage() {
    after_an_outage(true).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn and_can_do_so_without_javascript() {
    after_an_outage(false).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn on_a_phone_all_can_be_selected_and_what_has_arrived_meanwhile_is_not_resent() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint_having(&receiver.url, json!({ "active": false })).await;
    server.publish_many(3).await;
    let browser = log_in_with(&server, true).await;
    browser.emulate(375, "light").await;
    browser.open("/atividade/nao-entregues").await;
    browser.click("Selecionar todas").await;

    server.resend(&server.deliveries("").await[0]).await;
    server.until_count_with_status(SUCCEEDED, 1).await;
    browser.click("Reenviar selecionadas").await;
    assert!(browser.sees("1 entrega chegou").await.contains("2 entregas estão sendo reenviadas"));
    assert_eq!(inspect(&browser, "left-alone").await, [""; 0]);
    server.until_all_have_succeeded().await;
    assert_eq!(receiver.count(), 3);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_replay_with_a_filter_is_counted_to_the_end_with_and_without_javascript() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.publish_many(1_600).await;
    for javascript in [true, false] {
        let endpoint = server.endpoint_having(&receiver.url, json!({ "filter": "data.number >= 1500" })).await;
        let browser = log_in_with(&server, javascript).await;
        browser.open(&format!("/ajustes/webhooks/{}", endpoint.id)).await;
        browser.click("Mais").await;
        browser.click("Repetir eventos").await;
        if !javascript {
            assert!(!browser.sees("Contando…").await.contains("Enviar 0"));
            browser.click("Continuar a contagem").await;
        }
        assert!(browser.sees("Enviar 100 eventos").await.contains("Recontar"));
        browser.click("Enviar 100 eventos").await;
        browser.sees("Envio iniciado").await;
        browser.assert_console_is_clean().await;
    }
    server.until_count_with_status(SUCCEEDED, 200).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_failed_deliverys_page_shows_its_recovery_and_can_then_resend_it() {
    let server = Server::with(&[("STEEL_PROBE_INTERVAL", "100ms")]);
    let receiver = Recorder::answering(500).await;
    server.endpoint_having(&receiver.url, json!({ "retrySchedule": [] })).await;
    server.publish().await;
    server.until_count_with_status(FAILED, 1).await;
    let browser = log_in_with(&server, true).await;
    browser.open(&format!("/atividade/entregas/{}", text(&server.deliveries("").await[0]["id"]))).await;
    browser.sees("Não é preciso reenviar").await;

    receiver.answer(204);
    browser.sees("Entregue").await;
    let sent = receiver.count();
    browser.click("Reenviar").await;
    browser.sees("Esta entrega já chegou").await;
    assert_eq!(receiver.count(), sent);
    browser.click("Reenviar mesmo assim").await;
    browser.sees("Reenvio entregue").await;
    assert_eq!(receiver.count(), sent + 1);
}
