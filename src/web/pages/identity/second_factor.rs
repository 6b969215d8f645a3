//! Setting up a second factor, and giving its code at login.

use qrcode::{Color, QrCode};

use crate::app::identity::second_factor::{self, Enrolment};
use crate::domain::identity::second_factor::Authenticator;
use crate::web::pages::prelude::*;

/// The blank squares that a scanner needs on each side of a QR code.
const QR_MARGIN: usize = 4;

#[derive(Template)]
#[template(path = "account/second_factor.html")]
struct EnrolForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    authenticator: &'a Authenticator,
    /// In squares, with the margins.
    qr_width: usize,
    qr_path: String,
}

/// Asks for the code at login or, to turn it off, for the password.
#[derive(Template)]
#[template(path = "account/one_question.html")]
struct OneQuestion<'a> {
    ui: &'a Ui,
    form: &'a Form,
    is_login: bool,
}

fn enrol_form(visit: &Visit, form: &Form, authenticator: &Authenticator) -> Result<HttpResponse> {
    let code = QrCode::new(authenticator.url().expose()).map_err(|_| Error::not_found())?;
    let content = EnrolForm {
        ui: &visit.ui,
        form,
        authenticator,
        qr_width: code.width() + 2 * QR_MARGIN,
        qr_path: svg_path(&code),
    };
    visit.form_dialog(msg!("second-factor"), form, content)
}

/// Draws each dark square.
fn svg_path(code: &QrCode) -> String {
    let mut path = String::new();
    for (index, color) in code.to_colors().into_iter().enumerate() {
        if color == Color::Dark {
            let x = index % code.width() + QR_MARGIN;
            let y = index / code.width() + QR_MARGIN;
            path += &format!("M{x} {y}h1v1h-1z");
        }
    }
    path
}

pub async fn new(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    enrol_form(visit, &Form::default(), &Authenticator::generate(&grant.member()?.user.email))
}

pub async fn enable(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let Some(authenticator) = Authenticator::parse(&visit.secret_field("authenticator")) else {
        return new(visit, grant).await;
    };
    let enrolment = Enrolment {
        authenticator: authenticator.clone(),
        code: visit.field("code"),
        password: visit.secret_field("password"),
        session: visit.visitor()?.session.id,
    };
    match second_factor::enable(&visit.app, grant, enrolment, visit.client()).await {
        Ok(codes) => visit.hand_over(&Handover {
            title: msg!("recovery-codes"),
            advice: msg!("recovery-codes-advice"),
            value: &codes.join("\n"),
            back: urls::ACCOUNT.url(),
        }),
        Err(error) => enrol_form(visit, &visit.refused(error)?, &authenticator),
    }
}

fn ask(visit: &Visit, form: &Form, is_login: bool) -> Result<HttpResponse> {
    visit.form_dialog(msg!("second-factor"), form, OneQuestion { ui: &visit.ui, form, is_login })
}

pub async fn confirm_remove(visit: &Visit, _: Grant<Personal>) -> Result<HttpResponse> {
    ask(visit, &Form::default(), false)
}

pub async fn remove(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    match second_factor::remove(&visit.app, grant, visit.secret_field("password"), visit.client()).await {
        Ok(()) => visit.done(urls::ACCOUNT, Notice::Saved),
        Err(error) => ask(visit, &visit.refused(error)?, false),
    }
}

pub async fn code_form(visit: &Visit) -> Result<HttpResponse> {
    ask(visit, &Form::default(), true)
}

pub async fn log_in(visit: &Visit) -> Result<HttpResponse> {
    match second_factor::complete(&visit.app, visit.link_token(), visit.field("code"), visit.client()).await {
        Ok(entry) => Ok(visit.enter(visit.go(visit.next_or(urls::HOME)), &entry)),
        Err(error) => match visit.refused(error) {
            Ok(form) => ask(visit, &form, true),
            // The login that the code was for has expired.
            Err(_) => Ok(visit.to_login()),
        },
    }
}
