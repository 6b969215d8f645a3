//! Erasing all the events that have some text.
//!
//! Counting them notes which they are, and from then on the text is not needed. So what was counted is what gets
//! erased, also after a restart, and the text is never stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::id::ErasureId;
use crate::domain::named_enum;
use crate::domain::time::Timestamp;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Erasure {
    pub id: ErasureId,
    pub status: ErasureStatus,
    /// How many events have the text.
    pub total: i64,
    /// How many of them are gone.
    pub erased: i64,
    /// Events that came later are not included.
    pub counted_at: Timestamp,
}

named_enum! {
    pub enum ErasureStatus {
        Counting = "COUNTING",
        /// Nothing is erased until it is confirmed.
        Counted = "COUNTED",
        Erasing = "ERASING",
        /// All are erased, but the old bytes may still be in the database's files.
        Unfinished = "UNFINISHED",
        Done = "DONE",
    }
}
