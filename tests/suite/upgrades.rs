//! Stored data opens in later versions, and there is a way back.

use std::fs;

use nix::sys::signal::Signal;
use steel_webhooks::store::folder::Folder;
use steel_webhooks::store::{self, MIGRATIONS, OpenError};

use crate::support::person::Person;
use crate::support::process::Process;
use crate::support::program::project_file;
use crate::support::{Recorder, Server, Value, json, text};

#[tokio::test]
async fn a_migration_is_all_or_nothing_and_leaves_a_copy_to_go_back_to() {
    let mut server = Server::start();
    let event = server.publish().await;
    let folder = Folder::at(&server.process.data_dir(), None);
    let upgrade = |script| store::open_with(&folder, None, &[MIGRATIONS, &[script]].concat());
    assert!(matches!(upgrade("DELETE FROM events"), Err(OpenError::OlderServer(_))));
    server.process.end(Signal::SIGTERM);

    assert!(matches!(upgrade("DELETE FROM events; SELECT no_such_function()"), Err(OpenError::Migration(_))));
    assert_eq!(server.column::<u32>("SELECT count(*) FROM events"), [1]);
    upgrade("DELETE FROM events").unwrap().store.close().await;
    assert!(server.process.says(&["serve"], false).contains("newer version"));

    let copy = format!("data/backups/before-format-{}.db", MIGRATIONS.len() + 1);
    server.process.says(&["restore", &copy, "--replace"], true);
    server.process.says(&["admin", "resume"], true);
    server.process.start();
    server.get(&format!("/events/{event}")).await.data(200);
}

/// Each folder has a backup with one delivery queued for a port where nothing listens, its key, and its credentials.
#[tokio::test]
async fn a_backup_of_every_format_restores_and_delivers() {
    for format in 1..=MIGRATIONS.len() {
        let file = |name| project_file(&format!("tests/fixtures/format-{format}/{name}"));
        let mut known: Value = serde_json::from_slice(&fs::read(file("credentials.json")).unwrap()).unwrap();
        let process = Process::new(&[("STEEL_MASTER_KEY_FILE", &file("master.key")), ("STEEL_RETENTION", "36500d")]);
        process.says(&["restore", &file("backup.db")], true);
        let minted = process.says(&["admin", "token", "--email", "dona@example.com"], true);
        known["token"] = serde_json::from_str::<Value>(&minted).unwrap()["token"].take();
        let (server, receiver) = (Server::of_existing(process, known.clone()), Recorder::answering(204).await);

        let path = format!("/webhooks/endpoints/{}", text(&known["endpointId"]));
        server.patch(&path, json!({ "url": receiver.url })).await.data(200);
        server.process.says(&["admin", "resume"], true);
        let request = receiver.request(1).await;
        assert!(request.is_signed_by(&[text(&known["secret"])]) && request.body.contains(r#""data":{"total":10.50}"#));
        assert!(Person::owner(&server.origin).await.is_logged_in().await);
        server
            .with_token(text(&known["publishKey"]))
            .post("/events", json!({ "type": "a.b", "data": {} }))
            .await
            .data(202);
    }
}
