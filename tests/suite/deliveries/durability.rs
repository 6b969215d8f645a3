//! Nothing that was accepted is lost.

use std::collections::HashSet;
use std::sync::Arc;

use nix::sys::signal::Signal;
use parking_lot::Mutex;
use reqwest::Method;
use tokio::task::JoinSet;

use crate::support::api::Answer;
use crate::support::process::Process;
use crate::support::waiting::pause_between_calls;
use crate::support::{Action, Recorder, Server, eventually, json, millis, text};

#[tokio::test(flavor = "multi_thread")]
async fn killed_again_and_again_under_load_it_delivers_every_event_that_it_accepted() {
    let mut server = Server::start();
    let receiver = Recorder::doing(Action::status(204).after(5)).await;
    server.endpoint(&receiver.url).await;
    let accepted = Arc::new(Mutex::new(HashSet::new()));
    let mut publishers = JoinSet::new();
    for (api, accepted) in vec![(server.clone(), accepted.clone()); 16] {
        publishers.spawn(async move {
            for _ in 0..20_000 {
                match Answer::try_to(api.request(Method::POST, "/events").body(r#"{"type":"a.b","data":{}}"#)).await {
                    Ok(answer) => drop(accepted.lock().insert(text(&answer.data(202)["event"]["id"]).to_owned())),
                    Err(_) => pause_between_calls().await,
                }
            }
        });
    }
    for _ in 0..6 {
        let before = accepted.lock().len();
        eventually(async || (accepted.lock().len() > before + 150).then_some(())).await;
        server.process.kill_and_restart();
    }
    assert!(publishers.try_join_next().is_none(), "a publisher stopped");
    publishers.shutdown().await;
    server.until_queue_is_empty().await;
    assert_eq!(accepted.lock().difference(&receiver.ids()).count(), 0);
    assert_eq!(server.column::<String>("PRAGMA integrity_check"), ["ok"]);
}

#[tokio::test]
async fn a_waiting_retry_keeps_its_time_across_a_crash() {
    let mut server = Server::with(&[("STEEL_RETRY_SCHEDULE", "3s")]);
    let receiver = Recorder::answering(500).await;
    server.endpoint(&receiver.url).await;
    let event = server.publish().await;
    let due = millis(&server.delivery_when(&event, "RETRYING", 1).await["nextAttemptAt"]);
    receiver.answer(204);
    server.process.kill_and_restart();
    assert!(millis(&server.delivery_when(&event, "SUCCEEDED", 2).await["lastAttemptAt"]) >= due);
}

#[tokio::test]
async fn a_clean_stop_lets_attempts_settle_so_that_a_restart_repeats_nothing() {
    for signal in [Signal::SIGTERM, Signal::SIGINT] {
        let mut server = Server::start();
        let receiver = Recorder::doing(Action::status(204).after(400)).await;
        server.endpoint(&receiver.url).await;
        server.publish_many(600).await;
        receiver.request(1).await;
        // The receiver runs on this thread, and must go on answering while the server stops.
        server.process.signal(signal);
        let status = server.process.ended().await;
        assert!(status.success() && receiver.count() < 600);

        receiver.answer(204);
        server.process.start();
        server.publish_many(100).await;
        server.until_queue_is_empty().await;
        assert_eq!((receiver.count(), receiver.ids().len()), (700, 700));
    }
}

#[tokio::test]
#[ignore = "needs strace"]
async fn a_202_is_sent_only_after_the_commit_is_synced() {
    let mut process = Process::new(&[]);
    // Slow syncs leave an early answer plenty of time to show itself.
    let strace = "strace -f -qq -y -o trace -s 8192 -e trace=fsync,fdatasync,pwrite64,sendto,writev \
                  -e inject=fsync,fdatasync:delay_enter=30ms";
    process.wrapper = strace.split(' ').map(String::from).collect();
    let mut server = Server::of(process);
    for _ in 0..10 {
        server.publish_as("order.paid", r#"{"MARK":1}"#).await;
    }
    server.process.end(Signal::SIGTERM);

    let mut written = false;
    let mut synced = false;
    let mut answers = 0;
    for line in std::fs::read_to_string(server.process.root.path().join("trace")).unwrap().lines() {
        if line.contains("pwrite64(") && line.contains("steel.db-wal") && line.contains("MARK") {
            written = true;
            synced = false;
        } else if line.contains("sync") && !line.contains("pwrite64") && line.contains("= 0") {
            synced = written;
        } else if line.contains("HTTP/1.1 202") {
            assert!(synced, "answer {answers} went out before its sync");
            written = false;
            synced = false;
            answers += 1;
        }
    }
    assert_eq!(answers, 10);
}

#[tokio::test]
#[ignore = "needs strace"]
async fn while_syncs_fail_nothing_is_accepted_or_sent_and_the_health_check_says_so() {
    let mut server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    server.process.end(Signal::SIGTERM);
    server.process.spoil_syncs("error=EIO:when=1..4");
    server.process.start();

    let publish = async || server.post("/events", json!({ "type": "a.b", "data": {} })).await;
    assert_eq!(publish().await.refused(503, "STORAGE_UNAVAILABLE").header("retry-after"), "5");
    Answer::to(server.client.get(format!("{}/healthz", server.origin))).await.refused(503, "STORAGE_UNAVAILABLE");
    let accepted = eventually(async || Some(publish().await).filter(|answer| answer.status == 202)).await.data(202);
    server.until_queue_is_empty().await;
    assert_eq!(receiver.ids(), [text(&accepted["event"]["id"]).to_owned()].into());
}
