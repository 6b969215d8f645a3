//! Novo webhook, and Editar.

use super::catalogue::{Module, by_module};
use super::endpoint_actions::{LIST, hand_over_secret};
use super::prelude::*;
use crate::app::endpoints::{self, EndpointFields};
use crate::domain::text;

#[derive(Template)]
#[template(path = "endpoints/form.html")]
struct EndpointForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    is_new: bool,
    back: &'a str,
    modules: Vec<Module>,
}

impl EndpointForm<'_> {
    fn has_ticked(&self, module: &Module) -> bool {
        module.types.iter().any(|summary| self.form.has("events", summary.name.as_str()))
    }

    /// What is filled in is never hidden.
    fn has_advanced(&self) -> bool {
        ["patterns", "secret"].iter().any(|name| self.form.values.get(name).is_some())
    }
}

async fn render(visit: &Visit, grant: Grant<Manage>, form: &Form) -> Result<HttpResponse> {
    let mut types = app::catalogue::list(&visit.app, grant.also()?).await?;
    types.retain(|summary| !summary.name.is_reserved());
    let is_new = visit.segment("id").is_empty();
    let content =
        EndpointForm { ui: &visit.ui, form, is_new, back: visit.next_or(LIST), modules: by_module(&visit.ui, types) };
    visit.form_dialog(if is_new { msg!("new-webhook") } else { msg!("edit-webhook") }, form, content)
}

/// The boxes that were ticked, and the patterns typed under Avançado.
fn events(visit: &Visit) -> Vec<String> {
    if visit.fields.all("events").any(|pattern| pattern == "*") {
        return vec!["*".to_owned()];
    }
    let typed = text::words(visit.fields.raw("patterns"));
    visit.fields.all("events").chain(typed).map(str::to_owned).collect()
}

fn fields(visit: &Visit) -> EndpointFields {
    EndpointFields {
        url: Some(visit.field("url")),
        events: Some(events(visit)),
        description: Some(Some(visit.field("description"))),
        secret: visit.fields.get("secret").map(|_| visit.secret_field("secret")),
        auto_recover: Some(visit.fields.get("autoRecover").is_some()),
        ..EndpointFields::default()
    }
}

pub async fn new(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    render(visit, grant, &Form::filled(Params::default().with("autoRecover", "true"))).await
}

pub async fn create(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    match endpoints::create(&visit.app, grant.clone(), fields(visit)).await {
        Ok(created) => hand_over_secret(visit, &created.secret),
        Err(error) => render(visit, grant, &visit.refused(error)?).await,
    }
}

pub async fn edit(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let endpoint = endpoints::get(&visit.app, grant.also()?, visit.id()?).await?;
    let types = app::catalogue::list(&visit.app, grant.also()?).await?;
    let has_box = |pattern: &&str| {
        *pattern == "*" || types.iter().any(|summary| summary.name.as_str().eq_ignore_ascii_case(pattern))
    };
    let (ticked, typed): (Vec<_>, Vec<_>) =
        endpoint.events.as_slice().iter().map(|pattern| pattern.as_str()).partition(has_box);
    let values = Params::default()
        .with("url", &endpoint.url)
        .with("description", endpoint.description.clone().unwrap_or_default())
        .with("autoRecover", endpoint.options.auto_recover.to_string())
        .with("patterns", typed.join(", "));
    render(
        visit,
        grant,
        &Form::filled(ticked.into_iter().fold(values, |values, pattern| values.with("events", pattern))),
    )
    .await
}

pub async fn update(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    match endpoints::update(&visit.app, grant.clone(), visit.id()?, fields(visit)).await {
        Ok(_) => visit.done(visit.next_or(LIST), Notice::Saved),
        Err(error) => render(visit, grant, &visit.refused(error)?).await,
    }
}
