//! Keys, the mouse and the browser's own buttons, and what a person can tell of a page besides its words.

use std::time::Duration;

use serde_json::{Value, json};

use super::Browser;
use crate::support::eventually;

// Keys, as WebDriver writes them.
pub const ENTER: &str = "\u{E007}";
pub const ESCAPE: &str = "\u{E00C}";
pub const ARROW_DOWN: &str = "\u{E015}";

/// The words on the control that has the focus, or else its name.
const FOCUSED: &str = "{
    const control = document.activeElement;
    const isField = control.matches('input, textarea, select');
    isField ? control.name : control.matches('body, main') ? control.tagName : control.textContent.trim()
}";

/// The notices and errors that are wholly within the window, and whether something is drawn over each.
const MESSAGES_IN_VIEW: &str = "[...document.querySelectorAll('[role=alert], [role=status]')].filter(message => {
    const { left, top, bottom } = message.getBoundingClientRect();
    message.style.pointerEvents = 'auto';
    const isUncovered = [top + 4, bottom - 4].every(y => message.contains(document.elementFromPoint(left + 9, y)));
    message.style.pointerEvents = '';
    return isUncovered;
}).map(message => message.innerText).join(' ')";

impl Browser {
    async fn perform(&self, kind: &str, actions: Value) {
        self.command("/actions", json!({ "actions": [{ "type": kind, "id": kind, "actions": actions }] })).await;
    }

    pub async fn press(&self, key: &str) {
        self.perform("key", json!([{ "type": "keyDown", "value": key }, { "type": "keyUp", "value": key }])).await;
    }

    /// Puts a long text into a field at once.
    pub async fn paste(&self, label: &str, text: &str) {
        self.fill(label, " ").await;
        self.devtools("Input.insertText", json!({ "text": text })).await;
    }

    /// Waits until an element matches, and returns where its middle is.
    pub async fn position_of(&self, selector: &str) -> (f64, f64) {
        let middle = format!(
            "{{ const box = document.querySelector({selector:?}).getBoundingClientRect();
                [box.x + box.width / 2, box.y + box.height / 2] }}"
        );
        eventually(async || serde_json::from_value(self.evaluate(&middle).await).ok()).await
    }

    /// A `count` of 2 is the second half of a double click, as the operating system would report it.
    pub async fn click_at(&self, (x, y): (f64, f64), count: u8) {
        for step in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": step, "x": x, "y": y, "button": "left", "clickCount": count });
            self.devtools("Input.dispatchMouseEvent", event).await;
        }
    }

    /// Stops the page's animations where they are, or lets them go on.
    pub async fn freeze_animations(&self, is_frozen: bool) {
        self.devtools("Animation.setPlaybackRate", json!({ "playbackRate": u8::from(!is_frozen) })).await;
    }

    /// Lets the time of a double click pass, so that the next click is one of its own.
    pub async fn rest(&self) {
        crate::support::waiting::outlast(Duration::from_millis(500)).await;
    }

    /// From now on, requests to the addresses that match get no answer.
    pub async fn lose_requests(&self, patterns: &[&str]) {
        self.devtools("Network.enable", json!({})).await;
        self.devtools("Network.setBlockedURLs", json!({ "urls": patterns })).await;
    }

    pub async fn go_back(&self) {
        self.command("/back", json!({})).await;
    }

    /// Does something in a new tab, and returns to this one.
    pub async fn in_new_tab(&self, work: impl Future<Output = ()>) {
        let first = self.session.client.get(format!("{}/window", self.session.origin)).send().await.unwrap();
        let first: Value = serde_json::from_str(&first.text().await.unwrap()).unwrap();
        let second = self.command("/window/new", json!({ "type": "tab" })).await;
        self.command("/window", json!({ "handle": second["handle"] })).await;
        self.emulate(1280, "light").await;
        work.await;
        self.command("/window", json!({ "handle": first["value"] })).await;
    }

    /// Waits until the expression has this value.
    pub async fn until(&self, expression: &str, value: impl Into<Value>) {
        let value = value.into();
        eprintln!("until {expression} is {value}");
        eventually(async || (self.evaluate(expression).await == value).then_some(())).await;
    }

    pub async fn until_focus_is_on(&self, words: &str) {
        self.until(FOCUSED, words).await;
    }

    /// Unlike [`Self::sees`], it takes no message that she would have to scroll to, or that a dialog covers.
    pub async fn is_told(&self, words: &str) {
        self.until(&format!("{MESSAGES_IN_VIEW}.includes({words:?})"), true).await;
    }

    pub async fn value_of(&self, name: &str) -> Value {
        self.evaluate(&format!("document.querySelector('[name={name}]').value")).await
    }
}
