//! The envelope around every answer.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{CACHE_CONTROL, HeaderValue, WWW_AUTHENTICATE};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::app::{Code, Error};
use crate::domain::i18n::Language;
use crate::domain::problem::Step;
use crate::http;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Success<T> {
    pub success: bool,
    pub status_code: u16,
    pub data: T,
}

// The command line reads these too. So that it can report what any version of the server says, codes are text,
// absent fields are empty, and the details can be taken as plain JSON.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "Error", !default)]
pub struct ErrorBody<Details: Default = Vec<Detail>> {
    pub success: bool,
    pub status_code: u16,
    pub message: String,
    pub error: Cause<Details>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Cause<Details> {
    #[schemars(with = "Code")]
    pub code: String,
    pub details: Details,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Detail {
    pub code: String,
    pub path: Vec<Step>,
    pub message: String,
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
    json!({ "application/json": { "schema": schemas.subschema_for::<ErrorBody>() } })
}

pub fn error(error: &Error, language: Language) -> HttpResponse {
    let status = http::status(error.code);
    let mut response = http::refusal(error);
    if status == StatusCode::UNAUTHORIZED {
        response.insert_header((WWW_AUTHENTICATE, "Bearer"));
    }
    let detail = error.detail().map(|problem| Detail {
        code: problem.code.to_owned(),
        path: problem.path.clone(),
        message: problem.message.text(language),
    });
    let cause = Cause {
        code: error.code.name().to_owned(),
        details: Vec::from_iter(detail),
        hint: error.hint.as_ref().map(|hint| hint.text(language)),
    };
    response.json(ErrorBody {
        success: false,
        status_code: status.as_u16(),
        message: error.text(language),
        error: cause,
    })
}
