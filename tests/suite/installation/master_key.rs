//! Rotating the master key, and losing it.

use std::fs;
use std::process::Command;

use nix::sys::signal::Signal;

use crate::support::children::output_of;
use crate::support::person::{Person, find};
use crate::support::process::BINARY;
use crate::support::{Recorder, Server, json, text};

#[tokio::test]
#[ignore = "needs strace"]
async fn a_rotation_that_is_killed_at_any_sync_leaves_every_secret_readable() {
    let mut server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    for sync in 1.. {
        server.process.end(Signal::SIGTERM);
        let mut strace = Command::new("strace");
        strace.args(["-f", "-o", "/dev/null", "-e", &format!("inject=fsync,fdatasync:signal=KILL:when={sync}")]);
        strace.args([BINARY, "admin", "rotate-master-key", "--data-dir"]).arg(server.process.data_dir());
        let has_finished = output_of(strace.env("STEEL_ENV_FILE", "/dev/null"), b"").status.success();
        server.process.start();
        assert_eq!(text(&server.get(&format!("{}/secret", endpoint.path)).await.data(200)["secret"]), endpoint.secret);
        if has_finished {
            assert!(sync > 2);
            return;
        }
        assert!(sync < 20);
    }
}

#[tokio::test]
async fn the_banner_stays_until_the_owner_has_saved_the_current_key() {
    let mut server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let is_asked = async || owner.get("/ajustes/webhooks").await.text.contains("/ajustes/servidor/chave");
    assert!(is_asked().await);
    owner.post("/ajustes/servidor/chave", &[]).await;
    assert!(!is_asked().await);
    assert!(server.process.says(&["admin", "rotate-master-key"], false).contains("another server is using"));
    server.process.end(Signal::SIGKILL);
    server.process.says(&["admin", "rotate-master-key"], true);
    server.process.start();
    assert!(
        Person::owner(&server.origin).await.get("/ajustes/webhooks").await.text.contains("/ajustes/servidor/chave")
    );
}

#[tokio::test]
async fn with_the_key_lost_all_but_the_secrets_is_kept() {
    let mut server = Server::start();
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "headers": { "X-Key": "secret" } })).await;
    let event = server.publish().await;
    server.delivery_when(&event, "RETRYING", 1).await;
    server.process.end(Signal::SIGTERM);
    let reset = ["admin", "reset-master-key", "--yes"];
    assert!(server.process.says(&reset, false).contains("nothing is lost"));
    fs::remove_file(server.process.data_dir().join("master.key")).unwrap();
    server.process.says(&reset, true);

    server.process.start();
    receiver.answer(204);
    let secret = server.get(&format!("{}/secret", endpoint.path)).await.data(200);
    server.patch(&endpoint.path, json!({ "active": true, "sendMissed": true })).await.data(200);
    let request = receiver.request(2).await;
    assert!(request.is_signed_by(&[text(&secret["secret"])]) && request.body.contains(&event));
}

#[tokio::test]
async fn a_linked_key_file_is_rotated_in_place_and_a_copy_that_opens_only_some_secrets_is_refused() {
    let mut server = Server::start();
    server.process.end(Signal::SIGTERM);
    let link = server.process.data_dir().join("master.key");
    let real = server.process.root.path().join("real.key");
    fs::rename(&link, &real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let old = fs::read(&real).unwrap();
    server.process.says(&["backup", "before.db"], true);
    server.process.says(&["admin", "rotate-master-key"], true);
    assert!(link.is_symlink() && fs::read(&real).unwrap() != old);

    server.process.says(&["restore", "before.db", "--replace"], true);
    server.process.start();
    server.endpoint("http://127.0.0.1:1/").await;
    server.process.end(Signal::SIGTERM);
    fs::write(&real, old).unwrap();
    assert!(server.process.says(&["serve"], false).contains("outdated copy"));
}

#[tokio::test]
async fn a_reset_is_refused_while_the_right_key_is_near_and_leaves_a_copy_in_case_it_turns_up() {
    let mut server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    server.process.end(Signal::SIGTERM);
    let key = server.process.data_dir().join("master.key");
    let reset = ["admin", "reset-master-key", "--yes", "--master-key-file", "data/mastr.key"];
    assert!(server.process.says(&reset, false).contains("master.key is this database's key"));

    let saved = fs::read(&key).unwrap();
    fs::remove_file(&key).unwrap();
    let copy = find(r"(\S+before-key-reset\S+)", &server.process.says(&reset, true));
    fs::write(&key, saved).unwrap();
    server.process.says(&["restore", &copy, "--replace"], true);
    server.process.start();
    assert_eq!(text(&server.get(&format!("{}/secret", endpoint.path)).await.data(200)["secret"]), endpoint.secret);
}
