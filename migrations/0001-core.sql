-- Every id comes from one rising sequence that follows the clock (src/domain/id.rs).
-- Times are Unix milliseconds.

-- "Stel"
PRAGMA application_id = 1400137068;

CREATE TABLE installation (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    -- Written by the health check, to prove that writing works.
    probed_at INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL DEFAULT (unixepoch() * 1000),
    -- After a restore, nothing is sent or cleaned up until someone says so.
    held INTEGER NOT NULL DEFAULT false,
    -- The version of the master key that an owner says she has a copy of.
    saved_key INTEGER NOT NULL DEFAULT 0,
    -- The most, in milliseconds, by which ids have been ahead of the clock since it was set back.
    key_lead INTEGER NOT NULL DEFAULT 0,
    -- The newest event that retention has deleted.
    expired_through INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO installation (id) VALUES (1);

-- What is wrong with the server itself and has been alerted, by the alert's kind.
CREATE TABLE troubles (
    kind TEXT PRIMARY KEY,
    detail TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The positions that a restore dropped, which a feed's cursor cannot resume from.
CREATE TABLE dropped_history (
    first INTEGER NOT NULL,
    last INTEGER NOT NULL
) STRICT;

-- Everything encrypted is here, so that a change of master key can miss nothing.
CREATE TABLE secrets (
    id INTEGER PRIMARY KEY,
    -- The id of the row that it belongs to, in whichever table.
    owner INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    key_version INTEGER NOT NULL,
    sealed BLOB NOT NULL,
    -- For a replaced signing secret, the end of its overlap.
    expires_at INTEGER
) STRICT;
CREATE INDEX secrets_by_owner ON secrets (owner, purpose);
CREATE UNIQUE INDEX secrets_in_slots ON secrets (owner, purpose) WHERE purpose != 'signing';

CREATE TABLE workspaces (
    id INTEGER PRIMARY KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    -- Its newest published event that retention has deleted.
    expired_through INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    -- Null follows the browser.
    language TEXT,
    time_zone TEXT,
    -- Null without a second factor; otherwise the step of the last code, which cannot be used again.
    code_step INTEGER
) STRICT;

CREATE TABLE recovery_codes (
    user INTEGER NOT NULL REFERENCES users,
    hash BLOB NOT NULL,
    PRIMARY KEY (user, hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE members (
    workspace INTEGER NOT NULL REFERENCES workspaces,
    user INTEGER NOT NULL REFERENCES users,
    role TEXT NOT NULL CHECK (role IN ('OWNER', 'ADMIN', 'MEMBER')),
    created_at INTEGER NOT NULL,
    wants_alerts INTEGER NOT NULL DEFAULT true,
    PRIMARY KEY (workspace, user)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_user ON members (user);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    workspace INTEGER NOT NULL,
    user INTEGER NOT NULL,
    user_agent TEXT NOT NULL,
    address TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    last_seen_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    FOREIGN KEY (workspace, user) REFERENCES members ON DELETE CASCADE
) STRICT;
CREATE INDEX sessions_by_user ON sessions (user, workspace);

-- One-time links: to set up, to accept an invitation, or to choose a new password.
CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    purpose TEXT NOT NULL,
    email TEXT NOT NULL,
    workspace INTEGER REFERENCES workspaces,
    role TEXT,
    -- Null for a link made at the server's shell.
    issuer INTEGER REFERENCES users,
    expires_at INTEGER NOT NULL,
    CHECK ((purpose = 'invitation') = (role IS NOT NULL))
) STRICT;

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    -- Null for a key, which belongs to the workspace.
    user INTEGER,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    hint TEXT NOT NULL,
    -- The comma-separated patterns that a feed key may read.
    types TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    last_used_at INTEGER,
    last_refused_at INTEGER,
    refusal_pt TEXT,
    refusal_en TEXT,
    CHECK ((user IS NULL) = (expires_at IS NULL)),
    CHECK ((kind = 'feed') = (types IS NOT NULL)),
    FOREIGN KEY (workspace, user) REFERENCES members ON DELETE CASCADE
) STRICT;
CREATE INDEX tokens_by_workspace ON tokens (workspace, user);

CREATE TABLE audit_entries (
    id INTEGER PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    -- Null where the server or its operator acted.
    user INTEGER REFERENCES users,
    token_name TEXT,
    action TEXT NOT NULL,
    target INTEGER NOT NULL,
    -- What the target was called then.
    label TEXT NOT NULL,
    detail TEXT,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX audit_entries_by_workspace ON audit_entries (workspace);
CREATE INDEX audit_entries_by_target ON audit_entries (target) WHERE target != 0;

CREATE TABLE event_types (
    -- Small numbers of their own, since every event, delivery and index entry repeats one.
    id INTEGER PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL COLLATE NOCASE,
    -- A removed type stays, unlisted, for the events that have it.
    listed INTEGER NOT NULL,
    starter INTEGER NOT NULL,
    module TEXT NOT NULL,
    description TEXT NOT NULL,
    english_description TEXT,
    enforce_schema INTEGER NOT NULL,
    example TEXT,
    schema TEXT,
    UNIQUE (workspace, name),
    CHECK (NOT enforce_schema OR schema IS NOT NULL)
) STRICT;

CREATE TABLE endpoints (
    id INTEGER PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    url TEXT NOT NULL,
    description TEXT,
    -- Comma-separated patterns.
    events TEXT NOT NULL,
    secret_hint TEXT NOT NULL,
    disabled_at INTEGER,
    disabled_reason TEXT,
    failing_since INTEGER,
    last_success_at INTEGER,
    last_failure_at INTEGER,
    last_failure TEXT,
    hold_until INTEGER,
    -- JSON: src/domain/options.rs.
    options TEXT NOT NULL,
    template INTEGER,
    -- Rises to let go, all at once, of the deliveries that are caught in an outage.
    outage_round INTEGER NOT NULL DEFAULT 1,
    fresh_since INTEGER NOT NULL,
    -- A removed endpoint stays for its deliveries.
    removed INTEGER NOT NULL,
    created_by INTEGER REFERENCES users,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    CHECK ((disabled_at IS NULL) = (disabled_reason IS NULL))
) STRICT;
CREATE INDEX endpoints_by_workspace ON endpoints (workspace, removed);

-- The tables below are written for every event. They have no foreign keys, each of which would
-- cost a look-up per row and an index for deleting.

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    nonce INTEGER NOT NULL,
    workspace INTEGER NOT NULL,
    type INTEGER NOT NULL,
    -- 0 published, 1 ping, 2 trigger, 3 erased.
    origin INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    idempotency_key TEXT,
    -- Last, so that reading the other columns never walks through it.
    data TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_type ON events (type);
CREATE UNIQUE INDEX events_by_idempotency_key ON events (workspace, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- An event's deliveries have the ids right after its own, so only replays need an index by event.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY,
    endpoint INTEGER NOT NULL,
    event INTEGER NOT NULL,
    type INTEGER NOT NULL,
    -- 0 PENDING, 1 SUCCEEDED, 2 RETRYING, 3 FAILED, 4 SKIPPED, 5 discarded.
    status INTEGER NOT NULL CHECK (status BETWEEN 0 AND 5),
    -- When a RETRYING one is due, or when a SUCCEEDED one arrived. Never null, so that a first
    -- success leaves the row's size alone and is written in place.
    status_at INTEGER NOT NULL,
    skip_reason TEXT,
    attempts INTEGER NOT NULL,
    series_attempts INTEGER NOT NULL,
    -- The number of a resend, ping or probe that waits for its attempt.
    resend INTEGER,
    -- Its event's, before any erasure.
    origin INTEGER NOT NULL,
    replay INTEGER NOT NULL,
    -- For one that is caught in an outage, its endpoint's outage_round.
    caught INTEGER,
    -- How often the end of an outage has given it a new series.
    revivals INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    CHECK ((status = 4) = (skip_reason IS NOT NULL))
) STRICT;
-- The queue, and every filter of the log: a query merges the runs that it wants, each in id order.
CREATE INDEX deliveries_by_status ON deliveries (status, endpoint, type);
CREATE INDEX deliveries_by_due_time ON deliveries (endpoint, status_at) WHERE status = 2;
CREATE INDEX deliveries_to_resend ON deliveries (endpoint, resend) WHERE resend IS NOT NULL;
CREATE INDEX deliveries_replayed ON deliveries (event) WHERE replay;
CREATE INDEX deliveries_replaying ON deliveries (endpoint) WHERE replay AND status IN (0, 2);
CREATE INDEX deliveries_caught ON deliveries (endpoint, caught) WHERE caught IS NOT NULL;

CREATE TABLE attempts (
    delivery INTEGER NOT NULL,
    number INTEGER NOT NULL,
    -- 0 of the automatic series, 1 a resend or ping, 2 a probe.
    kind INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    response_status INTEGER,
    failure TEXT,
    response_body TEXT,
    -- What made the body that was sent. Rendering it again gives the same, so the body is not stored.
    template INTEGER,
    PRIMARY KEY (delivery, number)
) STRICT, WITHOUT ROWID;

-- Roll-ups of published events, by hour since 1970. Deliveries count in the hour of their creation.
CREATE TABLE delivery_counts (
    endpoint INTEGER NOT NULL,
    status INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (endpoint, status, hour)
) STRICT, WITHOUT ROWID;

CREATE TABLE response_times (
    endpoint INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    up_to_ms INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (endpoint, hour, up_to_ms)
) STRICT, WITHOUT ROWID;

-- An endpoint has a row here while deliveries that ran out of attempts wait for it to come back.
CREATE TABLE outages (
    endpoint INTEGER PRIMARY KEY REFERENCES endpoints,
    -- Null once probing has been given up.
    probe_at INTEGER,
    probe_until INTEGER NOT NULL,
    probes INTEGER NOT NULL,
    -- The delivery of the last probe.
    probed INTEGER NOT NULL
) STRICT;

-- Recoveries and replays. Each goes through a range of keys, a batch at a time.
CREATE TABLE bulk_sends (
    id INTEGER PRIMARY KEY,
    endpoint INTEGER NOT NULL REFERENCES endpoints,
    kind TEXT NOT NULL,
    since INTEGER,
    until INTEGER,
    types TEXT,
    cursor INTEGER NOT NULL,
    last INTEGER NOT NULL,
    total INTEGER NOT NULL,
    queued INTEGER NOT NULL,
    ended_at INTEGER
) STRICT;
CREATE INDEX bulk_sends_by_endpoint ON bulk_sends (endpoint, ended_at);

-- What people have been told of an endpoint: src/domain/alert.rs.
CREATE TABLE watches (
    endpoint INTEGER PRIMARY KEY REFERENCES endpoints,
    told TEXT,
    told_at INTEGER NOT NULL DEFAULT 0,
    flaps INTEGER NOT NULL DEFAULT 0,
    lost INTEGER NOT NULL DEFAULT 0,
    lost_since INTEGER NOT NULL DEFAULT 0,
    digested_at INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE alert_settings (
    workspace INTEGER PRIMARY KEY REFERENCES workspaces,
    -- Comma-separated, besides the admins'.
    addresses TEXT NOT NULL,
    chat_service TEXT,
    chat_hint TEXT,
    silence_minutes INTEGER,
    -- For those addresses and the chat.
    language TEXT,
    time_zone TEXT,
    saved_at INTEGER NOT NULL,
    silent_since INTEGER
) STRICT;

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY,
    workspace INTEGER NOT NULL REFERENCES workspaces,
    kind TEXT NOT NULL,
    endpoint INTEGER,
    label TEXT NOT NULL,
    failure TEXT,
    count INTEGER NOT NULL,
    at INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX alerts_by_workspace ON alerts (workspace);

-- An alert on its way to one mailbox or chat.
CREATE TABLE alert_messages (
    id INTEGER PRIMARY KEY,
    alert INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    workspace INTEGER NOT NULL,
    -- Empty for the chat.
    address TEXT NOT NULL,
    language TEXT,
    time_zone TEXT,
    attempts INTEGER NOT NULL,
    -- Null once it is sent or given up.
    due_at INTEGER,
    error TEXT
) STRICT;
CREATE INDEX alert_messages_by_alert ON alert_messages (alert);
CREATE INDEX alert_messages_waiting ON alert_messages (workspace, address) WHERE due_at IS NOT NULL;

-- Every template that an endpoint has had.
CREATE TABLE templates (
    id INTEGER PRIMARY KEY,
    endpoint INTEGER NOT NULL,
    source TEXT NOT NULL
) STRICT;

-- A filter kept an event from an endpoint or, with an error, could not decide and let it pass.
CREATE TABLE filter_notes (
    event INTEGER NOT NULL,
    endpoint INTEGER NOT NULL,
    error TEXT,
    PRIMARY KEY (event, endpoint)
) STRICT, WITHOUT ROWID;
