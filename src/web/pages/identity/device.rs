//! `/device`: where a person approves `steel login`, for the workspace that the page is in.

use crate::app::identity::devices::{self, Request};
use crate::app::identity::sessions::Visitor;
use crate::domain::identity::token::TokenKind;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "account/device.html")]
struct DevicePage<'a> {
    ui: &'a Ui,
    form: &'a Form,
    visitor: &'a Visitor,
    /// Absent while the code is being asked for.
    request: Option<Request>,
}

#[derive(Template)]
#[template(source = "<p role=\"status\">{{ text }}</p>", ext = "html")]
struct Decided {
    text: String,
}

fn render(visit: &Visit, grant: &Grant<Personal>, code: Option<&str>) -> Result<HttpResponse> {
    let mut values = Params::default().with("code", code.unwrap_or_default());
    // A link to another workspace cannot carry her choice of access, so there she makes it again.
    if visit.query.get("escolher").is_none() {
        values = values.with("kind", TokenKind::Write.name());
    }
    let (form, request) = match code.map(|code| devices::find(&visit.app, grant, code)).transpose() {
        Ok(request) => (Form::filled(values), request),
        Err(error) => (Form::refused(values, error), None),
    };
    let visitor = visit.visitor()?;
    visit.form_dialog(msg!("device-title"), &form, DevicePage { ui: &visit.ui, form: &form, visitor, request })
}

pub async fn form(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    render(visit, &grant, visit.query.get("code"))
}

pub async fn decide(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let code = visit.fields.raw("code");
    let is_denied = visit.fields.get("deny").is_some();
    let kind = if is_denied { None } else { TokenKind::from_name(visit.fields.raw("kind")) };
    if !is_denied && kind.is_none() {
        return Ok(visit.go(urls::device_with_code(code).with("escolher", "1")));
    }
    if devices::decide(&visit.app, grant.clone(), visit.visitor()?.session.id, code, kind).is_err() {
        return render(visit, &grant, Some(code));
    }
    let approved = msg!("device-approved", workspace = grant.actor().workspace.name.as_str());
    let text = visit.ui.say(if kind.is_some() { approved } else { msg!("device-denied") });
    visit.outcome(msg!("device-title"), Decided { text })
}
