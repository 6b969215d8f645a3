//! The pages in a real browser.

mod every_page;
mod first_steps;
mod gestures;
mod interactions;
mod live;
mod outage;
mod refusals;
mod search;
mod typed;
mod workspaces;

use std::path::PathBuf;

use crate::support::Server;
use crate::support::browser::Browser;
use crate::support::process::{EMAIL, PASSWORD};

async fn log_in(server: &Server) -> Browser {
    log_in_with(server, true).await
}

async fn log_in_with(server: &Server, javascript: bool) -> Browser {
    let browser = Browser::start(&server.origin, javascript).await;
    enter(&browser).await;
    browser
}

async fn enter(browser: &Browser) {
    browser.open("/").await;
    browser.fill("E-mail", EMAIL).await;
    browser.fill("Senha", PASSWORD).await;
    browser.click("Entrar").await;
    browser.sees("Novo webhook").await;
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
