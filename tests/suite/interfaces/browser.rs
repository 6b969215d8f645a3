//! The pages in a real browser.

use std::path::PathBuf;

use crate::support::browser::Browser;
use crate::support::certificates::Certificate;
use crate::support::person::{Person, find};
use crate::support::process::{EMAIL, PASSWORD, Process};
use crate::support::server::QUICK_RETRIES;
use crate::support::{Action, Recorder, Server, eventually, json, text};

const MARKUP: &str = r#"<img src=x onerror=alert(1)><b id="injected">"#;

async fn walk_through(javascript: bool) {
    let (mut process, receiver) = (Process::new(&[QUICK_RETRIES]), Recorder::answering(204).await);
    process.start();
    let origin = format!("http://{}", process.address);
    let browser = Browser::start(&origin, javascript).await;
    browser.open(&find(r"(http://\S+/instalar\S+)", &process.log())).await;
    for (label, value) in
        [("Seu nome", "Dona"), ("E-mail", EMAIL), ("Senha", PASSWORD), ("Nome da empresa", "Acme Ltda")]
    {
        browser.fill(label, value).await;
    }
    browser.click("Criar conta").await;
    browser.sees("0 de 20 endpoints").await;

    browser.click("Novo webhook").await;
    browser.fill("URL do endpoint", "ftp://127.0.0.1/").await;
    assert_eq!(browser.evaluate("document.querySelector('dialog').open").await, javascript);
    browser.fill("Descrição (opcional)", "ERP financeiro").await;
    for words in ["CRM", "crm.deal.won", "Cadastrar"] {
        browser.click(words).await;
    }
    browser.sees("A URL precisa começar com https://.").await;
    browser.fill("URL do endpoint", &format!(" {} ", receiver.url)).await;
    browser.click("Cadastrar").await;
    browser.sees("Segredo de assinatura").await;
    let secret = browser.take_handover().await;
    let list = browser.sees("1 de 20 endpoints · cabem mais 19").await;
    assert!(
        list.contains("ERP financeiro")
            && list.contains("crm.deal.won")
            && list.contains(&format!("whsec_…{}", &secret[46..]))
    );

    browser.click("Enviar teste").await;
    browser.sees("Teste entregue: HTTP 204").await;
    assert!(receiver.request(1).await.is_signed_by(&[&secret]));
    browser.click("Mais").await;
    browser.click("Revelar segredo").await;
    assert_eq!(browser.take_handover().await, secret);
    for (click, sees) in [
        ("Ativo", "Desativado"),
        ("Ativo", "Webhook ativado"),
        ("Editar", "Editar webhook"),
        ("Todos os eventos", "Salvar"),
        ("Salvar", "Alterações salvas"),
    ] {
        browser.click(click).await;
        browser.sees(sees).await;
    }
    browser.click("Mais").await;
    browser.click("Trocar segredo").await;
    browser.click("Invalidar agora").await;
    browser.click("Trocar segredo").await;
    let secret = browser.take_handover().await;
    browser.sees(&format!("whsec_…{}", &secret[46..])).await;

    browser.click("Integrações").await;
    browser.click("Nova chave").await;
    browser.fill("Nome", "Loja").await;
    browser.click("Criar").await;
    let publisher = crate::support::api::Api::new(origin, Some(&browser.take_handover().await));
    browser.sees("stl_pub_…").await;

    receiver.answer(401);
    browser.click("Entregas").await;
    browser.sees("steel.ping").await;
    publisher.post("/events", json!({ "type": "order.paid", "data": {} })).await.data(202);
    receiver.request(7).await;
    if !javascript {
        browser.open("/atividade/entregas").await;
    }
    browser.sees("Acesso recusado (401)").await;
    browser.click("Ver detalhes").await;
    browser.sees("depois de Trocar segredo").await;
    receiver.answer(200);
    browser.click("Reenviar").await;
    browser.sees("Reenvio entregue: HTTP 200").await;
    assert!(receiver.request(8).await.is_signed_by(&[&secret]));

    for (click, sees) in [
        ("Webhooks", "Última entrega com sucesso"),
        ("Mais", "Remover"),
        ("Remover", "Remover “ERP financeiro”?"),
        ("Remover", "Nenhum webhook ainda"),
        ("Sair", "Esqueci a senha"),
    ] {
        browser.click(click).await;
        browser.sees(sees).await;
    }
    browser.assert_console_is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_admin_goes_from_the_setup_link_to_a_successful_resend() {
    walk_through(true).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn so_does_one_without_javascript() {
    walk_through(false).await;
}

async fn log_in(server: &Server) -> Browser {
    log_in_with(server, true).await
}

async fn log_in_with(server: &Server, javascript: bool) -> Browser {
    let browser = Browser::start(&server.origin, javascript).await;
    browser.open("/").await;
    browser.fill("E-mail", EMAIL).await;
    browser.fill("Senha", PASSWORD).await;
    browser.click("Entrar").await;
    browser.sees("Novo webhook").await;
    browser
}

/// Checks the open page in both themes and on a phone. With `STEEL_SCREENSHOTS` it saves pictures to that folder.
async fn inspect(browser: &Browser, name: &str) -> Vec<String> {
    let mut faults = Vec::new();
    for (view, width, theme) in [("phone", 375, "light"), ("dark", 1280, "dark"), ("light", 1280, "light")] {
        browser.emulate(width, theme).await;
        faults.extend(browser.faults().await.iter().map(|fault| format!("{name} {view}: {fault}")));
        if let Some(folder) = std::env::var_os("STEEL_SCREENSHOTS").map(PathBuf::from) {
            browser.screenshot(&folder.join(format!("{name}-{view}.png"))).await;
        }
    }
    faults
}

/// Every page that a link leads to, found from the routes so that none is left out.
fn every_page(ids: &[(&str, &str)]) -> Vec<(String, String)> {
    let routes = steel_webhooks::web::routes();
    let has_own_test = |path: &str| {
        ["/", "/instalar", "/entrar", "/convite", "/nova-senha", "/demo"].contains(&path) || path.ends_with("/corpo")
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
    let (server, mut fresh, mut faults) = (Server::start(), Process::new(&[]), Vec::new());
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
    let setup = find(r"(http://\S+/instalar\S+)", &fresh.log());
    for (name, link) in [
        ("entrar", "/entrar"),
        ("nova-senha", reset.trim()),
        ("convite", &invitation),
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
    let (healthy, expired) =
        (Recorder::answering(204).await, Recorder::start(Some(Certificate::Expired), Action::status(204)).await);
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

    let (browser, mut faults) = (log_in(&server).await, Vec::new());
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
    let (server, receiver) =
        (Server::start(), Recorder::doing(Action::reply(500, "", format!("reply {MARKUP}").as_bytes())).await);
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

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_double_click_acts_once_a_refresh_closes_nothing_and_a_stale_tab_is_told_so() {
    let (server, receiver) = (Server::start(), Recorder::answering(500).await);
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

    let switch = "fetch('/workspaces/novo', { method: 'POST', body: new URLSearchParams({ name: 'Outra', csrf: document.querySelector('[name=csrf]').value }) })";
    browser.click("Webhooks").await;
    browser.sees("Novo webhook").await;
    browser.evaluate(switch).await;
    browser.click("Novo webhook").await;
    browser.sees("ficou desatualizada").await;
}

async fn after_an_outage(javascript: bool) {
    let (server, receiver, chat) = (Server::start(), Recorder::answering(204).await, Recorder::answering(200).await);
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["*"], "active": false })).await;
    let events = server.publish_many(5).await;
    let (browser, mut faults) = (log_in_with(&server, javascript).await, Vec::new());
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
async fn options_are_set_under_advanced_with_a_live_preview_and_outlast_another_edit() {
    let (server, receiver) = (Server::start(), Recorder::answering(204).await);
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
    browser.fill("Cabeçalhos fixos", "X-Api-Key: abc123").await;
    browser.click("Cadastrar").await;
    browser.take_handover().await;

    let endpoint = async || server.get("/webhooks/endpoints").await.data(200)["items"][0].take();
    let before = endpoint().await;
    browser.sees("1 de 20").await;
    browser.click("Editar").await;
    browser.click("Salvar").await;
    browser.sees("Alterações salvas").await;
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
    let (event, browser) = (server.publish().await, log_in(&server).await);
    server.add_a_hundred_replays();
    browser.open(&format!("/atividade/eventos/{event}")).await;
    let faults = browser.faults().await;
    assert!(faults.is_empty(), "{faults:?}");
    browser.click("Ver as mais antigas").await;
    browser.sees("Endpoint desativado").await;
}
