//! Metrics, logs and `steel doctor`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use nix::sys::signal::Signal;

use crate::support::api::Answer;
use crate::support::process::Process;
use crate::support::program::{Ended, Program, project_file};
use crate::support::{Recorder, Server, Value, json};

#[tokio::test]
#[ignore = "needs prometheus_client"]
async fn prometheus_reads_the_metrics_with_their_token() {
    let metrics = async |server: &Server, token| {
        Answer::to(server.client.get(format!("{}/metrics", server.origin)).bearer_auth(token)).await
    };
    assert_eq!(metrics(&Server::start(), "").await.status, 404);
    let server = Server::with(&[("STEEL_METRICS_TOKEN", "scrape-me")]);
    let receiver = Recorder::answering(500).await;
    server.endpoint(&receiver.url).await;
    server.delivery_when(&server.publish().await, "RETRYING", 1).await;
    assert_eq!(metrics(&server, "wrong").await.status, 401);

    let mut parser = Command::new(project_file("target/tools/python/bin/python"));
    parser.arg(project_file("tests/tools/parse_metrics.py"));
    let samples = Ended::of(parser, metrics(&server, "scrape-me").await.text.as_bytes()).await.json();
    for name in [
        "events_published_total",
        "attempts_failed_total",
        "attempt_duration_seconds_count",
        "queue_depth",
        "endpoints_failing",
    ] {
        assert_eq!(samples[format!("steel_{name}")], json!(1), "{name} in {samples}");
    }
}

#[tokio::test]
async fn logs_are_json_on_request() {
    let process = Process::new(&[("STEEL_LOG_FORMAT", "json")]);
    process.init();
    let server = Program::start(&mut process.command(&["serve"]));
    let log = server.says("listening on").await;
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["level"].is_string()));
}

#[test]
fn the_doctor_names_each_trouble_and_its_remedy() {
    let mut server = Server::start();
    assert!(server.process.says(&["doctor"], true).contains("Run `steel backup FILE`"));
    server.process.says(&["backup", "backup.db"], true);
    assert!(server.process.says(&["doctor"], true).contains("ok    last backup"));
    assert!(server.process.says(&["doctor", "--min-free-disk", "900TB"], false).contains("publishing is refused"));

    server.process.end(Signal::SIGTERM);
    let folder = server.process.data_dir();
    fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
    fs::remove_file(folder.join("master.key")).unwrap();
    let mut database = fs::read(folder.join("steel.db")).unwrap();
    let end = database.len();
    database[end - 4_096..].fill(0xff);
    fs::write(folder.join("steel.db"), database).unwrap();
    let said = server.process.says(&["doctor"], false);
    assert!(
        ["chmod go=", "reset-master-key", "steel restore --replace"].iter().all(|remedy| said.contains(remedy)),
        "{said}"
    );
}
