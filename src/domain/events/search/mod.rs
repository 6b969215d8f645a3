//! Finds what a person typed in the JSON text of an event's data.

mod fold;
mod words;

pub use self::fold::Buffers;
pub use self::words::Words;
