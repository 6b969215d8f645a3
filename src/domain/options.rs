//! An endpoint's options. One that has none behaves as `docs/delivery.md` says.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub auto_recover: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { auto_recover: true }
    }
}
