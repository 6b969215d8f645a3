//! Stored data opens in later versions, and there is a way back.

use std::fs;

use nix::sys::signal::Signal;
use steel_webhooks::store::files::folder::Folder;
use steel_webhooks::store::{self, MIGRATIONS, OpenError};

use crate::support::person::Person;
use crate::support::process::Process;
use crate::support::program::project_file;
use crate::support::{Recorder, Server, Value, json, text};

/// Each has a folder in `tests/fixtures`.
const RELEASED_FORMATS: usize = 1;

#[tokio::test]
async fn a_migration_may_rebuild_a_table_that_others_refer_to_but_not_leave_them_dangling() {
    let mut server = Server::start();
    let owner = Person::owner(&server.origin).await;
    server.process.end(Signal::SIGTERM);
    let folder = Folder::at(&server.process.data_dir(), None);
    let upgrade = |script: &str| store::open_with(&folder, None, &[MIGRATIONS, &[script]].concat());
    assert!(matches!(upgrade("DELETE FROM members"), Err(OpenError::Migration(_))));

    let definition = server.column::<String>("SELECT sql FROM sqlite_schema WHERE name = 'members'").remove(0);
    let rebuild = format!(
        "{}; INSERT INTO rebuilt SELECT * FROM members; DROP TABLE members; ALTER TABLE rebuilt RENAME TO members",
        definition.replacen("members", "rebuilt", 1)
    );
    upgrade(&rebuild).unwrap().store.close().await;
    server.database().pragma_update(None, "user_version", MIGRATIONS.len()).unwrap();
    server.process.start();
    server.get("/me").await.data(200);
    assert!(owner.is_logged_in().await);
}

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
    assert!(MIGRATIONS.len() <= RELEASED_FORMATS + 1, "all changes between two releases make one format");
    for format in 1..=RELEASED_FORMATS {
        let file = |name| project_file(&format!("tests/fixtures/format-{format}/{name}"));
        let mut known: Value = serde_json::from_slice(&fs::read(file("credentials.json")).unwrap()).unwrap();
        let process = Process::new(&[("STEEL_MASTER_KEY_FILE", &file("master.key")), ("STEEL_RETENTION", "36500d")]);
        process.says(&["restore", &file("backup.db")], true);
        let minted = process.says(&["admin", "token", "--email", "dona@example.com"], true);
        known["token"] = serde_json::from_str::<Value>(&minted).unwrap()["token"].take();
        let server = Server::of_existing(process, known.clone());
        let receiver = Recorder::answering(204).await;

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
