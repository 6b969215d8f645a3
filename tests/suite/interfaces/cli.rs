//! The client commands.

use crate::support::children::{descendants_of, exit_code_with_no_reader, stat_of};
use crate::support::program::{Ended, Program};
use crate::support::{Action, Recorder, Server, eventually, json, text};

#[tokio::test]
async fn the_documented_lines_for_endpoints_and_deliveries_work() {
    let server = Server::with(&[("STEEL_RETRY_SCHEDULE", "1ms")]);
    let receiver = Recorder::answering(204).await;
    let create = "steel webhooks endpoints create --url URL \\\n \
                  --events servicedesk.ticket.created,crm.deal.won --description \"ERP financeiro\"";
    let created = server.run(&create.replace("URL", &receiver.url)).await.json();
    let id = text(&created["endpoint"]["id"]);
    let secret = text(&created["secret"]);
    assert_eq!(created["endpoint"]["events"], json!(["servicedesk.ticket.created", "crm.deal.won"]));
    let run = async |line: &str| server.run(&line.replace("<id>", id)).await;

    assert_eq!(run("steel webhooks endpoints test <id>").await.json()["status"], "SUCCEEDED");
    assert_eq!(run("steel trigger crm.deal.won --endpoint <id>").await.json()["deliveries"], 1);
    let triggered = receiver.request(2).await;
    let example = server.get("/webhooks/events/crm.deal.won").await.data(200)["example"].to_string();
    assert!(
        triggered.is_signed_by(&[secret])
            && triggered.header("Steel-Webhook-Test") == Some("true")
            && triggered.body.contains(&example)
    );
    assert_eq!(run("steel trigger crm.deal.won").await.json()["deliveries"], 0);

    receiver.answer(500);
    assert!(
        text(&run("steel webhooks endpoints test <id>").await.error(1, "NOT_DELIVERED")["message"]).contains("500")
    );
    run("steel webhooks endpoints update <id> --events 'order.*'").await.json();
    server.publish_many(230).await;
    server.until_queue_is_empty().await;
    let failed = run("steel webhooks deliveries list --endpoint <id> --status FAILED --all").await.json();
    assert_eq!(failed["items"].as_array().unwrap().len(), 231);
    assert_eq!(
        run("steel webhooks deliveries list --status failed --limit 2").await.json()["items"][1],
        failed["items"][1]
    );

    receiver.answer(204);
    run(&format!("steel webhooks deliveries retry {}", text(&failed["items"][0]["id"]))).await.json();
    server.delivery_when(text(&failed["items"][0]["eventId"]), "SUCCEEDED", 3).await;

    assert_eq!(run("steel webhooks endpoints reveal <id>").await.json()["secret"], secret);
    assert_ne!(run("steel webhooks endpoints rotate <id> --overlap 0s").await.json()["secret"], secret);
    let updated = run("steel webhooks endpoints update <id> --inactive").await.json();
    assert_eq!((&updated["active"], &updated["description"]), (&json!(false), &json!("ERP financeiro")));
    run("steel trigger crm.deal.won --endpoint <id>").await.error(1, "VALIDATION_ERROR");
    run("steel webhooks endpoints delete <id>").await.error(2, "USAGE");
    run("steel webhooks endpoints delete <id> --yes").await.json();
    assert_eq!(run("steel webhooks endpoints list").await.json()["items"], json!([]));
}

#[tokio::test]
async fn publishing_takes_typed_filed_and_piped_data_and_keeps_its_digits() {
    let server = Server::start();
    let data = r#"{"z":1,"a":9007199254740993123,"p":10.50}"#;
    for line in [
        "steel publish order.paid --data 'DATA'",
        r"printf '\xef\xbb\xbf%s\r\n' 'DATA' > a.json; steel publish order.paid --data @a.json",
        "echo 'DATA' | steel publish order.paid -d @-",
    ] {
        let receipt = server.run(&line.replace("DATA", data)).await.json();
        let shown = server.run(&format!("steel api get /api/v1/events/{}", text(&receipt["event"]["id"]))).await;
        assert!(shown.json()["success"] == true && shown.out.contains(data), "{shown:?}");
    }
    assert_eq!(
        server.run("steel api GET events -q limit=1").await.json()["data"]["items"].as_array().unwrap().len(),
        1
    );
}

#[tokio::test]
async fn each_kind_of_failure_has_its_exit_status_and_says_what_to_do() {
    let server = Server::start();
    let key = format!("STEEL_TOKEN={} steel whoami", text(&server.credentials["publishKey"]));
    for (line, exit, code, hint) in [
        ("steel webhooks endpoints test ../../me", 1, "WEBHOOK_ENDPOINT_NOT_FOUND", "endpoints list"),
        ("steel trigger no.such", 1, "VALIDATION_ERROR", "steel webhooks events"),
        ("STEEL_URL=127.0.0.1:1 steel whoami", 1, "UNREACHABLE", "running"),
        ("STEEL_URL=$STEEL_URL/elsewhere steel whoami", 1, "UNEXPECTED_ANSWER", "URL"),
        ("steel webhooks endpoints create", 2, "USAGE", "--help"),
        ("steel publish a.b --data '{a:1}'", 2, "USAGE", "@FILE"),
        ("STEEL_TOKEN= steel whoami", 3, "NOT_LOGGED_IN", "steel login"),
        ("STEEL_TOKEN=wrong steel api GET /me", 3, "UNAUTHORIZED", "steel login"),
        (&key, 3, "API_TOKEN_SCOPE_REQUIRED", "whoami"),
    ] {
        assert!(text(&server.run(line).await.error(exit, code)["hint"]).contains(hint), "{line}");
    }
    assert!(server.run("steel completion bash > c; source c; complete -p steel").await.out.contains("_steel"));
}

#[tokio::test]
async fn a_reader_that_leaves_ends_the_command_quietly() {
    let server = Server::start();
    server.endpoint_with(json!({ "url": "http://127.0.0.1:1/", "events": ["*"], "active": false })).await;
    server.publish_many(2_000).await;
    for line in ["steel webhooks deliveries list --all | head -c 10", "steel completion zsh | head -1"] {
        let ended = server.run(line).await;
        assert_eq!((ended.code, ended.err.as_str()), (Some(0), ""));
    }
    let mut listen = server.shell("timeout 60 steel listen");
    assert_eq!(exit_code_with_no_reader(&mut listen), Some(0));
}

#[tokio::test]
async fn a_reader_that_leaves_hides_no_failure() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    for line in ["steel api GET /nothing".to_owned(), format!("steel webhooks endpoints test {}", endpoint.id)] {
        assert_eq!(exit_code_with_no_reader(&mut server.shell(&line)), Some(1), "{line}");
    }
}

#[tokio::test]
#[ignore = "needs script"]
async fn a_terminal_gets_tables_and_colour_but_no_control_character_of_anyone_else() {
    let hostile = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}";
    let server = Server::start();
    let receiver = Recorder::doing(Action::reply(500, "", hostile.as_bytes())).await;
    let endpoint = server
        .endpoint_with(json!({ "url": receiver.url, "events": ["*"], "description": format!("ERP{hostile}") }))
        .await;
    let listener = Program::start(&mut server.terminal("steel listen --print"));
    listener.says("whsec_").await;
    let event = server.publish_as("order.paid", &format!("{{\r\"a\":{}}}", json!(hostile))).await;
    let delivery = server.delivery_when(&event, "RETRYING", 1).await;

    let mut screens = vec![listener.says("2J").await];
    let show = format!("webhooks deliveries show {}", text(&delivery["id"]));
    for line in ["webhooks endpoints list", &show, &format!("{show} --json"), "api GET /events"] {
        screens.push(Ended::of(server.terminal(&format!("steel {line}")), b"").await.out);
    }
    assert!(screens[1].contains("\u{1b}[1mDESCRIPTION") && screens[2].contains("\u{1b}[33mRETRYING"), "{screens:#?}");
    let ours = regex::Regex::new(r"\x1b\[\d+m|\r\n").unwrap();
    for screen in screens {
        let plain = ours.replace_all(&screen, "").into_owned();
        assert!(plain.contains(r"\u009b2J\u202e") && !plain.contains(char::is_control), "{plain:?}");
    }

    let delete = format!("steel webhooks endpoints delete {}", endpoint.id);
    assert_eq!(Ended::of(server.terminal(&delete), b"n\n").await.code, Some(130));
    assert_eq!(Ended::of(server.terminal(&delete), b"y\n").await.code, Some(0));
    server.get(&endpoint.path).await.refused(404, "WEBHOOK_ENDPOINT_NOT_FOUND");
}

/// Closing the terminal is not enough: under `nohup`, every program ignores the hang-up.
#[tokio::test]
#[ignore = "needs script"]
async fn a_listener_on_a_terminal_does_not_outlive_its_test() {
    let server = Server::start();
    let terminal = Program::start(&mut server.terminal("trap '' HUP; steel listen --print"));
    terminal.says("whsec_").await;
    let started = descendants_of(terminal.pid());
    assert!(!started.is_empty());

    drop(terminal);
    let has_ended = |pid: &u32| stat_of(*pid).is_none_or(|stat| stat[0] == "Z");
    eventually(async || started.iter().all(has_ended).then_some(())).await;
}
