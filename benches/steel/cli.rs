//! `publish --file` against the batch API that it uses.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::load::{self};
use crate::median;
use crate::subject::{Connection, Subject};
use crate::support::children::ProcessTree;
use crate::support::process::megabytes_of;

pub fn steel(subject: &Subject, line: &str) -> Command {
    let mut command = subject.process.command(&line.split(' ').collect::<Vec<_>>());
    command.env("STEEL_URL", &subject.address).env("STEEL_TOKEN", &subject.token).stdout(Stdio::null());
    command
}

pub async fn run() {
    println!("\n{:<24}{:>14}{:>14}{:>10}{:>10}", "publish --file", "CLI events/s", "API events/s", "ratio", "peak MB");
    for (events, bytes, rounds) in [(10_000, 1_000, 9), (1_000_000, 200, 3)] {
        let filler = load::filler(bytes);
        let lines: Vec<_> = (0..events)
            .map(|number| format!(r#"{{"type":"order.paid","data":{{"number":{number},{filler}}}}}"#))
            .collect();
        let mut cli = Vec::new();
        let mut api = Vec::new();
        let mut peak = 0.0_f64;
        for _ in 0..rounds {
            api.push(events as f64 / through_the_api(&lines).await.as_secs_f64());
            let (time, megabytes) = through_the_cli(&lines).await;
            cli.push(events as f64 / time.as_secs_f64());
            peak = peak.max(megabytes);
        }
        let cli = median(cli);
        let api = median(api);
        println!(
            "  {:<22}{cli:>14.0}{api:>14.0}{:>9.0}%{peak:>10.1}",
            format!("{events} of {bytes} B"),
            100.0 * cli / api
        );
    }
}

/// One batch at a time, each made beforehand.
async fn through_the_api(lines: &[String]) -> Duration {
    let subject = Subject::steel(&[]).await;
    let batches: Vec<_> = lines.chunks(1_000).map(|events| format!(r#"{{"events":[{}]}}"#, events.join(","))).collect();
    let mut connection = Connection::open(&subject).await;
    let started = Instant::now();
    for batch in &batches {
        connection.api("POST", "/events/batch", batch).await;
    }
    started.elapsed()
}

async fn through_the_cli(lines: &[String]) -> (Duration, f64) {
    let subject = Subject::steel(&[]).await;
    let mut file = BufWriter::new(File::create(subject.process.root.path().join("events")).unwrap());
    for line in lines {
        writeln!(file, "{line}").unwrap();
    }
    file.into_inner().unwrap().sync_all().unwrap();

    let started = Instant::now();
    let mut publisher = ProcessTree::start(&mut steel(&subject, "publish --file events"));
    let pid = publisher.pid();
    let sampler = std::thread::spawn(move || {
        let mut peak = 0.0;
        while let Some(megabytes) = megabytes_of(pid, "VmHWM") {
            peak = megabytes;
            std::thread::sleep(Duration::from_millis(10));
        }
        peak
    });
    assert!(publisher.wait().success());
    (started.elapsed(), sampler.join().unwrap())
}
