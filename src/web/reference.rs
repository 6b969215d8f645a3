//! The OpenAPI document, summarised for the reference page.

use itertools::Itertools;
use serde_json::Value;

pub struct Operation {
    pub method: String,
    pub path: String,
    pub summary: String,
    pub scopes: String,
    /// The query's parameters, in one line.
    pub query: String,
    pub input: Option<String>,
    pub status: String,
    /// The shape of `data`.
    pub output: Option<String>,
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn operations(document: &Value) -> Vec<Operation> {
    let mut operations = Vec::new();
    for (path, methods) in members(&document["paths"]) {
        for (method, description) in members(methods) {
            operations.push(operation(document, path, method, description));
        }
    }
    operations
}

fn operation(document: &Value, path: &str, method: &str, description: &Value) -> Operation {
    let (status, success) = members(&description["responses"]).next().expect("the success comes first");
    let input = description["requestBody"]["content"]["application/json"].get("schema");
    let output = success["content"]["application/json"].pointer("/schema/properties/data");
    let query = items(&description["parameters"]).filter(|parameter| parameter["in"] == "query");
    Operation {
        method: method.to_uppercase(),
        path: path.to_owned(),
        summary: text(&description["summary"]).to_owned(),
        scopes: items(&description["security"]).map(|choice| text(&choice["token"][0])).join(", "),
        query: query.map(|parameter| text(&parameter["name"])).join(", "),
        input: input.map(|schema| shape(document, schema, 0)),
        status: status.clone(),
        output: output.map(|schema| shape(document, schema, 0)),
    }
}

/// A schema written the way that TypeScript writes a type.
fn shape(document: &Value, schema: &Value, depth: usize) -> String {
    if let Some(target) = schema["$ref"].as_str().and_then(|reference| document.pointer(reference.strip_prefix('#')?)) {
        return shape(document, target, depth);
    }
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return choices.iter().map(|choice| shape(document, choice, depth)).join(" | ");
    }
    if schema["enum"].is_array() || schema["const"].is_string() {
        return items(&schema["enum"]).chain(schema.get("const")).join(" | ");
    }
    let of_kind = |kind: &str| match kind {
        "array" => format!("{}[]", shape(document, &schema["items"], depth)),
        "object" if schema["properties"].is_object() => object_shape(document, schema, depth),
        "string" if schema["format"] == "date-time" => "date-time".to_owned(),
        kind => kind.to_owned(),
    };
    match &schema["type"] {
        Value::String(kind) => of_kind(kind),
        Value::Array(kinds) => kinds.iter().map(|kind| of_kind(text(kind))).join(" | "),
        _ => "JSON".to_owned(),
    }
}

/// A field to a line, with `?` after those that are optional.
fn object_shape(document: &Value, schema: &Value, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let mut lines = String::new();
    for (name, field) in members(&schema["properties"]) {
        let is_required = items(&schema["required"]).any(|required| required == name);
        let mark = if is_required { "" } else { "?" };
        lines += &format!("{indent}  {name}{mark}: {}\n", shape(document, field, depth + 1));
    }
    format!("{{\n{lines}{indent}}}")
}
