//! A running installation, with the steps that many tests take.

use std::ops::Deref;

use serde_json::{Value, json};
use steel_webhooks::app::identity::{tokens, workspaces};
use steel_webhooks::domain::id::{Id, UserId, WorkspaceId};
use steel_webhooks::domain::identity::access::{Role, User};
use steel_webhooks::domain::identity::token::TokenKind;
use steel_webhooks::store::files::folder::Folder;
use steel_webhooks::store::identity::audit::Author;
use steel_webhooks::store::identity::{members, users};
use steel_webhooks::store::{self, Tx};

use super::api::{Answer, Api};
use super::process::Process;
use super::stored::{FAILED, PUBLISHED, SUCCEEDED};
use super::{eventually, text};

/// Six attempts in a fraction of a second.
pub const QUICK_RETRIES: (&str, &str) = ("STEEL_RETRY_SCHEDULE", "20ms,20ms,20ms,20ms,20ms");

/// Derefs to the API, called with the owner's token.
pub struct Server {
    pub process: Process,
    pub credentials: Value,
    api: Api,
}

pub struct Endpoint {
    pub id: String,
    pub path: String,
    pub secret: String,
}

impl Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn with(settings: &[(&str, &str)]) -> Self {
        Self::of(Process::new(settings))
    }

    pub fn of(process: Process) -> Self {
        let credentials = process.init();
        Self::of_existing(process, credentials)
    }

    pub fn of_existing(mut process: Process, credentials: Value) -> Self {
        process.start();
        let api = Api::new(format!("http://{}", process.address), credentials["token"].as_str());
        Self { process, credentials, api }
    }

    /// An endpoint that subscribes to everything.
    pub async fn endpoint(&self, url: &str) -> Endpoint {
        self.endpoint_with(json!({ "url": url, "events": ["*"] })).await
    }

    pub async fn endpoint_with(&self, fields: Value) -> Endpoint {
        let created = self.post("/webhooks/endpoints", fields).await.data(201);
        let id = text(&created["endpoint"]["id"]).to_owned();
        Endpoint { path: format!("/webhooks/endpoints/{id}"), id, secret: text(&created["secret"]).to_owned() }
    }

    /// One that subscribes to everything, with these options.
    pub async fn endpoint_having(&self, url: &str, mut options: Value) -> Endpoint {
        options["url"] = url.into();
        options["events"] = json!(["*"]);
        self.endpoint_with(options).await
    }

    /// All that is in the data folder and the log.
    pub fn files(&self) -> String {
        let files = std::fs::read_dir(self.process.data_dir())
            .unwrap()
            .flat_map(|file| std::fs::read(file.unwrap().path()).unwrap_or_default());
        self.process.log() + &String::from_utf8_lossy(&files.collect::<Vec<_>>())
    }

    /// Returns the event's id.
    pub async fn publish(&self) -> String {
        self.publish_as("order.paid", "{}").await
    }

    pub async fn publish_as(&self, event_type: &str, data: &str) -> String {
        let receipt = self.post("/events", format!(r#"{{"type":"{event_type}","data":{data}}}"#)).await.data(202);
        text(&receipt["event"]["id"]).to_owned()
    }

    pub async fn publish_many(&self, count: usize) -> Vec<String> {
        let mut ids = Vec::new();
        for numbers in Vec::from_iter(0..count).chunks(1_000) {
            let events: Vec<_> = numbers
                .iter()
                .map(|number| json!({ "type": format!("order.step{}", number % 3), "data": { "number": number } }))
                .collect();
            let receipts = self.post("/events/batch", json!({ "events": events })).await.data(202);
            ids.extend(
                receipts["items"].as_array().unwrap().iter().map(|receipt| text(&receipt["event"]["id"]).to_owned()),
            );
        }
        ids
    }

    /// Events that match no search, and take it several steps to read through.
    pub async fn publish_padding(&self) {
        let event = json!({ "type": "padding.added", "data": { "text": "ü".repeat(20_000) } });
        self.post("/events/batch", json!({ "events": vec![event; 50] })).await.data(202);
    }

    pub async fn deliveries(&self, query: &str) -> Vec<Value> {
        self.get(&format!("/webhooks/deliveries?limit=100&{query}")).await.data(200)["items"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Waits until the event's only delivery has this status and number of attempts, and returns it with its log.
    pub async fn delivery_when(&self, event: &str, status: &str, attempts: u32) -> Value {
        let id = text(&self.deliveries(&format!("eventId={event}")).await[0]["id"]).to_owned();
        eventually(async || {
            let delivery = self.get(&format!("/webhooks/deliveries/{id}")).await.data(200);
            (delivery["status"] == status && delivery["attempts"] == attempts).then_some(delivery)
        })
        .await
    }

    pub async fn until_queue_is_empty(&self) {
        eventually(async || self.deliveries("status=PENDING,RETRYING").await.is_empty().then_some(())).await;
    }

    pub async fn until(&self, condition: &str) {
        eprintln!("waiting until {condition}");
        eventually(async || self.column::<bool>(&format!("SELECT coalesce(({condition}), false)"))[0].then_some(()))
            .await;
    }

    pub async fn until_count_with_status(&self, status: u8, count: usize) {
        self.until(&format!("SELECT count(*) = {count} FROM deliveries WHERE status = {status}")).await;
    }

    /// There is a delivery, and every one has succeeded.
    pub async fn until_all_have_succeeded(&self) {
        self.until(&format!("SELECT min(status = {SUCCEEDED}) FROM deliveries")).await;
    }

    /// The kinds of the alerts so far, oldest first.
    pub fn alerts(&self) -> Vec<String> {
        self.column("SELECT kind FROM alerts ORDER BY id")
    }

    pub async fn health(&self) -> Answer {
        Answer::to(self.client.get(format!("{}/healthz", self.origin))).await
    }

    pub async fn ping(&self, endpoint: &Endpoint) -> Value {
        self.post(&format!("{}/test", endpoint.path), "").await.data(200)
    }

    pub async fn resend(&self, delivery: &Value) {
        self.post(&format!("/webhooks/deliveries/{}/retry", text(&delivery["id"])), "").await.data(202);
    }

    pub async fn switch(&self, endpoint: &Endpoint, active: bool) -> Value {
        self.patch(&endpoint.path, json!({ "active": active })).await.data(200)
    }

    /// For what no interface shows, or for damaging it.
    pub fn database(&self) -> rusqlite::Connection {
        self.process.database()
    }

    /// Of the only delivery, as failed ones.
    pub fn add_a_hundred_replays(&self) {
        let replays = format!(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100)
             INSERT INTO deliveries
                 (id, endpoint, event, type, status, status_at, attempts, series_attempts, origin, replay, created_at)
             SELECT id + i, endpoint, event, type, {FAILED}, status_at, 0, 0, {PUBLISHED}, true, created_at
             FROM deliveries, n"
        );
        self.database().execute(&replays, []).unwrap();
    }

    pub fn column<T: rusqlite::types::FromSql>(&self, sql: &str) -> Vec<T> {
        self.database().prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    /// The API as a new member of the owner's workspace or, with no role, as the owner of another.
    pub async fn newcomer(&self, role: Option<Role>, kind: TokenKind, days: i64) -> Api {
        let home = WorkspaceId::parse(text(&self.credentials["workspaceId"])).unwrap();
        let opened = store::open(&Folder::at(&self.process.data_dir(), None), None).unwrap();
        let add = move |tx: &mut Tx| {
            let id: UserId = tx.new_id().0;
            users::insert(tx, &User { id, name: "Nova".into(), email: format!("{id}@example.com") }, "")?;
            let workspace = match role {
                Some(role) => members::save(tx, home, id, role).map(|()| home)?,
                None => workspaces::found(tx, id, "Outra".into())?.id,
            };
            let new = tokens::NewToken { types: "*".into(), ..tokens::NewToken::named("test", kind) };
            tokens::mint(tx, Author::system(workspace), id, &new)
        };
        let (token, secret) = opened.store.transaction(add).await.unwrap();
        if days == 0 {
            self.database().execute("UPDATE tokens SET expires_at = 0 WHERE id = ?", [token.id.key()]).unwrap();
        }
        self.with_token(secret.expose())
    }
}
