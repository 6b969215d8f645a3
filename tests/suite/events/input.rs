//! Bodies as people really send them, and bodies that must be refused.

use reqwest::Method;
use tokio::io::AsyncWriteExt;

use crate::support::api::Answer;
use crate::support::receiver::read_message;
use crate::support::{Server, Value, in_time, json, text};

const MIB: usize = 1024 * 1024;

fn with_data(data: &str) -> String {
    format!(r#"{{"type":"a.b","data":{data}}}"#)
}

fn nested(levels: usize) -> String {
    with_data(&format!(r#"{{"a":{}{}}}"#, "[".repeat(levels - 1), "]".repeat(levels - 1)))
}

fn of_size(bytes: usize) -> String {
    with_data(&format!(r#"{{"a":"{}"}}"#, "x".repeat(bytes - with_data(r#"{"a":""}"#).len())))
}

fn batch(events: &[String]) -> String {
    format!(r#"{{"events":[{}]}}"#, events.join(","))
}

#[tokio::test]
async fn malformed_input_is_refused_with_its_cause_and_stores_nothing() {
    let server = Server::start();
    for (body, code, path) in [
        (r#"{"type":"a.b","data":{"#.to_owned(), "invalid_json", json!([])),
        (with_data("{}") + "x", "invalid_json", json!([])),
        (with_data(r#"{"a":01}"#), "invalid_json", json!([])),
        ("[]".into(), "invalid_type", json!([])),
        (String::new(), "required", json!(["type"])),
        (r#"{"type":"a.b"}"#.into(), "required", json!(["data"])),
        (with_data("[]"), "invalid_type", json!(["data"])),
        (with_data("null"), "invalid_type", json!(["data"])),
        (with_data(r#"{},"extra":1"#), "unknown_field", json!(["extra"])),
        (with_data(r#"{},"data":{}"#), "duplicate_field", json!(["data"])),
        (with_data(r#"{},"idempotencyKey":" ""#), "required", json!(["idempotencyKey"])),
        (with_data(&format!(r#"{{}},"idempotencyKey":"{}""#, "k".repeat(256))), "too_long", json!(["idempotencyKey"])),
        (with_data("{}").replace(r#""a.b""#, "5"), "invalid_type", json!(["type"])),
        (with_data("{}").replace("a.b", "a..b"), "invalid_event_type", json!(["type"])),
        (with_data("{}").replace("a.b", "Steel.ping"), "reserved_event_type", json!(["type"])),
        (with_data("{}").replace("a.b", &"a".repeat(129)), "too_long", json!(["type"])),
        (nested(101), "too_deep", json!(["data"])),
        (nested(400_000), "too_deep", json!(["data"])),
    ] {
        server.post("/events", &body).await.invalid(code, path.clone());
        if !body.is_empty() && code != "invalid_json" {
            let inside = [json!("events"), json!(1)].into_iter().chain(path.as_array().unwrap().clone());
            server.post("/events/batch", batch(&[with_data("{}"), body])).await.invalid(code, Value::from_iter(inside));
        }
    }
    server.post("/events/batch", batch(&[])).await.invalid("required", json!(["events"]));
    assert_eq!(server.column::<i64>("SELECT count(*) FROM events"), [0]);
}

#[tokio::test]
async fn each_limit_is_exact_and_named() {
    let server = Server::start();
    let too_large = async |path, body: String, limit| {
        assert!(server.post(path, body).await.refused(413, "PAYLOAD_TOO_LARGE").message().contains(limit))
    };
    too_large("/events", of_size(MIB + 1), "1.048.576").await;
    too_large("/events/batch", batch(&[of_size(MIB + 1)]), "1.048.576").await;
    too_large("/events/batch", batch(&vec![of_size(MIB); 16]), "16.777.216").await;
    too_large("/events/batch", batch(&vec![with_data("{}"); 1_001]), "1.000").await;
    assert_eq!(server.column::<i64>("SELECT count(*) FROM events"), [0]);

    server.post("/events", of_size(MIB)).await.data(202);
    server.post("/events", nested(100)).await.data(202);
    server.post("/events", with_data(&json!({ "brackets": "\\\"[{".repeat(200) }).to_string())).await.data(202);
    server.post("/events/batch", batch(&vec![of_size(MIB); 15])).await.data(202);
}

#[tokio::test]
async fn an_oversized_body_is_refused_before_it_ends() {
    let server = Server::start();
    let chunk = format!("200000\r\n{}", " ".repeat(MIB + 1));
    for (framing, start) in [("Content-Length: 5000000000", ""), ("Transfer-Encoding: chunked", &chunk)] {
        let mut stream = tokio::net::TcpStream::connect(&server.process.address).await.unwrap();
        let token = text(&server.credentials["token"]);
        let request = format!(
            "POST /api/v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n{framing}\r\n\r\n{start}"
        );
        in_time(stream.write_all(request.as_bytes())).await.unwrap();
        let (head, _) = in_time(read_message(&mut stream, &mut Vec::new())).await.unwrap();
        assert!(head.starts_with("HTTP/1.1 413"));
    }
}

#[tokio::test]
async fn a_body_is_read_in_its_charset_whatever_its_media_type() {
    let server = Server::start();
    let event = "{\"type\":\" a.b \",\r\n\"data\":{\"n\":\"João\"}}\r\n\r\n";
    let latin1: Vec<_> = event.chars().map(|c| c as u8).collect();
    let send = async |media_type, body: Vec<u8>| {
        Answer::to(server.request(Method::POST, "/events").header("Content-Type", media_type).body(body)).await
    };
    for (media_type, body) in [
        ("application/x-www-form-urlencoded", event.into()),
        ("application/json", format!("\u{feff}{event}").into()),
        ("text/plain; Charset=\"ISO-8859-1\"", latin1.clone()),
        ("application/json", format!("\u{feff}{event}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ] {
        let receipt = send(media_type, body).await.data(202);
        let stored = server.get(&format!("/events/{}", text(&receipt["event"]["id"]))).await.data(200);
        assert_eq!((&stored["event"]["type"], &stored["event"]["data"]), (&json!("a.b"), &json!({ "n": "João" })));
    }
    send("application/json", latin1).await.invalid("invalid_encoding", json!([]));
    send("application/json; charset=klingon", event.into()).await.invalid("invalid_encoding", json!([]));
}

#[tokio::test]
async fn messages_are_in_portuguese_unless_english_is_preferred() {
    let server = Server::start();
    let portuguese = "type: Este campo é obrigatório.";
    let english = "type: This field is required.";
    for (accepted, message) in [
        ("", portuguese),
        ("*", portuguese),
        ("de, en-US;q=0.8", english),
        ("en;q=0.5, pt-PT", portuguese),
        ("EN", english),
    ] {
        assert_eq!(
            Answer::to(server.request(Method::POST, "/events").header("Accept-Language", accepted)).await.message(),
            message
        );
    }
}

#[tokio::test]
async fn stalled_uploads_do_not_hold_up_other_publishers() {
    let server = Server::start();
    let head = format!(
        "HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nTransfer-Encoding: chunked\r\n\r\n",
        text(&server.credentials["token"])
    );
    let mut stalled = Vec::new();
    for _ in 0..5 {
        let mut stream = tokio::net::TcpStream::connect(&server.process.address).await.unwrap();
        stream.write_all(format!("POST /api/v1/events/batch {head}1\r\n{{").as_bytes()).await.unwrap();
        stalled.push(stream);
    }
    server.post("/events", of_size(MIB)).await.data(202);
}

#[tokio::test]
async fn a_query_with_too_many_fields_is_refused_and_not_cut_short() {
    let server = Server::start();
    for path in ["/webhooks/deliveries", "/webhooks/endpoints", "/events"] {
        let ask = async |fields| server.get(&format!("{path}?{}limit=1", "a&".repeat(fields))).await.status;
        assert_eq!((ask(1_999).await, ask(2_000).await), (200, 422), "{path}");
    }
}
