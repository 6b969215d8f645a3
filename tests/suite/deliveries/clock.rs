//! A clock that is set back.

use nix::sys::signal::Signal;

use crate::support::process::Process;
use crate::support::{Recorder, Server, eventually, json};

const THREE_HOURS: i64 = 3 * 3_600;

fn with_a_clock_to_set(settings: &[(&str, &str)]) -> Server {
    let mut process = Process::new(settings);
    process.advance_clock(0);
    Server::of(process)
}

#[tokio::test]
#[ignore = "needs faketime"]
async fn retries_healing_and_alerts_go_on_after_the_clock_is_set_back() {
    for is_stopped_meanwhile in [false, true] {
        let mut server = with_a_clock_to_set(&[
            ("STEEL_RETRY_SCHEDULE", "1s"),
            ("STEEL_PROBE_INTERVAL", "300ms"),
            ("STEEL_ALERT_AFTER", "1s"),
        ]);
        let receiver = Recorder::answering(503).await;
        server.endpoint(&receiver.url).await;
        server.endpoint_having(&receiver.url, json!({ "ordered": true })).await;
        server.publish().await;
        server.until("SELECT min(attempts) >= 1 FROM deliveries").await;

        if is_stopped_meanwhile {
            server.process.end(Signal::SIGTERM);
        }
        server.process.advance_clock(-THREE_HOURS);
        if is_stopped_meanwhile {
            server.process.start();
        }
        server.until("EXISTS (SELECT 1 FROM owed_deliveries) AND (SELECT count(*) = 2 FROM alerts)").await;
        server.publish_many(3).await;
        server.process.advance_clock(-2 * THREE_HOURS);
        receiver.answer(204);
        server.until_all_have_succeeded().await;
        server.until("SELECT count(*) = 4 FROM alerts").await;
        assert_eq!(server.alerts(), ["failing", "failing", "back", "back"]);
        assert!(server.process.log().contains("the clock was set back"));
        server.process.end(Signal::SIGTERM);
    }
}

#[tokio::test]
#[ignore = "needs faketime"]
async fn backups_go_on_and_the_newest_is_kept_after_the_clock_is_set_back() {
    let mut server = with_a_clock_to_set(&[("STEEL_BACKUP_INTERVAL", "300ms"), ("STEEL_BACKUP_KEEP", "1")]);
    let taken = |log: String| -> Vec<String> {
        log.lines().filter_map(|line| Some(line.split_once("backed up to ")?.1.to_owned())).collect()
    };
    let first = eventually(async || taken(server.process.log()).pop()).await;
    server.process.advance_clock(-THREE_HOURS);
    eventually(async || {
        let newest = taken(server.process.log()).pop().filter(|newest| *newest < first)?;
        std::fs::exists(newest).unwrap().then_some(())
    })
    .await;
    server.process.end(Signal::SIGTERM);
}

#[tokio::test]
async fn keys_that_are_ahead_of_the_clock_are_not_given_out_twice() {
    let mut server = Server::start();
    let next_year = "(unixepoch() + 365 * 86400) * 1000000";
    let alert = format!(
        "INSERT INTO alerts (id, workspace, kind, label, count, at, created_at)
         SELECT {next_year}, id, 'test', '', 0, 0, 0 FROM workspaces"
    );
    server.database().execute_batch(&alert).unwrap();
    server.process.kill_and_restart();

    // The server and a shell command take turns at the audit log.
    for _ in 0..3 {
        server.endpoint("http://127.0.0.1:1/").await;
        server.process.says(&["admin", "token", "--email", "dona@example.com"], true);
    }
    let sql = "SELECT action FROM audit_entries WHERE id > (SELECT id FROM alerts) ORDER BY id";
    assert_eq!(server.column::<String>(sql), ["endpoint.created", "token.created"].repeat(3));
}
