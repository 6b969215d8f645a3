pub mod api;
pub mod browser;
pub mod certificates;
pub mod mail;
pub mod nginx;
pub mod person;
pub mod process;
pub mod program;
pub mod receiver;
pub mod recorder;
pub mod server;

use std::time::{Duration, Instant};

pub use receiver::Action;
pub use recorder::Recorder;
pub use serde_json::{Value, json};
pub use server::Server;

/// Waits for a condition. The limit is far above any honest wait, so it only ends a broken test.
#[track_caller]
pub fn eventually<T>(mut found: impl AsyncFnMut() -> Option<T>) -> impl Future<Output = T> {
    let caller = std::panic::Location::caller();
    async move {
        let started = Instant::now();
        loop {
            if let Some(value) = found().await {
                return value;
            }
            assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting at {caller}");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn millis(time: &Value) -> i64 {
    text(time).parse::<jiff::Timestamp>().unwrap().as_millisecond()
}
