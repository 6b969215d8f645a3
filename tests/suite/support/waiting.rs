//! Every way in which a test waits. Each has a deadline, and none sleeps in the hope that the server is done by then.

use std::panic::Location;
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::rngs::StdRng;

/// Far above any honest wait, so it only ends a broken test.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// Fails the test unless the work ends before the deadline.
#[track_caller]
pub fn in_time<T>(work: impl Future<Output = T>) -> impl Future<Output = T> {
    let caller = Location::caller();
    async move { tokio::time::timeout(DEADLINE, work).await.unwrap_or_else(|_| panic!("gave up waiting at {caller}")) }
}

/// Asks again and again until there is an answer.
#[track_caller]
pub fn eventually<T>(mut found: impl AsyncFnMut() -> Option<T>) -> impl Future<Output = T> {
    in_time(async move {
        loop {
            if let Some(value) = found().await {
                return value;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
}

/// Like [`eventually`], but it blocks the thread. `None` once the limit has passed.
pub fn poll_for<T>(limit: Duration, mut found: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(value) = found() {
            return Some(value);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    None
}

// In the rest, the passing of time is the test's input.

/// Lets a period that the server was given, or that it promises, run out.
pub async fn outlast(period: Duration) {
    tokio::time::sleep(period).await;
}

/// Plays a peer or a network that takes this long.
pub async fn be_slow(delay: Duration) {
    tokio::time::sleep(delay).await;
}

/// Varies how far the server gets between two steps of a seeded test.
pub async fn pause_at_random(random: &mut StdRng, most_millis: u64) {
    tokio::time::sleep(Duration::from_millis(random.random_range(0..most_millis))).await;
}

/// Keeps a client that calls in a loop from taking a whole core while the server restarts.
pub async fn pause_between_calls() {
    tokio::time::sleep(Duration::from_millis(5)).await;
}
