//! `steel webhooks endpoints`

use std::time::Duration;

use clap::Subcommand;
use reqwest::Method;
use serde_json::{Value, json};

use super::bulk::Bulk;
use super::deliveries;
use super::endpoint_flags::{Body, Fields};
use super::failure::{Failure, Result};
use super::output::{self, Output, cell};
use super::remote::Remote;
use crate::domain::duration;
use crate::domain::endpoints::options::Options;
use crate::domain::text;

#[derive(Subcommand)]
pub enum Command {
    /// List the endpoints
    List,
    /// Show one endpoint
    Show { id: String },
    /// Register an endpoint, and print its secret
    #[command(mut_arg("url", |url| url.required(true)), mut_arg("events", |events| events.required(true)))]
    #[command(
        after_help = "Example:\n  steel webhooks endpoints create --url https://erp.example.com/steel --events order.paid,crm.*"
    )]
    Create(Box<Fields>),
    /// Change what is given, and keep the rest
    #[command(after_help = "Example:\n  steel webhooks endpoints update ep_… --inactive")]
    Update {
        id: String,
        #[command(flatten)]
        fields: Box<Fields>,
    },
    /// Remove an endpoint; its log stays
    Delete {
        id: String,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// Send a steel.ping, and exit with 1 unless it is delivered
    Test { id: String },
    /// Print the signing secret
    Reveal { id: String },
    /// Replace the signing secret, and print the new one
    Rotate {
        id: String,
        /// How long the old one also signs, such as 1h; 0s ends it now [default: 24h]
        #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
        overlap: Option<Duration>,
    },
    /// Send again what failed or was not sent, oldest first
    #[command(after_help = "Example:\n  steel webhooks endpoints recover ep_… --since 3d")]
    Recover(Bulk),
    /// Send a period's stored events, delivered before or not
    #[command(mut_arg("since", |since| since.required(true)))]
    #[command(
        after_help = "Example:\n  steel webhooks endpoints replay ep_… --since 2026-10-18T00:00:00-03:00 --types order.*"
    )]
    Replay {
        #[command(flatten)]
        bulk: Bulk,
        /// Only these, among those that it subscribes to
        #[arg(long, value_name = "TYPE,...")]
        types: Option<String>,
    },
    /// Try a filter and a template on a recent or example event
    #[command(
        after_help = "Example:\n  steel webhooks endpoints preview --events order.paid --filter 'data.total > 1000' --template @body.json"
    )]
    Preview {
        #[arg(long, value_name = "TYPE,...")]
        events: Vec<String>,
        /// Use this event
        #[arg(long, value_name = "ID")]
        event: Option<String>,
        #[command(flatten)]
        body: Body,
    },
    /// Stop an endpoint's recoveries and replays, and take back what they have queued
    Cancel {
        /// The endpoint's id
        id: String,
        /// Stop only the send with this id
        #[arg(long, value_name = "ID")]
        send: Option<String>,
    },
}

fn state(endpoint: &Value) -> String {
    output::status(match (endpoint["active"] == true, endpoint["failingSince"].is_null()) {
        (false, _) => "disabled",
        (true, false) => "failing",
        (true, true) => "active",
    })
}

fn table(page: &Value) -> String {
    let row = |endpoint: &Value| {
        let events = console::truncate_str(&cell(&endpoint["events"]), 40, "…").into_owned();
        [cell(&endpoint["id"]), state(endpoint), cell(&endpoint["description"]), cell(&endpoint["url"]), events]
    };
    match output::items(&page["items"]).next() {
        Some(_) => {
            output::table(["ID", "STATUS", "DESCRIPTION", "URL", "EVENTS"], output::items(&page["items"]).map(row))
        }
        None => "No endpoints yet. `steel webhooks endpoints create --help` shows how to add one.".to_owned(),
    }
}

fn details(endpoint: &Value) -> String {
    let plain = json!(Options::default());
    let options = plain.as_object().into_iter().flatten().filter(|(name, default)| endpoint[name] != **default);
    let options = options.map(|(name, _)| ("Option", format!("{name}: {}", cell(&endpoint[name]))));
    output::facts(
        [
            ("Id", cell(&endpoint["id"])),
            ("Status", state(endpoint)),
            ("URL", cell(&endpoint["url"])),
            ("Description", cell(&endpoint["description"])),
            ("Events", cell(&endpoint["events"])),
            ("Secret", cell(&endpoint["secretHint"])),
            ("Last success", output::time(&endpoint["lastSuccessAt"])),
            ("Failing since", output::time(&endpoint["failingSince"])),
        ]
        .into_iter()
        .chain(options),
    )
}

fn preview(preview: &Value) -> String {
    let facts = [
        ("Event", "eventType"),
        ("Passes", "passes"),
        ("Filter error", "filterError"),
        ("Template error", "templateError"),
    ];
    let facts = facts
        .into_iter()
        .filter(|(_, name)| !preview[name].is_null())
        .map(|(label, name)| (label, cell(&preview[name])));
    format!("{}\n\n{}", output::facts(facts), output::indented(preview["body"].as_str().unwrap_or_default()))
}

fn with_secret(answer: &Value) -> String {
    format!("{}\n\nGive this secret to the receiver:\n\n  {}", details(&answer["endpoint"]), cell(&answer["secret"]))
}

impl Command {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        let call = async |method, rest: &[&str], body| {
            remote.send(method, &[&["webhooks", "endpoints"], rest].concat(), body).await
        };
        let get = async |rest: &[&str]| remote.get(&[&["webhooks", "endpoints"], rest].concat(), &[]).await;
        match self {
            Self::List => out.show(&get(&[]).await?, table),
            Self::Show { id } => out.show(&get(&[&id]).await?, details),
            Self::Create(fields) => out.show(&call(Method::POST, &[], fields.json()?).await?, with_secret),
            Self::Update { id, fields } => out.show(&call(Method::PATCH, &[&id], fields.json()?).await?, details),
            Self::Delete { id, yes } => {
                if !yes && !out.can_ask() {
                    return Err(
                        Failure::usage("This cannot be undone, and there is no terminal to ask on.").hint("Add --yes.")
                    );
                } else if !yes {
                    out.confirm(&format!("Remove {}?", cell(&output::value(&get(&[&id]).await?)["url"]))).await?;
                }
                out.show(&call(Method::DELETE, &[&id], json!({})).await?, |removed| {
                    format!("Removed {}.", cell(&removed["id"]))
                })
            }
            Self::Test { id } => {
                let delivery = call(Method::POST, &[&id, "test"], json!({})).await?;
                out.show(&delivery, deliveries::outcome)?;
                deliveries::require_delivered(&output::value(&delivery))
            }
            Self::Preview { events, event, body } => {
                let mut trial = body.json()?;
                trial.extend([("events".to_owned(), json!(events)), ("eventId".to_owned(), json!(event))]);
                out.show(&remote.send(Method::POST, &["webhooks", "preview"], trial.into()).await?, preview)
            }
            Self::Recover(bulk) => bulk.run("recover", None, remote, out).await,
            Self::Replay { bulk, types } => {
                bulk.run("replay", types.as_deref().map(|types| text::words(types).collect()), remote, out).await
            }
            Self::Cancel { id, send } => {
                let path: Vec<_> = [id.as_str(), "bulk-sends"].into_iter().chain(send.as_deref()).collect();
                let stopped = call(Method::DELETE, &path, json!({})).await?;
                out.show(&stopped, |stopped| {
                    format!("Bulk sends stopped: {}.", output::items(&stopped["items"]).count())
                })
            }
            Self::Reveal { id } => out.show(&get(&[&id, "secret"]).await?, |answer| cell(&answer["secret"])),
            Self::Rotate { id, overlap } => {
                let rotation = json!({ "overlapSeconds": overlap.map(|overlap| overlap.as_secs()) });
                out.show(&call(Method::POST, &[&id, "secret"], rotation).await?, with_secret)
            }
        }
    }
}
