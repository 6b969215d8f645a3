//! An endpoint's options. One that has none behaves as `docs/delivery.md` says.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::chat::ChatService;
use super::signature::Scheme;
use super::template::Filter;
use crate::domain::limits;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub auto_recover: bool,
    /// Waits in seconds, in place of the server's.
    pub retry_schedule: Option<Vec<u32>>,
    pub timeout_seconds: Option<u32>,
    pub retry_client_errors: bool,
    /// Requests a second.
    pub rate_limit: Option<serde_json::Number>,
    pub max_concurrency: Option<u32>,
    pub ordered: bool,
    pub signature: Option<Scheme>,
    pub filter: Option<String>,
    pub template: Option<String>,
    pub preset: Option<ChatService>,
    /// This and the next three are what may be shown of the credentials.
    pub header_names: Vec<String>,
    pub oauth2: Option<OAuth2Client>,
    pub has_client_certificate: bool,
    /// Then the endpoint's `url` is only a hint of it.
    pub url_is_secret: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            auto_recover: true,
            retry_schedule: None,
            timeout_seconds: None,
            retry_client_errors: true,
            rate_limit: None,
            max_concurrency: None,
            ordered: false,
            signature: None,
            filter: None,
            template: None,
            preset: None,
            header_names: Vec::new(),
            oauth2: None,
            has_client_certificate: false,
            url_is_secret: false,
        }
    }
}

impl Options {
    pub fn timeout(&self) -> Duration {
        self.timeout_seconds.map_or(limits::ATTEMPT_TIME, |seconds| Duration::from_secs(seconds.into()))
    }

    /// The least time between the starts of two requests.
    pub fn spacing(&self) -> Option<Duration> {
        Some(Duration::from_secs_f64(1.0 / self.rate_limit.as_ref()?.as_f64()?))
    }

    pub fn compiled_filter(&self) -> Option<Filter> {
        self.filter.as_deref().map(Filter::of_stored)
    }
}

/// All of OAuth2's client credentials but the secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OAuth2Client {
    pub token_url: String,
    pub client_id: String,
    pub scope: Option<String>,
}
