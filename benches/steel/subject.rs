//! What is being measured: `steel` or the relay, each a process of its own.

use std::fs::{self, File};
use std::process::Command;

use serde_json::json;

use crate::load::Connection;
use crate::sink::SECRET;
use crate::support::children::ProcessTree;
use crate::support::process::{Process, megabytes_of};
use crate::support::waiting::{DEADLINE, poll_for};

pub struct Subject {
    pub address: String,
    pub token: String,
    pub process: Process,
    relay: Option<ProcessTree>,
}

impl Subject {
    /// With default settings, but for reaching loopback.
    pub async fn steel(urls: &[String]) -> Self {
        Self::of(Process::new(&[]), urls).await
    }

    pub async fn of(mut process: Process, urls: &[String]) -> Self {
        if let Some(other) = std::env::var_os("STEEL_BENCH_BINARY") {
            // The server runs in a folder of its own, where a relative path would not lead to it.
            let other = fs::canonicalize(other).expect("STEEL_BENCH_BINARY names no file");
            process.binary = other.display().to_string();
        }
        let token = process.init()["token"].as_str().unwrap().to_owned();
        process.start();
        let subject = Self { address: process.address.clone(), token, process, relay: None };
        let mut connection = Connection::open(&subject).await;
        for url in urls {
            connection
                .api(
                    "POST",
                    "/webhooks/endpoints",
                    &json!({ "url": url, "events": ["*"], "secret": SECRET }).to_string(),
                )
                .await;
        }
        subject
    }

    pub fn relay(urls: &[String], window: usize) -> Self {
        let process = Process::new(&[]);
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg("relay").arg(process.root.path().join("ca.pem")).arg(window.to_string()).args(urls);
        let output = process.root.path().join("address");
        let relay = ProcessTree::start(command.stdout(File::create(&output).unwrap()));
        let printed = || Some(fs::read_to_string(&output).ok()?.strip_suffix('\n')?.to_owned());
        let address = poll_for(DEADLINE, printed).expect("the relay did not start");
        Self { address, token: String::new(), process, relay: Some(relay) }
    }

    pub fn megabytes(&self, field: &str) -> f64 {
        let pid = self.relay.as_ref().map_or_else(|| self.process.pid(), ProcessTree::pid);
        megabytes_of(pid, field).unwrap()
    }
}
