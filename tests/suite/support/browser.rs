//! Headless Chromium, driven over WebDriver as a person would use it: by what is written on the page.

pub mod gestures;

use std::path::Path;
use std::process::Command;

use base64::Engine;

use nix::unistd::geteuid;
use reqwest::Method;
use serde_json::{Value, json};

use super::api::{Answer, Api};
use super::person::find;
use super::program::Program;
use super::{eventually, text};

/// Where `scripts/test` puts it.
const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/tools/node_modules/axe-core/axe.min.js");

// Chromium's content settings.
const ALLOW: u8 = 1;
const BLOCK: u8 = 2;

const FIND_FAULTS: &str = "axe.run({ resultTypes: ['violations'], preload: false }).then(({ violations }) => [
    ...violations
        .filter(violation => ['serious', 'critical'].includes(violation.impact))
        .map(violation => `${violation.id}: ${violation.nodes[0].html}`),
    ...[document.documentElement, document.querySelector('dialog')]
        .filter(element => element.scrollWidth > element.clientWidth)
        .map(element => `${element.tagName} overflows`),
])";

pub struct Browser {
    _driver: Program,
    /// Its origin is the WebDriver session's URL.
    session: Api,
    site: String,
    _folder: tempfile::TempDir,
}

impl Browser {
    pub async fn start(site: &str, javascript: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("chromedriver");
        // They are killed before they can remove their temporary files.
        command.arg("--port=0").env("TMPDIR", folder.path());
        let driver = Program::start(&mut command);
        let port = find(r"successfully on port (\d+)", &driver.says("successfully on port").await);
        // No name resolves, so the browser reaches nothing but loopback.
        let mut arguments = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--hide-scrollbars",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
        ]
        .map(String::from)
        .to_vec();
        arguments.push(format!("--user-data-dir={}", folder.path().join("profile").display()));
        if geteuid().is_root() {
            arguments.push("--no-sandbox".to_owned());
        }
        let preferences = json!({
            "intl.accept_languages": "pt-BR",
            "profile.managed_default_content_settings.javascript": if javascript { ALLOW } else { BLOCK },
        });
        let options = json!({
            "goog:chromeOptions": { "args": arguments, "prefs": preferences },
            "goog:loggingPrefs": { "browser": "ALL" },
        });

        let session = Api::new(format!("http://127.0.0.1:{port}/session"), None);
        let mut browser = Self { _driver: driver, session, site: site.to_owned(), _folder: folder };
        let created = browser.command("", json!({ "capabilities": { "alwaysMatch": options } })).await;
        browser.session.origin += &format!("/{}", text(&created["sessionId"]));
        browser.emulate(1280, "light").await;
        browser
    }

    async fn attempt(&self, path: &str, body: Value) -> Result<Value, Value> {
        let request = self.session.client.request(Method::POST, format!("{}{path}", self.session.origin));
        let mut answer = Answer::to(request.body(body.to_string())).await;
        if answer.status == 200 { Ok(answer.json["value"].take()) } else { Err(answer.json) }
    }

    async fn command(&self, path: &str, body: Value) -> Value {
        self.attempt(path, body).await.unwrap()
    }

    async fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.command("/goog/cdp/execute", json!({ "cmd": command, "params": parameters })).await
    }

    /// Null if it throws, or if the page is replaced meanwhile.
    pub async fn evaluate(&self, expression: &str) -> Value {
        let parameters = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let command = json!({ "cmd": "Runtime.evaluate", "params": parameters });
        self.attempt("/goog/cdp/execute", command).await.unwrap_or_default()["result"]["value"].take()
    }

    pub async fn emulate(&self, width: u32, theme: &str) {
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": 820, "deviceScaleFactor": 1, "mobile": false }),
        )
        .await;
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": theme }] }),
        )
        .await;
    }

    /// Takes a path or a whole URL.
    pub async fn open(&self, path: &str) {
        let url = if path.starts_with('/') { format!("{}{path}", self.site) } else { path.to_owned() };
        self.command("/url", json!({ "url": url })).await;
    }

    /// Acts on the first match that takes it, in the open dialog if there is one, waiting for one to appear.
    async fn act(&self, xpath: &str, actions: &[(&str, Value)]) {
        let xpath = format!("((//dialog[@open])[last()] | //body[not(.//dialog[@open])]){xpath}");
        let on_some_match = async || {
            let found = self.attempt("/elements", json!({ "using": "xpath", "value": xpath })).await.ok()?;
            'elements: for element in found.as_array()? {
                let id = text(element.as_object()?.values().next()?);
                for (action, body) in actions {
                    let Ok(_) = self.attempt(&format!("/element/{id}/{action}"), body.clone()).await else {
                        continue 'elements;
                    };
                }
                return Some(());
            }
            None
        };
        eprintln!("at {xpath}");
        eventually(on_some_match).await;
    }

    pub async fn click(&self, words: &str) {
        // A form in a dialog is sent in the background, and only then is the page replaced. If the last notice were
        // still there, `sees` could take it for this action's, and the test would go on with a page that is leaving.
        self.evaluate("document.getElementById('toast')?.replaceChildren()").await;
        // A test is quicker than a person, so its click could pass for the second of a double click on the same spot.
        self.evaluate("document.body.dispatchEvent(new MouseEvent('mousedown'))").await;
        // Without JavaScript, a dialog ignores the pointer at first. WebDriver reports no error if that loses a click.
        let is_deaf = "document.getAnimations().some(animation => animation.animationName == 'deaf')";
        eventually(async || (self.evaluate(is_deaf).await != true).then_some(())).await;

        let clickable = "self::a or self::button or self::summary or self::label or self::option or @type='checkbox'";
        let names = ["normalize-space()", "normalize-space(text())", "normalize-space(span/text())", "@aria-label"];
        let named = names.map(|name| format!("{name}='{words}'")).join(" or ");
        self.act(&format!("//*[{clickable}][{named}]"), &[("click", json!({}))]).await;
    }

    pub async fn fill(&self, label: &str, value: &str) {
        let field = format!("//*[@id = //label[normalize-space()='{label}']/@for or @aria-label='{label}']");
        self.act(&field, &[("clear", json!({})), ("value", json!({ "text": value }))]).await;
    }

    /// Waits for the words to show, and returns all the text of the page.
    pub async fn sees(&self, words: &str) -> String {
        eprintln!("looking for {words}");
        let loaded = "document.readyState == 'complete' && document.body.innerText";
        eventually(async || self.evaluate(loaded).await.as_str().filter(|page| page.contains(words)).map(str::to_owned))
            .await
    }

    /// Takes the secret or link that a dialog hands over, and closes it.
    pub async fn take_handover(&self) -> String {
        self.sees("Concluir").await;
        let value = text(&self.evaluate("document.querySelector('.handover code').textContent").await).to_owned();
        self.click("Concluir").await;
        value
    }

    /// A CSP violation, which any request to another origin would be, is a console error too.
    pub async fn assert_console_is_clean(&self) {
        let log = self.command("/se/log", json!({ "type": "browser" })).await;
        let is_refused_form = |entry: &Value| {
            ["status of 422", "status of 401", "status of 404"]
                .iter()
                .any(|status| text(&entry["message"]).contains(status))
                && !text(&entry["message"]).contains("/static/")
        };
        let errors: Vec<_> = log
            .as_array()
            .unwrap()
            .iter()
            .filter(|entry| entry["level"] == "SEVERE" && !is_refused_form(entry))
            .collect();
        assert!(errors.is_empty(), "{errors:#?}");
    }

    /// What axe-core finds serious or critical, and whether anything is wider than the window.
    pub async fn faults(&self) -> Vec<Value> {
        if self.evaluate("typeof axe").await == "undefined" {
            self.evaluate(&std::fs::read_to_string(AXE).expect("scripts/test installs axe-core")).await;
        }
        let faults = self.evaluate(FIND_FAULTS).await;
        faults.as_array().expect("the page was replaced while axe read it, or axe failed").clone()
    }

    pub async fn screenshot(&self, file: &Path) {
        let picture = self.devtools("Page.captureScreenshot", json!({})).await;
        std::fs::write(file, base64::prelude::BASE64_STANDARD.decode(text(&picture["data"])).unwrap()).unwrap();
    }
}
