//! The overview's figures and words agree with the log.

use crate::support::person::Person;
use crate::support::{Recorder, Server};

const FIRST_STEPS: &str = "Três passos";

#[tokio::test]
async fn erasing_the_only_event_does_not_bring_back_the_first_steps() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let owner = Person::owner(&server.origin).await;
    let ping = server.ping(&endpoint).await;
    server.delete(&format!("/events/{}", ping["eventId"].as_str().unwrap())).await.data(200);
    assert!(owner.get("/atividade").await.text.contains(FIRST_STEPS), "a test is no first event");

    let event = server.publish().await;
    server.delete(&format!("/events/{event}")).await.data(200);
    assert!(!owner.get("/atividade").await.text.contains(FIRST_STEPS));
}

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn nor_does_the_expiry_of_every_event() {
    let mut server = Server::with(&[("STEEL_RETENTION", "7d")]);
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    server.process.advance_clock(8 * 86_400);
    server.process.kill_and_restart();
    server.until("SELECT count(*) = 0 FROM events").await;
    assert!(!Person::owner(&server.origin).await.get("/atividade").await.text.contains(FIRST_STEPS));
    server.process.end(nix::sys::signal::Signal::SIGTERM);
}
