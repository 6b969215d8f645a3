//! One try at sending a delivery, and the ways it can fail.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::endpoints::address::Refusal;
use crate::domain::endpoints::template::Fault;
use crate::domain::id::TemplateId;
use crate::domain::named_enum;
use crate::domain::time::Timestamp;

/// Names one of the URLs that an endpoint has had.
pub type DestinationKey = i64;

/// An attempt as the log keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    #[serde(rename = "attemptedAt")]
    pub started_at: Timestamp,
    pub duration_ms: u32,
    pub response_status: Option<u16>,
    pub response_body: Option<String>,
    #[serde(rename = "error")]
    pub failure: Option<Failure>,
    pub kind: AttemptKind,
    /// Where it went, masked like the endpoint's `url`. Null only for some that were made before this was kept.
    pub url: Option<String>,
    /// Where a redirect pointed, masked.
    pub location: Option<String>,
    #[serde(skip)]
    pub destination: Option<DestinationKey>,
    #[serde(skip)]
    pub template: Option<TemplateId>,
}

named_enum! {
    pub enum AttemptKind {
        /// One of the series of retries.
        Automatic = "automatic",
        /// A resend or a ping.
        Manual = "manual",
        /// Asks whether an outage is over.
        Probe = "probe",
        /// Of a delivery that is owed to an endpoint which works.
        Late = "late",
    }
}

impl Attempt {
    pub fn is_of_series(&self) -> bool {
        self.kind == AttemptKind::Automatic
    }

    /// Failed probes and late attempts do not count. One delivery that is refused again and again would otherwise
    /// make a working endpoint look as if it were failing.
    pub fn counts_for_health(&self) -> bool {
        self.failure.is_none() || !matches!(self.kind, AttemptKind::Probe | AttemptKind::Late)
    }

    pub fn ended_at(&self) -> Timestamp {
        Timestamp::from_millis(self.started_at.millis() + i64::from(self.duration_ms))
    }
}

/// Its text is both the API's `error` and its stored form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Http(u16),
    Timeout,
    /// With the words of the library that met it.
    Network(NetworkCause, String),
    UrlNotAllowed(Refusal),
    SecretUnreadable,
    Template(Fault),
    /// No attempt is made at all.
    Filter(Fault),
}

named_enum! {
    pub enum NetworkCause {
        Dns = "DNS lookup failed",
        Refused = "connection refused",
        Unreachable = "host unreachable",
        Closed = "connection closed",
        CertificateExpired = "certificate expired",
        CertificateUntrusted = "certificate issuer unknown",
        CertificateName = "certificate is for another name",
        CertificateInvalid = "certificate invalid",
        Tls = "TLS handshake failed",
        Proxy = "proxy failed",
        OAuth2 = "OAuth2 token request failed",
        Other = "request failed",
    }
}

impl Failure {
    pub fn parse(text: &str) -> Option<Self> {
        match text.split_once(": ") {
            Some(("url_not_allowed", reason)) => Refusal::from_name(reason).map(Self::UrlNotAllowed),
            Some(("network_error", cause)) => {
                let (cause, detail) = cause.split_once(": ")?;
                Some(Self::Network(NetworkCause::from_name(cause)?, detail.to_owned()))
            }
            Some(("template_error", cause)) => Some(Self::Template(Fault::parse(cause))),
            Some(("filter_error", cause)) => Some(Self::Filter(Fault::parse(cause))),
            _ if text == "timeout" => Some(Self::Timeout),
            _ if text == "secret_unreadable" => Some(Self::SecretUnreadable),
            _ => text.strip_prefix("http_")?.parse().ok().map(Self::Http),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Http(status) => write!(f, "http_{status}"),
            Self::Timeout => f.write_str("timeout"),
            Self::Network(cause, detail) => write!(f, "network_error: {}: {detail}", cause.name()),
            Self::UrlNotAllowed(refusal) => write!(f, "url_not_allowed: {}", refusal.name()),
            Self::Template(cause) => write!(f, "template_error: {cause}"),
            Self::Filter(cause) => write!(f, "filter_error: {cause}"),
            Self::SecretUnreadable => f.write_str("secret_unreadable"),
        }
    }
}

impl Serialize for Failure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Failure {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom("not a known kind of failure"))
    }
}
