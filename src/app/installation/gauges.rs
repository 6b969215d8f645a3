//! The installation's status, for Prometheus.

use super::{Status, read_status};
use crate::app::{App, Result};
use crate::domain::time::Timestamp;
use crate::runtime::metrics::METRICS;

/// The caller has checked the metrics' token.
pub async fn encode(app: &App) -> Result<String> {
    let Status { workload, is_held, database_bytes, free_bytes, last_backup, certificate_expiry, .. } =
        read_status(app).await?;
    let age = workload.oldest_queued.map_or(0, |at| Timestamp::now().since(at).as_secs() as i64);
    let last_backup = last_backup.map_or(0, Timestamp::unix_seconds);
    let mut gauges = vec![
        ("queue_depth", "Deliveries that wait for an attempt", workload.queued),
        ("queue_age_seconds", "The age of the oldest of them", age),
        ("undelivered", "Deliveries that failed or were not sent", workload.undelivered),
        ("endpoints", "Endpoints", workload.endpoints),
        ("endpoints_failing", "Active endpoints that are failing", workload.failing),
        ("endpoints_disabled", "Endpoints that are off", workload.disabled),
        ("sending_held", "1 while a restore holds all sending", is_held.into()),
        ("database_bytes", "The database and its WAL", database_bytes as i64),
        ("disk_free_bytes", "Free space on the data folder's disk", free_bytes as i64),
        ("last_backup_timestamp_seconds", "When a backup last succeeded, or 0", last_backup),
    ];
    if let Some(expiry) = certificate_expiry {
        let seconds = expiry.unix_seconds();
        gauges.push(("certificate_expiry_timestamp_seconds", "When the server's certificate runs out", seconds));
    }
    Ok(METRICS.encode(gauges))
}
