//! Setting up a second factor, and giving its code at login.

use qrcode::{Color, QrCode};

use crate::app::Code;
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

#[derive(Template)]
#[template(path = "account/renew_codes.html")]
struct RenewalForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

#[derive(Template)]
#[template(path = "account/remove_second_factor.html")]
struct RemovalForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

#[derive(Template)]
#[template(path = "entry/code.html")]
struct CodeForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    email: &'a str,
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
        Ok(codes) => hand_over_codes(visit, &codes),
        Err(error) => enrol_form(visit, &visit.refused(error)?, &authenticator),
    }
}

fn hand_over_codes(visit: &Visit, codes: &[String]) -> Result<HttpResponse> {
    visit.hand_over(&Handover {
        title: msg!("recovery-codes"),
        advice: msg!("recovery-codes-advice"),
        value: &codes.join("\n"),
        back: urls::ACCOUNT.url(),
    })
}

fn renewal_form(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    visit.form_dialog(msg!("recovery-codes"), form, RenewalForm { ui: &visit.ui, form })
}

pub async fn confirm_renewal(visit: &Visit, _: Grant<Personal>) -> Result<HttpResponse> {
    renewal_form(visit, &Form::default())
}

pub async fn renew_codes(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    match second_factor::renew_codes(&visit.app, grant, visit.secret_field("password"), visit.client()).await {
        Ok(codes) => hand_over_codes(visit, &codes),
        Err(error) => renewal_form(visit, &visit.refused(error)?),
    }
}

fn removal_form(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    visit.form_dialog(msg!("second-factor"), form, RemovalForm { ui: &visit.ui, form })
}

pub async fn confirm_remove(visit: &Visit, _: Grant<Personal>) -> Result<HttpResponse> {
    removal_form(visit, &Form::default())
}

pub async fn remove(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    match second_factor::remove(&visit.app, grant, visit.secret_field("password"), visit.client()).await {
        Ok(()) => visit.done(urls::ACCOUNT, Notice::Saved),
        Err(error) => removal_form(visit, &visit.refused(error)?),
    }
}

/// If the login that the code was for is over, it goes back to the password instead, and says why.
async fn ask_for_code(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    match second_factor::awaited(&visit.app, visit.link_token()).await {
        Ok(user) => {
            let content = CodeForm { ui: &visit.ui, form, email: &user.email };
            visit.form_dialog(msg!("second-factor"), form, content)
        }
        // As after going back to this page, once it has done its job.
        Err(error) if error.code == Code::NotFound && visit.visitor.is_some() => {
            Ok(visit.go(visit.next_or(urls::HOME)))
        }
        Err(error) if error.code == Code::NotFound => {
            let mut login = urls::LOGIN.url();
            if let Some(next) = visit.next() {
                login = login.with_next(next);
            }
            visit.done(login, Notice::CodeTooLate)
        }
        Err(error) => Err(error),
    }
}

pub async fn code_form(visit: &Visit) -> Result<HttpResponse> {
    ask_for_code(visit, &Form::default()).await
}

pub async fn log_in(visit: &Visit) -> Result<HttpResponse> {
    match second_factor::complete(&visit.app, visit.link_token(), visit.field("code"), visit.client()).await {
        Ok(entry) => Ok(visit.enter(visit.go(visit.next_or(urls::HOME)), &entry)),
        Err(error) => ask_for_code(visit, &Form::refused(visit.fields.clone(), error)).await,
    }
}
