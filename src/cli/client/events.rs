//! `steel publish`, `steel trigger` and `steel webhooks events`.

use std::path::PathBuf;

use clap::Args;
use reqwest::Method;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::failure::Result;
use super::input::json_argument;
use super::output::{self, Output, cell};
use super::remote::Remote;
use super::{cancellable, publish_file};

#[derive(Args)]
#[command(after_help = "Examples:
  steel publish order.paid --data '{\"order\": 4812}' --idempotency-key order-4812-paid
  steel publish order.paid --data @order.json
  steel publish --file events.jsonl")]
pub struct Publish {
    #[arg(value_name = "TYPE", required_unless_present = "file")]
    event_type: Option<String>,
    /// A JSON object, @FILE, or @- for standard input
    #[arg(short, long, default_value = "{}")]
    data: String,
    /// Publishing again with the same key makes no second event
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    /// JSON Lines or one JSON array of {type, data, idempotencyKey}; - is standard input
    #[arg(long, conflicts_with_all = ["event_type", "data", "idempotency_key"])]
    file: Option<PathBuf>,
    /// Leave out the file's first N events, to go on after an error
    #[arg(long, value_name = "N", conflicts_with = "event_type")]
    skip: Option<u64>,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  steel trigger crm.lead.created\n  steel trigger crm.deal.won --endpoint ep_…")]
pub struct Trigger {
    #[arg(value_name = "TYPE")]
    event_type: String,
    /// Also deliver it to this endpoint
    #[arg(long, value_name = "ID")]
    endpoint: Option<String>,
}

fn name(receipt: &Value) -> String {
    format!("{} {}", cell(&receipt["event"]["type"]), cell(&receipt["event"]["id"]))
}

impl Publish {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        match &self.file {
            Some(path) => publish_file::run(remote, out, path, self.skip.unwrap_or(0)).await,
            None => cancellable(self.one(remote, out)).await,
        }
    }

    async fn one(self, remote: &Remote, out: &Output) -> Result<()> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Event {
            r#type: Option<String>,
            data: Box<RawValue>,
            idempotency_key: Option<String>,
        }
        let event = Event {
            r#type: self.event_type,
            data: json_argument(self.data).await?,
            idempotency_key: self.idempotency_key,
        };
        let request = remote
            .request(Method::POST, &["events"], &[])
            .body(serde_json::to_string(&event).map_err(anyhow::Error::from)?);
        out.show(&remote.data(request).await?, |receipt| match receipt["deliveries"].as_u64() {
            _ if receipt["duplicate"] == true => format!("Already published as {}.", name(receipt)),
            Some(0) => format!("Published {}. No endpoint subscribes to it.", name(receipt)),
            Some(1) => format!("Published {}, for 1 endpoint.", name(receipt)),
            _ => format!("Published {}, for {} endpoints.", name(receipt), cell(&receipt["deliveries"])),
        })
    }
}

impl Trigger {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        let asked = json!({ "type": self.event_type, "endpointId": self.endpoint });
        let whom = if self.endpoint.is_some() { "listeners and the endpoint" } else { "listeners" };
        out.show(&remote.send(Method::POST, &["webhooks", "trigger"], asked).await?, |receipt| {
            format!("Sent {} to {whom}.", name(receipt))
        })
    }
}

pub async fn catalogue(remote: &Remote, out: &Output) -> Result<()> {
    out.show(&remote.get(&["webhooks", "events"], &[]).await?, |types| {
        let rows = output::items(types).map(|entry| ["type", "module", "description"].map(|name| cell(&entry[name])));
        output::table(["TYPE", "MODULE", "DESCRIPTION"], rows)
    })
}
