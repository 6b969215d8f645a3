//! `steel api`

use clap::Args;
use reqwest::Method;
use serde_json::value::RawValue;

use super::failure::{Failure, Result};
use super::input::json_argument;
use super::output::Output;
use super::remote::Remote;
use crate::http::API_PREFIX;

#[derive(Args)]
#[command(after_help = "Examples:
  steel api GET /webhooks/deliveries -q status=FAILED -q limit=5
  steel api PATCH /webhooks/endpoints/ep_… -d '{\"active\": false}'")]
pub struct Call {
    #[arg(value_parser = |name: &str| name.to_uppercase().parse::<Method>())]
    method: Method,
    /// Under /api/v1
    path: String,
    /// The body: JSON, @FILE, or @- for standard input
    #[arg(short, long)]
    data: Option<String>,
    /// A parameter of the query; may be repeated
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = pair)]
    query: Vec<(String, String)>,
}

pub fn pair(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

impl Call {
    pub async fn run(mut self, remote: &Remote, out: &Output) -> Result<()> {
        let (path, query) = self.path.split_once('?').unwrap_or((&self.path, ""));
        self.query.extend(url::form_urlencoded::parse(query.as_bytes()).into_owned());
        let path = format!("/{}", path.trim_start_matches('/'));
        let segments: Vec<_> =
            path.trim_start_matches(API_PREFIX).split('/').filter(|segment| !segment.is_empty()).collect();
        let query: Vec<_> = self.query.iter().map(|(name, value)| (name.as_str(), Some(value.as_str()))).collect();
        if segments == ["webhooks", "listen"] {
            return Err(Failure::usage("That route is a stream that never ends.").hint("Use `steel listen`."));
        }
        let mut request = remote.request(self.method, &segments, &query);
        if let Some(data) = self.data {
            request = request.body(json_argument(data).await?.get().to_owned());
        }

        let response = request.send().await.map_err(|error| remote.unreachable(&error))?;
        let (status, body) = (response.status(), response.bytes().await.map_err(|error| remote.unreachable(&error))?);
        let envelope = serde_json::from_slice::<&RawValue>(&body).ok();
        envelope.iter().try_for_each(|envelope| out.json_text(envelope.get()))?;
        match status.is_success() && (envelope.is_some() || body.is_empty()) {
            true => Ok(()),
            false => Err(Failure::refused(status.as_u16(), &serde_json::from_slice(&body).unwrap_or_default())),
        }
    }
}
