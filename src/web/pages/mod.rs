//! One file for each page, with its actions.

pub mod account;
pub mod alerts;
pub mod audit;
pub mod bulk;
pub mod catalogue;
pub mod checker;
pub mod dead_letters;
pub mod deliveries;
pub mod device;
pub mod endpoint_actions;
pub mod endpoint_form;
mod endpoint_options;
pub mod endpoints;
pub mod events;
pub mod help;
pub mod links;
pub mod login;
pub mod members;
pub mod overview;
mod period;
pub mod second_factor;
pub mod setup;
pub mod status;
pub mod tokens;
pub mod trigger;
pub mod workspaces;

/// What nearly every page uses.
mod prelude {
    pub use actix_web::HttpResponse;
    pub use askama::Template;

    pub use crate::app::{self, Error, Result};
    pub use crate::domain::access::{Administer, Browse, Grant, Inspect, Manage, Own, Personal};
    pub use crate::http::Params;
    pub use crate::msg;
    pub use crate::web::form::Form;
    pub use crate::web::notice::Notice;
    pub use crate::web::respond::{Handover, Question};
    pub use crate::web::ui::Ui;
    pub use crate::web::visit::Visit;
}
