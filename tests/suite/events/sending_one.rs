//! An event that went nowhere says why, and can be sent to an endpoint by hand.

use crate::support::api::Answer;
use crate::support::person::Person;
use crate::support::server::{Endpoint, QUICK_RETRIES};
use crate::support::{Action, Recorder, Server, json, text};

async fn send(server: &Server, event: &str, endpoint: &Endpoint) -> Answer {
    server.post(&format!("/events/{event}/send"), json!({ "endpointId": endpoint.id })).await
}

async fn trigger(server: &Server) -> String {
    let triggered = server.post("/webhooks/trigger", json!({ "type": "crm.deal.won" })).await.data(202);
    text(&triggered["event"]["id"]).to_owned()
}

#[tokio::test]
async fn the_list_and_the_page_give_the_real_reason_why_an_event_went_nowhere() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint_with(json!({ "url": receiver.url, "events": ["crm.*"], "filter": "data.total > 1000" })).await;
    let erased = trigger(&server).await;
    server.delete(&format!("/events/{erased}")).await.data(200);
    let cases = [
        (server.publish().await, "Sem assinantes"),
        (server.publish_as("crm.deal.won", r#"{"total":5}"#).await, "Barrado pelo filtro"),
        (trigger(&server).await, "Disparado sem endpoint"),
        (erased, "Sem entregas"),
    ];
    let owner = Person::owner(&server.origin).await;
    for (event, reason) in &cases {
        for path in [format!("/atividade/eventos/{event}"), format!("/atividade/eventos?q={event}")] {
            let page = owner.get(&path).await.text;
            let given: Vec<_> =
                cases.iter().map(|(_, reason)| reason).filter(|reason| page.contains(**reason)).collect();
            assert_eq!(given, [reason], "{path}");
        }
    }
}

#[tokio::test]
async fn the_page_sends_one_event_past_a_filter_once_and_then_stops_offering_it() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "filter": "data.total > 1000" })).await;
    let event = server.publish_as("order.paid", r#"{"total":5}"#).await;
    server.publish_as("order.paid", r#"{"total":6}"#).await;
    let owner = Person::owner(&server.origin).await;
    let page = format!("/atividade/eventos/{event}");
    assert!(owner.get(&page).await.text.contains("Enviar a um endpoint"));
    let form = format!("{page}/enviar");
    assert!(owner.get(&form).await.text.contains(&endpoint.id));

    assert_eq!(owner.post(&form, &[("endpointId", &endpoint.id)]).await.status, 303);
    server.delivery_when(&event, "SUCCEEDED", 1).await;
    let again = owner.post(&form, &[("endpointId", &endpoint.id)]).await;
    assert!(again.status == 422 && again.text.contains("já tem uma entrega deste evento"));
    assert_eq!((server.deliveries("").await.len(), receiver.request(1).await.id()), (1, &*event));
    assert!(!owner.get(&page).await.text.contains("Enviar a um endpoint"));
    assert!(owner.get("/ajustes/auditoria").await.text.contains("Enviou um evento para"));
}

#[tokio::test]
async fn a_published_event_gets_a_series_of_attempts_and_a_trigger_gets_one() {
    for ordered in [false, true] {
        let server = Server::with(&[QUICK_RETRIES]);
        let event = server.publish().await;
        let example = trigger(&server).await;
        let receiver = Recorder::answering(500).await;
        let options = json!({ "url": receiver.url, "events": ["other.*"], "ordered": ordered });
        let endpoint = server.endpoint_with(options).await;

        assert_eq!(send(&server, &example, &endpoint).await.data(202)["test"], true);
        server.delivery_when(&example, "FAILED", 1).await;
        send(&server, &event, &endpoint).await.data(202);
        server.delivery_when(&event, "FAILED", 6).await;
        assert_eq!(receiver.count(), 7);
        assert_eq!(server.column::<i64>("SELECT sum(count) FROM delivery_counts"), [1], "the figures leave tests out");
    }
}

#[tokio::test]
async fn it_survives_a_crash_and_ends_with_an_erasure() {
    let mut server = Server::with(&[("STEEL_RETRY_SCHEDULE", "1h")]);
    let event = server.publish().await;
    let receiver = Recorder::doing(Action::Hang).await;
    let endpoint = server.endpoint(&receiver.url).await;
    send(&server, &event, &endpoint).await.data(202);
    receiver.request(1).await;
    receiver.answer(500);
    server.process.kill_and_restart();
    server.delivery_when(&event, "RETRYING", 1).await;
    server.delete(&format!("/events/{event}")).await.data(200);
    assert_eq!(server.delivery_when(&event, "SKIPPED", 1).await["error"], "discarded");
}

#[tokio::test]
async fn what_cannot_be_sent_is_refused_with_its_reason() {
    let server = Server::start();
    let event = server.publish().await;
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let off = server.endpoint_having(&receiver.url, json!({ "active": false })).await;
    send(&server, &event, &off).await.invalid("endpoint_disabled", json!(["endpointId"]));
    send(&server, &server.publish().await, &endpoint).await.invalid("already_sent", json!(["endpointId"]));
    let ping = server.ping(&off).await;
    send(&server, text(&ping["eventId"]), &endpoint).await.invalid("reserved_event_type", json!([]));
    server.delete(&off.path).await.data(200);
    send(&server, &event, &off).await.refused(404, "WEBHOOK_ENDPOINT_NOT_FOUND");
    server.delete(&format!("/events/{event}")).await.data(200);
    send(&server, &event, &endpoint).await.invalid("erased", json!([]));
}

#[tokio::test]
async fn the_command_sends_an_event_once() {
    let server = Server::start();
    let event = server.publish().await;
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let line = format!("steel events send {event} --endpoint {}", endpoint.id);
    let delivery = server.run(&line).await.json();
    assert_eq!(server.delivery_when(&event, "SUCCEEDED", 1).await["id"], delivery["id"]);
    let refusal = server.run(&line).await.error(1, "VALIDATION_ERROR");
    assert!(text(&refusal["message"]).contains(text(&delivery["id"])));
}
