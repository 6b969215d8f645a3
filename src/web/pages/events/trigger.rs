//! The catalogue's Disparar.

use crate::app::events::trigger::{self, Trigger};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "catalogue/trigger.html")]
struct TriggerForm<'a> {
    ui: &'a Ui,
    form: Form,
    back: String,
    endpoints: Vec<Endpoint>,
}

async fn name(visit: &Visit, grant: &Grant<Manage>) -> Result<String> {
    Ok(app::events::catalogue::get(&visit.app, grant.also()?, visit.segment("type")).await?.summary.name.to_string())
}

pub async fn form(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let name = name(visit, &grant).await?;
    let mut endpoints = app::endpoints::list_all(&visit.app, grant.also()?).await?;
    endpoints.retain(|endpoint| endpoint.off().is_none());
    let back = format!("/ajustes/catalogo/tipos/{name}");
    visit.dialog(
        msg!("trigger-named", name = name),
        TriggerForm { ui: &visit.ui, form: Form::default(), back, endpoints },
    )
}

pub async fn send(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let asked = Trigger {
        event_type: name(visit, &grant).await?,
        endpoint_id: visit.fields.get("endpointId").map(str::to_owned),
    };
    let event = trigger::send(&visit.app, grant, asked).await?.event.id;
    visit.done(&format!("/atividade/eventos/{event}"), Notice::Triggered)
}
