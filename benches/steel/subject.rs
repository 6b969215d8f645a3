//! What is being measured: `steel` or the relay, each a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::load::Connection;
use crate::sink::SECRET;
use crate::support::process::{Process, megabytes_of};

pub struct Subject {
    pub address: String,
    pub token: String,
    pub process: Process,
    relay: Option<Child>,
}

impl Subject {
    /// With default settings, but for reaching loopback.
    pub async fn steel(urls: &[String]) -> Self {
        Self::of(Process::new(&[]), urls).await
    }

    pub async fn of(mut process: Process, urls: &[String]) -> Self {
        if let Some(other) = std::env::var_os("STEEL_BENCH_BINARY") {
            // The server runs in a folder of its own, where a relative path would not lead to it.
            let other = std::fs::canonicalize(other).expect("STEEL_BENCH_BINARY names no file");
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
        let mut relay = command.stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(relay.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { address, token: String::new(), process, relay: Some(relay) }
    }

    pub fn megabytes(&self, field: &str) -> f64 {
        megabytes_of(self.relay.as_ref().map_or_else(|| self.process.pid(), Child::id), field).unwrap()
    }
}

impl Drop for Subject {
    fn drop(&mut self) {
        if let Some(relay) = &mut self.relay {
            relay.kill().and_then(|()| relay.wait()).unwrap();
        }
    }
}
