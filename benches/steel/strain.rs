//! Hanging neighbours, a slow disk, a long queue, and many idle endpoints.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use steel_webhooks::app::identity::workspaces;
use steel_webhooks::domain::id::{Id, UserId};
use steel_webhooks::store;
use steel_webhooks::store::files::folder::Folder;

use crate::load::{self, Load};
use crate::median;
use crate::sink::{SECRET, Sink, percentile};
use crate::subject::{Connection, Subject};
use crate::support::certificates::Certificate;
use crate::support::process::{EMAIL, Process};
use crate::support::receiver::{Action, Receiver};
use crate::support::waiting::in_time;

const QUEUED: usize = 1_000_000;

pub async fn run(wanted: &dyn Fn(&str) -> bool) {
    if wanted("strain: hanging neighbours") {
        let alone = median_of_three(async || p99_beside(0).await).await;
        let beside = median_of_three(async || p99_beside(19).await).await;
        println!(
            "\nbeside 19 that never answer: p99 {beside:.1} ms, {:.1} times its {alone:.1} ms alone",
            beside / alone
        );
    }
    if wanted("strain: slow disk") {
        println!("\na disk whose sync takes 5 ms: {:.0} deliveries/s", median_of_three(rate_on_a_slow_disk).await);
    }
    if wanted("strain: long queue") {
        long_queue().await;
    }
    if wanted("strain: idle") {
        idle().await;
    }
}

async fn median_of_three(measure: impl AsyncFn() -> f64) -> f64 {
    median(vec![measure().await, measure().await, measure().await])
}

async fn p99_beside(hanging: usize) -> f64 {
    let sink = Sink::start(1, 0).await;
    let silent = Receiver::start(Some(Certificate::Valid), |_| Action::Hang).await;
    let subject = Subject::steel(&[sink.urls(), vec![silent.url.clone(); hanging]].concat()).await;
    // Long enough for the first attempts to time out, and others to take their place.
    let trickle = Load { events: 3_000, per_second: Some(200), ..Load::FLAT_OUT };
    load::publish(&subject, trickle).await;
    percentile(&sink.wait_for(trickle.events).await.1, 99)
}

async fn rate_on_a_slow_disk() -> f64 {
    let sink = Sink::start(1, 0).await;
    let mut process = Process::new(&[]);
    process.spoil_syncs("delay_exit=5ms");
    let subject = Subject::of(process, &sink.urls()).await;
    let load = Load { events: 40_000, ..Load::FLAT_OUT };
    load::delivery_rate(&subject, &sink, load).await
}

async fn long_queue() {
    let silent = Receiver::start(Some(Certificate::Valid), |_| Action::Hang).await;
    let mut subject = Subject::steel(&[]).await;
    let mut connection = Connection::open(&subject).await;
    connection.endpoint(json!({ "url": silent.url, "events": ["*"], "secret": SECRET })).await;
    connection.publish_in_batches(QUEUED, 1_000, |_| "order.paid".to_owned()).await;
    println!(
        "\n{QUEUED} deliveries queued: {:.1} MB, peak {:.1} MB",
        subject.megabytes("VmRSS"),
        subject.megabytes("VmHWM")
    );

    let (arrival, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
    let receiver = Receiver::start(Some(Certificate::Valid), move |_| {
        arrival.send(Instant::now()).ok();
        Action::status(204)
    })
    .await;
    subject.process.end(nix::sys::signal::Signal::SIGKILL);
    let database = subject.process.database();
    database.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    database.execute("UPDATE endpoints SET url = ?", [&receiver.url]).unwrap();
    drop(database);
    let started = Instant::now();
    subject.process.start();
    println!("  from a restart to the first delivery: {:.0?}", in_time(arrivals.recv()).await.unwrap() - started);
}

async fn idle() {
    let subject = Subject::steel(&[]).await;
    let opened = store::open(&Folder::at(&subject.process.data_dir(), None), None).unwrap();
    let me: Value = serde_json::from_str(&Connection::open(&subject).await.api("GET", "/me", "").await).unwrap();
    let owner = UserId::parse(me["data"]["user"]["id"].as_str().unwrap()).unwrap();
    for number in 0..100 {
        let found = move |tx: &mut store::Tx| workspaces::found(tx, owner, format!("Loja {number}"));
        let workspace = opened.store.transaction(found).await.unwrap().id.to_string();
        let minted = subject.process.says(&["admin", "token", "--email", EMAIL, "--workspace", &workspace], true);
        let mut connection = Connection::open(&subject).await;
        connection.headers = connection
            .headers
            .replace(&subject.token, serde_json::from_str::<Value>(&minted).unwrap()["token"].as_str().unwrap());
        for _ in 0..20 {
            connection.endpoint(json!({ "url": "https://127.0.0.1:1/", "events": ["*"] })).await;
        }
    }
    // User and system time, in hundredths of a second, of threads that have ended too.
    let time_on_cpu = || {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", subject.process.pid())).unwrap();
        Duration::from_millis(stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap() * 10).sum())
    };
    let wake_ups = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", subject.process.pid())).unwrap().flatten();
        let statuses = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("status")));
        statuses
            .flat_map(|status| {
                status.split_once("\nvoluntary_ctxt_switches:")?.1.split_whitespace().next()?.parse::<f64>().ok()
            })
            .sum::<f64>()
    };
    // Until the lanes have let go of their connections, and the spare threads have ended.
    tokio::time::sleep(Duration::from_secs(12)).await;
    let before = time_on_cpu();
    let woken = wake_ups();
    let period = Duration::from_secs(50);
    tokio::time::sleep(period).await;
    let share = 100.0 * (time_on_cpu() - before).div_duration_f64(period);
    println!(
        "\n100 workspaces of 20 endpoints, idle: {share:.2}% of a core, {:.1} wake-ups a second, {:.1} MB",
        (wake_ups() - woken) / period.as_secs_f64(),
        subject.megabytes("VmRSS")
    );
}
