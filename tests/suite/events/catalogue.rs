//! Event types.

use reqwest::Method;
use steel_webhooks::domain::events::catalogue::starter_types;
use steel_webhooks::domain::events::schema::{Deadline, Schema};

use crate::support::api::Answer;
use crate::support::person::Person;
use crate::support::{Recorder, Server, json, text};

#[test]
fn every_starter_example_follows_its_schema_and_an_empty_object_does_not() {
    assert_eq!(starter_types().len(), 20);
    for definition in starter_types() {
        let schema = Schema::compile(&definition.schema.unwrap()).unwrap();
        let deadline = Deadline::for_data_of(0);
        assert_eq!(schema.check(&definition.example.unwrap(), deadline), Ok(()), "{}", definition.summary.name);
        assert!(schema.check("{}", deadline).is_err());
    }
}

#[tokio::test]
async fn a_published_type_joins_the_catalogue_first_and_without_an_example() {
    let server = Server::start();
    server.publish_as("order.paid", r#"{"customer":"real"}"#).await;
    server.publish_as("servicedesk.ticket.merged", "{}").await;
    let types = server.get("/webhooks/events").await.data(200);
    assert_eq!(types[0], json!({ "type": "order.paid", "module": "ORDER", "description": "", "subscribable": true }));
    assert_eq!(
        (&types[1]["module"], &types[2]["description"]),
        (&json!("SERVICE_DESK"), &json!("Um chamado foi aberto."))
    );
    assert_eq!((&types[21]["type"], &types[21]["subscribable"]), (&json!("steel.ping"), &json!(false)));
    assert_eq!(server.get("/webhooks/events/order.paid").await.data(200)["example"], json!(null));

    let english =
        Answer::to(server.request(Method::GET, "/webhooks/events").header("Accept-Language", "en")).await.data(200);
    assert_eq!(english[2]["description"], "A ticket was opened.");
}

#[tokio::test]
async fn data_is_checked_only_while_the_schema_is_enforced() {
    let server = Server::start();
    let path = "/webhooks/events/crm.deal.won";
    server.publish_as("crm.deal.won", "{}").await;
    let definition = server.put(path, json!({ "enforceSchema": true })).await.data(200);
    let mut data = definition["example"].clone();
    server.publish_as("crm.deal.won", &data.to_string()).await;

    data["amount"] = json!("confidential");
    let event = json!({ "type": "CRM.deal.won", "data": data });
    assert!(
        !server
            .post("/events", &event)
            .await
            .invalid("schema_mismatch", json!(["data", "amount"]))
            .text
            .contains("confidential")
    );
    server
        .post("/events/batch", json!({ "events": [event] }))
        .await
        .invalid("schema_mismatch", json!(["events", 0, "data", "amount"]));
    server.put(path, json!({ "schema": null })).await.invalid("required", json!(["schema"]));

    server.put(path, json!({ "enforceSchema": false })).await.data(200);
    server.post("/events", event).await.data(202);
}

#[tokio::test]
async fn a_schema_cannot_reach_outside_itself_nor_loop() {
    let server = Server::start();
    let host = Recorder::answering(200).await;
    let file = format!("file://{}", server.process.root.path().join("schema.json").display());
    std::fs::write(&file["file://".len()..], "{}").unwrap();
    for schema in
        [json!({ "$ref": host.url }), json!({ "$ref": file }), json!({ "type": 5 }), json!({ "pattern": "(a+)\\1" })]
    {
        server
            .put("/webhooks/events/a.b", json!({ "schema": schema }))
            .await
            .invalid("invalid_schema", json!(["schema"]));
    }
    assert_eq!(host.count(), 0);
    for schema in [json!({ "$ref": "#" }), json!({ "allOf": [{ "$ref": "#" }] })] {
        assert!(
            server.put("/webhooks/events/a.b", json!({ "schema": schema, "enforceSchema": true })).await.status < 500
        );
        assert!(server.post("/events", json!({ "type": "a.b", "data": {} })).await.status < 500);
    }
}

#[tokio::test]
async fn removing_a_type_keeps_its_events_and_subscriptions() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["crm.deal.won"] })).await;
    let event = server.publish_as("crm.deal.won", "{}").await;
    server.delete("/webhooks/events/crm.deal.won").await.data(200);
    server.get("/webhooks/events/crm.deal.won").await.refused(404, "RESOURCE_NOT_FOUND");
    assert_eq!(server.get(&format!("/events/{event}")).await.data(200)["event"]["type"], "crm.deal.won");
    server.patch(&endpoint.path, json!({ "events": ["crm.deal.won", "crm.deal.lost"] })).await.data(200);
    server.delivery_when(&server.publish_as("crm.deal.won", "{}").await, "SUCCEEDED", 1).await;
    server.delete("/webhooks/events/steel.ping").await.invalid("reserved_event_type", json!(["type"]));
}

#[tokio::test]
async fn the_catalogue_stops_at_its_limit() {
    let server = Server::start();
    let events: Vec<_> = (0..980).map(|number| json!({ "type": format!("t.n{number}"), "data": {} })).collect();
    server.post("/events/batch", json!({ "events": events })).await.data(202);
    assert!(
        server
            .post("/events", json!({ "type": "one.more", "data": {} }))
            .await
            .invalid("too_many", json!(["type"]))
            .message()
            .contains("1.000")
    );
    server.put("/webhooks/events/one.more", "").await.invalid("too_many", json!(["type"]));
    server.publish_as("t.n5", "{}").await;
}

#[tokio::test]
async fn the_deepest_schema_on_the_deepest_data_does_not_overflow_the_stack() {
    let server = Server::start();
    let chain = |links: usize| {
        let mut definitions: serde_json::Map<_, _> =
            (1..links).map(|n| (format!("d{n}"), json!({ "$ref": format!("#/$defs/d{}", n - 1) }))).collect();
        let start = json!({ "$ref": format!("#/$defs/d{}", links - 1) });
        definitions.insert("d0".into(), json!({ "type": "object", "properties": { "a": start } }));
        json!({ "enforceSchema": true, "schema": { "$defs": definitions, "$ref": start["$ref"] } })
    };
    server.put("/webhooks/events/a.b", chain(500)).await.invalid("invalid_schema", json!(["schema"]));
    server.put("/webhooks/events/a.b", chain(499)).await.data(200);
    server.publish_as("a.b", &format!("{}{{}}{}", r#"{"a":"#.repeat(99), "}".repeat(99))).await;
}

#[tokio::test]
async fn a_module_can_be_cleared_from_the_page_and_the_api() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    owner.post("/ajustes/catalogo/novo", &[("type", "order.paid"), ("module", "")]).await;
    assert_eq!(server.get("/webhooks/events/order.paid").await.data(200)["module"], "ORDER");

    owner.post("/ajustes/catalogo/tipos/order.paid/editar", &[("module", " ")]).await;
    assert_eq!(server.get("/webhooks/events/order.paid").await.data(200)["module"], "");
    assert!(owner.get("/ajustes/catalogo").await.text.contains("<h2>Sem módulo</h2>"));

    let path = "/webhooks/events/crm.deal.won";
    assert_eq!(server.put(path, json!({ "description": "Ganhou" })).await.data(200)["module"], "CRM");
    assert_eq!(server.put(path, json!({ "module": null })).await.data(200)["module"], "");
    assert!(!server.get("/me").await.data(200)["modules"].as_array().unwrap().contains(&json!("")));
}

#[tokio::test]
async fn a_module_typed_as_a_page_shows_it_or_without_its_accents_is_the_same_group() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let module_of = async |name: &str, typed: &str| {
        server.put(&format!("/webhooks/events/{name}"), json!({ "module": typed })).await.data(200)["module"].take()
    };
    let headings = async |language: &str| -> Vec<String> {
        let request = owner.request(Method::GET, "/ajustes/catalogo").header("Accept-Language", language);
        let page = owner.send(request).await.text;
        let heading = regex::Regex::new("<h2>([^<]+)</h2>").unwrap();
        heading.captures_iter(&page).map(|found| found[1].to_owned()).collect()
    };
    let shown = [headings("pt-BR").await, headings("en").await].concat();
    assert!(shown.contains(&"Comunicação".to_owned()) && shown.contains(&"Platform".to_owned()), "{shown:?}");
    for heading in shown {
        module_of("order.paid", &heading).await;
        assert_eq!(headings("pt-BR").await.len(), 5, "{heading} made a group of its own");
    }

    assert_eq!(module_of("order.paid", "logistica").await, "LOGISTICA");
    assert_eq!(module_of("order.paid", "Logística").await, "LOGÍSTICA", "alone in it, a type can respell it");
    assert_eq!(module_of("order.sent", "logistica").await, "LOGÍSTICA");
    server.publish_as("logistica.late", "{}").await;
    assert_eq!(server.get("/webhooks/events/logistica.late").await.data(200)["module"], "LOGÍSTICA");
}

#[tokio::test]
async fn tidying_keeps_what_was_edited_and_removes_only_what_its_dialog_listed() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let edit = async |name: &str, change| server.put(&format!("/webhooks/events/{name}"), change).await.data(200);
    edit("crm.deal.won", json!({ "schema": { "type": "object" }, "enforceSchema": true })).await;
    edit("crm.deal.lost", json!({ "description": "Perdemos" })).await;
    let endpoint =
        server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["servicedesk.ticket.created"] })).await;
    let tidy = async |dialog: &str| {
        let item = regex::Regex::new(r#"name="item" value="([^"]+)""#).unwrap();
        let listed: Vec<_> = item.captures_iter(dialog).map(|found| ("item", found.get(1).unwrap().as_str())).collect();
        owner.post("/ajustes/catalogo/limpar", &listed).await;
        owner.get("/ajustes/catalogo").await.text
    };
    let dialog = owner.get("/ajustes/catalogo/limpar").await.text;
    assert!(dialog.contains("Remover 16 tipos") && !dialog.contains("crm.deal.won"), "{dialog}");

    // With the dialog open, one that it lists is edited, and one that it does not list falls out of use.
    edit("crm.lead.created", json!({ "enforceSchema": true })).await;
    server.delete(&endpoint.path).await.data(200);
    assert!(tidy(&dialog).await.contains("Ficaram os tipos que alguém usou ou editou"));
    let types = server.get("/webhooks/events").await.data(200);
    let mut names: Vec<_> = types.as_array().unwrap().iter().map(|summary| text(&summary["type"])).collect();
    names.sort_unstable();
    assert_eq!(
        names,
        ["crm.deal.lost", "crm.deal.won", "crm.lead.created", "servicedesk.ticket.created", "steel.ping"]
    );

    let page = tidy(&owner.get("/ajustes/catalogo/limpar").await.text).await;
    assert!(!page.contains("servicedesk.ticket.created") && !page.contains("Remover tipos iniciais"));
}
