//! Two workspaces in one browser.

use super::{inspect, log_in, log_in_with};
use crate::support::browser::Browser;
use crate::support::{Server, json, text};

/// What WebDriver takes for the key.
const ENTER: &str = "\u{e007}";

async fn create_beta(browser: &Browser) {
    browser.click("Acme Ltda").await;
    browser.click("Novo workspace").await;
    browser.fill("Nome", "Beta").await;
    browser.click("Salvar").await;
    browser.sees_title("Webhooks · Beta").await;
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
    browser.type_into("//input[@type='radio'][@checked]", ENTER).await;
    browser.sees("Acesso autorizado a “Acme Ltda”").await;
    assert_eq!(server.post("/auth/device/token", approved).await.data(200)["workspace"]["slug"], "acme-ltda");

    let denied = ask().await;
    browser.click("Recusar").await;
    browser.sees("O login foi recusado").await;
    server.post("/auth/device/token", denied).await.refused(403, "ACCESS_DENIED");
}
