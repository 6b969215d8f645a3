//! Novo webhook, and Editar.

use super::endpoint_actions::hand_over_secret;
use super::option_fields::{self, Control};
use super::{endpoint_options, header_rows};
use crate::app::endpoints::credential_marks::{self, Marks};
use crate::app::endpoints::preview::{self, Draft, Preview};
use crate::app::endpoints::{self, EndpointFields};
use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::options::{OptionName, Options, Section};
use crate::domain::endpoints::url_secrets;
use crate::domain::events::catalogue::TypeSummary;
use crate::domain::id::Id;
use crate::domain::problem::Problem;
use crate::domain::secret::Secret;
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
    preview: PageUrl,
    modules: Vec<Module>,
    /// What may be shown of a stored URL that is hidden.
    hidden_url: Option<&'a str>,
    /// For saying which credentials are stored.
    stored: &'a Options,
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
    chat: Option<ChatService>,
    has_own_template: bool,
}

const CERTIFICATE_FIELD: &str = "clientCertificate.certificatePem";

/// What the form is about.
struct Subject {
    /// Absent for a new one.
    endpoint: Option<Endpoint>,
    marks: Marks,
    /// The types that have a box to tick.
    types: Vec<TypeSummary>,
}

impl Subject {
    /// `id` is blank for a new endpoint.
    async fn load(visit: &Visit, grant: &Grant<Manage>, id: &str) -> Result<Self> {
        let mut types = app::events::catalogue::list(&visit.app, grant.also()?).await?;
        types.retain(|summary| !summary.name.is_reserved());
        if id.is_empty() {
            return Ok(Self { endpoint: None, marks: Marks::default(), types });
        }
        let id = Id::parse(id).ok_or_else(Error::not_found)?;
        let endpoint = endpoints::get(&visit.app, grant.also()?, id).await?;
        let marks = credential_marks::get(&visit.app, grant.clone(), id).await?;
        Ok(Self { endpoint: Some(endpoint), marks, types })
    }

    fn hidden_url(&self) -> Option<&str> {
        let url = self.endpoint.as_ref()?.url.as_str();
        url_secrets::is_masked(url).then_some(url)
    }

    fn options(&self) -> Options {
        self.endpoint.as_ref().map(|endpoint| endpoint.options.clone()).unwrap_or_default()
    }

    fn stored(&self, ui: &Ui) -> Stored {
        let Some(endpoint) = &self.endpoint else { return Stored::default() };
        let mut values = endpoint_options::values(ui, &endpoint.options);
        values = values.with("description", endpoint.description.clone().unwrap_or_default());
        // A mask is never a field's value, where a slip could make it the real URL.
        if self.hidden_url().is_none() {
            values = values.with("url", &endpoint.url);
        }
        let mut patterns = Vec::new();
        for subscription in endpoint.events.as_slice() {
            match self.box_for(subscription.as_str()) {
                Some(name) => values = values.with("events", name),
                None => patterns.push(subscription.as_str()),
            }
        }
        values = values.with("patterns", patterns.join(", "));
        let mut stored = Stored::new(values).described("url", &endpoint.url);
        for (header, mark) in &self.marks.headers {
            stored = stored.marked(&header_rows::field_name(header), mark);
        }
        stored
            .marked("oauth2.clientSecret", self.marks.client_secret.as_deref().unwrap_or_default())
            .marked(CERTIFICATE_FIELD, self.marks.certificate.as_deref().unwrap_or_default())
    }

    /// The value of the box that stands for a subscription, if there is one.
    fn box_for(&self, subscription: &str) -> Option<&str> {
        let mut boxes = self.types.iter().map(|summary| summary.name.as_str()).chain(["*"]);
        boxes.find(|name| name.eq_ignore_ascii_case(subscription))
    }
}

fn render(visit: &Visit, subject: &Subject, form: &Form) -> Result<HttpResponse> {
    let is_new = subject.endpoint.is_none();
    let content = EndpointForm {
        ui: &visit.ui,
        form,
        is_new,
        back: visit.next_or(urls::ENDPOINTS),
        preview: urls::PREVIEW_ENDPOINT.url().with("endpointId", visit.segment("id")),
        modules: by_module(&visit.ui, subject.types.clone()),
        hidden_url: subject.hidden_url(),
        stored: &subject.options(),
    };
    visit.form_dialog(if is_new { msg!("new-webhook") } else { msg!("edit-webhook") }, form, content)
}

fn wants_all_events(form: &Params) -> bool {
    form.all("events").any(|pattern| pattern == "*")
}

/// The boxes that were ticked, and the patterns typed under Avançado.
fn events(form: &Params) -> Vec<String> {
    if wants_all_events(form) {
        return vec!["*".to_owned()];
    }
    let typed = text::words(form.raw("patterns"));
    form.all("events").chain(typed).map(str::to_owned).collect()
}

/// Only what she changed. On a new endpoint, that is all that she filled in.
fn fields(ui: &Ui, edit: &Edit) -> Result<EndpointFields> {
    let has_typed_patterns = edit.has_changed("patterns") && edit.values.get("patterns").is_some();
    if has_typed_patterns && wants_all_events(&edit.values) {
        return Err(Problem::new("ambiguous", msg!("patterns-beside-all-events")).at("patterns").into());
    }
    Ok(EndpointFields {
        url: edit.typed("url"),
        events: edit.has_changed_any(&["events", "patterns"]).then(|| events(&edit.values)),
        description: edit.typed("description").map(Some),
        secret: edit.typed("secret").map(Secret::new),
        ..endpoint_options::read(ui, edit)?
    })
}

/// Into the open form as it is typed in or, without JavaScript, in a tab of its own.
pub async fn preview(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let subject = Subject::load(visit, &grant, visit.query.raw("endpointId")).await?;
    let edit = Edit::new(&visit.fields, subject.stored(&visit.ui));
    let preview = async {
        let draft = Draft {
            options: subject.options(),
            fields: endpoint_options::read_section(&visit.ui, &edit, Section::Body)?,
            subscriptions: events(&edit.values),
            event: None,
        };
        preview::of_draft(&visit.app, grant, draft, visit.ui.language).await
    };
    let content = PreviewText {
        ui: &visit.ui,
        preview: preview.await,
        chat: edit.values.get(OptionName::Preset.name()).and_then(ChatService::from_name),
        has_own_template: edit.values.get(OptionName::Template.name()).is_some(),
    };
    visit.fragment(msg!("preview"), content)
}

/// For a new endpoint, and for editing one.
pub async fn form(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let subject = Subject::load(visit, &grant, visit.segment("id")).await?;
    render(visit, &subject, &subject.stored(&visit.ui).form())
}

pub async fn create(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let subject = Subject::load(visit, &grant, "").await?;
    let edit = Edit::new(&visit.fields, subject.stored(&visit.ui));
    let created = async {
        // With no box ticked, an empty list gets a better message than a missing one.
        let new = EndpointFields { events: Some(events(&edit.values)), ..fields(&visit.ui, &edit)? };
        endpoints::create(&visit.app, grant, new).await
    };
    match created.await {
        Ok(created) => hand_over_secret(visit, &created.secret),
        Err(error) => render(visit, &subject, &edit.refused(error)?),
    }
}

/// The fields whose stored values a change replaces or depends on, even if she typed nothing in them.
fn fields_relied_on(subject: &Subject, change: &EndpointFields) -> Vec<String> {
    let mut fields = Vec::new();
    // She meant her credentials for the addresses that she saw.
    if change.gives_credentials() {
        fields.extend(["url", "oauth2.tokenUrl"]);
    }
    if change.events.is_some() {
        fields.extend(["events", "patterns"]);
    }
    if change.client_certificate.is_some() {
        fields.push(CERTIFICATE_FIELD);
    }
    if matches!(change.oauth2, Some(None)) {
        fields.push("oauth2.clientSecret");
    }
    let headers = subject.marks.headers.keys().filter(|header| change.changes_header(header));
    fields.into_iter().map(str::to_owned).chain(headers.map(|header| header_rows::field_name(header))).collect()
}

pub async fn update(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let _turn = turn::take(visit).await;
    let subject = Subject::load(visit, &grant, visit.segment("id")).await?;
    let edit = Edit::new(&visit.fields, subject.stored(&visit.ui));
    let saved = async {
        edit.check()?;
        let change = fields(&visit.ui, &edit)?;
        for field in fields_relied_on(&subject, &change) {
            edit.check_still_holds(&field)?;
        }
        endpoints::update(&visit.app, grant, visit.id()?, change).await
    };
    match saved.await {
        Ok(_) => visit.done(visit.next_or(urls::ENDPOINTS), edit.notice()),
        Err(error) => render(visit, &subject, &edit.refused(error)?),
    }
}
