//! The server, its receivers, and the things that happen to them.

use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::receiver::{Mood, Receiver};
use crate::support::process::Process;
use crate::support::server::Endpoint;
use crate::support::stored::{PENDING, RETRYING};
use crate::support::waiting::pause_at_random;
use crate::support::{Server, Value, json, text};

/// It says no to a low `rank`, and errs on one that is text.
const FILTER: &str = "data.rank > 3";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Plain,
    Ordered,
    Filtered,
    /// An admin switches it off, turns off its `autoRecover`, and makes its client errors final.
    Meddled,
    /// It is switched off too, but always switched on with what it missed.
    OrderedAndPaused,
}

pub struct Subscriber {
    pub kind: Kind,
    pub endpoint: Endpoint,
    pub receiver: Receiver,
}

pub struct Published {
    pub id: String,
    /// It is in the data, and in nothing else.
    pub mark: String,
    pub passes_filter: bool,
    /// How many requests each receiver had had when it was erased.
    pub erased_after: Option<Vec<usize>>,
}

pub struct World {
    pub server: Server,
    pub subscribers: Vec<Subscriber>,
    pub events: Vec<Published>,
    /// A patient server never gives up by itself. The other kind disables endpoints and ends owing within seconds.
    pub is_patient: bool,
    random: StdRng,
    clock_offset: i64,
}

impl World {
    pub async fn new(seed: u64) -> Self {
        let is_patient = seed.is_multiple_of(2);
        let mut process = Process::new(&[
            ("STEEL_RETRY_SCHEDULE", "20ms,40ms"),
            ("STEEL_PROBE_INTERVAL", "40ms"),
            ("STEEL_ALERT_AFTER", "150ms"),
            ("STEEL_DISABLE_AFTER", if is_patient { "3650d" } else { "1s" }),
            ("STEEL_RETENTION", "1500ms"),
            ("STEEL_BACKUP_KEEP", "0"),
        ]);
        process.advance_clock(0);
        let server = Server::of(process);
        // Alerts expire with the rest, so the oracle needs a copy.
        let keep_alerts = "CREATE TABLE every_alert (kind, endpoint, count);
                           CREATE TRIGGER keep_alerts AFTER INSERT ON alerts
                           BEGIN INSERT INTO every_alert VALUES (new.kind, new.endpoint, new.count); END";
        server.database().execute_batch(keep_alerts).unwrap();

        let mut subscribers = Vec::new();
        for (kind, options) in [
            (Kind::Plain, json!({})),
            (Kind::Ordered, json!({ "ordered": true })),
            (Kind::Filtered, json!({ "filter": FILTER })),
            (Kind::Meddled, json!({})),
            (Kind::OrderedAndPaused, json!({ "ordered": true })),
        ] {
            let receiver = Receiver::start().await;
            let endpoint = server.endpoint_having(&receiver.recorder.url, options).await;
            subscribers.push(Subscriber { kind, endpoint, receiver });
        }
        Self {
            server,
            subscribers,
            events: Vec::new(),
            is_patient,
            random: StdRng::seed_from_u64(seed),
            clock_offset: 0,
        }
    }

    pub async fn step(&mut self) {
        let chosen = self.random.random_range(0..self.subscribers.len());
        match self.random.random_range(0..100) {
            0..30 => self.publish().await,
            30..50 => self.change_mood(chosen),
            50..58 => self.edit(chosen).await,
            58..68 => self.switch(chosen).await,
            68..84 => self.send_in_bulk_or_stop(chosen).await,
            84..92 => self.erase().await,
            92..96 => self.restart(),
            _ => self.set_clock(),
        }
        pause_at_random(&mut self.random, 60).await;
    }

    async fn publish(&mut self) {
        let mut batch = Vec::new();
        let first = self.events.len();
        for number in first..first + self.random.random_range(1..12) {
            let mark = format!("MARK{number}X");
            let rank = self.random.random_range(0..10);
            let data = json!({ "mark": mark, "rank": if rank == 0 { json!("none") } else { json!(rank) } });
            let name = ["order.paid", "order.sent", "order.odd"].choose(&mut self.random);
            batch.push(json!({ "type": name, "data": data }));
            self.events.push(Published { id: String::new(), mark, passes_filter: rank > 3, erased_after: None });
        }
        let receipts = self.server.post("/events/batch", json!({ "events": batch })).await.data(202);
        for (event, receipt) in self.events[first..].iter_mut().zip(receipts["items"].as_array().unwrap()) {
            event.id = text(&receipt["event"]["id"]).to_owned();
        }
    }

    fn change_mood(&mut self, chosen: usize) {
        let moods = [Mood::Working, Mood::Working, Mood::Slow, Mood::Down, Mood::Struggling, Mood::Choosy];
        let mood = *moods.choose(&mut self.random).unwrap();
        self.subscribers[chosen].receiver.set_mood(mood, self.random.random());
    }

    async fn change(&self, chosen: usize, fields: Value) {
        self.server.patch(&self.subscribers[chosen].endpoint.path, fields).await.data(200);
    }

    async fn edit(&mut self, chosen: usize) {
        let Subscriber { kind, receiver, .. } = &self.subscribers[chosen];
        let fields = match self.random.random_range(0..4) {
            0 => json!({ "url": format!("{}?key={}", receiver.recorder.url, self.random.random::<u64>()) }),
            1 => json!({ "rateLimit": ([None, Some(50)].choose(&mut self.random)) }),
            _ if *kind == Kind::Meddled => {
                let auto_recover = self.random.random_bool(0.6);
                json!({ "autoRecover": auto_recover, "retryClientErrors": self.random.random_bool(0.6) })
            }
            _ => json!({ "maxConcurrency": ([None, Some(1), Some(4)].choose(&mut self.random)) }),
        };
        self.change(chosen, fields).await;
    }

    async fn switch(&mut self, chosen: usize) {
        let kind = self.subscribers[chosen].kind;
        let may_be_off = matches!(kind, Kind::Meddled | Kind::OrderedAndPaused);
        let fields = if may_be_off && self.random.random_bool(0.5) {
            json!({ "active": false })
        } else {
            json!({ "active": true, "sendMissed": kind != Kind::Meddled || self.random.random_bool(0.5) })
        };
        self.change(chosen, fields).await;
    }

    async fn send_in_bulk_or_stop(&mut self, chosen: usize) {
        let Subscriber { kind, endpoint, .. } = &self.subscribers[chosen];
        // Whoever stops the recovery of an ordered endpoint gives up its order.
        let may_have_missed_its_turn = *kind == Kind::OrderedAndPaused || (*kind == Kind::Ordered && !self.is_patient);
        let action = if self.random.random_bool(0.5) && !may_have_missed_its_turn { "replay" } else { "recover" };
        // Another period each time, so that it is no repeat.
        let since = format!("{}-01-01T00:00:00Z", self.random.random_range(1980..2020));
        let answer = self.server.post(&format!("{}/{action}", endpoint.path), json!({ "since": since })).await;
        assert!(answer.status == 202 || answer.text.contains("endpoint_disabled"), "{}", answer.text);

        if self.random.random_bool(0.5) && !may_have_missed_its_turn {
            pause_at_random(&mut self.random, 30).await;
            self.server.delete(&format!("{}/bulk-sends", endpoint.path)).await.data(200);
        }
    }

    async fn erase(&mut self) {
        let back = self.random.random_range(0..40);
        let Some(event) = self.events.iter_mut().rev().nth(back).filter(|event| event.erased_after.is_none()) else {
            return;
        };
        let answer = self.server.delete(&format!("/events/{}", event.id)).await;
        let has_expired = answer.status == 404;
        if !has_expired {
            answer.data(200);
            event.erased_after = Some(self.subscribers.iter().map(|it| it.receiver.recorder.count()).collect());
        }
    }

    fn restart(&mut self) {
        let pid = self.server.process.pid();
        self.server.process.end(if self.random.random_bool(0.6) { Signal::SIGKILL } else { Signal::SIGTERM });
        // libfaketime leaves these behind when it is killed.
        for name in ["faketime_shm", "sem.faketime_sem"] {
            std::fs::remove_file(format!("/dev/shm/{name}_{pid}")).ok();
        }
        if self.random.random_bool(0.3) {
            self.set_clock();
        }
        self.server.process.start();
    }

    fn set_clock(&mut self) {
        self.clock_offset += [-10_800, -5, 2, 10_800].choose(&mut self.random).unwrap();
        self.server.process.advance_clock(self.clock_offset);
    }

    /// Every receiver works from here on. Nobody sends anything by hand: what is left must go by itself.
    pub async fn heal_and_settle(&mut self) {
        for chosen in 0..self.subscribers.len() {
            self.subscribers[chosen].receiver.set_mood(Mood::Working, 0);
            self.change(chosen, json!({ "rateLimit": null })).await;
        }
        let is_settled = format!(
            "NOT EXISTS (SELECT 1 FROM deliveries WHERE status IN ({PENDING}, {RETRYING}) OR resend IS NOT NULL)
             AND NOT EXISTS (SELECT 1 FROM owed_deliveries)
             AND NOT EXISTS (SELECT 1 FROM bulk_sends WHERE ended_at IS NULL)
             AND NOT EXISTS (SELECT 1 FROM unfinished_erasures)"
        );
        self.server.until(&is_settled).await;
        assert!(self.server.process.end(Signal::SIGTERM).success());
    }
}
