//! Why a command ended badly, and what to do next.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::api::reply::{Detail, ErrorBody};
use crate::app::Code;
use crate::domain::problem::Step;

pub type Result<T> = std::result::Result<T, Failure>;

/// No connection was made, so nothing was sent.
pub const UNREACHABLE: &str = "UNREACHABLE";
/// The connection broke, so the server may or may not have acted.
pub const CONNECTION_LOST: &str = "CONNECTION_LOST";
/// Something answered, but not as the API does.
pub const UNEXPECTED_ANSWER: &str = "UNEXPECTED_ANSWER";

/// Exit statuses.
mod exit {
    pub const QUIET: u8 = 0;
    pub const FAILED: u8 = 1;
    pub const USAGE: u8 = 2;
    pub const NOT_ALLOWED: u8 = 3;
    pub const CANCELLED: u8 = 130;
}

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
    /// The field of the request that the server refused, if any.
    #[serde(skip)]
    pub path: Vec<Step>,
}

impl Failure {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            hint: None,
            extra: Box::default(),
            exit: exit::FAILED,
            status: None,
            path: Vec::new(),
        }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self { exit: exit::USAGE, ..Self::new("USAGE", message) }
    }

    pub fn not_logged_in(message: impl Into<String>) -> Self {
        Self { exit: exit::NOT_ALLOWED, ..Self::new("NOT_LOGGED_IN", message) }
            .hint("Run `steel login --url URL`, or set STEEL_URL and STEEL_TOKEN.")
    }

    pub fn cancelled() -> Self {
        Self { exit: exit::CANCELLED, ..Self::new("CANCELLED", "Cancelled.") }
    }

    pub fn is(&self, code: &str) -> bool {
        &*self.code == code
    }

    /// `None` for a code of the command line's own, or one that is newer than it.
    pub fn api_code(&self) -> Option<Code> {
        Code::from_name(&self.code)
    }

    pub fn is_server_error(&self) -> bool {
        self.status.is_some_and(|status| status >= 500)
    }

    pub fn is_usage(&self) -> bool {
        self.exit == exit::USAGE
    }

    pub fn is_cancelled(&self) -> bool {
        self.exit == exit::CANCELLED
    }

    pub fn hint(self, hint: impl Into<Box<str>>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// For an answer that is not the API's: from a proxy, say, or from another site.
    pub fn unexpected(status: u16) -> Self {
        let message = format!("The answer was HTTP {status}, and not from Steel's API.");
        let exit = if matches!(status, 401 | 403) { exit::NOT_ALLOWED } else { exit::FAILED };
        Self { exit, status: Some(status), ..Self::new(UNEXPECTED_ANSWER, message) }
            .hint("Check that the URL is the server's own, with https:// and any path.")
    }

    /// From the body of an answer that is not a success.
    pub fn refused(status: u16, body: &[u8]) -> Self {
        let mut failure = Self::unexpected(status);
        let Ok(ErrorBody { message, error, .. }) = serde_json::from_slice::<ErrorBody<Option<Value>>>(body) else {
            return failure;
        };
        if !message.is_empty() {
            failure.message = message;
        }
        if error.code.is_empty() {
            return failure;
        }
        let detail = error.details.as_ref().and_then(first_detail).unwrap_or_default();
        failure.hint = error.hint.as_deref().or(usual_hint(&error.code, &detail)).map(Box::from);
        failure.code = error.code.into();
        failure.path = detail.path;
        if let Some(details) = error.details {
            failure.extra.insert("details".to_owned(), details);
        }
        failure
    }
}

fn first_detail(details: &Value) -> Option<Detail> {
    Detail::deserialize(details.get(0)?).ok()
}

/// The command that helps, which the server cannot know of.
fn usual_hint(code: &str, detail: &Detail) -> Option<&'static str> {
    match Code::from_name(code)? {
        Code::Unauthorized => Some("Run `steel login`, or check STEEL_TOKEN."),
        Code::Forbidden | Code::ScopeRequired => Some("`steel whoami` shows this token's role and scopes."),
        Code::EndpointNotFound => Some("`steel webhooks endpoints list` shows their ids."),
        Code::DeliveryNotFound => Some("`steel webhooks deliveries list` shows their ids."),
        _ if detail.code == "unknown_event_type" => Some("`steel webhooks events` lists the types."),
        _ => None,
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        // Whoever was reading has seen enough, as `head` does.
        let exit = if error.kind() == io::ErrorKind::BrokenPipe { exit::QUIET } else { exit::FAILED };
        Self { exit, ..Self::new("IO_ERROR", error.to_string()) }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::new("IO_ERROR", format!("{error:#}"))
    }
}
