//! The flags of `steel webhooks endpoints create` and `update`, as the API's fields.

use std::time::Duration;

use clap::Args;
use serde_json::{Map, Value, json};

use super::events::text_argument;
use super::failure::{Failure, Result};
use crate::domain::duration;
use crate::domain::endpoints::credentials;
use crate::domain::text;

const AUTHENTICATION: &str = "Authentication (any secret can be @FILE)";
const PACING: &str = "Pacing and retries";

#[derive(Args)]
pub struct Fields {
    #[arg(long)]
    url: Option<String>,
    /// Types, prefix.* or *
    #[arg(long, value_name = "TYPE,...")]
    events: Option<Vec<String>>,
    #[arg(long)]
    description: Option<String>,
    /// Switch it off
    #[arg(long)]
    inactive: bool,
    /// Switch it on
    #[arg(long, conflicts_with = "inactive")]
    active: bool,
    /// With --active, also send what it missed
    #[arg(long, requires = "active")]
    send_missed: bool,
    /// Options to take away, by their names in the API, such as rateLimit,headers
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    unset: Vec<String>,

    /// Hide all of the URL but its origin, for a key in its path; false needs --url again
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", help_heading = AUTHENTICATION)]
    url_is_secret: Option<bool>,
    /// Also sign as standard-webhooks, x-signature or x-signature-timestamped
    #[arg(long, value_name = "SCHEME", help_heading = AUTHENTICATION)]
    signature: Option<String>,
    /// On creation, a signing secret that the receiver already has
    #[arg(long, help_heading = AUTHENTICATION)]
    secret: Option<String>,
    /// Repeat it for each one; together they replace the stored ones
    #[arg(short = 'H', long, value_name = "NAME: VALUE", help_heading = AUTHENTICATION)]
    header: Vec<String>,
    #[arg(long, value_name = "URL", requires = "oauth2_client_id", help_heading = AUTHENTICATION)]
    oauth2_token_url: Option<String>,
    #[arg(long, value_name = "ID", requires = "oauth2_token_url", help_heading = AUTHENTICATION)]
    oauth2_client_id: Option<String>,
    #[arg(long, value_name = "SECRET", requires = "oauth2_token_url", help_heading = AUTHENTICATION)]
    oauth2_client_secret: Option<String>,
    #[arg(long, value_name = "SCOPE", requires = "oauth2_token_url", help_heading = AUTHENTICATION)]
    oauth2_scope: Option<String>,
    /// A PEM file
    #[arg(long, value_name = "FILE", requires = "client_key", help_heading = AUTHENTICATION)]
    client_certificate: Option<String>,
    /// A PEM file
    #[arg(long, value_name = "FILE", requires = "client_certificate", help_heading = AUTHENTICATION)]
    client_key: Option<String>,

    /// Requests a second
    #[arg(long, value_name = "N", help_heading = PACING)]
    rate_limit: Option<serde_json::Number>,
    /// Requests at once
    #[arg(long, value_name = "N", help_heading = PACING)]
    max_concurrency: Option<u32>,
    /// One at a time, in publishing order
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true", help_heading = PACING)]
    ordered: Option<bool>,
    /// The waits between attempts, such as 10s,5m,1h
    #[arg(long, value_name = "WAIT,...", value_delimiter = ',', value_parser = seconds, help_heading = PACING)]
    retry_schedule: Option<Vec<u64>>,
    #[arg(long, value_name = "N", help_heading = PACING)]
    timeout_seconds: Option<u32>,
    /// false makes a 4xx final, 408 and 429 aside
    #[arg(long, value_name = "BOOL", help_heading = PACING)]
    retry_client_errors: Option<bool>,
    /// false leaves what ran out of attempts in an outage to be sent by hand
    #[arg(long, value_name = "BOOL", help_heading = PACING)]
    auto_recover: Option<bool>,
    #[command(flatten)]
    body: Body,
}

#[derive(Args)]
#[command(next_help_heading = "Filter and body")]
pub struct Body {
    /// An expression such as 'data.total > 1000', or @FILE
    #[arg(long)]
    filter: Option<String>,
    /// What makes the JSON body, or @FILE
    #[arg(long)]
    template: Option<String>,
    /// Post to a chat: slack, discord, teams or google-chat
    #[arg(long)]
    preset: Option<String>,
}

fn seconds(text: &str) -> std::result::Result<u64, String> {
    text.trim().parse().or_else(|_| duration::parse(text).as_ref().map(Duration::as_secs).map_err(String::clone))
}

fn read(argument: &Option<String>) -> Result<Option<String>> {
    argument.as_deref().map(text_argument).transpose()
}

/// A flag that was not given must not take its option away.
fn given(fields: Value) -> Map<String, Value> {
    fields
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

impl Body {
    pub fn json(&self) -> Result<Map<String, Value>> {
        Ok(given(json!({ "filter": read(&self.filter)?, "template": read(&self.template)?, "preset": self.preset })))
    }
}

impl Fields {
    pub fn json(&self) -> Result<Value> {
        let events =
            self.events.as_ref().map(|lists| lists.iter().flat_map(|list| text::words(list)).collect::<Vec<_>>());
        let lines: Vec<_> = self.header.iter().map(|header| text_argument(header)).collect::<Result<_>>()?;
        let headers = credentials::split_header_lines(lines.iter().flat_map(|text| text.lines()))
            .map_err(|_| Failure::usage("Write a header as 'Name: value'."))?;
        let [certificate, key] = [&self.client_certificate, &self.client_key]
            .map(|path| read(&path.as_ref().map(|path| format!("@{}", path.trim_start_matches('@')))));
        let client_secret = read(&self.oauth2_client_secret)?;
        let mut fields = given(json!({
            "url": self.url,
            "urlIsSecret": self.url_is_secret,
            "events": events,
            "description": self.description,
            "active": (self.active || self.inactive).then_some(self.active),
            "sendMissed": self.send_missed.then_some(true),
            "signature": self.signature,
            "secret": read(&self.secret)?,
            "headers": (!headers.is_empty()).then_some(headers),
            "oauth2": self.oauth2_token_url.as_ref().map(|url| json!({ "tokenUrl": url, "clientId": self.oauth2_client_id, "clientSecret": client_secret, "scope": self.oauth2_scope })),
            "clientCertificate": certificate?.zip(key?).map(|(certificate, key)| json!({ "certificatePem": certificate, "keyPem": key })),
            "rateLimit": self.rate_limit,
            "maxConcurrency": self.max_concurrency,
            "ordered": self.ordered,
            "retrySchedule": self.retry_schedule,
            "timeoutSeconds": self.timeout_seconds,
            "retryClientErrors": self.retry_client_errors,
            "autoRecover": self.auto_recover,
        }));
        fields.extend(self.body.json()?);
        fields.extend(self.unset.iter().map(|name| (name.trim().to_owned(), Value::Null)));
        Ok(fields.into())
    }
}
