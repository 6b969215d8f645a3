//! The envelope around every answer.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{CACHE_CONTROL, HeaderValue, WWW_AUTHENTICATE};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};

use crate::app::{Code, Error};
use crate::domain::i18n::Language;
use crate::domain::problem::Step;
use crate::http;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Success<T> {
    success: bool,
    status_code: u16,
    data: T,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Error")]
struct Failure<'a> {
    success: bool,
    status_code: u16,
    message: String,
    error: Cause<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Cause<'a> {
    code: Code,
    details: Vec<Detail<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Detail<'a> {
    code: &'a str,
    path: &'a [Step],
    message: String,
}

/// What a handler returns. Its type is also what the OpenAPI document says of the route.
pub trait Reply {
    fn respond(self) -> HttpResponse;
    /// The status, and OpenAPI's `content` for it.
    fn describe(schemas: &mut SchemaGenerator) -> (u16, Value);
}

/// A success, in the envelope.
pub struct Data<T, const STATUS: u16 = 200>(pub T);

impl<T: Serialize + JsonSchema, const STATUS: u16> Reply for Data<T, STATUS> {
    fn respond(self) -> HttpResponse {
        HttpResponse::build(StatusCode::from_u16(STATUS).expect("a valid status"))
            .insert_header((CACHE_CONTROL, HeaderValue::from_static("no-store")))
            .json(Success { success: true, status_code: STATUS, data: self.0 })
    }

    fn describe(schemas: &mut SchemaGenerator) -> (u16, Value) {
        (STATUS, json!({ "application/json": { "schema": Success::<T>::json_schema(schemas) } }))
    }
}

impl Reply for () {
    fn respond(self) -> HttpResponse {
        HttpResponse::NoContent().finish()
    }

    fn describe(_: &mut SchemaGenerator) -> (u16, Value) {
        (204, json!({}))
    }
}

pub fn describe_error(schemas: &mut SchemaGenerator) -> Value {
    json!({ "application/json": { "schema": schemas.subschema_for::<Failure<'_>>() } })
}

pub fn error(error: &Error, language: Language) -> HttpResponse {
    let status = http::status(error.code);
    let mut response = http::refusal(error);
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
