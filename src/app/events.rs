//! Reading stored events.

use super::deliveries::Sent;
use super::{App, Error, Result};
use crate::domain::access::{Grant, Inspect};
use crate::domain::event::Event;
use crate::domain::id::EventId;
use crate::domain::limits;
use crate::store::deliveries::{self, Filter};
use crate::store::{Db, events};

pub struct EventDetail {
    pub event: Event,
    pub body: String,
    pub deliveries: Vec<Sent>,
}

pub async fn get(app: &App, grant: Grant<Inspect>, id: EventId) -> Result<EventDetail> {
    let read = move |db: &Db| {
        let (event, data) = events::find(db, grant.workspace(), id)?.ok_or_else(Error::not_found)?;
        let body = event.body(&data);
        let filter = Filter { event: Some(id), ..Filter::default() };
        let deliveries = deliveries::list(db, grant.workspace(), &filter, limits::ENDPOINTS_PER_WORKSPACE)?;
        let deliveries = deliveries.into_iter().rev().map(|delivery| Sent { delivery, body: body.clone() }).collect();
        Ok(EventDetail { event, body, deliveries })
    };
    app.store.read(read).await
}
