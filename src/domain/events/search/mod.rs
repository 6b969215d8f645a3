//! Finds what a person typed in the JSON text of an event's data.

mod exact;
mod fold;
mod words;

pub use self::exact::ExactText;
pub use self::fold::Buffers;
pub use self::words::Words;
