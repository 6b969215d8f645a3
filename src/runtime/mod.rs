//! What any layer may ask of the process: threads, counters and text files.

pub mod metrics;
pub(super) mod text_file;
pub mod threads;
