//! The JSON Schemas of the values that write themselves out by hand.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::domain::deliveries::attempt::Failure;
use crate::domain::id::{BulkId, DeliveryId, EndpointId, ErasureId, EventId, EventKey, TokenId, UserId, WorkspaceId};
use crate::domain::time::Timestamp;

/// What [`envelope`](crate::domain::events::event::envelope) writes.
pub enum Envelope {}

macro_rules! schemas {
    ($($type:ident => $schema:tt,)+) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )+};
}

schemas! {
    BulkId => { "type": "string", "pattern": "^blk_" },
    DeliveryId => { "type": "string", "pattern": "^dlv_" },
    EndpointId => { "type": "string", "pattern": "^ep_" },
    ErasureId => { "type": "string", "pattern": "^ers_" },
    EventId => { "type": "string", "pattern": "^evt_" },
    EventKey => { "type": "string" },
    TokenId => { "type": "string", "pattern": "^tok_" },
    UserId => { "type": "string", "pattern": "^usr_" },
    WorkspaceId => { "type": "string", "pattern": "^ws_" },
    Timestamp => { "type": "string", "format": "date-time" },
    Failure => { "type": "string" },
    Envelope => {
        "type": "object",
        "properties": {
            "id": { "type": "string", "pattern": "^evt_" },
            "type": { "type": "string" },
            "createdAt": { "type": "string", "format": "date-time" },
            "workspaceId": { "type": "string", "pattern": "^ws_" },
            "data": { "type": "object" }
        },
        "required": ["id", "type", "createdAt", "workspaceId", "data"]
    },
}
