//! The scheduler under a seeded mix of all that can happen to it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::server::Endpoint;
use crate::support::stored::SUCCEEDED;
use crate::support::{Action, Recorder, Server, eventually, json, text};

const AT_ONCE: [usize; 3] = [1, 3, 8];

/// What one receiver has seen.
#[derive(Default)]
struct Model {
    /// Each with the time before which it is not answered.
    in_flight: Vec<(String, Instant)>,
    taken: HashSet<String>,
    violations: Vec<String>,
    is_healed: bool,
}

impl Model {
    fn receive(&mut self, event: &str, most: usize, random: &mut StdRng) -> Action {
        self.in_flight.retain(|(_, until)| *until > Instant::now());
        if self.in_flight.len() >= most || self.in_flight.iter().any(|(other, _)| other == event) {
            self.violations.push(format!("{event} came beside {:?}", self.in_flight));
        }
        let millis = random.random_range(0..8);
        self.in_flight.push((event.to_owned(), Instant::now() + Duration::from_millis(millis)));
        match random.random_range(0..10) {
            0..3 if !self.is_healed => Action::status(500),
            3 if !self.is_healed => Action::WriteAndClose(Vec::new()),
            _ => {
                self.taken.insert(event.to_owned());
                Action::status(204)
            }
        }
        .after(millis)
    }
}

async fn meddle(server: &Server, endpoint: &Endpoint, random: &mut StdRng) {
    let post = async |path: String| assert!([200, 202, 422].contains(&server.post(&path, "").await.status));
    match random.random_range(0..7) {
        0 => drop(server.switch(endpoint, false).await),
        1 | 2 => drop(
            server
                .patch(&endpoint.path, json!({ "active": true, "sendMissed": random.random::<bool>() }))
                .await
                .data(200),
        ),
        3 => drop(server.patch(&endpoint.path, json!({ "ordered": random.random::<bool>() })).await.data(200)),
        4 => post(format!("{}/secret", endpoint.path)).await,
        5 => post(format!("{}/recover", endpoint.path)).await,
        _ => {
            for delivery in server.deliveries(&format!("endpointId={}", endpoint.id)).await.iter().take(4) {
                post(format!("/webhooks/deliveries/{}/retry", text(&delivery["id"]))).await;
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_delivery_settles_and_none_is_attempted_twice_at_once_or_past_a_limit() {
    for seed in 0..3 {
        let mut server = Server::with(&[("STEEL_RETRY_SCHEDULE", "2ms,2ms"), ("STEEL_PROBE_INTERVAL", "2ms")]);
        let mut random = StdRng::seed_from_u64(seed);
        let mut lanes = Vec::new();
        let mut events = HashSet::new();
        for most in AT_ONCE {
            let receiver = Recorder::answering(204).await;
            let model = Arc::new(Mutex::new(Model::default()));
            let seen = model.clone();
            let faults = Mutex::new(StdRng::seed_from_u64(random.random()));
            receiver.behave(move |request| seen.lock().receive(request.id(), most, &mut faults.lock()));
            lanes.push((
                server.endpoint_having(&receiver.url, json!({ "maxConcurrency": most })).await,
                model,
                receiver,
            ));
        }
        for _ in 0..150 {
            match random.random_range(0..20) {
                0 => {
                    server.process.end(*[Signal::SIGKILL, Signal::SIGTERM].choose(&mut random).unwrap());
                    // What the dead process had sent is answered first.
                    for (_, _, receiver) in &lanes {
                        receiver.until_idle().await;
                    }
                    server.process.start();
                }
                1..7 => events.extend(server.publish_many(random.random_range(1..8)).await),
                _ => meddle(&server, &lanes[random.random_range(0..AT_ONCE.len())].0, &mut random).await,
            }
        }

        for (_, model, _) in &lanes {
            model.lock().is_healed = true;
        }
        for (endpoint, ..) in &lanes {
            server.switch(endpoint, true).await;
        }
        server.until_queue_is_empty().await;
        eventually(async || {
            for (endpoint, ..) in &lanes {
                server.post(&format!("{}/recover", endpoint.path), "").await.data(202);
            }
            server.column::<bool>(&format!("SELECT min(status = {SUCCEEDED} AND resend IS NULL) FROM deliveries"))[0]
                .then_some(())
        })
        .await;
        for (_, model, _) in &lanes {
            let model = model.lock();
            assert!(model.taken == events && model.violations.is_empty(), "seed {seed}: {:?}", model.violations);
        }
    }
}
