//! Two workspaces in one browser.

use super::{inspect, log_in, log_in_with};
use crate::support::browser::Browser;
use crate::support::browser::gestures::ENTER;
use crate::support::{Server, json, text};

async fn until_at(browser: &Browser, page: &str, workspace: &str) {
    let title = "document.readyState == 'complete' && document.title";
    browser.until(title, format!("{page} · {workspace} · Steel")).await;
}

async fn create_beta(browser: &Browser) {
    browser.click("Acme Ltda").await;
    browser.click("Novo workspace").await;
    browser.fill("Nome", "Beta").await;
    browser.click("Salvar").await;
    until_at(browser, "Webhooks", "Beta").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_terminal_is_let_into_the_workspace_that_she_chooses_and_enter_does_not_deny_it() {
    let server = Server::start();
    let browser = log_in_with(&server, false).await;
    create_beta(&browser).await;
    let ask = async || {
        let codes = server.post("/auth/device", "").await.data(200);
        browser.open(text(&codes["verificationUriComplete"])).await;
        json!({ "deviceCode": codes["deviceCode"] })
    };

    let approved = ask().await;
    browser.click("Acme Ltda").await;
    until_at(&browser, "Autorizar acesso pelo terminal", "Acme Ltda").await;
    assert_eq!(browser.evaluate("document.querySelectorAll('[name=kind]:checked').length").await, 0);
    browser.click("Leitura").await;
    browser.press(ENTER).await;
    browser.sees("Acesso autorizado a “Acme Ltda”").await;
    assert_eq!(server.post("/auth/device/token", approved).await.data(200)["workspace"]["slug"], "acme-ltda");

    let denied = ask().await;
    browser.click("Recusar").await;
    browser.sees("O login foi recusado").await;
    server.post("/auth/device/token", denied).await.refused(403, "ACCESS_DENIED");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_invitation_is_to_the_workspace_of_its_tab_whatever_another_tab_did() {
    let server = Server::start();
    let browser = log_in(&server).await;
    browser.open("/ajustes/membros").await;
    browser.click("Convidar").await;
    browser.fill("E-mail", "ana@example.com").await;
    browser.click("Administrador").await;

    let switch_to_beta = async {
        browser.emulate(1280, "light").await;
        browser.open("/").await;
        create_beta(&browser).await;
    };
    browser.in_new_tab(switch_to_beta).await;

    browser.click("Criar convite").await;
    browser.take_handover().await;
    browser.sees("ana@example.com").await;
    until_at(&browser, "Membros", "Acme Ltda").await;
    let invitations = "SELECT role || ' ' || slug FROM links JOIN workspaces ON workspaces.id = workspace";
    assert_eq!(server.column::<String>(invitations), ["ADMIN acme-ltda"]);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_marked_switcher_and_the_choice_of_a_workspace_are_accessible_and_fit_a_phone() {
    let server = Server::start();
    server.endpoint("http://127.0.0.1:1/").await;
    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    let browser = log_in(&server).await;
    create_beta(&browser).await;
    browser.open("/ajustes/servidor").await;
    browser.click("Beta").await;
    browser.sees("Com falhas").await;
    let mut faults = inspect(&browser, "switcher").await;

    let codes = server.post("/auth/device", "").await.data(200);
    browser.open(text(&codes["verificationUriComplete"])).await;
    faults.extend(inspect(&browser, "device-workspaces").await);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_workspace_is_deleted_from_the_switcher_by_typing_its_name() {
    let server = Server::start();
    let browser = log_in(&server).await;
    create_beta(&browser).await;
    browser.click("Beta").await;
    browser.click("Excluir workspace").await;
    browser.sees("Digite “Beta” para confirmar").await;
    let faults = inspect(&browser, "delete-workspace").await;
    assert!(faults.is_empty(), "{faults:#?}");

    browser.fill("Nome do workspace", "Beta").await;
    browser.click("Excluir workspace").await;
    browser.sees("O workspace foi excluído").await;
    until_at(&browser, "Webhooks", "Acme Ltda").await;
}
