//! What the writer remembers of where each type's events go, so that publishing runs no query for it.

use std::collections::HashMap;
use std::rc::Rc;

use crate::domain::deliveries::delivery::SkipReason;
use crate::domain::endpoints::template::Filter;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{EndpointId, WorkspaceId};

/// An event type of one workspace, and the endpoints that subscribe to it.
pub struct Recipients {
    pub workspace: WorkspaceId,
    /// The type's row in the catalogue.
    pub(in crate::store) type_key: i64,
    /// As the catalogue spells it.
    pub event_type: EventType,
    pub subscribers: Vec<Subscriber>,
}

pub struct Subscriber {
    pub endpoint: EndpointId,
    /// Why it is off, if it is.
    pub off: Option<SkipReason>,
    pub filter: Option<Filter>,
}

pub(in crate::store) type RecipientCache = HashMap<(WorkspaceId, EventType), Rc<Recipients>>;
