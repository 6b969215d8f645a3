//! The time of each page and list with a million deliveries in the log, rare filters included.

use std::time::Instant;

use serde_json::{Value, json};

use crate::load::Connection;
use crate::median;
use crate::subject::Subject;
use crate::support::process::{EMAIL, PASSWORD, own_loopback_address};
use crate::support::receiver::{Action, Receiver};

const EVENTS: usize = 50_000;
const UNSUBSCRIBED_EVENTS: usize = 500_000;
const TYPES: usize = 60;

fn id(answer: &str, pointer: &str) -> String {
    serde_json::from_str::<Value>(answer).unwrap().pointer(pointer).unwrap().as_str().unwrap().to_owned()
}

/// Most events have one of a few types.
async fn publish(connection: &mut Connection, prefix: &str, events: usize, bytes: usize) {
    connection.publish_in_batches(events, bytes, |number| format!("{prefix}.t{}", TYPES / (1 + number % TYPES))).await;
}

/// Twenty endpoints: two healthy, one that refuses connections, and the rest switched off.
/// Returns the failing one, and the one event of a rare type, which is the oldest of all.
async fn fill(connection: &mut Connection, healthy_url: &str) -> (String, String) {
    let mut endpoints = Vec::new();
    for number in 0..20 {
        let url = if number == 2 { format!("http://{}:1/", own_loopback_address()) } else { healthy_url.to_owned() };
        let fields = json!({ "url": url, "description": format!("Sistema {number}"), "events": ["order.*"], "active": number <= 2 });
        endpoints
            .push(id(&connection.api("POST", "/webhooks/endpoints", &fields.to_string()).await, "/data/endpoint/id"));
    }
    let rare =
        id(&connection.api("POST", "/events", r#"{"type":"order.rare","data":{"needle":1}}"#).await, "/data/event/id");
    for number in 0..TYPES {
        connection.api("PUT", &format!("/webhooks/events/order.t{}", number + 1), "").await;
    }
    publish(connection, "order", EVENTS, 1_000).await;
    publish(connection, "log", UNSUBSCRIBED_EVENTS, 100).await;
    while connection.api("GET", "/webhooks/deliveries?status=PENDING&limit=1", "").await.contains("dlv_") {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    (endpoints.swap_remove(2), rare)
}

pub async fn run() {
    let (subject, receiver) = (Subject::steel(&[]).await, Receiver::start(None, |_| Action::status(204)).await);
    let mut connection = Connection::open(&subject).await;
    let (endpoint, event) = fill(&mut connection, &receiver.url).await;
    let delivery =
        id(&connection.api("GET", &format!("/webhooks/deliveries?eventId={event}"), "").await, "/data/items/0/id");
    let (head, _) = connection.send("POST", "/entrar", &format!("email={EMAIL}&password={PASSWORD}")).await;
    connection.headers += &format!(
        "Cookie: steel_session={}\r\n",
        head.split_once("steel_session=").unwrap().1.split(';').next().unwrap()
    );

    let filters = [
        "",
        "status=FAILED",
        "status=RETRYING",
        "eventType=order.rare",
        "eventType=order.t1&status=SUCCEEDED&endpointId=@ep",
        "eventId=@evt",
        "until=2020-01-01T00:00:00Z",
    ];
    let lists = ["/atividade/entregas", "/api/v1/webhooks/deliveries"]
        .into_iter()
        .flat_map(|list| filters.map(|filter| format!("{list}?{filter}")));
    let others = [
        "/atividade",
        "/atividade?grafico=30d",
        "/atividade/eventos",
        "/atividade/eventos?eventType=order.rare",
        "/atividade/eventos?q=@evt",
        "/atividade/eventos/@evt",
        "/atividade/entregas/@dlv",
        "/ajustes/webhooks",
        "/ajustes/webhooks/novo",
        "/ajustes/webhooks/@ep",
        "/ajustes/webhooks/@ep?status=SUCCEEDED&grafico=30d",
        "/ajustes/webhooks/@ep/recuperar",
        "/ajustes/webhooks/@ep/repetir",
        "/atividade/nao-entregues",
        "/ajustes/alertas",
        "/ajuda/receber",
        "/ajuda/api",
        "/api/v1/events",
        "/api/v1/events?types=order.rare",
        "/ajustes/integracoes",
        "/ajustes/catalogo",
        "/ajustes/membros",
        "/ajustes/auditoria",
        "/conta",
        "/api/v1/webhooks/endpoints",
        "/api/v1/events/@evt",
        "/atividade/eventos?q=needle",
    ];
    println!("\n{:<86}{:>10}{:>10}", "pages, with a million deliveries", "median ms", "worst ms");
    for name in lists.chain(others.map(String::from)) {
        let (path, mut times) =
            (name.replace("@ep", &endpoint).replace("@evt", &event).replace("@dlv", &delivery), Vec::new());
        for _ in 0..15 {
            let started = Instant::now();
            let (head, _) = connection.send("GET", &path, "").await;
            times.push(started.elapsed().as_secs_f64() * 1e3);
            assert!(head.starts_with("HTTP/1.1 200"), "{path}: {head}");
        }
        println!("  {name:<84}{:>10.1}{:>10.1}", median(times.clone()), times.into_iter().fold(0.0, f64::max));
    }

    let mut bytes = 0;
    for path in ["/ajustes/webhooks", "/static/steel.css", "/static/steel.js", "/static/htmx.js", "/static/icon.svg"] {
        bytes += connection.transferred(path).await;
    }
    println!("  a first load of twenty webhooks, with its assets, transfers {} KB", bytes / 1_000);
}
