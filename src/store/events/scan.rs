//! Reads through events' data, newest first. No index finds text, so this is the one read whose cost grows with the
//! log. It goes in short steps, so that it holds up neither a page nor the emptying of the WAL.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use const_format::formatcp;
use rusqlite::named_params;

use super::EventFilter;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{EventKey, Id, WorkspaceId};
use crate::domain::time::Timestamp;
use crate::store::engine::codes::ERASED;
use crate::store::engine::db::json_array;
use crate::store::{Db, Result, installation};

const STEP_TIME: Duration = Duration::from_millis(7);
/// A step reads this much between two looks at the clock. So a small log is read in one, however busy the machine is.
const BYTES_BETWEEN_LOOKS: usize = 128 * 1024;
/// What a row costs besides its data, as if it were so many bytes.
const ROW_BYTES: usize = 256;

const WANTED_TYPES: &str = "
    SELECT id FROM event_types
    WHERE workspace = :workspace AND (:types = '[]' OR name IN (SELECT value FROM json_each(:types)))";

/// A row that is not wanted comes without its data. Skipping it in SQL could make a step last for any time.
const COLUMNS: &str = formatcp!(
    "id, created_at,
     iif(type IN ({WANTED_TYPES}) AND origin != {ERASED}
             AND created_at BETWEEN coalesce(:since, created_at) AND coalesce(:until, created_at),
         data, NULL) AS wanted_data"
);

/// The table is in the order of time already, whereas the index has a run for each type, which would need merging.
const ROWS_OF_ANY_TYPE: &str = formatcp!(
    "SELECT {COLUMNS}
     FROM events
     WHERE id BETWEEN :first AND :last
     ORDER BY id DESC"
);

const ROWS_OF_ONE_TYPE: &str = formatcp!(
    "SELECT {COLUMNS}
     FROM events INDEXED BY events_by_type
     WHERE type = ({WANTED_TYPES}) AND id BETWEEN :first AND :last
     ORDER BY id DESC"
);

/// Where a step ended, with older events still to read.
#[derive(Clone, Copy)]
pub struct Progress {
    /// The last event that was read.
    pub cursor: EventKey,
    pub reached: Timestamp,
    /// Of the time that the events span.
    pub percent: i64,
}

/// Shows `look` the data of the events before `before`, until it breaks off or the step's time is up.
/// Returns `None` once it has shown the oldest.
pub fn step(
    db: &Db,
    workspace: WorkspaceId,
    filter: &EventFilter,
    before: Option<EventKey>,
    mut look: impl FnMut(EventKey, &str) -> ControlFlow<()>,
) -> Result<Option<Progress>> {
    let started = Instant::now();
    let types = json_array(filter.types.iter().map(EventType::as_str));
    let (earliest, latest) = installation::keys_of(db, filter.period)?.into_inner();
    let below_cursor = before.map_or(latest, |key| latest.min(key.key() - 1));
    let Some((first, last)) = oldest_and_newest(db, workspace, &types, earliest, below_cursor)? else {
        return Ok(None);
    };

    let sql = if filter.types.len() == 1 { ROWS_OF_ONE_TYPE } else { ROWS_OF_ANY_TYPE };
    let params = named_params! {
        ":workspace": workspace,
        ":types": types,
        ":first": first,
        ":last": last,
        ":since": filter.period.since,
        ":until": filter.period.until,
    };
    let mut bytes = 0;
    // Columns are taken by position, since finding them by name would cost as much as matching a small event.
    let stopped_at = db.find_map(sql, params, |row| {
        let key: EventKey = row.get(0)?;
        let data = row.get_ref(2)?.as_str_or_null()?;
        let mut stops = data.is_some_and(|data| look(key, data).is_break());
        bytes += ROW_BYTES + data.map_or(0, str::len);
        if bytes >= BYTES_BETWEEN_LOOKS {
            bytes = 0;
            stops |= started.elapsed() > STEP_TIME;
        }
        Ok(if stops { Some((key, row.get(1)?)) } else { None })
    })?;

    let Some((cursor, reached)) = stopped_at.filter(|(key, _)| key.key() > first) else { return Ok(None) };
    let now = jiff::Timestamp::now().as_microsecond();
    let start = now.min(latest).max(last);
    Ok(Some(Progress { cursor, reached, percent: 100 * (start - cursor.key()) / (start - first) }))
}

/// The keys of the first and last wanted events in a range. With them, a step skips what only other workspaces wrote.
fn oldest_and_newest(db: &Db, workspace: WorkspaceId, types: &str, from: i64, to: i64) -> Result<Option<(i64, i64)>> {
    let sql = formatcp!(
        "SELECT min((SELECT min(id) FROM events WHERE type = wanted.id AND id BETWEEN :from AND :to)) AS oldest,
                max((SELECT max(id) FROM events WHERE type = wanted.id AND id BETWEEN :from AND :to)) AS newest
         FROM ({WANTED_TYPES}) wanted"
    );
    let params = named_params! { ":workspace": workspace, ":types": types, ":from": from, ":to": to };
    db.one(sql, params, |row| Ok(Option::zip(row.get("oldest")?, row.get("newest")?)))
}
