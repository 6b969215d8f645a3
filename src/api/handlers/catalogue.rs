//! `/webhooks/events`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::app::Result;
use crate::app::events::catalogue;
use crate::domain::events::catalogue::{TypeDefinition, TypeSummary};
use crate::domain::i18n::Language;
use crate::domain::identity::access::{Browse, Grant, Manage};
use crate::domain::json;

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TypeSummary")]
pub struct SummaryView {
    #[serde(rename = "type")]
    pub name: String,
    pub module: String,
    pub description: String,
    pub subscribable: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "TypeDefinition")]
pub struct TypeView {
    #[serde(flatten)]
    summary: SummaryView,
    example: Option<Box<RawValue>>,
    schema: Option<Box<RawValue>>,
    enforce_schema: bool,
}

fn summary_view(summary: &TypeSummary, language: Language) -> SummaryView {
    let TypeSummary { name, module, .. } = summary;
    SummaryView {
        name: name.to_string(),
        module: module.clone(),
        description: summary.description_in(language).to_owned(),
        subscribable: !name.is_reserved(),
    }
}

fn answer(call: &Call, TypeDefinition { summary, example, schema }: TypeDefinition) -> Result<Data<TypeView>> {
    Ok(Data(TypeView {
        summary: summary_view(&summary, call.language()),
        example: example.map(json::raw).transpose()?,
        schema: schema.map(json::raw).transpose()?,
        enforce_schema: summary.enforce_schema,
    }))
}

pub async fn list(call: Call, grant: Grant<Browse>) -> Result<Data<Vec<SummaryView>>> {
    let types = catalogue::list(&call.app, grant).await?;
    let language = call.language();
    Ok(Data(types.iter().map(|summary| summary_view(summary, language)).collect()))
}

pub async fn show(call: Call, grant: Grant<Browse>) -> Result<Data<TypeView>> {
    answer(&call, catalogue::get(&call.app, grant, call.segment("type")).await?)
}

pub async fn put(mut call: Call, grant: Grant<Manage>) -> Result<Data<TypeView>> {
    let change = call.input().await?;
    answer(&call, catalogue::put(&call.app, grant, call.segment("type"), change).await?)
}

pub async fn remove(call: Call, grant: Grant<Manage>) -> Result<Data<TypeView>> {
    answer(&call, catalogue::remove(&call.app, grant, call.segment("type")).await?)
}
