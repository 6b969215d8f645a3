//! Sends a type's example to listeners, and to one endpoint if asked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::publish::EventName;
use crate::app::endpoints::lookup;
use crate::app::{App, Result};
use crate::domain::events::event::Origin;
use crate::domain::events::event_type::EventType;
use crate::domain::id::Id;
use crate::domain::identity::access::{Grant, Manage};
use crate::domain::problem::{At, Problem};
use crate::msg;
use crate::store::Tx;
use crate::store::deliveries::queue;
use crate::store::events::{self, event_types, recipients};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Trigger {
    #[serde(rename = "type")]
    pub event_type: String,
    /// Gets it whether or not it subscribes to the type.
    pub endpoint_id: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Triggered {
    pub event: EventName,
    pub deliveries: usize,
}

/// A type with no example sends `{}`.
pub async fn send(app: &App, grant: Grant<Manage>, trigger: Trigger) -> Result<Triggered> {
    let name = EventType::parse_own(&trigger.event_type).at("type")?;
    let endpoint = trigger.endpoint_id.map(|id| Id::parse(&id).ok_or_else(lookup::not_found)).transpose()?;
    let write = move |tx: &mut Tx| {
        let endpoint = endpoint.map(|id| lookup::find(tx, &grant, id)).transpose()?;
        if endpoint.as_ref().is_some_and(|endpoint| !endpoint.active) {
            return Err(lookup::switched_off().at("endpointId"));
        }
        let unknown = || Problem::new("unknown_event_type", msg!("unknown-event-type", name = name.as_str()));
        let definition = event_types::find(tx, grant.workspace(), &name)?.ok_or_else(unknown).at("type")?;
        let recipients = recipients::find(tx, grant.workspace(), &name)?.ok_or_else(unknown).at("type")?;
        let data = definition.example.as_deref().unwrap_or("{}");
        let event = events::insert(tx, &recipients, Origin::Trigger, data, None)?;
        if let Some(endpoint) = &endpoint {
            let delivery = queue::insert(tx, &recipients, &event, endpoint.id, None)?;
            queue::ask_test(tx, endpoint.id, delivery)?;
        }
        Ok(Triggered { event: event.into(), deliveries: usize::from(endpoint.is_some()) })
    };
    app.store.transaction(write).await
}
