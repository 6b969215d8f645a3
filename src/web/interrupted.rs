//! A form that arrives after the session that drew it has ended. Nothing is done, and what was typed is kept.
//!
//! A form that htmx sent is still in the browser, so a header tells the script what happened. Any other comes back in
//! hidden fields, to be sent again. Nothing is stored on either side.

use actix_web::HttpResponse;
use actix_web::http::header::{HeaderName, HeaderValue};
use askama::Template;

use super::respond::render;
use super::ui::Ui;
use super::visit::Visit;
use crate::app::Error;
use crate::app::identity::sessions::Visitor;
use crate::domain::installation::urls;
use crate::msg;

/// Each drawing of a form has its own.
const TOKEN_FIELDS: [&str; 2] = ["csrf", "once"];

#[derive(Template)]
#[template(path = "entry/kept_form.html")]
struct KeptForm<'a> {
    ui: &'a Ui,
    /// With its workspace, which the links of someone who is logged out do not have.
    action: String,
    fields: Vec<&'a (String, String)>,
    /// Who is logged in now.
    email: Option<&'a str>,
}

/// For any page that needs a login.
pub fn without_session(visit: &Visit) -> HttpResponse {
    if visit.is_htmx() {
        return with_header(visit.to_login(), "steel-session", "ended");
    }
    let Some(form) = kept_form(visit).filter(|form| !form.fields.is_empty()) else {
        return visit.to_login();
    };
    visit.in_dialog(HttpResponse::Unauthorized(), visit.ui.say(msg!("form-kept")), &render(form))
}

/// She has logged in again since the form was drawn. Only our own pages can read the token that this hands out.
pub fn with_old_token(visit: &Visit, visitor: &Visitor, error: &Error) -> HttpResponse {
    if visit.is_htmx() {
        let response = with_header(visit.error_page(error), "steel-form-token", &visit.ui.csrf);
        return with_header(response, "steel-user", &visitor.session.user.to_string());
    }
    let Some(form) = kept_form(visit) else { return visit.error_page(error) };
    let email = visitor.actor.member.as_ref().map(|member| member.user.email.as_str());
    let form = KeptForm { email, ..form };
    visit.in_dialog(HttpResponse::Forbidden(), visit.ui.say(msg!("form-kept")), &render(form))
}

/// `None` for what is not one of our forms, and for one with a password, which is never written into a page.
fn kept_form(visit: &Visit) -> Option<KeptForm<'_>> {
    visit.fields.get("csrf")?;
    let mut fields: Vec<_> = visit.fields.pairs().iter().collect();
    if fields.iter().any(|(name, _)| name == "password") {
        return None;
    }
    fields.retain(|(name, _)| !TOKEN_FIELDS.contains(&name.as_str()));
    let action = visit.ui.href(visit.ui.requested());
    Some(KeptForm { ui: &visit.ui, action, fields, email: None })
}

fn with_header(mut response: HttpResponse, name: &'static str, value: &str) -> HttpResponse {
    let value = HeaderValue::from_str(value).expect("tokens and ids are plain ASCII");
    response.headers_mut().insert(HeaderName::from_static(name), value);
    response
}
