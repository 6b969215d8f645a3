//! The README's quick start, run as written but for the ports and the path of the binary.

use std::process::Command;

use nix::sys::signal::Signal;

use crate::support::api::Api;
use crate::support::eventually;
use crate::support::person::{Person, find};
use crate::support::process::{BINARY, own_loopback_address};
use crate::support::program::{Program, free_port};

#[tokio::test]
#[ignore = "needs curl, jq and python3"]
async fn the_quick_start_gets_a_signed_event_to_the_receiver() {
    let section =
        include_str!("../../../README.md").split("\n## ").find(|section| section.starts_with("Quick start")).unwrap();
    let blocks: Vec<_> = section.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    let [serve, rest] = blocks[..] else { panic!("expected one block for each of two terminals") };
    let host = own_loopback_address();
    let port = free_port().to_string();
    let script = format!("({serve}) &\nuntil curl -s 127.0.0.1:8080/healthz; do sleep 0.1; done\n{rest}")
        // First, since the binary's own path ends in this.
        .replace("target/debug/steel", BINARY)
        .replace("cargo run --", BINARY)
        .replace("docs/", concat!(env!("CARGO_MANIFEST_DIR"), "/docs/"))
        .replace("127.0.0.1:8080", &format!("{host}:8080"))
        .replace("sleep 2", "until (: </dev/tcp/127.0.0.1/3001) 2>/dev/null; do sleep 0.1; done")
        .replace("3001", &port);

    let folder = tempfile::tempdir().unwrap();

    let mut shell = Command::new("bash");
    shell
        .args(["-ec", &script])
        .current_dir(&folder)
        .env("STEEL_LISTEN", format!("{host}:8080"))
        .env("no_proxy", "*")
        .env("STEEL_ENV_FILE", "/dev/null");
    // The server and the receiver go on in the background until this is dropped.
    let mut terminals = Program::start(&mut shell);
    assert_eq!(terminals.ended().await.code, Some(0));
    terminals.says("verified order.paid evt_").await;
}

#[tokio::test]
async fn the_demo_logs_in_by_link_delivers_for_real_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(BINARY);
    command
        .arg("demo")
        .current_dir(&folder)
        .env("TMPDIR", folder.path())
        .env("STEEL_DATA_DIR", "real")
        .env("STEEL_MASTER_KEY_FILE", "real.key");
    let mut demo = Program::start(&mut command);
    let said = demo.says("listening on").await;

    let origin = find(r"STEEL_URL=(\S+)", &said);
    let visitor = Person::new(&origin);
    let api = Api::new(origin.clone(), Some(&find(r"STEEL_TOKEN=(\S+)", &said)));
    assert_eq!(visitor.get("/demo?token=wrong").await.status, 404);
    visitor.get(&find(r"(http\S+/demo\S+)", &said)).await;
    assert!(visitor.get("/ajustes/webhooks").await.text.contains("3 de 20 endpoints"));
    for status in ["SUCCEEDED", "RETRYING"] {
        eventually(async || {
            api.get(&format!("/webhooks/deliveries?status={status}")).await.text.contains("dlv_").then_some(())
        })
        .await;
    }

    demo.signal(Signal::SIGINT);
    assert_eq!(demo.ended().await.code, Some(0));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn the_demo_goes_on_publishing_after_a_schema_refuses_an_example() {
    let folder = tempfile::tempdir().unwrap();
    let demo = Program::start(Command::new(BINARY).arg("demo").env("TMPDIR", folder.path()));
    let said = demo.says("listening on").await;
    let api = Api::new(find(r"STEEL_URL=(\S+)", &said), Some(&find(r"STEEL_TOKEN=(\S+)", &said)));
    let types = api.get("/webhooks/events").await.data(200);
    let change_all = async |change: &str| {
        for summary in types.as_array().unwrap().iter().filter(|summary| summary["subscribable"] == true) {
            api.put(&format!("/webhooks/events/{}", summary["type"].as_str().unwrap()), change).await.data(200);
        }
    };
    change_all(r#"{"schema":{"required":["missing"]},"example":null,"enforceSchema":true}"#).await;
    let newest = async || api.get("/webhooks/deliveries?limit=1").await.data(200)["items"][0]["id"].take();
    demo.says("was refused").await;
    let before = newest().await;

    change_all(r#"{"enforceSchema":false}"#).await;
    eventually(async || (newest().await != before).then_some(())).await;
}
