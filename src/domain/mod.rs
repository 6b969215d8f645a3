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
