//! Minutes of steady load with kills, failing and slow syncs, bad receivers and few descriptors.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

use crate::load::filler;
use crate::median;
use crate::subject::{Connection, Subject};
use crate::support::certificates::Certificate;
use crate::support::process::Process;
use crate::support::receiver::{Action, Receiver};
use crate::support::stored::SUCCEEDED;

const RECEIVERS: usize = 3;
/// The server's lives take these in turn. Only the last is long, so that a leak has time to show.
const SYNC_FAULTS: [&str; 3] = ["error=EIO:when=200+97", "delay_exit=300ms:when=50+50", "error=ENOSPC:when=300..320"];
const SHORT_LIFE: Duration = Duration::from_secs(20);

fn with_faults(process: &mut Process, fault: &str) {
    process.spoil_syncs(fault);
    process.wrapper.splice(..0, ["prlimit".to_owned(), "--nofile=256".to_owned()]);
}

async fn bad_receiver(taken: Arc<Mutex<HashSet<(usize, String)>>>, number: usize) -> Receiver {
    Receiver::start(Some(Certificate::Valid), move |request| match rand::random_range(0..1_000) {
        0 => Action::Hang,
        1..20 => Action::WriteAndClose(Vec::new()),
        20..50 => Action::status(500),
        luck => {
            taken.lock().insert((number, request.id().to_owned()));
            // A reply whose body never comes.
            if luck < 55 {
                Action::Write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nslow".into())
            } else {
                Action::status(204)
            }
        }
    })
    .await
}

/// Memory in MB, descriptors, and the WAL in MB.
fn footprint(subject: &Subject) -> [f64; 3] {
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", subject.process.pid())).unwrap().count();
    let wal = subject.process.data_dir().join("steel.db-wal").metadata().unwrap().len();
    [subject.megabytes("VmRSS"), descriptors as f64, wal as f64 / 1e6]
}

pub async fn run(minutes: u64) {
    let taken = Arc::default();
    let mut receivers = Vec::new();
    for number in 0..RECEIVERS {
        receivers.push(bad_receiver(Arc::clone(&taken), number).await);
    }
    let process = Process::new(&[("STEEL_RETRY_SCHEDULE", &["1s"; 12].join(",")), ("STEEL_PROBE_INTERVAL", "1s")]);
    let mut subject =
        Subject::of(process, &receivers.iter().map(|receiver| receiver.url.clone()).collect::<Vec<_>>()).await;
    let event = format!(r#"{{"type":"order.paid","data":{{{}}}}}"#, filler(1_000));
    let half = Duration::from_secs(minutes * 30);
    let short_lives = SYNC_FAULTS.into_iter().cycle().take(half.div_duration_f64(SHORT_LIFE) as usize);
    let mut accepted = Vec::new();
    let mut refused = 0;
    let mut kills = 0;
    let mut samples = Vec::new();

    for (fault, life) in short_lives.map(|fault| (fault, SHORT_LIFE)).chain([(SYNC_FAULTS[0], half)]) {
        with_faults(&mut subject.process, fault);
        subject.process.kill_and_restart();
        kills += 1;
        samples = Vec::new();
        let mut connection = Connection::open(&subject).await;
        let born = Instant::now();
        while born.elapsed() < life {
            let (head, body) = connection.send("POST", "/api/v1/events", &event).await;
            match serde_json::from_str::<Value>(&body).unwrap()["data"]["event"]["id"].as_str() {
                Some(id) => accepted.push(id.to_owned()),
                None if head.starts_with("HTTP/1.1 503") => refused += 1,
                None => panic!("{head}{body}"),
            }
            if born.elapsed().as_secs() > samples.len() as u64 {
                samples.push(footprint(&subject));
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    let database = subject.process.database();

    let ended = Instant::now();
    let is_queued = format!("SELECT EXISTS (SELECT 1 FROM deliveries WHERE status != {SUCCEEDED})");
    while database.query_row(&is_queued, [], |row| row.get(0)).unwrap() {
        assert!(ended.elapsed() < Duration::from_secs(300), "the queue did not empty");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let taken = taken.lock();
    assert!(
        accepted.iter().all(|id| (0..RECEIVERS).all(|number| taken.contains(&(number, id.clone())))),
        "events were lost"
    );
    let integrity: String = database.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(integrity, "ok");
    println!(
        "soak of {minutes} minutes: {} events accepted and none lost, {refused} refused, {kills} kills",
        accepted.len()
    );

    let quarters: Vec<_> = samples.chunks(samples.len().div_ceil(4)).collect();
    for (figure, name) in ["memory, MB", "descriptors", "WAL, MB"].into_iter().enumerate() {
        let [early, late] =
            [1, 3].map(|quarter| median(quarters[quarter].iter().map(|sample| sample[figure]).collect()));
        println!("  {name}: {early:.1} in the long life's second quarter, {late:.1} in its last");
        assert!(late <= early * 1.25 + 5.0, "it grows");
    }
}
