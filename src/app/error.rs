//! Why an operation did not happen: a stable code for programs, and a message that says what to do.

use std::time::Duration;

use crate::domain::endpoints::address::Refusal;
use crate::domain::i18n::{Language, Message};
use crate::domain::identity::access::Denial;
use crate::domain::named_enum;
use crate::domain::problem::{Problem, Step};
use crate::{msg, store};

pub type Result<T> = std::result::Result<T, Error>;

named_enum! {
    pub enum Code {
        Unauthorized = "UNAUTHORIZED",
        AccessDenied = "ACCESS_DENIED",
        Forbidden = "FORBIDDEN",
        ScopeRequired = "API_TOKEN_SCOPE_REQUIRED",
        EndpointNotFound = "WEBHOOK_ENDPOINT_NOT_FOUND",
        DeliveryNotFound = "WEBHOOK_DELIVERY_NOT_FOUND",
        NotFound = "RESOURCE_NOT_FOUND",
        MethodNotAllowed = "METHOD_NOT_ALLOWED",
        RequestTimeout = "REQUEST_TIMEOUT",
        EndpointLimitReached = "WEBHOOK_ENDPOINT_LIMIT_REACHED",
        IdempotencyConflict = "IDEMPOTENCY_CONFLICT",
        CursorExpired = "CURSOR_EXPIRED",
        ExpiredToken = "EXPIRED_TOKEN",
        PayloadTooLarge = "PAYLOAD_TOO_LARGE",
        Validation = "VALIDATION_ERROR",
        UrlNotAllowed = "WEBHOOK_URL_NOT_ALLOWED",
        AuthorizationPending = "AUTHORIZATION_PENDING",
        RateLimited = "RATE_LIMITED",
        SlowDown = "SLOW_DOWN",
        StorageUnavailable = "STORAGE_UNAVAILABLE",
        Overloaded = "OVERLOADED",
    }
}

impl Code {
    /// Whether the same request may work in a moment.
    pub fn is_temporary(self) -> bool {
        self.http_status() == 503
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::Unauthorized => 401,
            Self::Forbidden | Self::ScopeRequired | Self::AccessDenied => 403,
            Self::EndpointNotFound | Self::DeliveryNotFound | Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::RequestTimeout => 408,
            Self::EndpointLimitReached | Self::IdempotencyConflict => 409,
            Self::CursorExpired | Self::ExpiredToken => 410,
            Self::PayloadTooLarge => 413,
            Self::Validation | Self::UrlNotAllowed => 422,
            Self::AuthorizationPending => 428,
            Self::RateLimited | Self::SlowDown => 429,
            Self::StorageUnavailable | Self::Overloaded => 503,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    /// Its path is empty where no one field is at fault.
    pub problem: Box<Problem>,
    pub hint: Option<Message>,
    pub retry_after: Option<Duration>,
}

impl Error {
    pub fn new(code: Code, message: Message) -> Self {
        Self::of(code, Problem::new("", message))
    }

    pub fn of(code: Code, problem: Problem) -> Self {
        Self {
            code,
            problem: Box::new(problem),
            hint: None,
            retry_after: code.is_temporary().then_some(Duration::from_secs(5)),
        }
    }

    pub fn not_found() -> Self {
        Self::new(Code::NotFound, msg!("not-found"))
    }

    pub fn is_not_found(&self) -> bool {
        self.code.http_status() == 404
    }

    pub fn rate_limited(wait: Duration) -> Self {
        let seconds = wait.as_secs() + 1;
        Self {
            retry_after: Some(Duration::from_secs(seconds)),
            ..Self::new(Code::RateLimited, msg!("rate-limited", count = seconds))
        }
    }

    pub fn url_refused(refusal: Refusal) -> Self {
        Self { hint: refusal.hint(), ..Self::of(Code::UrlNotAllowed, Problem::new(refusal.name(), refusal.message())) }
    }

    /// See [`Problem::at`]. An error that is about no input stays as it is.
    pub fn at(mut self, step: impl Into<Step>) -> Self {
        if self.detail().is_some() {
            *self.problem = self.problem.at(step);
        }
        self
    }

    /// What is wrong with the input. `None` for an error that is not about the input.
    pub fn detail(&self) -> Option<&Problem> {
        if self.problem.code.is_empty() { None } else { Some(&self.problem) }
    }

    /// The message, led by the field that it is about. Those about a URL name it themselves.
    pub fn text(&self, language: Language) -> String {
        let text = self.problem.message.text(language);
        if self.problem.path.is_empty() || (self.code == Code::UrlNotAllowed && self.problem.path.len() == 1) {
            text
        } else {
            format!("{}: {text}", self.problem.place())
        }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text(Language::English))
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::of(Code::Validation, problem)
    }
}

impl From<Denial> for Error {
    fn from(denial: Denial) -> Self {
        match denial {
            Denial::Role => Self::new(Code::Forbidden, msg!("forbidden")),
            Denial::NotOwner => Self::new(Code::Forbidden, msg!("forbidden-to-admins")),
            Denial::Scope(scope) => Self::new(Code::ScopeRequired, msg!("scope-required", scope = scope.name())),
        }
    }
}

/// The cause goes to the log, and never to the caller.
impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        if !matches!(error, store::Error::NotCommitted) {
            tracing::error!("{error}");
        }
        Self::new(Code::StorageUnavailable, msg!("storage-unavailable"))
    }
}
