//! Ajustes › Alertas

use super::prelude::*;
use crate::app::alerts::{self, Admin, Change, ChatChange};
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
    workspace: &'a str,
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
    let workspace = &visit.visitor()?.actor.workspace.name;
    let has_mail = visit.app.has_mail();
    visit.page(msg!("alerts"), AlertList { ui: &visit.ui, workspace, has_mail, settings, mailboxes, page })
}

fn render(visit: &Visit, form: &Form, settings: AlertSettings, admins: Vec<Admin>) -> Result<HttpResponse> {
    let chat_hint = settings.chat.map(|(_, hint)| hint).unwrap_or_default();
    let content = SettingsForm { ui: &visit.ui, form, has_mail: visit.app.has_mail(), admins, chat_hint };
    visit.form_dialog(msg!("who-is-told"), form, content)
}

fn stored(settings: &AlertSettings, admins: &[Admin]) -> Stored {
    let mut values = Params::default()
        .with("addresses", settings.addresses.join(", "))
        .with("chatService", settings.chat.as_ref().map_or("", |(service, _)| service.name()))
        .with("silence", settings.silence_minutes.map(|minutes| minutes.to_string()).unwrap_or_default());
    let mut mailboxes = Vec::new();
    for admin in admins.iter().filter(|admin| admin.wants_alerts) {
        values = values.with("admins", admin.id.to_string());
        mailboxes.push(admin.email.as_str());
    }
    let chat_hint = settings.chat.as_ref().map_or("", |(_, hint)| hint);
    Stored::new(values).described("admins", mailboxes.join(", ")).described("url", chat_hint)
}

pub async fn form(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (settings, admins) = alerts::settings(&visit.app, grant).await?;
    render(visit, &stored(&settings, &admins).form(), settings, admins)
}

fn change(visit: &Visit, edit: &Edit) -> Result<Change> {
    edit.check()?;
    let form = &edit.values;
    let mut chat = None;
    if edit.has_changed_any(&["chatService", "url"]) {
        // The two make one setting, and removing the chat removes its URL.
        edit.check_still_holds("chatService")?;
        edit.check_still_holds("url")?;
        let service = form.get("chatService").and_then(ChatService::from_name);
        chat = Some(ChatChange { service, url: form.get("url").map(Secret::new) });
    }
    // What is not a number becomes zero, which is then refused as out of range.
    let silence_minutes = form.get("silence").map(|minutes| minutes.parse().unwrap_or(0));
    Ok(Change {
        admins: edit.has_changed("admins").then(|| form.all("admins").filter_map(Id::parse).collect()),
        addresses: edit.typed("addresses"),
        chat,
        silence_minutes: edit.has_changed("silence").then_some(silence_minutes),
        preferences: Preferences { language: Some(visit.ui.language), ..visit.visitor()?.preferences.clone() },
    })
}

pub async fn save(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let _turn = turn::take(visit).await;
    let (settings, admins) = alerts::settings(&visit.app, grant.clone()).await?;
    let edit = Edit::new(&visit.fields, stored(&settings, &admins));
    match async { alerts::save(&visit.app, grant, change(visit, &edit)?).await }.await {
        // Even with no field changed, alerts now take her language and time zone.
        Ok(()) => visit.done(urls::ALERTS, Notice::Saved),
        Err(error) => render(visit, &edit.refused(error)?, settings, admins),
    }
}

pub async fn test(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    alerts::test(&visit.app, grant).await?;
    Ok(visit.go(urls::ALERTS))
}
