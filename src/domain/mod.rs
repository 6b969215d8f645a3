//! Types and pure rules. Nothing here touches the disk or the network.

pub mod access;
pub mod account;
pub mod address;
pub mod alert;
pub mod attempt;
pub mod audit;
pub mod bulk;
pub mod catalogue;
pub mod chat;
pub mod credentials;
pub mod delivery;
pub mod diagnosis;
pub mod endpoint;
pub mod event;
pub mod event_type;
pub mod figures;
pub mod id;
pub mod json;
pub mod keyring;
pub mod limits;
mod named;
pub mod options;
pub mod problem;
pub mod retry;
pub mod schema;
pub mod search;
pub mod second_factor;
pub mod secret;
pub mod signature;
pub mod template;
pub mod text;
pub mod throttle;
pub mod time;
pub mod token;

pub(crate) use named::named_enum;
