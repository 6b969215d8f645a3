//! What is being measured: `steel` or the relay, each a process of its own, and a connection to it.

use std::fs::{self, File};
use std::process::Command;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::sink::SECRET;
use crate::support::children::ProcessTree;
use crate::support::process::{Process, megabytes_of};
use crate::support::receiver::read_message;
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
            connection.endpoint(json!({ "url": url, "events": ["*"], "secret": SECRET })).await;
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

/// Plain bytes on a socket, which leave the cores to what is being measured.
pub struct Connection {
    stream: TcpStream,
    buffer: Vec<u8>,
    /// Sent with every request; each ends in CRLF.
    pub headers: String,
}

impl Connection {
    pub async fn open(subject: &Subject) -> Self {
        let stream = TcpStream::connect(&subject.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self {
            stream,
            buffer: Vec::new(),
            headers: format!("Host: {}\r\nAuthorization: Bearer {}\r\n", subject.address, subject.token),
        }
    }

    /// Returns the head and the body of the answer.
    pub async fn send(&mut self, method: &str, path: &str, body: &str) -> (String, String) {
        let request =
            format!("{method} {path} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{body}", self.headers, body.len());
        self.stream.write_all(request.as_bytes()).await.unwrap();
        read_message(&mut self.stream, &mut self.buffer).await.unwrap()
    }

    /// The bytes on the wire for a browser's request, which takes gzip.
    pub async fn transferred(&self, path: &str) -> usize {
        let mut stream = TcpStream::connect(self.stream.peer_addr().unwrap()).await.unwrap();
        let request =
            format!("GET {path} HTTP/1.1\r\n{}Accept-Encoding: gzip\r\nConnection: close\r\n\r\n", self.headers);
        stream.write_all(request.as_bytes()).await.unwrap();
        stream.read_to_end(&mut Vec::new()).await.unwrap()
    }

    pub async fn api(&mut self, method: &str, path: &str, body: &str) -> String {
        let (head, body) = self.send(method, &format!("/api/v1{path}"), body).await;
        assert!(head.starts_with("HTTP/1.1 20"), "{head}{body}");
        body
    }

    /// Returns its path in the API.
    pub async fn endpoint(&mut self, fields: serde_json::Value) -> String {
        let created: serde_json::Value =
            serde_json::from_str(&self.api("POST", "/webhooks/endpoints", &fields.to_string()).await).unwrap();
        format!("/webhooks/endpoints/{}", created["data"]["endpoint"]["id"].as_str().unwrap())
    }
}
