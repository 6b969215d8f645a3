-- Format 2. Foreign keys are off while this runs, and are checked after it.

-- A trigger gets one attempt, like a ping.
UPDATE deliveries SET status = 3 WHERE status = 2 AND origin = 2;
UPDATE deliveries SET resend = coalesce(resend, 0) WHERE status = 0 AND origin = 2;

-- How an endpoint has been doing lately. JSON: src/domain/endpoints/health.rs.
ALTER TABLE endpoints ADD COLUMN health TEXT NOT NULL DEFAULT '{}';
UPDATE endpoints SET health = json_object(
    'failures', 1,
    'countedAt', strftime('%FT%H:%M:%fZ', last_failure_at / 1000.0, 'unixepoch'),
    'streakFrom', strftime('%FT%H:%M:%fZ', failing_since / 1000.0, 'unixepoch'),
    'failingFrom', strftime('%FT%H:%M:%fZ', failing_since / 1000.0, 'unixepoch'),
    'probing', json_object('at', strftime('%FT%H:%M:%fZ')))
WHERE failing_since IS NOT NULL AND last_failure_at IS NOT NULL;

-- FAILED deliveries that will be tried again without anyone asking: src/domain/deliveries/owing.rs.
CREATE TABLE owed_deliveries (
    delivery INTEGER PRIMARY KEY,
    endpoint INTEGER NOT NULL,
    type INTEGER NOT NULL,
    since INTEGER NOT NULL,
    -- These two are on the endpoint's working clock.
    began INTEGER NOT NULL,
    due INTEGER NOT NULL,
    round INTEGER NOT NULL,
    doublings INTEGER NOT NULL,
    -- Random, and raised by each probe, so that probes take turns among all ages.
    probe_order INTEGER NOT NULL DEFAULT (random() & 0xFFFFFFFF)
) STRICT;
CREATE INDEX owed_by_due_time ON owed_deliveries (endpoint, round, due);
CREATE INDEX owed_by_probe_order ON owed_deliveries (endpoint, type, probe_order);
CREATE INDEX owed_by_age ON owed_deliveries (endpoint, since);

-- What was caught in an outage is owed, and due as soon as its endpoint works.
INSERT INTO owed_deliveries (delivery, endpoint, type, since, began, due, round, doublings)
SELECT d.id, d.endpoint, d.type, unixepoch() * 1000, coalesce(e.failing_since, unixepoch() * 1000), 0, -1, 0
FROM deliveries d JOIN endpoints e ON e.id = d.endpoint
WHERE d.caught IS NOT NULL AND d.caught = e.outage_round;
DELETE FROM bulk_sends WHERE kind = 'autoRecover';
DROP TABLE outages;
ALTER TABLE endpoints DROP COLUMN outage_round;

-- When she last turned to this workspace. A login starts in the latest.
ALTER TABLE members ADD COLUMN used_at INTEGER NOT NULL DEFAULT 0;

-- When someone was shown its count, if it is to send no more than that: src/domain/deliveries/bulk.rs.
ALTER TABLE bulk_sends ADD COLUMN counted_at INTEGER;

-- A deleted workspace keeps its row, so that its slug never leads to another: src/store/identity/deletion.rs.
ALTER TABLE workspaces ADD COLUMN deleted INTEGER NOT NULL DEFAULT false;
-- Some of a deleted one's data may still be in the files.
ALTER TABLE workspaces ADD COLUMN purging INTEGER NOT NULL DEFAULT false;
-- A request that was let in just before the deletion must leave nothing behind, such as a key or an invitation.
-- Whatever a person changes writes an entry in the same transaction, so refusing the entry undoes it.
CREATE TRIGGER nobody_acts_in_deleted_workspaces BEFORE INSERT ON audit_entries
WHEN new.user IS NOT NULL AND (SELECT deleted FROM workspaces WHERE id = new.workspace)
BEGIN
    SELECT raise(ABORT, 'the workspace was deleted');
END;

-- Why the last of the deliveries in `lost` failed.
ALTER TABLE watches ADD COLUMN lost_failure TEXT;
UPDATE watches SET lost_failure = (SELECT last_failure FROM endpoints WHERE id = endpoint) WHERE lost > 0;

-- An event's deliveries have the ids right after its own, so only replays need an index by event.
CREATE TABLE new_deliveries (
    id INTEGER PRIMARY KEY,
    endpoint INTEGER NOT NULL,
    event INTEGER NOT NULL,
    type INTEGER NOT NULL,
    -- 0 PENDING, 1 SUCCEEDED, 2 RETRYING, 3 FAILED, 4 SKIPPED, 5 discarded, 6 filtered.
    status INTEGER NOT NULL CHECK (status BETWEEN 0 AND 6),
    -- When a RETRYING one is due, when a SUCCEEDED one arrived, or since when nothing is to come of another.
    -- Never null, so that a first success leaves the row's size alone and is written in place.
    status_at INTEGER NOT NULL,
    skip_reason TEXT,
    attempts INTEGER NOT NULL,
    series_attempts INTEGER NOT NULL,
    -- The number of a resend, test or probe that waits for its attempt.
    resend INTEGER,
    -- That request lapses if another attempt delivers it first.
    resend_lapses INTEGER NOT NULL DEFAULT false,
    -- Its event's, before any erasure.
    origin INTEGER NOT NULL,
    replay INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    -- While it is queued by a bulk send: which, and what it was before. See `Before` in src/domain/deliveries/bulk.rs.
    bulk INTEGER,
    before_bulk INTEGER,
    -- Why its endpoint's filter could not decide. It stays until an attempt is made.
    filter_error TEXT,
    CHECK ((status = 4) = (skip_reason IS NOT NULL))
) STRICT;
INSERT INTO new_deliveries (id, endpoint, event, type, status, status_at, skip_reason, attempts, series_attempts,
                            resend, origin, replay, created_at)
SELECT id, endpoint, event, type, status, status_at, skip_reason, attempts, series_attempts,
       resend, origin, replay, created_at
FROM deliveries;
DROP TABLE deliveries;
ALTER TABLE new_deliveries RENAME TO deliveries;
-- The queue, and every filter of the log: a query merges the runs that it wants, each in id order.
CREATE INDEX deliveries_by_status ON deliveries (status, endpoint, type);
CREATE INDEX deliveries_by_due_time ON deliveries (endpoint, status_at) WHERE status = 2;
CREATE INDEX deliveries_to_resend ON deliveries (endpoint, resend) WHERE resend IS NOT NULL;
CREATE INDEX deliveries_in_bulk ON deliveries (bulk, status) WHERE bulk IS NOT NULL;
CREATE INDEX deliveries_replayed ON deliveries (event) WHERE replay;
CREATE INDEX deliveries_replaying ON deliveries (endpoint) WHERE replay AND status IN (0, 2);

-- A starter module that was typed as the pages name it made a second group.
UPDATE event_types SET module = 'COMMUNICATION' WHERE module IN ('COMUNICAÇÃO', 'COMUNICACAO');
UPDATE event_types SET module = 'PLATFORM' WHERE module = 'PLATAFORMA';
UPDATE event_types SET module = 'AGENTS' WHERE module = 'STEEL AGENTS';

-- The message was never sent, because its mailbox or chat had been taken off the alerts.
ALTER TABLE alert_messages ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT false;

-- For a "back" alert, how many of its `count` deliveries are on their way without anyone asking.
ALTER TABLE alerts ADD COLUMN under_way INTEGER NOT NULL DEFAULT 0;
-- Older ones did not tell the two apart, so they now claim neither.
UPDATE alerts SET count = 0 WHERE kind = 'back';

-- When the newest of its published events that have since been erased or have expired was published.
ALTER TABLE workspaces ADD COLUMN gone_published_at INTEGER;
UPDATE workspaces SET gone_published_at = nullif(max(
    expired_through / 1000,
    coalesce((SELECT max(created_at) FROM events WHERE workspace = workspaces.id AND origin = 3), 0)), 0);

-- The forms that have acted, so that none acts again: src/web/form/once.rs.
CREATE TABLE sent_forms (
    hash BLOB PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX sent_forms_by_session ON sent_forms (session);

-- What the clock said at about the last write, which shows if it was set back while the server was stopped.
ALTER TABLE installation ADD COLUMN clock_at INTEGER NOT NULL DEFAULT 0;

-- The latest warning that undelivered deliveries are about to expire: src/store/deliveries/expiry.rs.
ALTER TABLE installation ADD COLUMN expiry_warned_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE installation ADD COLUMN expiry_covers INTEGER NOT NULL DEFAULT 0;
ALTER TABLE installation ADD COLUMN expiry_due_at INTEGER NOT NULL DEFAULT 0;
-- Undelivered deliveries that have expired, and are not in the audit log yet.
ALTER TABLE endpoints ADD COLUMN expired INTEGER NOT NULL DEFAULT 0;
-- STEEL_RETENTION at the last start, in milliseconds.
ALTER TABLE installation ADD COLUMN retention INTEGER;

-- What receivers said, once for each event. Rows are only appended, so that erasure can find every byte of them:
-- see src/store/engine/erasable.rs.
CREATE TABLE replies (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX replies_by_event ON replies (event);
-- Like every id, these follow the clock in microseconds and always rise.
INSERT INTO replies
SELECT place + max(micros - place) OVER (ORDER BY place), event, body
FROM (SELECT d.event, a.response_body AS body, min(a.started_at) * 1000 AS micros,
             row_number() OVER (ORDER BY min(a.started_at)) AS place
      FROM attempts a JOIN deliveries d ON d.id = a.delivery
      WHERE a.response_body IS NOT NULL GROUP BY d.event, a.response_body);

-- Every URL that an endpoint has had, as it may be shown. What is masked of it is in `secrets`.
CREATE TABLE destinations (
    -- Small numbers of their own, since every attempt repeats one.
    id INTEGER PRIMARY KEY,
    endpoint INTEGER NOT NULL,
    url TEXT NOT NULL
) STRICT;
CREATE INDEX destinations_by_endpoint ON destinations (endpoint);
INSERT INTO destinations (endpoint, url) SELECT id, url FROM endpoints;
-- Where older attempts went was not kept.
CREATE TEMP TABLE known_since (endpoint INTEGER PRIMARY KEY, destination INTEGER, at INTEGER);
INSERT INTO known_since
SELECT endpoint, id, (SELECT coalesce(max(created_at), 0) FROM audit_entries
                      WHERE target = endpoint AND target != 0 AND action = 'endpoint.updated'
                        AND (detail = 'url' OR detail LIKE 'url, %'))
FROM destinations;

CREATE TABLE new_attempts (
    delivery INTEGER NOT NULL,
    number INTEGER NOT NULL,
    -- 0 of the automatic series, 1 a resend or test, 2 a probe, 3 a late attempt.
    kind INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    response_status INTEGER,
    failure TEXT,
    reply INTEGER,
    -- Where a redirect pointed. It is a row of `replies`, since it may repeat the event's data too.
    location INTEGER,
    destination INTEGER,
    -- What made the body that was sent. Rendering it again gives the same, so the body is not stored.
    template INTEGER,
    PRIMARY KEY (delivery, number)
) STRICT, WITHOUT ROWID;
INSERT INTO new_attempts (delivery, number, kind, started_at, duration_ms, response_status, failure, template,
                          destination, reply)
SELECT a.delivery, a.number, a.kind, a.started_at, a.duration_ms, a.response_status, a.failure, a.template,
       (SELECT destination FROM known_since WHERE endpoint = d.endpoint AND at <= a.started_at),
       (SELECT id FROM replies WHERE event = d.event AND body = a.response_body)
FROM attempts a JOIN deliveries d ON d.id = a.delivery;
DROP TABLE known_since;
DROP TABLE attempts;
ALTER TABLE new_attempts RENAME TO attempts;

-- Erased events whose old bytes may still be in the WAL, or in the pages that it has not replaced yet.
CREATE TABLE unfinished_erasures (event INTEGER PRIMARY KEY) STRICT;

-- Erasures of all the events that have some text, which is never stored: src/domain/events/erasure.rs.
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY,
    workspace INTEGER NOT NULL,
    -- The key below which the count goes on. Null once it is complete.
    cursor INTEGER,
    confirmed INTEGER NOT NULL DEFAULT false,
    total INTEGER NOT NULL DEFAULT 0,
    erased INTEGER NOT NULL DEFAULT 0,
    -- Once this event's old bytes are out of the files, so are those of the ones before it.
    last_erased INTEGER,
    created_at INTEGER NOT NULL
) STRICT;
CREATE TABLE events_to_erase (
    erasure INTEGER NOT NULL,
    event INTEGER NOT NULL,
    PRIMARY KEY (erasure, event)
) STRICT, WITHOUT ROWID;

-- What an upgrade leaves to do that SQL alone cannot: src/store/files/upgrade.rs.
CREATE TABLE upgrade_steps (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO upgrade_steps SELECT column1 FROM (VALUES ('seal-urls'), ('rewrite-file'), ('announce-formats'))
WHERE EXISTS (SELECT 1 FROM workspaces);
