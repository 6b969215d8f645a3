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

fn pair(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Call {
    pub async fn run(mut self, remote: &Remote, out: &Output) -> Result<()> {
        let (path, query) = self.path.split_once('?').unwrap_or((&self.path, ""));
        self.query.extend(url::form_urlencoded::parse(query.as_bytes()).into_owned());
        let path = format!("/{}", path.trim_start_matches('/'));
        let segments: Vec<_> =
            path.trim_start_matches(API_PREFIX).split('/').filter(|segment| !segment.is_empty()).collect();
        if segments == ["webhooks", "listen"] {
            return Err(Failure::usage("That route is a stream that never ends.").hint("Use `steel listen`."));
        }
        let mut request = remote.request_with_query(self.method, &segments, &self.query);
        if let Some(data) = self.data {
            request = request.body(json_argument(data).await?.get().to_owned());
        }

        let response = request.send().await.map_err(|error| remote.unreachable(&error))?;
        let status = response.status();
        let body = response.bytes().await.map_err(|error| remote.unreachable(&error))?;
        let envelope = serde_json::from_slice::<&RawValue>(&body).ok();
        if let Some(envelope) = envelope {
            out.json_text(envelope.get())?;
        }
        let is_from_api = envelope.is_some() || body.is_empty();
        if status.is_success() && is_from_api { Ok(()) } else { Err(Failure::refused(status.as_u16(), &body)) }
    }
}
