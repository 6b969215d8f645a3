//! An event's Enviar a um endpoint.

use super::event_id;
use crate::app::events::send_one::{self, Recipient};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "activity/send_event.html")]
struct SendForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    back: PageUrl,
    endpoints: Vec<Endpoint>,
}

async fn render(visit: &Visit, grant: Grant<Manage>, form: &Form) -> Result<HttpResponse> {
    let id = event_id(visit)?;
    let endpoints = send_one::possible_endpoints(&visit.app, grant.also()?, id).await?;
    let content = SendForm { ui: &visit.ui, form, back: urls::EVENT.of(&id), endpoints };
    visit.form_dialog(msg!("send-event"), form, content)
}

pub async fn form(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    render(visit, grant, &Form::default()).await
}

pub async fn send(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id = event_id(visit)?;
    let recipient = Recipient { endpoint_id: visit.field("endpointId") };
    match send_one::send(&visit.app, grant.clone(), id, recipient).await {
        Ok(_) => visit.done(urls::EVENT.of(&id), Notice::EventQueued),
        Err(error) => render(visit, grant, &visit.refused(error)?).await,
    }
}
