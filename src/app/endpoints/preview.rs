//! Tries a filter and a template on a recent or example event. Nothing is stored or sent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::{App, Error, Result, compute};
use crate::domain::endpoints::options::{EndpointFields, Options};
use crate::domain::endpoints::template::{Envelope, Template};
use crate::domain::events::event::{Event, Origin};
use crate::domain::events::event_type::{EventType, Subscriptions};
use crate::domain::i18n::Language;
use crate::domain::id::{EventId, Id, WorkspaceId};
use crate::domain::identity::access::{Grant, Manage};
use crate::domain::problem::At;
use crate::domain::time::Timestamp;
use crate::store::Db;
use crate::store::events::{self, event_types};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Trial {
    pub filter: Option<String>,
    pub template: Option<String>,
    pub preset: Option<String>,
    /// Takes the newest event of these types, or else an example of one.
    pub events: Vec<String>,
    /// Takes this event instead.
    pub event_id: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    pub event_type: EventType,
    /// Absent for an example.
    pub event_id: Option<EventId>,
    pub passes: bool,
    pub filter_error: Option<String>,
    /// Absent if the template failed.
    pub body: Option<String>,
    pub template_error: Option<String>,
}

pub async fn run(app: &App, grant: Grant<Manage>, trial: Trial, language: Language) -> Result<Preview> {
    let event = trial.event_id.map(|id| EventId::parse(&id).ok_or_else(Error::not_found)).transpose()?;
    let fields = EndpointFields {
        filter: Some(trial.filter),
        template: Some(trial.template),
        preset: Some(trial.preset),
        ..EndpointFields::default()
    };
    let draft = Draft { options: Options::default(), fields, subscriptions: trial.events, event };
    of_draft(app, grant, draft, language).await
}

/// An endpoint as it would be if a change were saved.
pub struct Draft {
    /// What it has now.
    pub options: Options,
    pub fields: EndpointFields,
    pub subscriptions: Vec<String>,
    /// The event to try, in place of the newest one that it subscribes to.
    pub event: Option<EventId>,
}

pub async fn of_draft(app: &App, grant: Grant<Manage>, draft: Draft, language: Language) -> Result<Preview> {
    let Draft { mut options, fields, subscriptions, event: id } = draft;
    let types = Subscriptions::parse_list(subscriptions.iter().map(String::as_str)).at("events")?;
    let (event, data, is_stored) = app.store.read(move |db| sample(db, grant.workspace(), id, types.as_ref())).await?;
    compute(move || {
        options.change(&fields)?;
        let payload = event.payload(&data);
        let verdict =
            options.compiled_filter().map_or(Ok(true), |filter| filter.passes(&Envelope::new(payload.body.clone())));
        let template = options.template.as_deref().map(Template::compile).transpose()?;
        let body =
            template.map_or_else(|| Ok(event.body(&data)), |template| template.render(&payload.body, event.origin));
        Ok(Preview {
            event_type: event.event_type,
            event_id: is_stored.then_some(event.id),
            passes: verdict == Ok(true),
            filter_error: verdict.err().map(|fault| fault.message().text(language)),
            template_error: body.as_ref().err().map(|fault| fault.message().text(language)),
            body: body.ok(),
        })
    })
    .await
}

fn sample(
    db: &Db,
    workspace: WorkspaceId,
    id: Option<EventId>,
    wanted: Option<&Subscriptions>,
) -> Result<(Event, String, bool)> {
    if let Some(id) = id {
        return events::find(db, workspace, id)?.map(|(event, data)| (event, data, true)).ok_or_else(Error::not_found);
    }
    let all = event_types::list(db, workspace)?.into_iter().map(|summary| summary.name);
    let types: Vec<_> =
        all.filter(|name| !name.is_reserved() && wanted.is_none_or(|wanted| wanted.matches(name))).collect();
    let first = types.first().cloned();
    if first.is_some()
        && let [key] = events::newest(db, workspace, &events::EventFilter { types, ..Default::default() }, None, 1)?[..]
    {
        return Ok(events::get(db, key).map(|(event, data)| (event, data, true))?);
    }
    let origin = if first.is_some() { Origin::Trigger } else { Origin::Ping };
    let event_type = first.unwrap_or_else(EventType::ping);
    let example = event_types::find(db, workspace, &event_type)?.and_then(|definition| definition.example);
    let event =
        Event { id: EventId::random(Id::from_key(0)), workspace, event_type, origin, created_at: Timestamp::now() };
    Ok((event, example.unwrap_or_else(|| "{}".to_owned()), false))
}
