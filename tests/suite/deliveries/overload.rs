//! More than the server can take.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::support::api::Api;
use crate::support::person::Person;
use crate::support::process::Process;
use crate::support::process::megabytes_of;
use crate::support::waiting::be_slow;
use crate::support::{Server, eventually, in_time, text};

static BLANKS: [u8; 1 << 18] = [b' '; _];

/// Sends all but the last byte of a batch of the largest size, and returns any answer.
async fn upload_slowly(address: String, head: String, has_stalled: Arc<AtomicBool>) -> String {
    let mut stream = TcpStream::connect(address).await.unwrap();
    let mut answer = [0; 1_024];
    let (mut reader, mut writer) = stream.split();
    let upload = async {
        writer.write_all(head.as_bytes()).await.ok();
        for _ in 0..64 {
            writer.write_all(&BLANKS[1..]).await.ok();
            be_slow(Duration::from_millis(20)).await;
        }
        has_stalled.store(true, Ordering::Relaxed);
        std::future::pending().await
    };
    let length = tokio::select! { read = reader.read(&mut answer) => read.unwrap_or(0), never = upload => never };
    String::from_utf8_lossy(&answer[..length]).to_lowercase()
}

fn assert_is_small(server: &Server) {
    assert!(megabytes_of(server.process.pid(), "VmHWM").unwrap() < 256.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn hundreds_of_slow_large_uploads_are_turned_away_in_bounded_memory() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let token = text(&server.credentials["token"]);
    let head = format!(
        "POST /api/v1/events/batch HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n",
        16 << 20
    );
    let has_stalled = Arc::new(AtomicBool::new(false));
    let mut uploads: JoinSet<_> =
        (0..300).map(|_| upload_slowly(server.process.address.clone(), head.clone(), has_stalled.clone())).collect();
    // By the time that one has sent all that it will, the others have long been connected.
    eventually(async || has_stalled.load(Ordering::Relaxed).then_some(())).await;
    assert_eq!(owner.get("/atividade").await.status, 200);
    server.publish().await;
    for _ in 0..290 {
        let answer = in_time(uploads.join_next()).await.unwrap().unwrap();
        assert!(answer.starts_with("http/1.1 503") && answer.contains("retry-after"), "{answer}");
    }
    assert_is_small(&server);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs strace"]
async fn publishers_that_outrun_the_disk_get_503_while_pages_are_served() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let mut process = Process::new(&[]);
    process.spoil_syncs("delay_exit=1s");
    let server = Server::of(process);
    let owner = Person::owner(&server.origin).await;
    let publish = |api: Api| async move { api.post("/events", r#"{"type":"a.b","data":{}}"#).await };
    let flood: JoinSet<_> = (0..900).map(|_| publish(server.clone())).collect();
    assert_eq!(owner.get("/atividade").await.status, 200);

    let (accepted, refused): (Vec<_>, Vec<_>) =
        flood.join_all().await.into_iter().partition(|answer| answer.status == 202);
    assert!(
        !refused.is_empty()
            && refused.iter().all(|answer| !answer.refused(503, "OVERLOADED").header("retry-after").is_empty())
    );
    assert_eq!(server.column::<usize>("SELECT count(*) FROM events"), [accepted.len()]);
    assert_is_small(&server);
}
