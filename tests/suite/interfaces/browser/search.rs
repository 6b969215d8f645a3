//! The search, which goes on by itself.

use super::{inspect, log_in, log_in_with};
use crate::support::browser::Browser;
use crate::support::{Server, Value, eventually, json};

/// The ids of the events that are listed once the search has stopped.
async fn rows_at_the_end(browser: &Browser) -> Value {
    let rows = "location.search && document.querySelector('#found-end') && !document.querySelector('.searching')
                && [...document.querySelectorAll('#found-rows a')].map((link) => link.href.split('/').pop())";
    eventually(async || Some(browser.evaluate(rows).await).filter(Value::is_array)).await
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_search_goes_on_by_itself_and_adds_rows_until_the_page_is_full() {
    let server = Server::start();
    let mut events = Vec::new();
    for _ in 0..3 {
        events.extend(server.publish_many(10).await);
        server.publish_padding().await;
    }
    events.reverse();
    let browser = log_in(&server).await;

    browser.open("/atividade/eventos?q=number").await;
    assert_eq!(rows_at_the_end(&browser).await, json!(events[..25]));
    assert!(!browser.sees("Mais antigos").await.contains("Mais recentes"));
    browser.click("Mais antigos").await;
    browser.sees("Mais recentes").await;
    assert_eq!(rows_at_the_end(&browser).await, json!(events[25..]));

    browser.open("/atividade/eventos?q=number+absent").await;
    assert_eq!(rows_at_the_end(&browser).await, json!(events[..25]));
    browser.sees("Estes têm algumas delas").await;
    assert_eq!(inspect(&browser, "search-some-words").await, [""; 0]);
    browser.assert_console_is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn without_javascript_a_button_goes_on() {
    let server = Server::start();
    server.publish_as("order.paid", r#"{"name":"João"}"#).await;
    server.publish_padding().await;
    let browser = log_in_with(&server, false).await;
    browser.open("/atividade/eventos?q=joao").await;
    browser.sees("A busca já voltou até").await;
    while !browser.sees("Eventos").await.contains("João") {
        browser.click("Continuar a busca").await;
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn from_a_search_an_admin_sees_the_count_of_exact_matches_and_erases_them() {
    let server = Server::start();
    server.publish_as("order.paid", r#"{"email":"ana@x.com"}"#).await;
    server.publish_padding().await;
    server.publish_as("order.paid", r#"{"email":"Ana@x.com"}"#).await;
    let other = server.publish_as("order.paid", r#"{"email":"mariana@x.com"}"#).await;
    let browser = log_in(&server).await;
    browser.open("/atividade/eventos?q=ana@x.com").await;
    browser.click("Apagar eventos com este texto…").await;
    browser.sees("2 eventos têm exatamente “ana@x.com”").await;
    assert_eq!(inspect(&browser, "erasure-count").await, [""; 0]);

    browser.paste("Texto exato", "mariana@x.com").await;
    browser.until("document.querySelector('#count .danger').disabled", true).await;
    browser.fill("Texto exato", "ana@x.com").await;
    browser.click("Contar eventos").await;
    browser.until("document.querySelector('#count .danger')?.disabled", false).await;

    browser.click("Apagar 2 eventos").await;
    browser.sees("O conteúdo de 2 eventos foi apagado").await;
    assert_eq!(inspect(&browser, "erasure-done").await, [""; 0]);
    browser.open("/atividade/eventos?q=ana@x.com").await;
    assert_eq!(rows_at_the_end(&browser).await, json!([other]));
    browser.assert_console_is_clean().await;
}
