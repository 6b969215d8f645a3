//! Receivers that misbehave.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};

use crate::support::certificates::Certificate;
use crate::support::process::own_loopback_address;
use crate::support::waiting::be_slow;
use crate::support::{Action, Recorder, Server, json, text};

#[tokio::test]
async fn the_status_decides_whatever_the_body_does() {
    let server = Server::start();
    let receiver = Recorder::answering(200).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let unfinished = b"HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\nshort".to_vec();
    for (action, kept) in [
        (Action::status(204), String::new()),
        (Action::reply(200, "", &[b'x'; 5_000_000]), "x".repeat(1_024)),
        (Action::Endless(b"HTTP/1.1 200 OK\r\n\r\n".to_vec()), "x".repeat(1_024)),
        (Action::reply(200, "", b"\xff\x00a"), "\u{fffd}\0a".into()),
        (Action::reply(200, "", format!("x{}", "é".repeat(600)).as_bytes()), format!("x{}", "é".repeat(511))),
        (Action::Write(unfinished.clone()), "short".into()),
        (Action::WriteAndClose(unfinished), "short".into()),
        (
            Action::WriteAndClose(b"HTTP/1.0 200 OK\r\nOld : style\r\nFolded: a\r\n b\r\nbroken\r\n\r\nok".to_vec()),
            "ok".into(),
        ),
    ] {
        receiver.behave(move |_| action.clone());
        let delivery = server.ping(&endpoint).await;
        assert_eq!(
            (text(&delivery["status"]), delivery["responseBody"].as_str().unwrap_or_default()),
            ("SUCCEEDED", kept.as_str())
        );
    }
}

#[tokio::test]
async fn a_network_error_names_its_root_cause_and_never_the_url() {
    let server = Server::start();
    let tls = async |certificate| Recorder::start(Some(certificate), Action::status(200)).await;
    let expired = tls(Certificate::Expired).await;
    let misnamed = tls(Certificate::ForAnotherName).await;
    let unknown = tls(Certificate::FromUnknownAuthority).await;
    let rude = Recorder::doing(Action::WriteAndClose(Vec::new())).await;
    for (url, cause) in [
        (expired.url.clone(), "certificate expired"),
        (misnamed.url.clone(), "certificate is for another name"),
        (unknown.url.clone(), "certificate issuer unknown"),
        (format!("https://{}/hook", server.process.address), "TLS handshake failed"),
        (rude.url.clone(), "connection closed"),
        (format!("http://{}:1/hook", own_loopback_address()), "connection refused"),
    ] {
        let delivery = server.ping(&server.endpoint(&url).await).await;
        let error = text(&delivery["error"]);
        assert!(error.starts_with(&format!("network_error: {cause}: ")) && !error.contains("/hook"), "{error}");
    }
    assert_eq!(rude.count(), 1, "a failure on a new connection is not repeated");
}

#[tokio::test]
async fn a_pooled_connection_that_the_receiver_closes_costs_no_attempt() {
    let server = Server::start();
    let receiver = Recorder::answering(200).await;
    receiver.behave(|request| {
        if request.earlier_on_connection == 0 { Action::status(200) } else { Action::WriteAndClose(Vec::new()) }
    });
    server.endpoint(&receiver.url).await;
    for _ in 0..6 {
        server.delivery_when(&server.publish().await, "SUCCEEDED", 1).await;
    }
    assert!(receiver.count() > 6, "no connection was used twice");
}

#[tokio::test]
async fn a_receiver_that_dies_at_work_costs_an_attempt_and_gets_no_unlogged_repeat() {
    let server = Server::start();
    let receiver = Recorder::answering(200).await;
    let endpoint = server.endpoint(&receiver.url).await;
    server.ping(&endpoint).await;
    receiver.behave(|_| Action::WriteAndClose(Vec::new()).after(1_200));
    assert_eq!((text(&server.ping(&endpoint).await["status"]), receiver.count()), ("FAILED", 2));
}

#[tokio::test(flavor = "multi_thread")]
async fn slow_handshakes_do_not_multiply_the_connections() {
    let server = Server::start();
    let receiver = Recorder::start(Some(Certificate::Valid), Action::status(204)).await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let opened = Arc::new(AtomicUsize::new(0));
    server
        .endpoint_having(&format!("https://{}/", listener.local_addr().unwrap()), json!({ "maxConcurrency": 8 }))
        .await;
    let address = receiver.url.split('/').nth(2).unwrap().to_owned();
    let count = opened.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let mut upstream = TcpStream::connect(&address).await.unwrap();
            count.fetch_add(1, Ordering::Relaxed);
            tokio::spawn(async move {
                be_slow(Duration::from_millis(300)).await;
                tokio::io::copy_bidirectional(&mut client, &mut upstream).await
            });
        }
    });
    server.publish_many(3_000).await;
    receiver.request(3_000).await;

    assert!(opened.load(Ordering::Relaxed) <= 32, "{opened:?}");
}
