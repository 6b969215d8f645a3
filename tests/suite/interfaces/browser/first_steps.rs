//! From the setup link to a first delivery, with and without JavaScript.

use crate::support::api::Api;
use crate::support::browser::Browser;
use crate::support::person::find;
use crate::support::process::{EMAIL, PASSWORD, Process};
use crate::support::server::QUICK_RETRIES;
use crate::support::{Recorder, json};

async fn walk_through(javascript: bool) {
    let mut process = Process::new(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(204).await;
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
    let publisher = Api::new(origin, Some(&browser.take_handover().await));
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
