//! What enforcing a schema may cost, and what it enforces.

use crate::support::api::Answer;
use crate::support::process::megabytes_of;
use crate::support::{Server, Value, json};

const PATH: &str = "/webhooks/events/doc.saved";

/// Its memory is capped, so that a fault cannot hurt the machine.
fn small_server() -> Server {
    let server = Server::start();
    rlimit::prlimit(server.process.pid() as i32, rlimit::Resource::DATA, Some((2 << 30, 2 << 30)), None).unwrap();
    server
}

async fn enforce(server: &Server, schema: Value) {
    server.put(PATH, json!({ "schema": schema, "enforceSchema": true })).await.data(200);
}

async fn publish(server: &Server, data: &Value) -> Answer {
    server.post("/events", json!({ "type": "doc.saved", "data": data })).await
}

fn assert_little_memory_was_used(server: &Server) {
    let peak = megabytes_of(server.process.pid(), "VmHWM").unwrap();
    assert!(peak < 400.0, "{peak} MB");
}

#[tokio::test]
async fn a_wrong_field_deep_in_a_recursive_union_is_named_at_little_cost() {
    let server = small_server();
    let kinds = ["doc", "list", "item", "text", "paragraph", "heading", "quote", "table"];
    let node = |kind| {
        let content = json!({ "type": "array", "items": { "$ref": "#/$defs/node" } });
        json!({ "properties": { "content": content, "text": { "type": "string" }, "type": { "const": kind } } })
    };
    for union in ["oneOf", "anyOf"] {
        enforce(&server, json!({ "$ref": "#/$defs/node", "$defs": { "node": { union: kinds.map(node) } } })).await;
        for depth in [1, 7, 40] {
            let tree = |text: Value| {
                let leaf = json!({ "type": "text", "text": text });
                (0..depth).fold(leaf, |inner, _| json!({ "type": "list", "content": [{ "type": "doc" }, inner] }))
            };
            let mut path = vec![json!("data")];
            path.extend((0..depth).flat_map(|_| [json!("content"), json!(1)]));
            path.push(json!("text"));
            publish(&server, &tree(json!("fine"))).await.data(202);
            publish(&server, &tree(Value::Null)).await.invalid("schema_mismatch", path.into());
        }
    }
    assert_little_memory_was_used(&server);
}

#[tokio::test]
async fn no_schema_makes_a_check_run_away() {
    let server = small_server();
    let deep = (0..60).fold(json!({ "a": 1 }), |inner, _| json!({ "a": inner }));
    let branch = json!({ "type": "object", "properties": { "a": { "$ref": "#" } }, "unevaluatedProperties": false });
    let mut doubling: serde_json::Map<_, _> = (1..100)
        .map(|n| (format!("d{n}"), json!({ "anyOf": vec![json!({ "$ref": format!("#/$defs/d{}", n - 1) }); 2] })))
        .collect();
    doubling.insert("d0".into(), branch.clone());
    let long = json!({ "a": "ab".repeat(400_000) });
    let many = json!({ "a": vec![0; 300_000] });
    let not_zero = json!({ "not": { "enum": Vec::from_iter(0..20_000) } });
    for (schema, data) in [
        (json!({ "anyOf": vec![&branch; 8], "unevaluatedProperties": false }), &deep),
        (json!({ "$ref": "#/$defs/d99", "$defs": doubling }), &deep),
        (json!({ "properties": { "a": { "pattern": "a((a|b){100}){100}c" } } }), &long),
        (json!({ "properties": { "a": { "anyOf": [{ "items": not_zero }, false] } } }), &many),
        (json!({ "properties": { "a": { "contains": { "anyOf": vec![json!({ "minimum": 1 }); 10_000] } } } }), &many),
    ] {
        enforce(&server, schema).await;
        publish(&server, data).await.refused(422, "VALIDATION_ERROR");
    }
    let patterns = Vec::from_iter((0..2_000).map(|n| json!({ "pattern": format!("{n}((a|b){{100}}){{100}}") })));
    server.put(PATH, json!({ "schema": { "allOf": patterns } })).await.invalid("invalid_schema", json!(["schema"]));
    assert_little_memory_was_used(&server);
}

#[tokio::test]
async fn formats_are_enforced_in_every_draft() {
    let server = Server::start();
    for draft in [
        None,
        Some("http://json-schema.org/draft-04/schema#"),
        Some("http://json-schema.org/draft-07/schema#"),
        Some("https://json-schema.org/draft/2019-09/schema"),
        Some("https://json-schema.org/draft/2020-12/schema"),
    ] {
        let mut schema = json!({ "properties": { "email": { "format": "email" }, "cpf": { "format": "cpf" } } });
        if let Some(draft) = draft {
            schema["$schema"] = draft.into();
        }
        enforce(&server, schema).await;
        publish(&server, &json!({ "email": "ana@example.com", "cpf": "unknown formats pass" })).await.data(202);
        publish(&server, &json!({ "email": "nao-e-email" })).await.invalid("schema_mismatch", json!(["data", "email"]));
    }
}

#[tokio::test]
async fn an_example_must_follow_its_enforced_schema_whichever_changes() {
    let server = Server::start();
    let schema = json!({ "properties": { "total": { "type": "number" } } });
    let wrong = json!({ "total": "dez" });
    let refuses = async |change: Value| {
        server.put(PATH, change).await.invalid("schema_mismatch", json!(["example", "total"]));
    };
    server.put(PATH, json!({ "schema": schema, "example": wrong })).await.data(200);
    refuses(json!({ "enforceSchema": true })).await;
    server.put(PATH, json!({ "enforceSchema": true, "example": { "total": 10 } })).await.data(200);
    refuses(json!({ "example": wrong })).await;
    refuses(json!({ "schema": { "properties": { "total": { "maximum": 5 } } } })).await;
}

#[tokio::test]
async fn a_schema_with_an_unknown_type_is_told_the_types() {
    let server = Server::start();
    for schema in [json!({ "type": "objeto" }), json!({ "properties": { "a": { "type": ["null", "texto"] } } })] {
        let refusal = server.put(PATH, json!({ "schema": schema })).await.text;
        assert!(refusal.contains("boolean") && !refusal.contains("anyOf"), "{refusal}");
    }
}
