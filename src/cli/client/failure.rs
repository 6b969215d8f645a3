//! Why a command ended badly, and what to do next.

use std::io;

use serde::Serialize;
use serde_json::{Map, Value};

pub type Result<T> = std::result::Result<T, Failure>;

const FAILED: u8 = 1;
const USAGE: u8 = 2;
const NOT_ALLOWED: u8 = 3;
const CANCELLED: u8 = 130;

#[derive(Debug, Serialize)]
pub struct Failure {
    pub code: Box<str>,
    pub message: String,
    pub hint: Option<Box<str>>,
    /// More members of the JSON form, such as the API's `details`.
    #[serde(flatten)]
    pub extra: Box<Map<String, Value>>,
    #[serde(skip)]
    pub exit: u8,
    /// Of the server's answer, if there was one.
    #[serde(skip)]
    pub status: Option<u16>,
}

impl Failure {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            hint: None,
            extra: Box::default(),
            exit: FAILED,
            status: None,
        }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self { exit: USAGE, ..Self::new("USAGE", message) }
    }

    pub fn not_logged_in(message: impl Into<String>) -> Self {
        Self { exit: NOT_ALLOWED, ..Self::new("NOT_LOGGED_IN", message) }
            .hint("Run `steel login --url URL`, or set STEEL_URL and STEEL_TOKEN.")
    }

    pub fn cancelled() -> Self {
        Self { exit: CANCELLED, ..Self::new("CANCELLED", "Cancelled.") }
    }

    pub fn is_cancelled(&self) -> bool {
        self.exit == CANCELLED
    }

    pub fn hint(self, hint: impl Into<Box<str>>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// From the API's error envelope.
    pub fn refused(status: u16, envelope: &Value) -> Self {
        let (code, error) = (envelope["error"]["code"].as_str().unwrap_or("UNEXPECTED_ANSWER"), &envelope["error"]);
        let hint = error["hint"].as_str().or(match code {
            "UNAUTHORIZED" => Some("Run `steel login`, or check STEEL_TOKEN."),
            "FORBIDDEN" | "API_TOKEN_SCOPE_REQUIRED" => Some("`steel whoami` shows this token's role and scopes."),
            "WEBHOOK_ENDPOINT_NOT_FOUND" => Some("`steel webhooks endpoints list` shows their ids."),
            "WEBHOOK_DELIVERY_NOT_FOUND" => Some("`steel webhooks deliveries list` shows their ids."),
            "UNEXPECTED_ANSWER" => Some("Check that the URL is the server's own, with https:// and any path."),
            _ if error["details"][0]["code"] == "unknown_event_type" => {
                Some("`steel webhooks events` lists the types.")
            }
            _ => None,
        });
        let unexpected = || format!("The answer was HTTP {status}, and not from Steel's API.");
        Self {
            hint: hint.map(Into::into),
            extra: Box::new(
                error.get("details").map(|details| ("details".to_owned(), details.clone())).into_iter().collect(),
            ),
            exit: if matches!(status, 401 | 403) { NOT_ALLOWED } else { FAILED },
            status: Some(status),
            ..Self::new(code, envelope["message"].as_str().map_or_else(unexpected, str::to_owned))
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        // Whoever was reading has seen enough, as `head` does.
        let exit = if error.kind() == io::ErrorKind::BrokenPipe { 0 } else { FAILED };
        Self { exit, ..Self::new("IO_ERROR", error.to_string()) }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::new("IO_ERROR", format!("{error:#}"))
    }
}
