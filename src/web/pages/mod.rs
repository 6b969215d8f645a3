//! One file for each page, with its actions.

pub mod alerts;
pub mod deliveries;
pub mod endpoints;
pub mod events;
pub mod help;
pub mod identity;
pub mod installation;
mod period;

/// What nearly every page uses.
mod prelude {
    pub use actix_web::HttpResponse;
    pub use askama::Template;

    pub use crate::app::{self, Error, Result};
    pub use crate::domain::identity::access::{Administer, Browse, Grant, Inspect, Manage, Own, Personal};
    pub use crate::domain::installation::page_url::{PageUrl, ToUrl};
    pub use crate::domain::installation::urls;
    pub use crate::http::Params;
    pub use crate::msg;
    pub use crate::web::form::edit::{Edit, Stored};
    pub use crate::web::form::{Form, turn};
    pub use crate::web::notice::Notice;
    pub use crate::web::respond::{Handover, Question};
    pub use crate::web::ui::Ui;
    pub use crate::web::visit::Visit;
}
