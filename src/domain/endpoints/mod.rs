//! Endpoints: their options, credentials, health and the shape of what they are sent.

pub mod address;
pub mod chat;
pub mod credentials;
pub mod diagnosis;
pub mod endpoint;
pub mod health;
pub mod options;
pub mod pasted_headers;
pub mod signature;
pub mod template;
pub mod url_secrets;
