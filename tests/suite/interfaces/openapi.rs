//! The OpenAPI document.

use std::process::Command;

use crate::support::api::Answer;
use crate::support::process::BINARY;
use crate::support::program::{Ended, project_file};
use crate::support::{Server, json};

#[tokio::test]
async fn the_document_needs_no_token_and_has_every_route() {
    let server = Server::start();
    let document = Answer::to(server.client.get(format!("{}/dev/api/v1/openapi.json", server.origin))).await.json;
    assert_eq!(document["servers"], json!([{ "url": format!("{}/api/v1", server.origin) }]));
    for route in steel_webhooks::api::routes() {
        assert!(document["paths"][route.path][route.method.as_str().to_lowercase()]["responses"].is_object());
    }
    let input = &document["paths"]["/events"]["post"]["requestBody"]["content"]["application/json"]["schema"];
    assert_eq!((&input["required"], &input["additionalProperties"]), (&json!(["type", "data"]), &json!(false)));
}

#[tokio::test]
async fn the_document_gives_each_parameter_with_its_type() {
    let server = Server::start();
    let document = Answer::to(server.client.get(format!("{}/dev/api/v1/openapi.json", server.origin))).await.json;
    let parameters = |path: &str| {
        let listed = document["paths"][path]["get"]["parameters"].as_array().unwrap().iter();
        serde_json::Value::from_iter(listed.map(|found| (found["name"].as_str().unwrap(), found["schema"].clone())))
    };
    let whole = |min: i64, max: i64| json!({ "type": "integer", "format": "int64", "minimum": min, "maximum": max });
    assert_eq!(
        parameters("/events"),
        json!({
            "types": { "type": "string" },
            "since": {
                "type": "string",
                "description": "A time with its offset, or a date for the start of that day in UTC.",
            },
            "cursor": { "type": "string" },
            "limit": whole(1, 100),
            "wait": whole(0, 60),
        })
    );
    assert_eq!(parameters("/events/{id}"), json!({ "id": { "type": "string" } }));
}

#[tokio::test]
#[ignore = "needs Schemathesis and a network namespace"]
async fn schemathesis_finds_no_server_error_and_no_answer_that_breaks_its_schema() {
    let mut command = Command::new(project_file("scripts/fuzz-api"));
    command.args([BINARY, "--max-examples=10", "--seed=1"]);
    let ended = Ended::of(command, b"").await;
    assert_eq!(ended.code, Some(0), "{}{}", ended.out, ended.err);
}
