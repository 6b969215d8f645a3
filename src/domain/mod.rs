//! Types and pure rules. Nothing here touches the disk or the network.

pub mod alerts;
pub mod deliveries;
pub mod duration;
pub mod endpoints;
pub mod events;
pub mod i18n;
pub mod id;
pub mod identity;
pub mod installation;
pub mod json;
pub mod limits;
mod named;
pub mod problem;
pub mod secret;
pub mod text;
pub mod time;

pub(crate) use self::named::named_enum;

/// A field of a change: `None` keeps the value, `Some(None)` clears it, and `Some(Some(value))` sets it.
/// In JSON these are absence, `null` and the value; read it with `serde_with::rust::double_option`.
pub type Change<T> = Option<Option<T>>;
