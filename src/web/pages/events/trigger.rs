//! The catalogue's Disparar.

use crate::app::events::trigger::{self, Trigger};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event_type::EventType;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "catalogue/trigger.html")]
struct TriggerForm<'a> {
    ui: &'a Ui,
    form: Form,
    back: PageUrl,
    endpoints: Vec<Endpoint>,
}

/// The type that the path names, if the catalogue has it.
async fn name(visit: &Visit, grant: &Grant<Manage>) -> Result<EventType> {
    let definition = app::events::catalogue::get(&visit.app, grant.also()?, visit.segment("type")).await?;
    Ok(definition.summary.name)
}

pub async fn form(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let name = name(visit, &grant).await?;
    let mut endpoints = app::endpoints::list_all(&visit.app, grant.also()?).await?;
    endpoints.retain(|endpoint| endpoint.off().is_none());
    let back = urls::TYPE.of(&name);
    let content = TriggerForm { ui: &visit.ui, form: Form::default(), back, endpoints };
    visit.dialog(msg!("trigger-named", name = name.as_str()), content)
}

pub async fn send(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let asked = Trigger {
        event_type: name(visit, &grant).await?.to_string(),
        endpoint_id: visit.fields.get("endpointId").map(str::to_owned),
    };
    let event = trigger::send(&visit.app, grant, asked).await?.event.id;
    visit.done(urls::EVENT.of(&event), Notice::Triggered)
}
