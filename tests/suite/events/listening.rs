//! `steel listen`, and the stream behind it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::sys::signal::Signal;
use reqwest::Method;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::support::api::{Answer, Api};
use crate::support::person::find;
use crate::support::program::Program;
use crate::support::waiting::pause_between_calls;
use crate::support::{Recorder, Server, eventually, in_time, json, text};

async fn listen(server: &Server, line: &str) -> Program {
    let listener = Program::start(&mut server.shell(&format!("exec {line}")));
    listener.says("\"ready\"").await;
    listener
}

fn ids(listener: &Program) -> Vec<String> {
    listener.lines().iter().filter(|line| line["type"] == "webhook").map(|line| text(&line["id"]).to_owned()).collect()
}

#[tokio::test]
#[ignore = "needs jq"]
async fn the_documented_lines_for_listening_work() {
    let server = Server::start();
    let app = Recorder::answering(204).await;
    let port = url::Url::parse(&app.url).unwrap().port().unwrap();
    let mut forwarding = listen(&server, &format!("steel listen --forward localhost:{port}/webhooks/steel")).await;
    let choosy = listen(&server, "steel listen --events crm.lead.created,crm.deal.won   # só estes tipos").await;
    let printing = listen(&server, "steel listen --print -f 1").await;
    let secret = text(&forwarding.lines()[0]["secret"]).to_owned();
    assert_eq!(choosy.lines()[0]["secret"], secret);
    // jq writes to a file only when its input ends.
    let mut piped = Program::start(
        &mut server.shell(r#"steel listen --json | tee /dev/stderr | jq -r 'select(.type == "webhook") | .eventType'"#),
    );
    piped.says("\"ready\"").await;

    let published = server.publish_as("order.paid", r#"{"n": 9007199254740993123}"#).await;
    let triggered = text(&server.run("steel trigger crm.lead.created").await.json()["event"]["id"]).to_owned();
    let real = app.request(1).await;
    let test = app.request(2).await;
    assert!(real.head.starts_with("POST /webhooks/steel ") && real.is_signed_by(&[&secret]) && real.id() == published);
    assert!(real.body.ends_with(r#"{"n": 9007199254740993123}}"#));
    assert_eq!((real.header("Steel-Webhook-Test"), test.header("Steel-Webhook-Test")), (None, Some("true")));

    for listener in [&forwarding, &choosy, &printing, &piped] {
        listener.says(&triggered).await;
    }
    let line = &forwarding.lines()[1];
    assert_eq!(
        (&line["verified"], &line["forward"]["status"], &line["body"]["type"]),
        (&json!(true), &json!(204), &json!("order.paid"))
    );
    assert_eq!(ids(&choosy), [triggered]);
    assert_eq!(printing.lines()[1]["forward"]["error"], "network_error");

    forwarding.signal(Signal::SIGINT);
    assert_eq!(forwarding.ended().await.code, Some(0));
    server.delete("/auth/token").await;
    let ended = piped.ended().await;
    assert_eq!((ended.code, ended.out.as_str()), (Some(3), "order.paid\ncrm.lead.created\n"));
}

async fn follow(api: Api, last: String) -> Vec<String> {
    let mut seen = Vec::new();
    let mut cursor = String::new();
    loop {
        let Ok(answer) =
            Answer::try_to(api.request(Method::GET, &format!("/events?wait=5&limit=100&cursor={cursor}"))).await
        else {
            pause_between_calls().await;
            continue;
        };
        let page = answer.data(200);
        cursor = text(&page["nextCursor"]).to_owned();
        for event in page["items"].as_array().unwrap() {
            seen.push(text(&event["id"]).to_owned());
            if event["type"] == last {
                return seen;
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_listener_and_a_feed_reader_see_each_event_once_and_in_order_through_crashes() {
    let mut server = Server::start();
    let listener = listen(&server, "steel listen").await;
    let reader = tokio::spawn(follow(server.clone(), "the.end".into()));
    let stop = Arc::new(AtomicBool::new(false));
    let mut publishers = JoinSet::new();
    for _ in 0..16 {
        let api = server.clone();
        let stop = stop.clone();
        publishers.spawn(async move {
            let mut accepted = Vec::new();
            while !stop.load(Ordering::Relaxed) {
                let answer =
                    Answer::try_to(api.request(Method::POST, "/events").body(r#"{"type":"a.b","data":{}}"#)).await;
                if let Ok(answer) = answer {
                    accepted.push(text(&answer.data(202)["event"]["id"]).to_owned());
                }
                pause_between_calls().await;
            }
            accepted
        });
    }
    for _ in 0..3 {
        let before = ids(&listener).len();
        eventually(async || (ids(&listener).len() > before + 200).then_some(())).await;
        server.process.kill_and_restart();
    }
    stop.store(true, Ordering::Relaxed);
    let accepted = in_time(publishers.join_all()).await.concat();
    listener.says(&server.publish_as("the.end", "{}").await).await;

    let seen = in_time(reader).await.unwrap();
    assert!(
        seen.is_sorted_by(|earlier, later| earlier < later) && accepted.iter().all(|id| seen.binary_search(id).is_ok())
    );
    assert_eq!(seen.len(), server.column::<usize>("SELECT count(*) FROM events")[0]);
    assert!(ids(&listener) == seen);
}

#[tokio::test]
async fn a_listener_that_stops_reading_holds_no_backlog_and_misses_nothing() {
    let mut server = Server::start();
    let listener = listen(&server, "steel listen -e small.one,large.*").await;
    let resident = || {
        find(r"RssAnon:\s+(\d+)", &std::fs::read_to_string(format!("/proc/{}/status", server.process.pid())).unwrap())
    };
    let publish = async |name: &str, count| {
        for _ in 0..count {
            server.publish_as(name, &json!({ "text": "x".repeat(200_000) }).to_string()).await;
        }
    };
    publish("warm.up", 50).await;
    let before: usize = resident().parse().unwrap();
    listener.signal(Signal::SIGSTOP);
    publish("large.one", 200).await;
    assert!(resident().parse::<usize>().unwrap() < before + 15_000, "40 MB are waiting");

    let last = server.publish_as("small.one", "{}").await;
    listener.signal(Signal::SIGCONT);
    assert_eq!(listener.says(&last).await.matches(r#""eventType":"large.one""#).count(), 200);
    assert!(server.process.end(Signal::SIGTERM).success());
}

#[tokio::test]
async fn a_connection_that_goes_silent_is_noticed_and_resumed() {
    let server = Server::start();
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = relay.local_addr().unwrap();
    let upstream = server.process.address.clone();
    // The first connection carries the greeting and then nothing, as after a laptop's sleep.
    tokio::spawn(async move {
        let connect = async || (relay.accept().await.unwrap().0, TcpStream::connect(&upstream).await.unwrap());
        let (mut client, mut server) = connect().await;
        let mut buffer = [0; 4_096];
        let mut greeting = Vec::new();
        let read = client.read(&mut buffer).await.unwrap();
        server.write_all(&buffer[..read]).await.unwrap();
        while !greeting.ends_with(b"\n\n\r\n") {
            greeting.push(server.read_u8().await.unwrap());
        }
        client.write_all(&greeting).await.unwrap();
        let (mut client, mut server) = connect().await;
        tokio::io::copy_bidirectional(&mut client, &mut server).await
    });
    let cut_off = listen(&server, &format!("env STEEL_URL={address} steel listen")).await;
    let idle = listen(&server, "steel listen -e none.*").await;
    assert!(cut_off.says(&server.publish().await).await.contains("Connected again"));
    assert!(!idle.says("ready").await.contains("Trying again"), "pings keep a quiet stream alive");
}
