//! Logging in from a terminal, and saved profiles.

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;

use crate::support::api::Api;
use crate::support::person::{Person, find};
use crate::support::process::EMAIL;
use crate::support::program::Program;
use crate::support::{Recorder, Server, json, text};

#[tokio::test]
async fn a_login_is_approved_in_the_browser_saved_privately_and_sent_to_no_other_server() {
    let server = Server::start();
    let other = Recorder::answering(200).await;
    let run = async |line: &str| server.run(&format!("unset STEEL_URL STEEL_TOKEN; {line}")).await;
    let mut login = Program::start(&mut server.shell("exec steel login --url $STEEL_URL/ --no-browser"));
    let link = find(r"(http\S+)", &login.says("/device?code=").await);
    let owner = Person::owner(&server.origin).await;
    let code = find("code=(.*)", &link);
    assert!(owner.get(&link).await.text.contains("steel CLI"));
    owner
        .post("/device", &[("code", &format!(" {} ", code.to_lowercase().replace('-', " "))), ("kind", "write")])
        .await;
    assert!(!login.ended().await.json().to_string().contains("stl_pat_"));

    let file = server.process.root.path().join("config/profiles.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let saved = server.with_token(&find(r"(stl_pat_\w+)", &std::fs::read_to_string(&file).unwrap()));
    assert_eq!(run("steel whoami").await.json()["scopes"], json!(["api:read", "api:write"]));

    run(&format!("STEEL_URL={} steel whoami", other.url)).await.error(3, "NOT_LOGGED_IN");
    run(&format!("steel profile add default --url {}", other.url)).await.error(1, "PROFILE_EXISTS");
    run(&format!("steel profile add other --url {} && steel profile use other", other.url)).await;
    run("steel whoami").await.error(3, "NOT_LOGGED_IN");
    assert_eq!(other.count(), 0);
    server.run("steel logout").await.error(2, "USAGE");

    let mut again =
        Program::start(&mut server.shell(&format!("STEEL_URL={} exec steel login --profile default", other.url)));
    owner.post("/device", &[("code", &find(r"code=(\S+)", &again.says("code=").await)), ("kind", "read")]).await;
    again.ended().await.json();
    saved.get("/me").await.refused(401, "UNAUTHORIZED");
    let saved = server.with_token(&find(r"(stl_pat_\w+)", &std::fs::read_to_string(&file).unwrap()));

    run("STEEL_PROFILE=default steel whoami").await.json();
    run("steel logout --profile default").await.json();
    saved.get("/me").await.refused(401, "UNAUTHORIZED");
    assert!(!std::fs::read_to_string(&file).unwrap().contains("stl_pat_"));

    let mut abandoned = Program::start(&mut server.shell("exec steel login"));
    abandoned.says("/device").await;
    abandoned.signal(Signal::SIGINT);
    abandoned.ended().await.error(130, "CANCELLED");
}

#[tokio::test]
async fn a_device_code_is_pending_then_denied_or_used_once_and_asking_and_guessing_are_throttled() {
    let server = Server::start();
    let nobody = Api::new(server.origin.clone(), None);
    let owner = Person::owner(&server.origin).await;
    let ask = async || nobody.post("/auth/device", "").await;
    let poll = async |codes: &serde_json::Value| {
        nobody.post("/auth/device/token", json!({ "deviceCode": codes["deviceCode"] })).await
    };

    let denied = ask().await.data(200);
    let approved = ask().await.data(200);
    poll(&denied).await.refused(428, "AUTHORIZATION_PENDING");
    assert_eq!(poll(&denied).await.refused(429, "SLOW_DOWN").header("retry-after"), "2");
    owner.post("/device", &[("code", text(&denied["userCode"])), ("kind", "write"), ("deny", "true")]).await;
    assert_eq!(owner.post("/device", &[("code", text(&denied["userCode"])), ("kind", "write")]).await.status, 422);
    poll(&denied).await.refused(403, "ACCESS_DENIED");

    owner.post("/device", &[("code", text(&approved["userCode"])), ("kind", "read")]).await;
    assert_eq!(poll(&approved).await.data(200)["scopes"], json!(["api:read"]));
    poll(&approved).await.refused(410, "EXPIRED_TOKEN");

    let mut statuses = Vec::new();
    for _ in 0..30 {
        statuses = vec![ask().await.status, owner.get("/device?code=BBBB-BBBB").await.status];
    }
    assert_eq!(statuses, [429, 429]);
}

#[tokio::test]
async fn an_approval_does_not_outlive_a_password_reset() {
    let server = Server::start();
    let nobody = Api::new(server.origin.clone(), None);
    let owner = Person::owner(&server.origin).await;
    let codes = nobody.post("/auth/device", "").await.data(200);
    owner.post("/device", &[("code", text(&codes["userCode"])), ("kind", "write")]).await;
    server.process.run(&["admin", "reset-password", "--email", EMAIL, "--password-stdin"], b"a new password");
    nobody.post("/auth/device/token", json!({ "deviceCode": codes["deviceCode"] })).await.refused(403, "ACCESS_DENIED");
}
