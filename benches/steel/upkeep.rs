//! Publishing during a backup of a million deliveries, and while they expire.

use std::time::{Duration, Instant};

use crate::load::{self, Load};
use crate::sink::{Sink, percentile};
use crate::subject::{Connection, Subject};
use crate::support::children::ProcessTree;

const STORED: usize = 1_000_000;
const ONE_SECOND: Load = Load { events: 200, per_second: Some(200), ..Load::FLAT_OUT };

async fn publish_until(subject: &Subject, sink: &Sink, mut is_over: impl FnMut() -> bool) -> String {
    let started = Instant::now();
    let mut waits = Vec::new();
    while !is_over() {
        assert!(started.elapsed() < Duration::from_secs(600), "it did not end");
        waits.extend(load::publish(subject, ONE_SECOND).await);
        sink.wait_for(ONE_SECOND.events).await;
    }
    waits.sort();
    format!(
        "{:.0?}; publishing's p50 {:.1} ms, p99 {:.1} ms",
        started.elapsed(),
        percentile(&waits, 50),
        percentile(&waits, 99)
    )
}

pub async fn run() {
    let sink = Sink::start(1, 0).await;
    let mut subject = Subject::steel(&sink.urls()).await;
    Connection::open(&subject).await.publish_in_batches(STORED, 1_000, |_| "old.order".to_owned()).await;
    sink.wait_for(STORED).await;
    println!("\nupkeep of {STORED} deliveries");

    let mut backup =
        ProcessTree::start(subject.process.command(&["backup", "backup.db"]).stdout(std::process::Stdio::null()));
    println!("  backup: {}", publish_until(&subject, &sink, || backup.exit_status().is_some()).await);
    assert!(backup.wait().success());

    let files = ["steel.db", "steel.db-wal"].map(|name| subject.process.data_dir().join(name));
    let size = || files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>();
    let before = size();
    subject.process.set("STEEL_RETENTION", "5s");
    subject.process.end(nix::sys::signal::Signal::SIGTERM);
    subject.process.start();
    println!("  expiry: {}", publish_until(&subject, &sink, || size() < before / 25).await);
    println!("  the files went from {} MB to {} MB", before / 1_000_000, size() / 1_000_000);
}
