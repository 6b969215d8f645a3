//! Publishing, reading, expiring and erasing events.

mod bulk_erasure;
mod catalogue;
mod erasure;
mod feed;
mod input;
mod listening;
mod publish_file;
mod publishing;
mod retention;
mod schemas;
mod search;
mod sending_one;
