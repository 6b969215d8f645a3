//! `GET /webhooks/listen`, as server-sent events.

use std::convert::Infallible;

use actix_web::HttpResponse;
use bytes::Bytes;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::call::Call;
use crate::api::reply::Reply;
use crate::app::events::listen::{self, Listener};
use crate::app::page::Paging;
use crate::app::{App, Result};
use crate::domain::endpoints::signature::Signer;
use crate::domain::events::event::Event;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::{EventKey, WorkspaceId};
use crate::domain::identity::access::{Grant, Inspect};
use crate::domain::problem::At;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::http::{self, Param};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct ListenQuery {
    pub events: Param,
}

/// The data of the `ready` message, which comes first.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ready {
    pub workspace_id: WorkspaceId,
    pub events: Vec<String>,
    pub secret: Secret,
}

/// The data of a `webhook` message: what an endpoint would get in the headers and the body.
#[derive(Serialize, Deserialize)]
pub struct Webhook {
    pub id: String,
    pub timestamp: i64,
    pub signature: String,
    pub body: String,
    pub test: bool,
}

pub struct EventStream(LocalBoxStream<'static, String>);

impl Reply for EventStream {
    fn respond(self) -> HttpResponse {
        HttpResponse::Ok()
            .content_type("text/event-stream")
            .insert_header(("Cache-Control", "no-store, no-transform"))
            // nginx would hold the messages back.
            .insert_header(("X-Accel-Buffering", "no"))
            .streaming(self.0.map(|text| Ok::<_, Infallible>(Bytes::from(text))))
    }

    fn describe(_: &mut SchemaGenerator) -> (u16, Value) {
        (200, json!({ "text/event-stream": { "schema": { "type": "string" } } }))
    }
}

fn message(name: &str, position: EventKey, data: impl Serialize) -> String {
    format!("event: {name}\nid: {position}\ndata: {}\n\n", serde_json::to_string(&data).expect("plain data"))
}

fn ready(workspace_id: WorkspaceId, listener: &Listener) -> String {
    let events = match &listener.types {
        Some(types) => types.as_slice().iter().map(|pattern| pattern.as_str().to_owned()).collect(),
        None => vec!["*".to_owned()],
    };
    message("ready", listener.cursor, Ready { workspace_id, events, secret: listener.secret.clone() })
}

fn webhook(signer: &Signer, event: &Event, body: String) -> String {
    let now = Timestamp::now();
    let signature = signer.header(now, body.as_bytes());
    let data = Webhook {
        id: event.id.to_string(),
        timestamp: now.unix_seconds(),
        signature,
        body,
        test: event.origin.is_test(),
    };
    message("webhook", event.id.key, data)
}

/// The next events, or a comment that keeps the connection alive. `None` ends the stream.
async fn next_messages(app: &App, listener: &mut Listener, signer: &Signer) -> Option<String> {
    let events = listener.next(app).await?;
    if events.is_empty() {
        return Some(": ping\n\n".to_owned());
    }
    Some(events.into_iter().map(|(event, body)| webhook(signer, &event, body)).collect())
}

pub async fn stream(call: Call, grant: Grant<Inspect>, query: ListenQuery) -> Result<EventStream> {
    let types = Subscriptions::parse_list(query.events.all()).at("events")?;
    let last_seen = http::header(&call.request, "last-event-id").filter(|id| !id.is_empty());
    let cursor = Paging::parse(None, last_seen)?.cursor;
    let workspace = grant.workspace();
    let listener = listen::open(&call.app, grant, call.token()?, types, cursor).await?;

    let first = ready(workspace, &listener);
    let signer = Signer::new([(listener.secret.clone(), None)]);
    let later = stream::unfold((call.app, listener, signer), async |(app, mut listener, signer)| {
        let text = next_messages(&app, &mut listener, &signer).await?;
        Some((text, (app, listener, signer)))
    });
    Ok(EventStream(stream::iter([first]).chain(later).boxed_local()))
}
