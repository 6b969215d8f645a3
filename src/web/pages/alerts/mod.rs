//! Ajustes › Alertas

use super::prelude::*;
use crate::app::alerts::{self, Admin, Change};
use crate::app::page::Page;
use crate::domain::alerts::alert::{AlertSettings, Raised};
use crate::domain::endpoints::chat::ChatService;
use crate::domain::id::Id;
use crate::domain::identity::account::Preferences;
use crate::domain::secret::Secret;

#[derive(Template)]
#[template(path = "alerts/list.html")]
struct AlertList<'a> {
    ui: &'a Ui,
    has_mail: bool,
    settings: AlertSettings,
    mailboxes: String,
    page: Page<Raised>,
}

#[derive(Template)]
#[template(path = "alerts/form.html")]
struct SettingsForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    has_mail: bool,
    admins: Vec<Admin>,
    chat_hint: String,
}

pub async fn list(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (settings, admins) = alerts::settings(&visit.app, grant.clone()).await?;
    let admins = admins.into_iter().filter(|admin| admin.wants_alerts).map(|admin| admin.email);
    let mailboxes = admins.chain(settings.addresses.clone()).collect::<Vec<_>>().join(", ");
    let page = alerts::list(&visit.app, grant, visit.query.paging()?).await?;
    visit.page(msg!("alerts"), AlertList { ui: &visit.ui, has_mail: visit.app.has_mail(), settings, mailboxes, page })
}

fn render(visit: &Visit, form: &Form, settings: AlertSettings, admins: Vec<Admin>) -> Result<HttpResponse> {
    let chat_hint = settings.chat.map(|(_, hint)| hint).unwrap_or_default();
    let content = SettingsForm { ui: &visit.ui, form, has_mail: visit.app.has_mail(), admins, chat_hint };
    visit.form_dialog(msg!("who-is-told"), form, content)
}

pub async fn form(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (settings, admins) = alerts::settings(&visit.app, grant).await?;
    let mut values = Params::default()
        .with("addresses", settings.addresses.join(", "))
        .with("chatService", settings.chat.as_ref().map_or("", |(service, _)| service.name()))
        .with("silence", settings.silence_minutes.map(|minutes| minutes.to_string()).unwrap_or_default());
    for admin in admins.iter().filter(|admin| admin.wants_alerts) {
        values = values.with("admins", admin.id.to_string());
    }
    render(visit, &Form::filled(values), settings, admins)
}

pub async fn save(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let change = Change {
        admins: visit.fields.all("admins").filter_map(Id::parse).collect(),
        addresses: visit.field("addresses"),
        chat_service: visit.fields.get("chatService").and_then(ChatService::from_name),
        chat_url: visit.fields.get("url").map(Secret::new),
        // What is not a number becomes zero, which is then refused as out of range.
        silence_minutes: visit.fields.get("silence").map(|minutes| minutes.parse().unwrap_or(0)),
        preferences: Preferences { language: Some(visit.ui.language), ..visit.visitor()?.preferences.clone() },
    };
    match alerts::save(&visit.app, grant.clone(), change).await {
        Ok(()) => visit.done(urls::ALERTS, Notice::Saved),
        Err(error) => {
            let form = visit.refused(error)?;
            let (settings, admins) = alerts::settings(&visit.app, grant).await?;
            render(visit, &form, settings, admins)
        }
    }
}

pub async fn test(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    alerts::test(&visit.app, grant).await?;
    Ok(visit.go(urls::ALERTS))
}
