//! `steel publish --file`

use nix::sys::signal::Signal;

use crate::support::program::{Ended, Program};
use crate::support::{Action, Recorder, Server, eventually, json, text};

fn event(number: usize) -> String {
    format!(r#"{{"type":"order.paid","data":{{"n":{number},"name":"João 🚀","price":-10.50e1}}}}"#)
}

fn lines(count: usize) -> Vec<String> {
    (1..=count).map(event).collect()
}

async fn publish(server: &Server, flags: &str, file: impl AsRef<[u8]>) -> Ended {
    std::fs::write(server.process.root.path().join("events"), file).unwrap();
    server.run(&format!("steel publish --file events {flags}")).await
}

fn stored(server: &Server) -> Vec<String> {
    let all = server.column::<String>("SELECT data FROM events ORDER BY id");
    server.database().execute("DELETE FROM events", []).unwrap();
    all.iter().map(|data| format!(r#"{{"type":"order.paid","data":{data}}}"#)).collect()
}

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let server = Server::start();
    let events = lines(4_500);
    let windows = format!("\u{feff}\r\n  {}\r\n\r\n", events.join(" \r\n\r\n"));
    for file in [
        events.join("\n").into_bytes(),
        events.join("\n\u{feff}").into_bytes(),
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("[{}]", events.join(",")).into_bytes(),
        format!("\u{feff}[\r\n\t{}\r\n]\r\n", events.join(" ,\r\n\t")).into_bytes(),
    ] {
        assert_eq!(publish(&server, "", file).await.json(), json!({ "published": 4_500, "duplicates": 0 }));
        assert!(stored(&server) == events);
    }
    assert_eq!(Ended::of(server.shell("steel publish --file -"), event(1).as_bytes()).await.json()["published"], 1);
    let keyed = r#"{"type":"a.b","data":{},"idempotencyKey":"k"}"#.repeat(3);
    assert_eq!(publish(&server, "", keyed).await.json(), json!({ "published": 1, "duplicates": 2 }));
    assert_eq!(publish(&server, "", "\n").await.json()["published"], 0);
}

#[tokio::test]
async fn an_event_may_be_cut_anywhere_by_the_end_of_a_read() {
    let server = Server::start();
    let file: String = (0..event(1).len() + 2)
        .map(|shift| " ".repeat(256 * 1024 - event(1).len() - usize::from(shift > 0)) + &event(1))
        .collect();
    let count =
        publish(&server, "", " ".to_owned() + &" ".repeat(event(1).len()) + &file).await.json()["published"].clone();
    assert_eq!(count, event(1).len() + 2);
}

#[tokio::test]
async fn a_bad_line_is_named_and_exactly_what_precedes_it_is_published() {
    let server = Server::start();
    let events = lines(1_500);
    let large = format!(r#"{{"type":"a.b","data":{{"x":"{}"}}}}"#, "x".repeat(2 << 20));
    for (bad, code, cause) in [
        (&br#"{"type":"a.b","data":{,}}"#[..], "INVALID_FILE", "not valid json"),
        (br#"{"type":"a.b","data":{}"#, "INVALID_FILE", "not valid json"),
        (b"type;data", "INVALID_FILE", "expected an event"),
        (b"{\"type\":\"a.b\",\"data\":{\"name\":\"Jo\xe3o\"}}", "INVALID_FILE", "utf-8"),
        (large.as_bytes(), "PAYLOAD_TOO_LARGE", "1 mib"),
        (br#"{"type":"a b","data":{}}"#, "VALIDATION_ERROR", ": type: "),
    ] {
        let before = events[..1_200].join("\n\n") + "\n";
        let after = "\n".to_owned() + &events[1_200..].join("\n");
        let error = publish(&server, "", [before.as_bytes(), bad, after.as_bytes()].concat()).await.error(1, code);
        let message = text(&error["message"]).to_lowercase();
        assert!(
            message.starts_with("line 2400: ")
                && message.contains(cause)
                && text(&error["hint"]).contains("--skip 1200"),
            "{error}"
        );
        assert_eq!(publish(&server, "--skip 1200", events.join("\n")).await.json()["published"], 300);
        assert!(stored(&server) == events);
    }
    assert_eq!(
        publish(&server, "", format!("[{},\n{}", event(1), event(2))).await.error(1, "INVALID_FILE")["published"],
        2
    );
}

#[tokio::test]
async fn a_stop_halfway_tells_exactly_how_far_it_got() {
    let server = Server::start();
    let mut publisher =
        Program::start(&mut server.shell(&format!("exec steel publish --file - < <(trap '' INT; yes '{}')", event(1))));
    let count = || server.column::<u64>("SELECT count(*) FROM events")[0];
    eventually(async || (count() > 0).then_some(())).await;
    publisher.signal(Signal::SIGINT);
    assert_eq!(publisher.ended().await.error(130, "CANCELLED")["published"], count());

    let silent = Recorder::doing(Action::WriteAndClose(Vec::new())).await;
    let line = format!("STEEL_URL={} steel publish --file -", silent.url);
    assert_eq!(
        Ended::of(server.shell(&line), lines(3).join("\n").as_bytes()).await.error(1, "CONNECTION_LOST")["inDoubt"],
        3
    );
}

#[tokio::test]
async fn a_trickle_is_published_as_it_comes_and_a_busy_server_can_be_given_up_on() {
    let server = Server::start();
    let _trickle =
        Program::start(&mut server.shell(&format!("(echo '{}'; sleep 600) | steel publish --file -", event(1))));
    assert!(server.get("/events?wait=50").await.text.contains("evt_"));
    publish(&server, "--skip 2", event(1)).await.error(2, "USAGE");

    let busy = Recorder::doing(Action::reply(503, "", br#"{"error":{"code":"OVERLOADED"}}"#)).await;
    let mut publisher =
        Program::start(&mut server.shell(&format!("STEEL_URL={} exec steel publish --file events", busy.url)));
    publisher.says("busy").await;
    publisher.signal(Signal::SIGINT);
    assert_eq!((publisher.ended().await.error(130, "CANCELLED")["published"].as_u64(), busy.count()), (Some(0), 1));
}
