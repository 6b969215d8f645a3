//! The envelope around every answer.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{CACHE_CONTROL, HeaderValue, WWW_AUTHENTICATE};
use serde::Serialize;

use crate::app::{Code, Error};
use crate::domain::problem::Step;
use crate::http;
use crate::i18n::Language;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Success<T> {
    success: bool,
    status_code: u16,
    data: T,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Failure<'a> {
    success: bool,
    status_code: u16,
    message: String,
    error: Cause<'a>,
}

#[derive(Serialize)]
struct Cause<'a> {
    code: Code,
    details: Vec<Detail<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Serialize)]
struct Detail<'a> {
    code: &'a str,
    path: &'a [Step],
    message: String,
}

pub fn ok(data: impl Serialize) -> HttpResponse {
    success(StatusCode::OK, data)
}

pub fn created(data: impl Serialize) -> HttpResponse {
    success(StatusCode::CREATED, data)
}

pub fn accepted(data: impl Serialize) -> HttpResponse {
    success(StatusCode::ACCEPTED, data)
}

fn success(status: StatusCode, data: impl Serialize) -> HttpResponse {
    let envelope = Success { success: true, status_code: status.as_u16(), data };
    HttpResponse::build(status).insert_header((CACHE_CONTROL, HeaderValue::from_static("no-store"))).json(envelope)
}

pub fn error(error: &Error, language: Language) -> HttpResponse {
    let (status, mut response) = (http::status(error.code), http::refusal(error));
    if status == StatusCode::UNAUTHORIZED {
        response.insert_header((WWW_AUTHENTICATE, "Bearer"));
    }
    let detail = error.detail().map(|problem| Detail {
        code: problem.code,
        path: &problem.path,
        message: problem.message.text(language),
    });
    let cause = Cause {
        code: error.code,
        details: detail.into_iter().collect(),
        hint: error.hint.as_ref().map(|hint| hint.text(language)),
    };
    response.json(Failure { success: false, status_code: status.as_u16(), message: error.text(language), error: cause })
}
