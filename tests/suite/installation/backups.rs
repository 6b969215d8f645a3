//! Backing up and restoring.

use std::fs;
use std::os::unix::fs::symlink;

use itertools::Itertools;
use nix::sys::signal::Signal;

use crate::support::person::Person;
use crate::support::process::Process;
use crate::support::{Recorder, Server, eventually, text};

fn backup_of(server: &Server) -> String {
    let file = server.process.root.path().join("backup.db").to_str().unwrap().to_owned();
    server.process.says(&["backup", &file], true);
    file
}

fn elsewhere(server: &Server) -> Process {
    Process::new(&[("STEEL_MASTER_KEY_FILE", server.process.data_dir().join("master.key").to_str().unwrap())])
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_taken_under_load_restores_on_hold_and_then_delivers_with_the_same_secret() {
    for rotates_the_key in [false, true] {
        let mut server = Server::with(&[("STEEL_RETRY_SCHEDULE", "2s,2s,2s,2s,2s,2s,2s,2s,2s,2s")]);
        let receiver = Recorder::answering(500).await;
        let endpoint = server.endpoint(&receiver.url).await;
        let queued = server.publish_many(200).await;
        let key = server.with_token(text(&server.credentials["publishKey"]));
        let load = tokio::spawn(async move {
            loop {
                key.post("/events", r#"{"type":"order.paid","data":{}}"#).await.data(202);
            }
        });
        let file = backup_of(&server);
        load.abort();
        assert!(load.await.unwrap_err().is_cancelled());
        server.process.end(Signal::SIGTERM);
        if rotates_the_key {
            server.process.says(&["admin", "rotate-master-key"], true);
        }

        let drill = elsewhere(&server);
        let before = receiver.count();
        receiver.answer(204);
        drill.says(&["restore", &file], true);
        let restored = Server::of_existing(drill, server.credentials.clone());
        restored.publish().await;
        restored.post(&format!("{}/test", endpoint.path), "").await.refused(422, "VALIDATION_ERROR");
        let owner = Person::owner(&restored.origin).await;
        assert!(owner.get("/ajustes/webhooks").await.text.contains("/ajustes/servidor/retomar"));
        assert_eq!(receiver.count(), before);

        if rotates_the_key {
            restored.process.says(&["admin", "resume"], true);
        } else {
            owner.post("/ajustes/servidor/retomar", &[]).await;
        }
        restored.until_queue_is_empty().await;
        let sent = receiver.requests().split_off(before);
        assert!(sent.iter().all(|request| request.is_signed_by(&[&endpoint.secret])));
        assert!(queued.iter().all(|id| sent.iter().any(|request| request.header("Steel-Webhook-Id") == Some(id))));
    }
}

#[tokio::test]
async fn a_damaged_backup_or_a_wrong_key_is_refused_and_changes_nothing() {
    let server = Server::start();
    let mut other = Server::start();
    server.publish_many(100).await;
    let file = backup_of(&server);
    let drill = elsewhere(&server);
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&whole[..whole.len() / 2], &whole[..whole.len() - 8_192], &flipped, b"", b"hello"] {
        fs::write(drill.root.path().join("damaged.db"), damaged).unwrap();
        assert!(drill.says(&["restore", "damaged.db"], false).contains("cannot restore") && !drill.data_dir().exists());
    }

    other.process.end(Signal::SIGTERM);
    let database = || fs::read(other.process.data_dir().join("steel.db")).unwrap();
    let before = database();
    assert!(other.process.says(&["restore", &file, "--replace"], false).contains("is not the master key"));
    assert!(database() == before);
    assert!(server.process.says(&["restore", &file, "--replace"], false).contains("another server is using"));
    drill.says(&["restore", &file], true);
    assert!(drill.says(&["restore", &file], false).contains("--replace"));
}

#[tokio::test]
async fn daily_backups_are_few_and_a_failing_copy_alerts() {
    let command = r#"cp "$1" away.db && test ! -e broken"#;
    let server = Server::with(&[
        ("STEEL_BACKUP_INTERVAL", "200ms"),
        ("STEEL_BACKUP_KEEP", "2"),
        ("STEEL_BACKUP_COMMAND", command),
    ]);
    let daily = || fs::read_dir(server.process.data_dir().join("backups")).unwrap().count();
    eventually(async || (server.process.log().matches("backed up to").count() >= 5 && daily() == 2).then_some(()))
        .await;
    assert!(server.alerts().is_empty() && server.process.root.path().join("away.db").exists());
    fs::write(server.process.root.path().join("broken"), "").unwrap();
    server.until("SELECT count(*) = 1 FROM alerts WHERE kind LIKE '%backup%'").await;
}

#[tokio::test]
async fn a_backup_replaces_nothing_but_a_backup_and_follows_no_link() {
    let server = Server::start();
    let root = server.process.root.path();
    let data = server.process.data_dir();
    fs::write(root.join("empty"), "").unwrap();
    symlink("empty", root.join("link")).unwrap();
    for taken in ["link", "ca.pem", "data/steel.lock", "data/steel.db", "data/steel.db-wal", "data"] {
        assert!(server.process.says(&["backup", taken], false).contains("not a backup"), "{taken}");
    }
    symlink(root.join("planted"), data.join("last-backup")).unwrap();
    for _ in 0..2 {
        server.process.says(&["backup", "empty"], true);
    }
    assert!(!root.join("planted").exists());
}

#[tokio::test]
async fn a_backup_whose_key_is_lost_restores_without_its_secrets_or_sessions() {
    let server = Server::start();
    let event = server.publish().await;
    let drill = Process::new(&[]);
    Person::owner(&server.origin).await;
    let file = backup_of(&server);
    assert!(drill.says(&["restore", &file], false).contains("--without-key"));
    drill.says(&["restore", &file, "--without-key"], true);
    drill.says(&["admin", "reset-master-key", "--yes"], true);
    let restored = Server::of_existing(drill, server.credentials.clone());
    restored.get(&format!("/events/{event}")).await.data(200);
    assert_eq!(restored.column::<u32>("SELECT count(*) FROM sessions"), [0]);
}

#[tokio::test]
async fn older_backups_are_not_given_up_for_room_that_would_not_be_enough() {
    let mut server = Server::start();
    let backups = server.process.data_dir().join("backups");
    fs::create_dir(&backups).unwrap();
    for day in 1..=3 {
        server.process.says(&["backup", &format!("data/backups/daily-{day}.db")], true);
    }
    server.process.set("STEEL_MIN_FREE_DISK", "1000TB");
    server.process.set("STEEL_BACKUP_INTERVAL", "100ms");
    server.process.kill_and_restart();
    server.until("SELECT count(*) = 1 FROM alerts WHERE kind LIKE '%backup%'").await;
    assert_eq!(fs::read_dir(backups).unwrap().count(), 3);
}

#[tokio::test]
async fn a_failing_copy_is_tried_again_with_the_same_backup() {
    let server =
        Server::with(&[("STEEL_BACKUP_INTERVAL", "2s"), ("STEEL_BACKUP_COMMAND", r#"echo "$1" >>tried; false"#)]);
    let tried = || fs::read_to_string(server.process.root.path().join("tried")).unwrap_or_default();
    eventually(async || (!tried().lines().all_unique()).then_some(())).await;
}

fn copying_away_with_pidfd_open(fault: &str) -> Server {
    let mut process = Process::new(&[("STEEL_BACKUP_INTERVAL", "200ms"), ("STEEL_BACKUP_COMMAND", "echo >>copied")]);
    process.spoil("pidfd_open", fault);
    Server::of(process)
}

#[tokio::test]
#[ignore = "needs strace"]
async fn backups_go_on_when_the_unit_refuses_a_system_call_that_systemd_does_not_know() {
    let server = copying_away_with_pidfd_open("error=EPERM");
    assert!(server.process.says(&["service", "install", "--print"], true).contains("\nSystemCallErrorNumber=EPERM\n"));
    let copies = || fs::read_to_string(server.process.root.path().join("copied")).unwrap_or_default().len();
    eventually(async || (copies() >= 3).then_some(())).await;
    assert_eq!(server.health().await.status, 200);
    assert!(server.alerts().is_empty());
}

#[tokio::test]
#[ignore = "needs strace"]
async fn the_health_check_fails_once_the_background_jobs_have_stopped() {
    let server = copying_away_with_pidfd_open("delay_enter=100s");
    let answer = eventually(async || Some(server.health().await).filter(|answer| answer.status != 200)).await;
    assert!(answer.refused(503, "OVERLOADED").message().contains("backups"));
}

#[tokio::test]
async fn a_folder_that_has_lost_its_database_does_not_become_a_blank_installation() {
    for is_emptied in [true, false] {
        let mut server = Server::with(&[("STEEL_MASTER_KEY_FILE", "elsewhere.key")]);
        let event = server.publish().await;
        let file = backup_of(&server);
        server.process.end(Signal::SIGKILL);
        let database = server.process.data_dir().join("steel.db");
        fs::remove_file(&database).unwrap();
        if is_emptied {
            fs::write(&database, "").unwrap();
        }

        for command in [&["backup", &file][..], &["admin", "setup-link"], &["doctor"], &["serve"]] {
            let said = server.process.says(command, false);
            assert!(said.contains("steel restore") && said.contains("afresh"), "{said}");
        }
        assert!(server.process.data_dir().join("steel.db-wal").exists());
        server.process.says(&["restore", &file, "--replace"], true);
        server.process.start();
        server.get(&format!("/events/{event}")).await.data(200);
    }
}

#[tokio::test]
async fn rotation_leaves_the_backups_of_another_installation_alone() {
    let other = Server::start();
    let mut server = Server::with(&[("STEEL_BACKUP_KEEP", "1")]);
    let backups = server.process.data_dir().join("backups");
    fs::create_dir(&backups).unwrap();
    let foreign = backups.join("daily-2020-01-01T000000.000Z.db");
    fs::copy(backup_of(&other), &foreign).unwrap();
    server.process.set("STEEL_BACKUP_INTERVAL", "100ms");
    server.process.kill_and_restart();

    let files = || fs::read_dir(&backups).unwrap().count();
    eventually(async || (server.process.log().matches("backed up to").count() >= 3 && files() <= 2).then_some(()))
        .await;
    assert!(foreign.exists());
}
