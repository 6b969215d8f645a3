//! The time of each operation in `operations.txt`, through the API, its page and the CLI, as the log grows.

use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::cli::steel;
use crate::history::{History, id_in};
use crate::load::{self, Load};
use crate::median;
use crate::subject::Connection;
use crate::support::process::{EMAIL, PASSWORD};

/// Where the pages of the workspace that `Process::init` makes are.
const WORKSPACE: &str = "/w/acme-ltda";
const ROUNDS: usize = 7;
const INTERFACES: [&str; 3] = ["API", "page", "CLI"];

struct User<'a> {
    history: &'a History,
    connection: Connection,
    form_token: String,
}

pub async fn run(sizes: &[usize]) {
    let lines = include_str!("operations.txt").lines().filter(|line| !line.starts_with('#'));
    let operations: Vec<Vec<_>> = lines.map(|line| line.split('|').map(str::trim).collect()).collect();
    let history = History::begin().await;
    let mut rows = vec![Vec::new(); operations.len()];
    for &size in sizes {
        history.grow_to(size).await;
        let mut user = User::log_in(&history).await;
        for interface in 0..INTERFACES.len() {
            let mut times = vec![Vec::new(); operations.len()];
            for _ in 0..ROUNDS {
                for (operation, times) in operations.iter().zip(&mut times) {
                    times.extend(user.time(INTERFACES[interface], operation[interface + 1]).await);
                }
                history.until_settled().await;
            }
            for (row, times) in rows.iter_mut().zip(times) {
                row.push(if times.is_empty() { None } else { Some(median(times)) });
            }
        }
        let rate =
            load::delivery_rate(&history.subject, &history.sink, Load { events: 50_000, ..Load::FLAT_OUT }).await;
        println!("\nwith {size} deliveries stored, one endpoint gets {rate:.0} a second");
        println!("  a first load of the list of webhooks transfers {} KB", user.first_load().await / 1_000);
    }

    let heads = sizes.iter().cartesian_product(INTERFACES).map(|(size, name)| format!("{name} {}k", size / 1_000));
    println!("\n{:<32}{}", "median ms, worst first", heads.map(|head| format!("{head:>12}")).join(""));
    let worst = |row: &[Option<f64>]| row.iter().flatten().copied().fold(0.0, f64::max);
    for (operation, row) in operations.iter().zip(rows).sorted_by(|a, b| worst(&b.1).total_cmp(&worst(&a.1))) {
        let cells = row.iter().map(|time| time.map_or(format!("{:>12}", "-"), |time| format!("{time:>12.1}")));
        println!("  {:<30}{}", operation[0], cells.format(""));
    }
}

fn between(text: &str, start: &str, end: char) -> String {
    text.split_once(start).unwrap().1.split(end).next().unwrap().to_owned()
}

impl<'a> User<'a> {
    async fn log_in(history: &'a History) -> Self {
        let mut connection = Connection::open(&history.subject).await;
        let (head, _) = connection.send("POST", "/entrar", &format!("email={EMAIL}&password={PASSWORD}")).await;
        connection.headers += &format!("Cookie: steel_session={}\r\n", between(&head, "steel_session=", ';'));
        let (_, page) = connection.send("GET", &format!("{WORKSPACE}/conta/senha"), "").await;
        let form_token = between(&page, r#"name="csrf" value=""#, '"');
        Self { history, connection, form_token }
    }

    /// In milliseconds; `None` for an interface that does not have it.
    async fn time(&mut self, interface: &str, line: &str) -> Option<f64> {
        if line.is_empty() {
            return None;
        }
        let line = self.fill_in(line).await;
        let hidden_fields = format!("csrf={}&once={}", self.form_token, rand::random::<u64>());
        let started = Instant::now();
        if interface == "CLI" {
            // The receivers run on this thread, so it must not block.
            let status = tokio::process::Command::from(steel(&self.history.subject, &line)).status().await;
            assert!(status.unwrap().success(), "{line}");
        } else {
            let (method, rest) = line.split_once(' ').unwrap_or(("GET", &line));
            let (path, body) = match (interface, rest.split_once(' ').unwrap_or((rest, ""))) {
                ("API", (path, body)) => (format!("/api/v1{path}"), body.to_owned()),
                (_, (path, _)) if method == "GET" => (format!("{WORKSPACE}{path}"), String::new()),
                (_, (path, body)) => (format!("{WORKSPACE}{path}"), format!("{body}&{hidden_fields}")),
            };
            let (head, _) = self.connection.send(method, &path, &body).await;
            let form_was_taken = method == "POST" && head.starts_with("HTTP/1.1 303") && !head.contains("/entrar");
            assert!(head.starts_with("HTTP/1.1 20") || form_was_taken, "{line}: {head}");
        }
        Some(started.elapsed().as_secs_f64() * 1e3)
    }

    async fn fill_in(&mut self, line: &str) -> String {
        let History { healthy, failing, rare_event, receivers, .. } = self.history;
        let today = (jiff::Timestamp::now() - Duration::from_secs(86_400)).strftime("%FT%R").to_string();
        let known = [
            ("@ok", healthy),
            ("@bad", failing),
            ("@old", rare_event),
            ("@url", &receivers[0].url),
            ("@today", &today),
            ("@yesterday", &today.replace('T', "&sinceTime=")),
        ];
        let mut line = known.iter().fold(line.to_owned(), |line, (name, value)| line.replace(name, value));
        for (name, prefix, method, path, body) in [
            ("@new", "ep_", "GET", "/webhooks/endpoints", ""),
            ("@dead", "dlv_", "GET", "/webhooks/deliveries?status=FAILED&eventType=sale.t1&limit=1", ""),
            ("@fresh", "evt_", "POST", "/events", r#"{"type":"log.one","data":{}}"#),
        ] {
            if line.contains(name) {
                line = line.replace(name, &id_in(&self.connection.api(method, path, body).await, prefix));
            }
        }
        if line.contains("@counted") {
            let dialog = format!("{WORKSPACE}/ajustes/webhooks/{failing}/recuperar");
            let (_, page) = self.connection.send("GET", &dialog, "").await;
            line = line.replace("@counted", &between(&page, r#"name="counted" value=""#, '"'));
        }
        line
    }

    async fn first_load(&self) -> usize {
        let mut bytes = self.connection.transferred(&format!("{WORKSPACE}/ajustes/webhooks")).await;
        bytes += self.connection.transferred("/static/htmx.js").await;
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/static")).unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                bytes += self.connection.transferred(&format!("/static/{}", entry.file_name().display())).await;
            }
        }
        bytes
    }
}
