//! A log unlike the other scenarios': skewed endpoints and types, mostly undelivered, some large bodies.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::load::filler;
use crate::sink::{SECRET, Sink};
use crate::subject::{Connection, Subject};
use crate::support::process::own_loopback_address;
use crate::support::receiver::{Action, Receiver};
use crate::support::stored::{FAILED, SUCCEEDED};

const TYPES: usize = 200;
const SWITCHED_OFF: usize = 14;

pub struct History {
    pub subject: Subject,
    /// Takes `order.paid`, which the history leaves out.
    pub sink: Sink,
    pub healthy: String,
    pub failing: String,
    /// The oldest event, and the only one of its type.
    pub rare_event: String,
    pub receivers: [Receiver; 2],
}

impl History {
    pub async fn begin() -> Self {
        let subject = Subject::steel(&[]).await;
        let sink = Sink::start(1, 0).await;
        let error_page = Action::reply(500, "", "<p>Erro interno</p>".repeat(100).as_bytes());
        let receivers = [
            Receiver::start(None, |_| Action::status(204)).await,
            Receiver::start(None, move |_| error_page.clone()).await,
        ];
        let [good, bad] = receivers.each_ref().map(|it| &it.url);
        let closed = format!("http://{}:1/", own_loopback_address());
        let mut connection = Connection::open(&subject).await;
        for name in ["sale.t1", "sale.t2"] {
            connection.api("PUT", &format!("/webhooks/events/{name}"), r#"{"example":{}}"#).await;
        }
        let mut add = async |fields| connection.endpoint(fields).await.rsplit('/').next().unwrap().to_owned();
        let healthy = add(json!({ "url": good, "events": ["sale.*"] })).await;
        let failing = add(json!({ "url": bad, "events": ["sale.*"], "retrySchedule": [], "autoRecover": false })).await;
        add(json!({ "url": good, "events": ["sale.t1"], "template": r#"{"first":{{ data.items[0] }}}"# })).await;
        add(json!({ "url": closed, "events": ["sale.t2"], "retrySchedule": [604_800] })).await;
        add(json!({ "url": sink.urls()[0], "events": ["order.*"], "secret": SECRET })).await;
        for _ in 0..SWITCHED_OFF {
            add(json!({ "url": good, "events": ["sale.*"], "active": false })).await;
        }
        let rare = connection.api("POST", "/events", r#"{"type":"sale.rare","data":{"needle":1}}"#).await;
        let history = Self { subject, sink, healthy, failing, rare_event: id_in(&rare, "evt_"), receivers };
        history.add_a_month_of_figures();
        history
    }

    /// The charts read a row for each hour, and a benchmark cannot wait for the hours to pass.
    fn add_a_month_of_figures(&self) {
        let numbers = "WITH RECURSIVE n (value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM n WHERE value < 720)";
        let hours = "endpoints e, (SELECT unixepoch() / 3600 - value AS hour FROM n)";
        let sql = format!(
            "{numbers} INSERT INTO delivery_counts
             SELECT e.id, value, hour, 1 FROM {hours}, json_each('[{SUCCEEDED}, {FAILED}]');
             {numbers} INSERT INTO response_times
             SELECT e.id, hour, value * 8, 1 FROM {hours}, n WHERE value <= 20"
        );
        self.subject.process.database().execute_batch(&sql).unwrap();
    }

    pub async fn grow_to(&self, deliveries: usize) {
        let stored: usize =
            self.subject.process.database().query_row("SELECT count(*) FROM deliveries", [], |row| row.get(0)).unwrap();
        let events = (deliveries - stored) / (SWITCHED_OFF + 2);
        let mut connection = Connection::open(&self.subject).await;
        let large = format!(r#"{{"type":"sale.t3","data":{{{}}}}}"#, filler(200_000));
        for _ in 0..events.div_ceil(500) {
            connection.publish_in_batches(499, 1_000, |number| format!("sale.t{}", TYPES / (1 + number % TYPES))).await;
            connection.api("POST", "/events", &large).await;
        }
        self.until_settled().await;
    }

    pub async fn until_settled(&self) {
        let mut connection = Connection::open(&self.subject).await;
        let started = Instant::now();
        while connection.api("GET", "/webhooks/deliveries?status=PENDING&limit=1", "").await.contains("dlv_") {
            assert!(started.elapsed() < Duration::from_mins(30), "the queue did not empty");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}

/// The last id of this kind in an answer.
pub fn id_in(answer: &str, prefix: &str) -> String {
    answer[answer.rfind(&format!("\"{prefix}")).unwrap() + 1..].split('"').next().unwrap().to_owned()
}
