//! How the endpoints are doing, from the roll-ups.

use jiff::tz::TimeZone;

use crate::app::{App, Result};
use crate::domain::deliveries::bulk::BulkSend;
use crate::domain::deliveries::delivery::{Delivery, Status};
use crate::domain::deliveries::figures::{Figures, Range};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::EndpointId;
use crate::domain::identity::access::{Grant, Inspect};
use crate::domain::time::Timestamp;
use crate::store::deliveries::{self, bulk, line, owed, rollups};
use crate::store::{self, Db, endpoints, events};

pub struct EndpointSummary {
    pub endpoint: Endpoint,
    pub figures: Figures,
    /// These four count deliveries of any age.
    pub queued: i64,
    /// Those among the queued that have failed at least once.
    pub retrying: i64,
    pub failed: i64,
    pub skipped: i64,
    pub is_owed_some: bool,
    /// The failing delivery at the head of an ordered endpoint's line.
    pub held_by: Option<Delivery>,
    pub bulk_sends: Vec<BulkSend>,
}

impl EndpointSummary {
    pub fn needs_attention(&self) -> bool {
        self.endpoint.is_in_trouble() || self.retrying + self.failed + self.skipped > 0
    }
}

pub struct Overview {
    /// With the deliveries of removed endpoints, which the log still lists.
    pub figures: Figures,
    pub endpoints: Vec<EndpointSummary>,
    pub has_removed_endpoints: bool,
    /// How many deliveries in the figures never reached an endpoint that has been removed since.
    pub left_by_removed: i64,
    pub has_events: bool,
}

fn summary(db: &Db, endpoint: Endpoint, mut figures: Figures) -> store::Result<EndpointSummary> {
    rollups::add_to(db, endpoint.id, &mut figures)?;
    let total = |statuses| rollups::total(db, endpoint.id, statuses);
    Ok(EndpointSummary {
        figures,
        queued: total(&[Status::Pending, Status::Retrying])?,
        retrying: total(&[Status::Retrying])?,
        failed: total(&[Status::Failed])?,
        skipped: total(&[Status::Skipped])?,
        is_owed_some: owed::any(db, endpoint.id)?,
        held_by: failing_head_of_line(db, &endpoint)?,
        bulk_sends: bulk::under_way(db, endpoint.id)?,
        endpoint,
    })
}

fn failing_head_of_line(db: &Db, endpoint: &Endpoint) -> store::Result<Option<Delivery>> {
    if !endpoint.options.ordered {
        return Ok(None);
    }
    match line::head(db, endpoint)? {
        Some(head) if head.retry_at.is_some() => deliveries::find(db, endpoint.workspace_id, head.delivery),
        _ => Ok(None),
    }
}

pub async fn overview(app: &App, grant: Grant<Inspect>, range: Range, zone: &TimeZone) -> Result<Overview> {
    let empty = Figures::new(range, Timestamp::now(), zone);
    let read = move |db: &Db| {
        let mut overview = Overview {
            figures: empty.clone(),
            endpoints: Vec::new(),
            has_removed_endpoints: false,
            left_by_removed: 0,
            has_events: events::last_published_at(db, grant.workspace())?.is_some(),
        };
        for endpoint in endpoints::list_all(db, grant.workspace())? {
            if endpoint.removed {
                let mut figures = empty.clone();
                rollups::add_to(db, endpoint.id, &mut figures)?;
                overview.figures.merge(&figures);
                overview.left_by_removed += figures.total.of(Status::UNDELIVERED);
                overview.has_removed_endpoints = true;
                continue;
            }
            let summary = summary(db, endpoint, empty.clone())?;
            overview.figures.merge(&summary.figures);
            overview.endpoints.push(summary);
        }
        Ok(overview)
    };
    app.store.read(read).await
}

/// With the time within which 95 of 100 replies came.
pub async fn of_endpoint(
    app: &App,
    grant: Grant<Inspect>,
    id: EndpointId,
    range: Range,
    zone: &TimeZone,
) -> Result<(EndpointSummary, Option<i64>)> {
    let empty = Figures::new(range, Timestamp::now(), zone);
    let read = move |db: &Db| {
        let endpoint = super::lookup::find(db, &grant, id)?;
        let response_p95 = rollups::response_p95(db, id, empty.first_hour())?;
        Ok((summary(db, endpoint, empty)?, response_p95))
    };
    app.store.read(read).await
}
