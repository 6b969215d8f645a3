//! What the tests share: the server, its clients, and the receivers and programs around it.

pub mod api;
pub mod browser;
pub mod certificates;
pub mod children;
pub mod form;
pub mod mail;
pub mod nginx;
pub mod person;
pub mod process;
pub mod program;
pub mod receiver;
pub mod recorder;
pub mod server;
pub mod stored;
pub mod waiting;

pub use receiver::Action;
pub use recorder::Recorder;
pub use serde_json::{Value, json};
pub use server::Server;
pub use waiting::{eventually, in_time};

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn millis(time: &Value) -> i64 {
    text(time).parse::<jiff::Timestamp>().unwrap().as_millisecond()
}
