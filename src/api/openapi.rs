//! The OpenAPI document, made from the table of routes and the types of their handlers.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::reply;
use super::routes::{ApiRoute, routes};
use crate::domain::i18n::Language;
use crate::msg;

pub fn document(server: &str, language: Language) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut inputs = settings.clone().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut outputs = settings.for_serialize().into_generator();
    let mut paths = json!({});
    for route in routes() {
        let method = route.method.as_str().to_lowercase();
        paths[route.path][method] = operation(&route, &mut inputs, &mut outputs, language);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Steel Webhooks",
            "version": env!("CARGO_PKG_VERSION"),
            "description": msg!("api-intro").text(language),
        },
        "servers": [{ "url": server }],
        "paths": paths,
        "components": {
            "schemas": outputs.take_definitions(true),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn operation(
    route: &ApiRoute,
    inputs: &mut SchemaGenerator,
    outputs: &mut SchemaGenerator,
    language: Language,
) -> Value {
    let mut parameters = path_parameters(route.path);
    if let Some(query) = route.query {
        parameters.extend(query_parameters(&query(inputs)));
    }
    let (status, content) = (route.output)(outputs);
    let mut operation = json!({
        "operationId": slug::slugify(format!("{} {}", route.method, route.path)),
        "summary": route.summary.text(language),
        "security": Value::from_iter(route.scopes.iter().map(|scope| json!({ "token": [scope] }))),
        "parameters": parameters,
        "responses": {
            status.to_string(): { "description": "OK", "content": content },
            "default": { "description": msg!("api-error").text(language), "content": reply::describe_error(outputs) },
        },
    });
    if let Some(input) = route.input {
        let mut schema = input(inputs);
        if !route.required.is_empty() {
            schema.insert("required".to_owned(), json!(route.required));
        }
        let required = schema.get("required").is_some();
        operation["requestBody"] =
            json!({ "required": required, "content": { "application/json": { "schema": schema } } });
    }
    operation
}

fn path_parameters(path: &str) -> Vec<Value> {
    path.split('/')
        .filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'))
        .map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } }))
        .collect()
}

/// One for each field of the query's struct. Each is optional, unless the struct lists it in `requiredParameters`.
fn query_parameters(query: &Schema) -> Vec<Value> {
    let fields = query.get("properties").and_then(Value::as_object).expect("a query is a struct");
    let required = query.get("requiredParameters").and_then(Value::as_array);
    let is_required = |name: &str| required.is_some_and(|names| names.contains(&name.into()));
    fields
        .iter()
        .map(|(name, schema)| json!({ "name": name, "in": "query", "required": is_required(name), "schema": schema }))
        .collect()
}
