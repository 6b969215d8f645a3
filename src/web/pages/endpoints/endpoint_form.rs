//! Novo webhook, and Editar.

use super::endpoint_actions::hand_over_secret;
use super::endpoint_options;
use super::option_fields::{self, Control};
use crate::app::endpoints::preview::{self, Preview, Trial};
use crate::app::endpoints::{self, EndpointFields};
use crate::domain::endpoints::options::{OptionName, Options, Section};
use crate::domain::{json, text};
use crate::web::pages::events::catalogue::{Module, by_module};
use crate::web::pages::prelude::*;
use crate::web::snippets::SHOWN_BYTES;

#[derive(Template)]
#[template(path = "endpoints/form.html")]
struct EndpointForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    is_new: bool,
    back: PageUrl,
    modules: Vec<Module>,
    /// For saying which credentials are stored.
    stored: Options,
}

impl EndpointForm<'_> {
    fn has_ticked(&self, module: &Module) -> bool {
        module.types.iter().any(|summary| self.form.has("events", summary.name.as_str()))
    }

    /// What is filled in or was refused is never hidden.
    fn uses(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.form.values.get(name).is_some() || self.form.error_at(self.ui, name).is_some())
    }

    fn uses_section(&self, section: Section) -> bool {
        option_fields::rows(self.ui, &section).iter().flatten().any(|field| self.uses(&[field.name]))
    }

    fn uses_authentication(&self) -> bool {
        let credentials = [
            "secret",
            "headers",
            "oauth2.tokenUrl",
            "oauth2.clientId",
            "clientCertificate",
            "clientCertificate.certificatePem",
            "clientCertificate.keyPem",
        ];
        let has_stored = !self.stored.header_names.is_empty() || self.stored.has_client_certificate;
        has_stored || self.uses(&credentials) || self.uses_section(Section::Authentication)
    }

    fn uses_advanced(&self) -> bool {
        self.uses(&["patterns"])
            || self.uses_authentication()
            || self.uses_section(Section::Pacing)
            || self.uses_section(Section::Body)
    }
}

#[derive(Template)]
#[template(path = "endpoints/preview.html")]
struct PreviewText<'a> {
    ui: &'a Ui,
    preview: Result<Preview>,
}

async fn render(visit: &Visit, grant: Grant<Manage>, form: &Form) -> Result<HttpResponse> {
    let mut types = app::events::catalogue::list(&visit.app, grant.also()?).await?;
    types.retain(|summary| !summary.name.is_reserved());
    let is_new = visit.segment("id").is_empty();
    let stored =
        if is_new { Options::default() } else { endpoints::get(&visit.app, grant.also()?, visit.id()?).await?.options };
    let content = EndpointForm {
        ui: &visit.ui,
        form,
        is_new,
        stored,
        back: visit.next_or(urls::ENDPOINTS),
        modules: by_module(&visit.ui, types),
    };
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

fn fields(visit: &Visit) -> Result<EndpointFields> {
    Ok(EndpointFields {
        url: Some(visit.field("url")),
        events: Some(events(visit)),
        description: Some(Some(visit.field("description"))),
        secret: visit.fields.get("secret").map(|_| visit.secret_field("secret")),
        ..endpoint_options::read(&visit.ui, &visit.fields)?
    })
}

/// Into the open form as it is typed in or, without JavaScript, in a tab of its own.
pub async fn preview(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let typed = |option: OptionName| Some(visit.field(option.name()));
    let trial = Trial {
        filter: typed(OptionName::Filter),
        template: typed(OptionName::Template),
        preset: typed(OptionName::Preset),
        events: events(visit),
        event_id: None,
    };
    let preview = preview::run(&visit.app, grant, trial, visit.ui.language).await;
    visit.fragment(msg!("preview"), PreviewText { ui: &visit.ui, preview })
}

pub async fn new(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    render(visit, grant, &Form::default()).await
}

pub async fn create(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    match async { endpoints::create(&visit.app, grant.clone(), fields(visit)?).await }.await {
        Ok(created) => hand_over_secret(visit, &created.secret),
        Err(error) => render(visit, grant, &visit.refused(error)?).await,
    }
}

pub async fn edit(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let endpoint = endpoints::get(&visit.app, grant.also()?, visit.id()?).await?;
    let types = app::events::catalogue::list(&visit.app, grant.also()?).await?;
    let has_box = |pattern: &&str| {
        *pattern == "*" || types.iter().any(|summary| summary.name.as_str().eq_ignore_ascii_case(pattern))
    };
    let (ticked, typed): (Vec<_>, Vec<_>) =
        endpoint.events.as_slice().iter().map(|pattern| pattern.as_str()).partition(has_box);
    let mut values = endpoint_options::values(&visit.ui, &endpoint.options)
        .with("url", &endpoint.url)
        .with("description", endpoint.description.clone().unwrap_or_default())
        .with("patterns", typed.join(", "));
    for pattern in ticked {
        values = values.with("events", pattern);
    }
    render(visit, grant, &Form::filled(values)).await
}

pub async fn update(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    match async { endpoints::update(&visit.app, grant.clone(), visit.id()?, fields(visit)?).await }.await {
        Ok(_) => visit.done(visit.next_or(urls::ENDPOINTS), Notice::Saved),
        Err(error) => render(visit, grant, &visit.refused(error)?).await,
    }
}
