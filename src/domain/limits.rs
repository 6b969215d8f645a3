//! Every limit that a user can meet. `docs/api.md` lists them, and `docs/options.md` those of an endpoint's options.

use std::ops::RangeInclusive;
use std::time::Duration;

const MIB: usize = 1024 * 1024;

pub const ENDPOINTS_PER_WORKSPACE: usize = 20;
pub const TYPES_PER_WORKSPACE: usize = 1_000;
pub const SUBSCRIPTIONS_PER_ENDPOINT: usize = 1_000;
pub const SCHEMA_COMBINERS: usize = 500;
/// Of processor time, for checking a request's events against their schemas, and as much again for each MiB of them.
pub const SCHEMA_CHECK_TIME: Duration = Duration::from_secs(1);

pub const EVENT_BYTES: usize = MIB;
pub const NESTING_LEVELS: usize = 100;
pub const BATCH_EVENTS: usize = 1_000;
/// Requests that wait for the writer. More get a 503.
pub const PUBLISHES_AT_ONCE: usize = 512;
pub const BATCH_BYTES: usize = 16 * MIB;
/// The body of any request that publishes nothing.
pub const REQUEST_BYTES: usize = MIB / 4;
/// A type's example, and its schema. The API could not take a larger one.
pub const DEFINITION_BYTES: usize = REQUEST_BYTES;
/// A form as it travels. Percent-encoding triples its size, and the signature checker takes a whole event.
pub const FORM_BYTES: usize = 4 * EVENT_BYTES;
/// A form from someone who is not logged in, which is enough to keep an example whose session has ended.
pub const STRANGERS_FORM_BYTES: usize = 4 * DEFINITION_BYTES;
pub const FORM_FIELDS: usize = 2_000;

pub const URL_CHARS: usize = 2_048;
pub const DESCRIPTION_CHARS: usize = 200;
pub const NAME_CHARS: usize = 100;
pub const EMAIL_CHARS: usize = 254;
pub const SEARCH_CHARS: usize = EMAIL_CHARS;
/// Of the text whose matches are erased. A shorter one would hardly name one person.
pub const ERASED_TEXT_CHARS: RangeInclusive<usize> = 5..=SEARCH_CHARS;
pub const TYPE_CHARS: usize = 128;
pub const IDEMPOTENCY_KEY_CHARS: usize = 255;
pub const SECRET_CHARS: RangeInclusive<usize> = 16..=128;
pub const PASSWORD_CHARS: RangeInclusive<usize> = 8..=256;

pub const OVERLAPPING_SECRETS: usize = 5;
pub const OVERLAP_SECONDS: RangeInclusive<i64> = 0..=365 * 86_400;
pub const TOKEN_DAYS: RangeInclusive<i64> = 1..=365;

pub const PAGE_ITEMS: RangeInclusive<i64> = 1..=100;
pub const ALERT_ADDRESSES: usize = 20;
pub const SILENCE_MINUTES: RangeInclusive<i64> = 1..=30 * 1_440;
pub const PAGE_BYTES: usize = 2 * MIB;
/// Of the bodies of one event's deliveries: enough for the largest event to every endpoint.
pub const EVENT_PAGE_BYTES: usize = (ENDPOINTS_PER_WORKSPACE + 1) * EVENT_BYTES;

pub const FEED_WAIT_SECONDS: RangeInclusive<i64> = 0..=60;

pub const ATTEMPT_TIME: Duration = Duration::from_secs(10);
pub const TIMEOUT_SECONDS: RangeInclusive<i64> = 1..=60;
pub const LONGEST_ATTEMPT: Duration = Duration::from_secs(*TIMEOUT_SECONDS.end() as u64);
pub const RETRY_WAITS: usize = 50;
pub const RETRY_WAIT_SECONDS: RangeInclusive<i64> = 1..=7 * 86_400;
pub const REQUESTS_PER_SECOND: RangeInclusive<f64> = 0.01..=10_000.0;
pub const CONCURRENCY: RangeInclusive<i64> = 1..=1_000;
pub const HEADERS: usize = 20;
pub const CREDENTIAL_CHARS: usize = 8_192;
pub const FILTER_CHARS: usize = 2_000;
pub const TEMPLATE_CHARS: usize = 16_000;
pub const RENDERED_BYTES: usize = 2 * MIB;
pub const KEPT_REPLY_BYTES: usize = 1_024;
pub const RETRY_AFTER: Duration = Duration::from_secs(3_600);
