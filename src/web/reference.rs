//! The OpenAPI document, boiled down for reading.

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
    let operation = |path: &String, method: &String, operation: &Value| {
        let (status, success) = members(&operation["responses"]).next().expect("the success comes first");
        let described = |holder: &Value, pointer| {
            holder["content"]["application/json"].pointer(pointer).map(|schema| shape(document, schema, 0))
        };
        let query = items(&operation["parameters"]).filter(|parameter| parameter["in"] == "query");
        Operation {
            method: method.to_uppercase(),
            path: path.clone(),
            summary: text(&operation["summary"]).to_owned(),
            scopes: items(&operation["security"]).map(|choice| text(&choice["token"][0])).join(", "),
            query: query.map(|parameter| text(&parameter["name"])).join(", "),
            input: described(&operation["requestBody"], "/schema"),
            status: status.clone(),
            output: described(success, "/schema/properties/data"),
        }
    };
    members(&document["paths"])
        .flat_map(|(path, methods)| members(methods).map(move |(method, found)| operation(path, method, found)))
        .collect()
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
        "object" if schema["properties"].is_object() => {
            let field = |(name, field): (&String, &Value)| {
                let mark = if items(&schema["required"]).any(|required| required == name) { "" } else { "?" };
                format!("{}{name}{mark}: {}\n", "  ".repeat(depth + 1), shape(document, field, depth + 1))
            };
            format!("{{\n{}{}}}", members(&schema["properties"]).map(field).join(""), "  ".repeat(depth))
        }
        "string" if schema["format"] == "date-time" => "date-time".to_owned(),
        kind => kind.to_owned(),
    };
    match &schema["type"] {
        Value::String(kind) => of_kind(kind),
        Value::Array(kinds) => kinds.iter().map(|kind| of_kind(text(kind))).join(" | "),
        _ => "JSON".to_owned(),
    }
}
