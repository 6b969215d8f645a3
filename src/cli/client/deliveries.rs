//! `steel webhooks deliveries`

use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::input::moment;
use super::output::{self, Output, cell};
use super::remote::Remote;
use crate::domain::deliveries::{attempt, explain};
use crate::domain::i18n::Language;

#[derive(Subcommand)]
pub enum Command {
    /// List deliveries, newest first
    #[command(after_help = "Example:\n  steel webhooks deliveries list --endpoint ep_… --status failed --all")]
    List(List),
    /// Show a delivery with its attempts and body
    Show { id: String },
    /// Ask for one more attempt
    Retry { id: String },
    /// Give a delivery up, so that no recovery sends it
    Discard { id: String },
}

#[derive(Args)]
pub struct List {
    #[arg(long, value_name = "ID")]
    endpoint: Option<String>,
    /// pending, succeeded, retrying, failed or skipped
    #[arg(long, value_name = "STATUS,...")]
    status: Option<String>,
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// A time with its zone, or how long ago, such as 3d
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<String>,
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    until: Option<String>,
    /// How many a page has, up to 100 [default: 25]
    #[arg(long)]
    limit: Option<String>,
    /// Where the last page ended
    #[arg(long)]
    cursor: Option<String>,
    /// Go through every page
    #[arg(long)]
    all: bool,
}

fn result(attempt: &Value) -> String {
    match (&attempt["error"], &attempt["responseStatus"]) {
        (Value::Null, Value::Number(status)) => format!("HTTP {status} in {} ms", cell(&attempt["durationMs"])),
        (error, _) => cell(error),
    }
}

pub fn outcome(delivery: &Value) -> String {
    format!("{}  {}", output::status(&cell(&delivery["status"])), result(delivery))
}

/// The cause and the remedy, as the pages give them.
fn explanation(delivery: &Value) -> Option<(String, String)> {
    let why = explain::failure(&attempt::Failure::parse(delivery["error"].as_str()?)?);
    Some((format!("{}.", why.cause.text(Language::English)), why.remedy.text(Language::English)))
}

pub fn require_delivered(delivery: &Value) -> Result<()> {
    match explanation(delivery) {
        _ if delivery["status"] == "SUCCEEDED" => Ok(()),
        Some((cause, remedy)) => Err(Failure::new("NOT_DELIVERED", cause).hint(remedy)),
        None => Err(Failure::new("NOT_DELIVERED", cell(&delivery["error"]))),
    }
}

fn details(delivery: &Value) -> String {
    let why = explanation(delivery).map(|(cause, remedy)| ("Why", format!("{cause} {remedy}")));
    let facts = [
        ("Id", cell(&delivery["id"])),
        ("Status", outcome(delivery)),
        ("Event", format!("{} {}", cell(&delivery["eventType"]), cell(&delivery["eventId"]))),
        ("Endpoint", cell(&delivery["endpointId"])),
        ("Next attempt", output::time(&delivery["nextAttemptAt"])),
    ];
    let row = |attempt: &Value| {
        [
            cell(&attempt["number"]),
            output::time(&attempt["attemptedAt"]),
            result(attempt),
            cell(&attempt["responseBody"]),
        ]
    };
    let attempts = output::table(["#", "WHEN", "RESULT", "REPLY"], output::items(&delivery["attemptLog"]).map(row));
    let body = output::indented(delivery["requestBody"].as_str().unwrap_or_default());
    format!("{}\n\n{attempts}\n\n{body}", output::facts(facts.into_iter().chain(why)))
}

fn table(page: &Value, is_first: bool) -> String {
    let row = |delivery: &Value| {
        let [id, status, event_type, endpoint, attempts] =
            ["id", "status", "eventType", "endpointId", "attempts"].map(|name| cell(&delivery[name]));
        [
            id,
            output::time(&delivery["createdAt"]),
            output::status(&status),
            event_type,
            endpoint,
            attempts,
            result(delivery),
        ]
    };
    let heading = if is_first { ["ID", "CREATED", "STATUS", "TYPE", "ENDPOINT", "TRIES", "RESULT"] } else { [""; 7] };
    match output::items(&page["items"]).next() {
        None if is_first => "No deliveries match.".to_owned(),
        _ => output::table(heading, output::items(&page["items"]).map(row)),
    }
}

impl Command {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        match self {
            Self::List(list) if list.all => list.every_page(remote, out).await,
            Self::List(list) => out.show(&list.page(remote).await?, |page| match &page["nextCursor"] {
                Value::Null => table(page, true),
                cursor => format!("{}\n\nThere are more: add --cursor {} or --all.", table(page, true), cell(cursor)),
            }),
            Self::Show { id } => out.show(&remote.get(&["webhooks", "deliveries", &id], &[]).await?, details),
            Self::Discard { id } => out.show(
                &remote.send(Method::POST, &["webhooks", "deliveries", &id, "discard"], json!({})).await?,
                outcome,
            ),
            Self::Retry { id } => out.show(
                &remote.send(Method::POST, &["webhooks", "deliveries", &id, "retry"], json!({})).await?,
                |delivery| {
                    format!(
                        "It will be sent again now. To see how it went: steel webhooks deliveries show {}",
                        cell(&delivery["id"])
                    )
                },
            ),
        }
    }
}

impl List {
    async fn page(&self, remote: &Remote) -> Result<Box<serde_json::value::RawValue>> {
        let query = [
            ("endpointId", self.endpoint.as_deref()),
            ("status", self.status.as_deref()),
            ("eventId", self.event.as_deref()),
            ("eventType", self.event_type.as_deref()),
            ("since", self.since.as_deref()),
            ("until", self.until.as_deref()),
            ("limit", self.limit.as_deref().or(self.all.then_some("100"))),
            ("cursor", self.cursor.as_deref()),
        ];
        remote.get(&["webhooks", "deliveries"], &query).await
    }

    /// Prints each page as it comes. In JSON they make up one list.
    async fn every_page(mut self, remote: &Remote, out: &Output) -> Result<()> {
        let (mut is_first, mut separator) = (true, "");
        while is_first || self.cursor.is_some() {
            let page = output::value(&self.page(remote).await?);
            self.cursor = page["nextCursor"].as_str().map(str::to_owned);
            if out.json {
                let mut text = if is_first { r#"{"items":["#.to_owned() } else { String::new() };
                for delivery in output::items(&page["items"]) {
                    text += std::mem::replace(&mut separator, ",");
                    text += &output::inert(&delivery.to_string());
                }
                out.stream(text)?;
            } else {
                out.stream_line(table(&page, is_first))?;
            }
            is_first = false;
        }
        if out.json { out.line(r#"],"nextCursor":null}"#) } else { Ok(()) }
    }
}
