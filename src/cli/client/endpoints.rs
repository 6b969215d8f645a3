//! `steel webhooks endpoints`

use std::time::Duration;

use clap::Subcommand;
use console::style;
use reqwest::Method;
use serde_json::json;

use super::bulk::Bulk;
use super::deliveries;
use super::endpoint_flags::{Body, Fields};
use super::failure::{Failure, Result};
use super::output::{self, Output, cell};
use super::remote::Remote;
use crate::api::NoFields;
use crate::api::handlers::bulk::BulkSendView;
use crate::api::handlers::endpoints::{Removed, Revealed};
use crate::app::endpoints::EndpointWithSecret;
use crate::app::endpoints::preview::{Preview, Trial};
use crate::app::endpoints::signing_secrets::Rotation;
use crate::app::page::Page;
use crate::domain::duration;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::options::{EndpointFields, Options};

#[derive(Subcommand)]
pub enum Command {
    /// List the endpoints
    List,
    /// Show one endpoint
    Show { id: String },
    /// Register an endpoint, and print its secret
    #[command(mut_arg("url", |url| url.required(true)), mut_arg("events", |events| events.required(true)))]
    #[command(after_help = "Example:
  steel webhooks endpoints create --url https://erp.example.com/steel --events order.paid,crm.*")]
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
    #[command(mut_arg("since", |since| since.required_unless_present("counted")))]
    #[command(after_help = "Example:
  steel webhooks endpoints replay ep_… --since 2026-10-18T00:00:00-03:00 --types order.*")]
    Replay {
        #[command(flatten)]
        bulk: Bulk,
        /// Only these, among those that it subscribes to
        #[arg(long, value_name = "TYPE,...")]
        types: Option<String>,
    },
    /// Try a filter and a template on a recent or example event
    #[command(after_help = "Example:
  steel webhooks endpoints preview --events order.paid --filter 'data.total > 1000' --template @body.json")]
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

fn state(endpoint: &Endpoint) -> String {
    let word = if !endpoint.active {
        style("disabled").dim()
    } else if endpoint.failing_since.is_some() {
        style("failing").red()
    } else {
        style("active").green()
    };
    word.to_string()
}

fn row(endpoint: &Endpoint) -> [String; 5] {
    let events = console::truncate_str(&cell(&endpoint.events), 40, "…").into_owned();
    [cell(&endpoint.id), state(endpoint), cell(&endpoint.description), cell(&endpoint.url), events]
}

fn table(page: &Page<Endpoint>) -> String {
    if page.items.is_empty() {
        return "No endpoints yet. `steel webhooks endpoints create --help` shows how to add one.".to_owned();
    }
    output::table(["ID", "STATUS", "DESCRIPTION", "URL", "EVENTS"], page.items.iter().map(row))
}

fn details(endpoint: &Endpoint) -> String {
    let mut facts = vec![
        ("Id", cell(&endpoint.id)),
        ("Status", state(endpoint)),
        ("URL", cell(&endpoint.url)),
        ("Description", cell(&endpoint.description)),
        ("Events", cell(&endpoint.events)),
        ("Secret", cell(&endpoint.secret_hint)),
        ("Last success", output::time(endpoint.last_success_at)),
        ("Failing since", output::time(endpoint.failing_since)),
    ];
    // The options are compared as JSON, so that a new one is shown with no change here.
    let defaults = json!(Options::default());
    let options = json!(endpoint.options);
    for (name, value) in options.as_object().expect("the options are a struct") {
        if *value != defaults[name] {
            facts.push(("Option", format!("{name}: {}", cell(value))));
        }
    }
    output::facts(facts)
}

fn preview(preview: &Preview) -> String {
    let mut facts = vec![("Event", cell(&preview.event_type)), ("Passes", cell(&preview.passes))];
    if let Some(error) = &preview.filter_error {
        facts.push(("Filter error", cell(error)));
    }
    if let Some(error) = &preview.template_error {
        facts.push(("Template error", cell(error)));
    }
    format!("{}\n\n{}", output::facts(facts), output::indented(preview.body.as_deref().unwrap_or_default()))
}

fn with_secret(answer: &EndpointWithSecret) -> String {
    format!("{}\n\nGive this secret to the receiver:\n\n  {}", details(&answer.endpoint), cell(&answer.secret))
}

impl Command {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        match self {
            Self::List => out.show(&remote.get(&["webhooks", "endpoints"]).await?, table),
            Self::Show { id } => out.show(&remote.get(&["webhooks", "endpoints", &id]).await?, details),
            Self::Create(fields) => {
                let answer = remote.post(&["webhooks", "endpoints"], &fields.json()?).await?;
                out.show(&answer, with_secret)
            }
            Self::Update { id, fields } => {
                let answer = remote.send(Method::PATCH, &["webhooks", "endpoints", &id], &fields.json()?).await?;
                out.show(&answer, details)
            }
            Self::Delete { id, yes } => delete(&id, yes, remote, out).await,
            Self::Test { id } => {
                let answer = remote.post(&["webhooks", "endpoints", &id, "test"], &NoFields {}).await?;
                out.show(&answer, deliveries::test_outcome)?;
                deliveries::require_delivered(&answer.read()?)
            }
            Self::Preview { events, event, body } => {
                let EndpointFields { filter, template, preset, .. } = body.fields()?;
                let trial = Trial {
                    filter: filter.flatten(),
                    template: template.flatten(),
                    preset: preset.flatten(),
                    events,
                    event_id: event,
                };
                out.show(&remote.post(&["webhooks", "preview"], &trial).await?, preview)
            }
            Self::Recover(bulk) => bulk.recover(remote, out).await,
            Self::Replay { bulk, types } => bulk.replay(types.as_deref(), remote, out).await,
            Self::Cancel { id, send } => {
                let mut path = vec!["webhooks", "endpoints", &id, "bulk-sends"];
                path.extend(send.as_deref());
                let answer = remote.delete::<Page<BulkSendView>>(&path).await?;
                out.show(&answer, |stopped| format!("Bulk sends stopped: {}.", stopped.items.len()))
            }
            Self::Reveal { id } => {
                let answer = remote.get::<Revealed>(&["webhooks", "endpoints", &id, "secret"]).await?;
                out.show(&answer, |revealed| cell(&revealed.secret))
            }
            Self::Rotate { id, overlap } => {
                let overlap_seconds = overlap.map(|overlap| overlap.as_secs().try_into().unwrap_or(i64::MAX));
                let rotation = Rotation { overlap_seconds, replaces: None };
                let answer = remote.post(&["webhooks", "endpoints", &id, "secret"], &rotation).await?;
                out.show(&answer, with_secret)
            }
        }
    }
}

async fn delete(id: &str, is_confirmed: bool, remote: &Remote, out: &Output) -> Result<()> {
    let path = ["webhooks", "endpoints", id];
    if !is_confirmed {
        if !out.can_ask() {
            return Err(Failure::usage("This cannot be undone, and there is no terminal to ask on.").hint("Add --yes."));
        }
        let endpoint: Endpoint = remote.get(&path).await?.read()?;
        out.confirm(&format!("Remove {}?", cell(&endpoint.url))).await?;
    }
    let answer = remote.delete::<Removed>(&path).await?;
    out.show(&answer, |removed| format!("Removed {}.", removed.id))
}
