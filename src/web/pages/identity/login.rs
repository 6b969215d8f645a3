//! `/entrar` and `/sair`

use std::time::Duration;

use crate::app::identity::letters::{self, Letter};
use crate::app::identity::sessions;
use crate::domain::i18n::Language;
use crate::web::cookies;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "entry/login.html")]
struct LoginForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    needs_setup: bool,
    has_mail: bool,
}

async fn render(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    let content = LoginForm {
        ui: &visit.ui,
        form,
        has_mail: visit.app.has_mail(),
        needs_setup: app::installation::setup::is_needed(&visit.app).await?,
    };
    visit.form_dialog(msg!("log-in"), form, content)
}

pub async fn form(visit: &Visit) -> Result<HttpResponse> {
    if visit.visitor.is_some() {
        return Ok(visit.go(visit.next_or(urls::HOME)));
    }
    render(visit, &Form::default()).await
}

pub async fn log_in(visit: &Visit) -> Result<HttpResponse> {
    let email = visit.field("email");
    let password = visit.secret_field("password");
    match sessions::log_in(&visit.app, &email, password, visit.client()).await {
        Ok(entry) => Ok(visit.enter(visit.go(visit.next_or(urls::HOME)), &entry)),
        Err(error) => render(visit, &visit.refused(error)?).await,
    }
}

pub async fn home(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    Ok(visit.go(if visit.ui.is_admin { urls::ENDPOINTS } else { urls::CATALOGUE }))
}

pub async fn log_out(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    sessions::end(&visit.app, grant, visit.visitor()?.session.id).await?;
    Ok(cookies::set(&visit.site, visit.go(urls::LOGIN), cookies::SESSION, "", Duration::ZERO))
}

/// Where the link that `steel demo` prints leads.
pub async fn demo(visit: &Visit) -> Result<HttpResponse> {
    let entry = sessions::log_in_to_demo(&visit.app, visit.link_token(), visit.client()).await?;
    Ok(visit.enter(visit.go(urls::HOME), &entry))
}

/// The mail goes in the background, so that the time taken does not tell who has an account.
pub async fn forgot(visit: &Visit) -> Result<HttpResponse> {
    let app = visit.app.clone();
    let email = visit.field("email");
    let language = visit.ui.language;
    if let Some(secret) = letters::ask_for_reset(&app, &email, &visit.client()).await? {
        // Never from `Host`, which the asker chooses.
        let link = visit.site.reset_link(None, &secret);
        actix_web::rt::spawn(async move {
            if let Some(Err(error)) = letters::send(&app, &email, Letter::Reset, &link, language).await {
                tracing::warn!("a reset link could not be mailed: {}", error.message().text(Language::English));
            }
        });
    }
    visit.done(urls::LOGIN, Notice::ResetAsked)
}
