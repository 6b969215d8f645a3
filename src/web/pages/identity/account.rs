//! `/conta`

use jiff::tz::TimeZoneDatabase;

use crate::app::identity::{account, sessions};
use crate::domain::i18n::Language;
use crate::domain::id::SessionId;
use crate::domain::identity::account::{DEFAULT_TIME_ZONE, Preferences, Session};
use crate::web::labels;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "account/show.html")]
struct AccountPage<'a> {
    ui: &'a Ui,
    form: &'a Form,
    email: &'a str,
    zones: Vec<String>,
    sessions: Vec<Session>,
    current: SessionId,
    codes_left: Option<usize>,
}

#[derive(Template)]
#[template(path = "account/password.html")]
struct PasswordForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

/// UTC and the zones named after a place, and `chosen` even if it is neither.
fn time_zones(chosen: &str) -> Vec<String> {
    let is_place = |name: &str| name.contains('/') && !name.starts_with("Etc/");
    let mut zones: Vec<_> = TimeZoneDatabase::bundled().available().map(|name| name.to_string()).collect();
    zones.retain(|name| name == "UTC" || name == chosen || is_place(name));
    zones.sort();
    zones
}

async fn render(visit: &Visit, grant: Grant<Personal>, form: &Form) -> Result<HttpResponse> {
    let sessions = sessions::list(&visit.app, grant.clone()).await?;
    let page = AccountPage {
        ui: &visit.ui,
        form,
        email: &grant.member()?.user.email,
        zones: time_zones(form.value("timeZone")),
        codes_left: app::identity::second_factor::codes_left(&visit.app, grant.clone()).await?,
        sessions,
        current: visit.visitor()?.session.id,
    };
    visit.form_page(msg!("account"), form, page)
}

fn stored(visit: &Visit, grant: &Grant<Personal>) -> Result<Stored> {
    let Preferences { language, time_zone } = &visit.visitor()?.preferences;
    let values = Params::default()
        .with("name", &grant.member()?.user.name)
        .with("language", language.map_or("", Language::tag))
        .with("timeZone", time_zone.as_deref().unwrap_or(DEFAULT_TIME_ZONE));
    Ok(Stored::new(values))
}

pub async fn show(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let form = stored(visit, &grant)?.form();
    render(visit, grant, &form).await
}

pub async fn update(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let edit = Edit::new(&visit.fields, stored(visit, &grant)?);
    let preferences = Preferences {
        language: Language::from_tag(edit.values.raw("language")),
        time_zone: edit.values.get("timeZone").map(str::to_owned),
    };
    let save = account::update(&visit.app, grant.clone(), edit.values.raw("name"), preferences);
    match edit.apply(save).await {
        Ok(()) => visit.done(urls::ACCOUNT, edit.notice()),
        Err(error) => render(visit, grant, &edit.refused(error)?).await,
    }
}

fn render_password(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    visit.form_dialog(msg!("change-password"), form, PasswordForm { ui: &visit.ui, form })
}

pub async fn password_form(visit: &Visit, _: Grant<Personal>) -> Result<HttpResponse> {
    render_password(visit, &Form::default())
}

pub async fn change_password(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let current = visit.secret_field("current");
    let new = visit.secret_field("password");
    match account::change_password(&visit.app, grant, current, new, visit.client()).await {
        Ok(entry) => Ok(visit.enter(visit.done(urls::ACCOUNT, Notice::PasswordChanged)?, &entry)),
        Err(error) => render_password(visit, &visit.refused(error)?),
    }
}

pub async fn end_session(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    sessions::end(&visit.app, grant, visit.id()?).await?;
    visit.done(urls::ACCOUNT, Notice::SessionEnded)
}
