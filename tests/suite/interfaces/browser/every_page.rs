//! Every page is accessible, fits a phone, and shows other people's markup as text.

use super::{inspect, log_in};
use crate::support::certificates::Certificate;
use crate::support::person::{Person, find};
use crate::support::process::{EMAIL, PASSWORD, Process};
use crate::support::{Action, Recorder, Server, eventually, json, text};

const MARKUP: &str = r#"<img src=x onerror=alert(1)><b id="injected">"#;

/// Every page that a link leads to, found from the routes so that none is left out.
fn every_page(ids: &[(&str, &str)]) -> Vec<(String, String)> {
    let routes = steel_webhooks::web::routes();
    let has_own_test = |path: &str| {
        ["/", "/instalar", "/entrar", "/convite", "/nova-senha", "/demo"].contains(&path)
            || path == "/entrar/codigo"
            || path.ends_with("/corpo")
            || path.ends_with("/apagamentos/{id}")
    };
    let page = |pattern: &str| {
        let id = if pattern.contains('{') { ids.iter().find(|(prefix, _)| pattern.starts_with(prefix))?.1 } else { "" };
        Some((
            pattern[1..].replace('/', "-").replace(['{', '}'], ""),
            pattern.replace("{id}", id).replace("{type}", id),
        ))
    };
    routes
        .iter()
        .filter(|route| route.method == "GET" && !has_own_test(route.path))
        .filter_map(|route| page(route.path))
        .collect()
}

async fn pages_with_ids(server: &Server, endpoint: &str, event: &str) -> Vec<(String, String)> {
    let delivery = server.deliveries(&format!("eventId={event}&endpointId={endpoint}")).await.remove(0);
    let me = server.get("/me").await.data(200);
    every_page(&[
        ("/atividade/eventos", event),
        ("/atividade/entregas", text(&delivery["id"])),
        ("/ajustes/webhooks", endpoint),
        ("/ajustes/integracoes", text(&me["token"]["id"])),
        ("/ajustes/catalogo", "crm.lead.created"),
        ("/ajustes/membros", text(&me["user"]["id"])),
    ])
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn empty_pages_and_those_before_logging_in_are_accessible_and_fit_a_phone() {
    let server = Server::start();
    let mut fresh = Process::new(&[]);
    let mut faults = Vec::new();
    fresh.start();
    let browser = log_in(&server).await;
    let lists = ["/atividade", "/atividade/eventos", "/atividade/entregas", "/ajustes/webhooks"];
    for (name, path) in every_page(&[]).into_iter().filter(|(_, path)| lists.contains(&path.as_str())) {
        browser.open(&path).await;
        faults.extend(inspect(&browser, &format!("empty-{name}")).await);
    }
    browser.click("Novo webhook").await;
    browser.click("Cadastrar").await;
    browser.sees("obrigatório").await;
    faults.extend(inspect(&browser, "dialog").await);
    browser.fill("URL do endpoint", "http://127.0.0.1:1/").await;
    browser.click("Todos os eventos").await;
    browser.click("Cadastrar").await;
    browser.sees("Concluir").await;
    faults.extend(inspect(&browser, "dialog-secret").await);
    browser.open("/conta").await;
    browser.click("Sair").await;
    browser.sees("Esqueci a senha").await;

    let reset =
        String::from_utf8(server.process.run(&["admin", "reset-password", "--email", EMAIL], b"").stdout).unwrap();
    let invitation = Person::owner(&server.origin).await.invitation("ana@example.com", "ADMIN").await;
    Person::owner(&server.origin).await.add_second_factor().await;
    let asked_for_code = Person::new(&server.origin).log_in(EMAIL, PASSWORD).await;
    let setup = find(r"(http://\S+/instalar\S+)", &fresh.log());
    for (name, link) in [
        ("entrar", "/entrar"),
        ("nova-senha", reset.trim()),
        ("convite", &invitation),
        ("codigo", asked_for_code.header("location")),
        ("instalar", &setup),
        ("404", "/nada"),
    ] {
        browser.open(link).await;
        faults.extend(inspect(&browser, name).await);
    }
    assert!(faults.is_empty(), "{faults:#?}");
    browser.assert_console_is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn full_pages_are_accessible_and_fit_a_phone() {
    let server = Server::with(&[("STEEL_RETRY_SCHEDULE", "10ms,10ms")]);
    let healthy = Recorder::answering(204).await;
    let expired = Recorder::start(Some(Certificate::Expired), Action::status(204)).await;
    server
        .endpoint_with(
            json!({ "url": healthy.url, "description": "ERP financeiro", "events": ["crm.deal.won", "order.*"] }),
        )
        .await;
    let failing =
        server.endpoint_with(json!({ "url": healthy.url, "description": "Painel de BI", "events": ["*"] })).await;
    server
        .endpoint_with(json!({ "url": healthy.url, "description": "Automações", "events": ["crm.*"], "active": false }))
        .await;
    // A day of traffic: each round is really delivered, and then its counts are moved an hour back.
    for hour in 0..24 {
        server
            .database()
            .execute_batch("UPDATE delivery_counts SET hour = -hour; UPDATE delivery_counts SET hour = -hour - 1")
            .unwrap();
        if hour == 20 {
            server.patch(&failing.path, json!({ "url": expired.url })).await.data(200);
        }
        server.publish_many(3 + hour * 7 % 11).await;
        server.until_queue_is_empty().await;
    }
    let example = server.get("/webhooks/events/crm.lead.created").await.data(200)["example"].to_string();
    let event = server.publish_as("crm.lead.created", &example).await;
    server.until_queue_is_empty().await;
    server.post("/events", "{}").await;
    let owner = Person::owner(&server.origin).await;
    owner.welcome("ana@example.com", "ADMIN").await;
    owner.invitation("bruno@example.com", "MEMBER").await;

    let browser = log_in(&server).await;
    let mut faults = Vec::new();
    let device = server.post("/auth/device", json!({ "clientName": "steel CLI" })).await.data(200);
    let approval = ("device-approval".to_owned(), text(&device["verificationUriComplete"]).to_owned());
    for (name, path) in pages_with_ids(&server, &failing.id, &event).await.into_iter().chain([approval]) {
        browser.open(&path).await;
        faults.extend(inspect(&browser, &name).await);
    }
    assert!(faults.is_empty(), "{faults:#?}");
    browser.assert_console_is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn markup_from_anyone_shows_as_text_and_long_numbers_keep_their_digits() {
    let server = Server::start();
    let receiver = Recorder::doing(Action::reply(500, "", format!("reply {MARKUP}").as_bytes())).await;
    let owner = Person::owner(&server.origin).await;
    owner.post("/conta", &[("name", MARKUP)]).await;
    owner.post("/workspaces/renomear", &[("name", MARKUP)]).await;
    owner.post("/ajustes/integracoes/novo", &[("name", MARKUP), ("kind", "publish")]).await;
    server
        .put(
            "/webhooks/events/crm.lead.created",
            json!({ "description": MARKUP, "module": MARKUP, "example": { "x": format!("</textarea>{MARKUP}") } }),
        )
        .await
        .data(200);
    server.post("/events", json!({ MARKUP: 1 })).await;
    let url = format!("{}/{}", receiver.url, MARKUP.replace(' ', "/"));
    let endpoint = server.endpoint_with(json!({ "url": url, "description": MARKUP.repeat(4), "events": ["*"] })).await;
    let event = server
        .publish_as("crm.lead.created", &format!(r#"{{"a":9007199254740993123,"p":10.50,"z":{}}}"#, json!(MARKUP)))
        .await;
    eventually(async || server.deliveries("status=RETRYING").await.pop()).await;

    let browser = log_in(&server).await;
    browser.emulate(375, "light").await;
    let mut pages = pages_with_ids(&server, &endpoint.id, &event).await;
    pages.push(("search".into(), format!("/atividade/eventos?q=\">{MARKUP}")));
    for (name, path) in pages {
        browser.open(&path).await;
        let page = browser.sees("<img src=x").await;
        let intact = "!document.querySelector('img, #injected') && document.documentElement.scrollWidth <= 375";
        assert_eq!(browser.evaluate(intact).await, true, "{path}");
        assert!(
            !name.starts_with("atividade-")
                || !name.ends_with("-id")
                || page.contains("\"a\": 9007199254740993123,\n    \"p\": 10.50"),
            "{page}"
        );
        assert!(name != "atividade-entregas-id" || page.contains(&format!("reply {MARKUP}")));
    }
    browser.assert_console_is_clean().await;
}
