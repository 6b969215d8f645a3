//! `/webhooks/events`

use actix_web::HttpResponse;
use serde::Serialize;
use serde_json::value::RawValue;

use super::call::Call;
use super::reply;
use crate::app::{Result, catalogue};
use crate::domain::access::{Browse, Grant, Manage};
use crate::domain::catalogue::{TypeDefinition, TypeSummary};
use crate::domain::json;
use crate::i18n::Language;

#[derive(Serialize)]
struct SummaryView<'a> {
    #[serde(rename = "type")]
    name: &'a str,
    module: &'a str,
    description: &'a str,
    subscribable: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TypeView<'a> {
    #[serde(flatten)]
    summary: SummaryView<'a>,
    example: Option<Box<RawValue>>,
    schema: Option<Box<RawValue>>,
    enforce_schema: bool,
}

fn summary_view(summary: &TypeSummary, language: Language) -> SummaryView<'_> {
    let TypeSummary { name, module, .. } = summary;
    SummaryView {
        name: name.as_str(),
        module,
        description: summary.description_in(language),
        subscribable: !name.is_reserved(),
    }
}

fn answer(call: &Call, TypeDefinition { summary, example, schema }: TypeDefinition) -> Result<HttpResponse> {
    Ok(reply::ok(TypeView {
        summary: summary_view(&summary, call.language()),
        example: example.map(json::raw).transpose()?,
        schema: schema.map(json::raw).transpose()?,
        enforce_schema: summary.enforce_schema,
    }))
}

pub async fn list(call: Call, grant: Grant<Browse>) -> Result<HttpResponse> {
    let (types, language) = (catalogue::list(&call.app, grant).await?, call.language());
    Ok(reply::ok(types.iter().map(|summary| summary_view(summary, language)).collect::<Vec<_>>()))
}

pub async fn show(call: Call, grant: Grant<Browse>) -> Result<HttpResponse> {
    answer(&call, catalogue::get(&call.app, grant, call.segment("type")).await?)
}

pub async fn put(mut call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    let change = call.input().await?;
    answer(&call, catalogue::put(&call.app, grant, call.segment("type"), change).await?)
}

pub async fn remove(call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    answer(&call, catalogue::remove(&call.app, grant, call.segment("type")).await?)
}
