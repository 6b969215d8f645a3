//! Deliveries as a log.

pub mod bulk;
pub mod expiry;
pub mod filtering;
pub mod line;
pub mod owed;
pub mod probes;
pub mod queue;
pub mod replay;
pub mod replies;
pub mod rollups;
pub mod take_back;

use const_format::formatcp;
use rusqlite::{Row, named_params, params};

use super::engine::db::json_array;
use super::events::{self, EVENT_COLUMNS};
use super::{Db, Result, installation};
use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::{Delivery, Status};
use crate::domain::endpoints::url_secrets;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{DELIVERY_SPAN, DeliveryId, EndpointId, EventId, EventKey, Id, WorkspaceId};
use crate::domain::time::{Period, Timestamp};

/// Each part narrows the log; an absent one does not.
#[derive(Clone, Debug, Default)]
pub struct DeliveryFilter {
    pub endpoint: Option<EndpointId>,
    /// Empty means any.
    pub statuses: Vec<Status>,
    pub event: Option<EventId>,
    pub event_type: Option<EventType>,
    pub period: Period,
    /// Leaves out pings, and the deliveries of removed endpoints.
    pub only_resendable: bool,
    pub before: Option<DeliveryId>,
}

/// What [`attempt`] reads, from `attempts a`.
const ATTEMPT_COLUMNS: &str = "
    a.started_at, a.duration_ms, a.response_status, a.failure, a.kind, a.template, a.destination,
    (SELECT body FROM replies WHERE id = a.reply) AS response_body,
    (SELECT body FROM replies WHERE id = a.location) AS location,
    (SELECT url FROM destinations WHERE id = a.destination) AS url";

fn attempt(row: &Row) -> rusqlite::Result<Attempt> {
    let url: Option<String> = row.get("url")?;
    let mut location: Option<String> = row.get("location")?;
    // The URL may have been marked as secret since, and a redirect often keeps its path.
    if url.as_deref().is_some_and(url_secrets::is_hint) {
        location = location.map(|location| url_secrets::shown(&location, true));
    }
    Ok(Attempt {
        started_at: row.get("started_at")?,
        duration_ms: row.get("duration_ms")?,
        response_status: row.get("response_status")?,
        response_body: row.get("response_body")?,
        failure: row.get("failure")?,
        kind: row.get("kind")?,
        url,
        location,
        destination: row.get("destination")?,
        template: row.get("template")?,
    })
}

pub fn find(db: &Db, workspace: WorkspaceId, id: DeliveryId) -> Result<Option<Delivery>> {
    let sql = formatcp!(
        "SELECT {EVENT_COLUMNS},
                d.endpoint, d.attempts, d.status, d.status_at, d.skip_reason, d.series_attempts, d.filter_error,
                d.created_at AS delivery_created_at,
                d.resend IS NOT NULL AS resend_waiting,
                p.hold_until, p.health, p.template AS current_template,
                {ATTEMPT_COLUMNS}
         FROM deliveries d
         JOIN events e ON e.id = d.event
         JOIN event_types t ON t.id = e.type
         JOIN endpoints p ON p.id = d.endpoint
         LEFT JOIN attempts a ON a.delivery = d.id AND a.number = d.attempts
         WHERE e.workspace = ? AND d.id = ?"
    );
    let debt = owed::find(db, id)?;
    let found = db.optional(sql, params![workspace, id], |row| {
        let hold_until = row.get("hold_until")?;
        let owed = match debt {
            Some(debt) => Some(debt.next_try(&row.get("health")?, hold_until, Timestamp::now())),
            None => None,
        };
        let attempts = row.get("attempts")?;
        let last_attempt = if attempts > 0 { Some(attempt(row)?) } else { None };
        let template = match &last_attempt {
            Some(attempt) => attempt.template,
            None => row.get("current_template")?,
        };
        Ok(Delivery {
            id,
            event: events::event(row)?,
            excerpt: String::new(),
            endpoint: row.get("endpoint")?,
            attempts,
            resend_waiting: row.get("resend_waiting")?,
            filter_error: row.get("filter_error")?,
            owed,
            hold_until,
            created_at: row.get("delivery_created_at")?,
            template,
            progress: queue::progress(
                row.get("status")?,
                row.get("status_at")?,
                row.get("skip_reason")?,
                row.get("series_attempts")?,
            )?,
            last_attempt,
        })
    })?;
    let Some(delivery) = found else { return Ok(None) };
    Ok(Some(Delivery { excerpt: events::excerpt(db, &delivery.event)?, ..delivery }))
}

/// Oldest first.
pub fn attempts(db: &Db, delivery: &Delivery) -> Result<Vec<Attempt>> {
    let sql = formatcp!("SELECT {ATTEMPT_COLUMNS} FROM attempts a WHERE delivery = ? ORDER BY number");
    db.all(sql, [delivery.id], attempt)
}

/// One of an event's deliveries, in short.
pub struct Brief {
    pub id: DeliveryId,
    pub endpoint: EndpointId,
    pub status: Status,
    pub is_replay: bool,
}

/// Oldest first. An event's own deliveries have the ids right after its key; replays are found by their index.
pub fn of_event(db: &Db, event: EventKey) -> Result<Vec<Brief>> {
    let sql = "SELECT id, endpoint, status, replay
               FROM deliveries
               WHERE id BETWEEN ?1 AND ?1 + ?2 AND event = ?1 AND NOT replay
               UNION ALL
               SELECT id, endpoint, status, replay
               FROM deliveries INDEXED BY deliveries_replayed
               WHERE event = ?1 AND replay";
    db.all(sql, params![event, DELIVERY_SPAN], |row| {
        Ok(Brief {
            id: row.get("id")?,
            endpoint: row.get("endpoint")?,
            status: row.get("status")?,
            is_replay: row.get("replay")?,
        })
    })
}

/// The part of a log query that applies a [`DeliveryFilter`].
const MATCHES_FILTER: &str = "
    status IN (SELECT value FROM json_each(:statuses))
    AND endpoint IN (SELECT id FROM endpoints
                     WHERE workspace = :workspace
                       AND id = coalesce(:endpoint, id)
                       AND NOT (removed AND :resendable))
    AND type IN (SELECT id FROM event_types
                 WHERE workspace = :workspace
                   AND name = coalesce(:type, name)
                   AND NOT (name = 'steel.ping' AND :resendable))
    AND id BETWEEN :first AND :last
    AND (:since IS NULL OR created_at >= :since)
    AND (:until IS NULL OR created_at <= :until)";

const NEWEST_AMONG_IDS: &str = formatcp!(
    "SELECT id
     FROM deliveries NOT INDEXED
     WHERE id IN (SELECT value FROM json_each(:among)) AND {MATCHES_FILTER}
     ORDER BY id DESC
     LIMIT :limit"
);

/// It names `:among` only so that both queries take the same parameters.
const NEWEST_OF_ALL: &str = formatcp!(
    "SELECT id
     FROM deliveries INDEXED BY deliveries_by_status
     WHERE :among IS NULL AND {MATCHES_FILTER}
     ORDER BY id DESC
     LIMIT :limit"
);

/// Newest first. SQLite leaves each run of the index as soon as it cannot improve on the rows that
/// it has, so the cost follows the number of endpoints and types, and not the size of the log.
pub fn list(db: &Db, workspace: WorkspaceId, filter: &DeliveryFilter, limit: usize) -> Result<Vec<Delivery>> {
    let statuses = if filter.statuses.is_empty() { Status::ALL } else { &filter.statuses };
    let keys = installation::keys_of(db, filter.period)?;
    let last_of_page = filter.before.map_or(i64::MAX, |id| id.key() - 1);
    let among = match filter.event {
        Some(event) => Some(json_array(of_event(db, event.key)?.iter().map(|brief| brief.id.key()))),
        None => None,
    };
    let sql = if among.is_some() { NEWEST_AMONG_IDS } else { NEWEST_OF_ALL };
    let params = named_params! {
        ":statuses": json_array(statuses.iter().map(|status| status.number())),
        ":workspace": workspace,
        ":endpoint": filter.endpoint,
        ":type": filter.event_type,
        ":among": among,
        ":first": keys.start(),
        ":last": last_of_page.min(*keys.end()),
        ":since": filter.period.since,
        ":until": filter.period.until,
        ":resendable": filter.only_resendable,
        ":limit": limit,
    };
    let mut deliveries = Vec::new();
    for id in db.values(sql, params)? {
        let Some(delivery) = find(db, workspace, id)? else { continue };
        // The query went by the event's key alone, and an id has a random part as well.
        if filter.event.is_none_or(|event| event == delivery.event.id) {
            deliveries.push(delivery);
        }
    }
    Ok(deliveries)
}
