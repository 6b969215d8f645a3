//! A disk that fills up.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use crate::support::person::Person;
use crate::support::process::Process;
use crate::support::{Recorder, Server, eventually, in_time, json, text};

/// Also returns a path on its file system, which only the server's namespace has mounted.
fn on_a_small_disk(floor: &str) -> (Server, PathBuf) {
    let mut process = Process::new(&[("STEEL_MIN_FREE_DISK", floor)]);
    let script =
        r#"mv data seed && mkdir data && mount -t tmpfs -o size=40m,mode=700 none data && cp seed/* data && exec "$@""#;
    process.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"].map(String::from).into();
    let server = Server::of(process);
    let filler = format!("/proc/{}/root{}/filler", server.process.pid(), server.process.data_dir().display());
    (server, filler.into())
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn no_accepted_event_is_lost_or_repeated_and_service_returns_by_itself() {
    for (floor, leaves_nothing) in [("8MB", false), ("8MB", true), ("0", true)] {
        let (server, filler) = on_a_small_disk(floor);
        let receiver = Recorder::answering(204).await;
        server.endpoint_having(&receiver.url, json!({ "rateLimit": 50 })).await;
        let owner = Person::owner(&server.origin).await;
        let mut accepted = server.publish_many(50).await;
        let size = if leaves_nothing { u64::MAX } else { 15_000_000 };
        io::copy(&mut io::repeat(0).take(size), &mut File::create(&filler).unwrap()).ok();

        let event = json!({ "type": "order.paid", "data": { "text": "x".repeat(200_000) } });
        let refusal = in_time(async {
            loop {
                let answer = server.post("/events", &event).await;
                if answer.status != 202 {
                    return answer;
                }
                accepted.push(text(&answer.json["data"]["event"]["id"]).to_owned());
            }
        })
        .await;
        assert!(refusal.status == 503 && !refusal.header("retry-after").is_empty(), "{refusal:?}");
        assert_eq!(owner.get("/atividade/entregas").await.status, 200);
        if floor != "0" {
            eventually(async || (receiver.count() >= accepted.len()).then_some(())).await;
            eventually(async || owner.get("/ajustes/alertas").await.text.contains("Restam").then_some(())).await;
        }

        fs::remove_file(&filler).unwrap();
        eventually(async || {
            (server.post("/events", json!({ "type": "a.b", "data": {} })).await.status == 202).then_some(())
        })
        .await;
        server.until_queue_is_empty().await;
        assert!(accepted.iter().all(|id| receiver.ids().contains(id)) && receiver.count() == accepted.len() + 1);
    }
}

#[tokio::test]
async fn a_disk_that_fills_again_while_it_is_still_low_alerts_again() {
    let mut server = Server::start();
    let free = fs4::available_space(server.process.data_dir()).unwrap();
    for (floor, troubles) in [(free * 10, 2), (free / 2, 1), (free * 10, 2)] {
        server.process.set("STEEL_MIN_FREE_DISK", &floor.to_string());
        server.process.kill_and_restart();
        server.until(&format!("SELECT count(*) = {troubles} FROM troubles")).await;
    }
    assert_eq!(server.alerts().iter().filter(|kind| *kind == "disk_full").count(), 2);
}
