//! `cargo bench` measures the release binary, and in the same run a relay that stores nothing.
//! `cargo bench -- WORD` runs only the scenarios whose name contains the word.
//! `cargo bench -- soak [MINUTES]` runs the soak instead.
//! `STEEL_BENCH_BINARY` names another `steel` binary to measure.
#![allow(clippy::unwrap_used)]

mod cli;
mod history;
mod load;
mod operations;
mod options;
mod recovery;
mod relay;
mod sink;
mod soak;
mod strain;
mod subject;
mod throughput;
mod upkeep;

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/suite/support"]
mod support {
    pub mod certificates;
    pub mod children;
    pub mod process;
    pub mod receiver;
    pub mod stored;
    pub mod waiting;
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if arguments.first().is_some_and(|first| first == "relay") {
        return relay::serve(&arguments[1..]);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    if arguments.first().is_some_and(|first| first == "soak") {
        let minutes = arguments.get(1).map_or(20, |minutes| minutes.parse().unwrap());
        return runtime.block_on(soak::run(minutes));
    }
    let wanted = |name: &str| arguments.is_empty() || arguments.iter().any(|word| name.contains(word));
    runtime.block_on(throughput::run(&wanted));
    if wanted("publish a file") {
        runtime.block_on(cli::run());
    }
    if wanted("recovery") {
        runtime.block_on(recovery::run());
    }
    if wanted("options") {
        runtime.block_on(options::run());
    }
    if wanted("upkeep") {
        runtime.block_on(upkeep::run());
    }
    runtime.block_on(strain::run(&wanted));
    if arguments.iter().any(|word| word == "10M") {
        runtime.block_on(operations::run(&[100_000, 1_000_000, 10_000_000]));
    } else if wanted("operations") {
        runtime.block_on(operations::run(&[100_000, 1_000_000]));
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
