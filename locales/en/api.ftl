## Access

token-missing = Send the token in the header Authorization: Bearer <token>.
token-unknown = This token does not exist or was revoked. Check that it was copied whole.
token-expired = This token has expired. Make another; to publish, use a publish key, which never expires.
forbidden = Only the workspace's owner or an admin can do this.
forbidden-to-admins = Only an owner of the workspace can do this.
scope-required = This token lacks the scope { $scope }. Use one that has it.
already-set-up = This installation already has an owner.

## Not found

not-found = That was not found in this workspace.
endpoint-not-found = This endpoint does not exist or was removed.
delivery-not-found = This delivery does not exist in this workspace.
unknown-route = This route does not exist. The API's routes start with /api/v1.
wrong-method = This route only takes { $allowed }.

## The server

storage-unavailable = The server could not use its database. Try again shortly.
overloaded = The server is too busy. Try again shortly.
dispatcher-stalled = The sending of deliveries has stopped answering.
background-jobs-stalled = Backups, alerts and clean-up have stopped answering. Restart the server.
attempt-still-waiting = The attempt is still waiting for its turn. Its outcome will show among the deliveries.

## Bodies

too-large = It is over the limit of { $max } bytes.
body-incomplete = The request's body did not arrive whole. Send it again.
invalid-json = The JSON is invalid at line { $line }, column { $column }.
invalid-encoding = The body is not valid { $charset } text. Send UTF-8, or state the charset in Content-Type.
unknown-charset = The charset { $charset } is unknown. Send UTF-8.
too-deep = It is nested deeper than the limit of { $max } levels.

## Fields

required = This field is required.
unknown-field = There is no such field. Accepted fields: [{ $known }].
duplicate-field = This field appears twice.
invalid-value = This value is not accepted.
expected-object = It must be a JSON object.
expected-list = It must be a list, with items of the right type.
expected-text = It must be a string.
expected-integer = It must be a whole number.
expected-boolean = It must be true or false.
too-long = Use at most { $max } characters.
wrong-length = Use { $min } to { $max } characters.
out-of-range = Use a whole number from { $min } to { $max }.
too-many-items = It is over the limit of { $max } items.
invalid-choice = Use one of these values: { $choices }.
control-characters = Do not use line breaks or control characters.
invalid-email = Give an e-mail address like name@company.com.
invalid-cursor = Use the previous page's nextCursor, unchanged.
invalid-time = Use a date and time like 2026-10-18T12:00:00.000Z.
time-without-zone = Without a zone, the time is ambiguous. Use 2026-10-18T12:00:00Z or 2026-10-18T09:00:00-03:00.

## Endpoints

url-invalid = The URL is invalid. Use the whole address, with no spaces, like https://erp.example.com/steel.
url-not-https = The URL must start with https://.
url-credentials = Do not put a user and password in the URL.
url-private-host = The URL points to a private, local or loopback address. Use a public address.
url-dns-failed = The URL's domain could not be resolved.
url-not-https-hint = To use http:// on the internal network, whoever runs the server sets STEEL_ALLOW_HTTP and STEEL_ALLOW_NETWORKS.
url-private-host-hint = If the system is on the internal network, whoever runs the server can allow that network in STEEL_ALLOW_NETWORKS.
endpoint-limit = The workspace already has { $max } endpoints, which is the limit. Remove one, or subscribe an existing one to more events.
no-subscriptions = Choose at least one event.
secret-unreadable = The stored secret could not be read. Rotate the secret to make a new one.

## Events and their types

invalid-event-type = “{ $name }” is not a valid type name. Use dot-separated parts of ASCII letters, digits, _ and -.
reserved-event-type = The steel.* types are reserved.
unknown-event-type = The type { $name } is not in the catalogue. Check the name, or add the type first.
type-limit = The catalogue already has { $max } types, which is the limit. Remove the unused ones.
invalid-schema = The JSON Schema is invalid: { $cause }.
invalid-schema-at = The JSON Schema is invalid at { $place }: { $cause }.
schema-required = To check data, the type needs a schema.
schema-mismatch = The data does not follow the type's schema: { $cause }.
schema-mismatch-here = The data does not follow the type's schema, in this field or inside it.
schema-too-costly = Checking this data against the type's schema would take too long. Simplify the schema or its patterns, or stop enforcing it.
idempotency-conflict = This key was already used, with other content, for the event { $event }. Use one key for each event.
idempotency-keys-differ = The Idempotency-Key header has another key. Send only one.
idempotency-header-in-batch = A batch does not take the Idempotency-Key header. Give each event its own idempotencyKey.
header-not-utf8 = The Idempotency-Key header must be UTF-8.
schema-too-complex = The schema is over the limit of { $max } references and combinators ($ref, allOf, if…).
rule-type = the value must be { $sort }
rule-required = the field { $name } is missing
rule-constant = the value must be { $value }
rule-enum = the value must be one of { $values }
rule-format = the value must be in the format “{ $format }”
rule-pattern = the value must match the pattern “{ $pattern }”
rule-minimum = the value must be at least { $limit }
rule-maximum = the value must be at most { $limit }
rule-above = the value must be greater than { $limit }
rule-below = the value must be less than { $limit }
rule-multiple = the value must be a multiple of { $factor }
rule-at-least = the value must have at least { $amount }
rule-at-most = the value may have at most { $amount }
count-characters = { $n ->
        [1] { $count } character
       *[other] { $count } characters
    }
count-items = { $n ->
        [1] { $count } item
       *[other] { $count } items
    }
count-fields = { $n ->
        [1] { $count } field
       *[other] { $count } fields
    }
rule-unexpected = { $n ->
        [1] the field { $names } is not allowed
       *[other] the fields { $names } are not allowed
    }
rule-unique = the list must not repeat an item
rule-names = a field's name is not accepted, since { $rule }
rule-no-branch = the value fits none of the options of “{ $keyword }”
rule-several-branches = the value fits more than one of the options of “oneOf”
rule-nothing = no value is allowed here
rule-other = the value breaks the rule “{ $keyword }”
rule-outside = it depends on { $uri }, and only references into the schema itself work
rule-nowhere = a reference points to “{ $target }”, which does not exist
rule-draft = { $uri } is not a known version of JSON Schema
rule-bad-reference = a reference or an identifier is malformed
rule-bad-pattern = a regular expression is wrong, is too large, or uses something that is not supported, such as (?=…)

## Accounts

wrong-login = Wrong e-mail or password.
wrong-password = Wrong password.
rate-limited =
    { $n ->
        [1] Too many tries. Try again in { $count } second.
       *[other] Too many tries. Try again in { $count } seconds.
    }
no-workspace = Your account belongs to no workspace. Ask an admin for an invitation.
no-such-account = No account has the address { $email }.
choose-workspace = Choose one of that person's workspaces: [{ $slugs }].
link-dead = This link was already used, has expired or was cancelled. Ask whoever sent it for another.
setup-link-dead = This link has expired or was replaced. Make another on the server with steel admin setup-link.
unknown-time-zone = Choose a time zone from the list.
owners-only = Only an owner can appoint, change or remove an owner.
last-owner = A workspace needs at least one owner. Appoint another first.
workspace-name-taken = Another workspace already has this name. Choose a different one.
workspace-name-differs = This is not the workspace's name. Type it exactly as it is shown.
last-workspace = The last workspace cannot be deleted. Create another first.
already-a-member = This person already belongs to the workspace.
reset-not-allowed = This person's password opens more than yours does. Ask an owner, or use steel admin reset-password on the server.

## The feed and device login
cursor-expired = This position is gone: its events expired, or a backup was restored. Start again with no cursor, or with since.
type-not-in-key = This key cannot read { $name } events. Create another in Settings › Integrations.
device-code-unknown = This code is unknown or has expired. Check it in the terminal, or run steel login again.
device-code-expired = This login request has expired or was used already. Start another.
device-pending = The login has not been approved yet.
device-slow-down = Wait for the stated interval between polls.
device-denied = The login was denied.

## The API's description
api-intro = Send the token as Authorization: Bearer. A success has its result in data; an error has message and error.code.
api-error = An error, with its cause
api-publish = Publishes an event. Repeating its idempotencyKey makes no second one
api-batch = Publishes up to 1,000 events: all or none
api-feed = Reads events in order, from cursor. With wait, it waits that many seconds for the next one
api-search = Finds the events whose data has all the words of q, newest first
api-event = Shows an event and its deliveries
api-types = Lists the catalogue of events
api-type = Shows a type, with its example and schema
api-put-type = Adds or changes a type. What is absent stays as it is
api-remove-type = Takes a type out of the catalogue
api-endpoints = Lists the endpoints, oldest first
api-create-endpoint = Registers an endpoint and returns its secret
api-endpoint = Shows an endpoint
api-update-endpoint = Changes an endpoint, or switches it on or off
api-remove-endpoint = Removes an endpoint. Its log stays
api-test = Sends a steel.ping and waits for the outcome
api-reveal = Reveals the secret. It is audited
api-rotate = Replaces the secret. The old one still signs for overlapSeconds (a day by default)
api-deliveries = Lists deliveries, newest first
api-delivery = Shows a delivery and each attempt
api-retry = Asks for one more attempt
api-trigger = Sends a type's example to listeners and, if one is given, to an endpoint
api-send-event = Sends a stored event to an endpoint that never had it, even if it does not subscribe to it
api-listen = Streams events as server-sent events. Last-Event-ID resumes where it stopped
api-me = Shows whose token it is
api-revoke = Revokes the caller's token
api-device = Starts a login, which a person approves in her browser
api-device-token = Hands over the token, once, after the approval
endpoint-is-off = This endpoint is switched off. Switch it on first.
event-already-sent = This endpoint already has a delivery of this event, { $delivery }. To send it again, resend that delivery.
ping-is-for-one = A steel.ping is only for the endpoint that was tested. Send the other endpoint a test of its own.

## Bulk sends
period-reversed = The period ends before it starts.
invalid-count = This is not a finished count. Count again.
count-mismatch = This count was made for another webhook, action, period or types, so nothing was sent. Ask for the same as in the count, or count again.
count-outdated = The webhook was changed after the count, so nothing was sent. Go by a new count.
already-delivered = This delivery has arrived, so there is nothing to discard.
secret-is-rotated = A secret can be chosen only on creation. To replace it, use POST …/secret.
api-recover = Sends again what failed or was not sent, oldest first. dryRun only counts
api-replay = Sends a period's stored events, delivered before or not. dryRun only counts
api-bulk-sends = Shows how far the bulk sends have got
api-bulk-cancel = Cancels the bulk sends
api-bulk-cancel-one = Stop one bulk send
api-discard = Gives a delivery up

## Endpoint options
api-preview = Tries a filter and a template on a recent or example event, and sends nothing
header-name-invalid = “{ $name }” is not a header's name: use letters, digits and hyphens.
header-reserved = The header { $name } is set by Steel, and cannot be replaced.
header-value-invalid = The value of { $name } must be one line of plain ASCII.
header-line-invalid = Write one header a line, like this: Name: value
header-replaced-and-removed = This header has a new value and is also marked for removal. Choose one of the two.
header-clashes-with-oauth2 = OAuth2 already sends the Authorization header. Use one or the other.
credentials-do-not-move = The address has moved to another server, and stored credentials do not follow it. Give them again, or remove them.
headers-do-not-move = The address has moved to another server, and stored headers do not follow it. Give again or remove: { $names }.
url-is-masked = Part of this URL is hidden. Type the whole URL, with its key.
url-is-lost = The secret part of this URL was lost with the master key. Type the whole URL again.
url-needed-to-show = To make the URL no longer secret, type all of it again.
pem-no-certificate = There is no PEM certificate here. It starts with -----BEGIN CERTIFICATE-----.
pem-bad-certificate = The certificate is damaged, or is not X.509 version 3.
pem-no-key = There is no usable PEM private key here. It must have no passphrase.
pem-mismatch = This is not the certificate's key.
secret-not-base64 = Standard Webhooks needs a secret in base 64. Rotate this endpoint's secret first.
rate-out-of-range = Use a number from 0.01 to 10000.
ambiguous-number = Write thousands with no separator, as in 1000. For a fraction, use fewer or more than three decimals.
ambiguous-number-in-text = { $number } can be read in two ways. Write thousands with no separator, as in 1000. For a fraction, use fewer or more than three decimals.
template-syntax = Syntax error at line { $line }, column { $column }: “{ $near }” was not expected here.
template-syntax-operator = Syntax error at line { $line }, column { $column }, at “{ $near }”. Compare with == or !=, and combine conditions with and, or and not.
template-syntax-at-end = Syntax error at line { $line }, column { $column }: the text cannot end at “{ $near }”. See whether a value is missing, or a bracket or a block is left open.
template-syntax-unfinished = Syntax error at line { $line }, column { $column }: something is unfinished. See whether quotes, a bracket or a block are left open.
template-unknown-name = Line { $line }, column { $column }: there is no “{ $name }”. Use id, type, createdAt, workspaceId or data; text goes in quotes.
template-unknown-function = Line { $line }, column { $column }: “{ $name }” is not among the functions that are allowed.
template-not-allowed = Line { $line }, column { $column }: this is not allowed. The blocks that work are if, for and set.
template-inside-quotes = Line { $line }, column { $column }: a value brings its own quotes, so it cannot stand inside others. To join texts, use "Order " ~ data.id.
template-fails = The template fails even on an empty event: { $cause }.
fault-at-line = at line { $line }, { $cause }
fault-does-not-compile = the stored text is no longer accepted
fault-too-costly = it takes too much time or memory
fault-too-deep = a value is nested too deeply
fault-undefined = a value is used that this event does not have
fault-arguments = a function got too many or too few arguments
fault-unpack = a value does not have a part for each name in the for or set
fault-operation = an operation does not fit its values, as when dividing by zero, adding text to a number, or converting text that is not a number
fault-too-large = the resulting body is larger than 2 MiB
fault-not-json = the resulting body is not JSON (at its line { $line }, column { $column })
fault-not-a-number = the calculation needs a number, and got { $sort }
fault-incomparable = { $left } cannot be compared with { $right }
recorded-earlier = an earlier version recorded “{ $words }”
sort-missing = a missing value
sort-null = null
sort-boolean = a boolean
sort-number = a number
sort-integer = a whole number
sort-text = a text
sort-list = a list
sort-object = an object
either = { $first } or { $second }

## The installation
api-erase = Erases an event's data and the replies to it, and discards what is queued
api-create-erasure = Counts the events that have exactly this text and, unless dryRun is set, starts erasing their data
api-erasure = Shows how far an erasure has got
api-confirm-erasure = Starts erasing exactly the events that a dry run counted
erasure-still-counting = The count is not complete, so nothing was erased. Count again.
event-is-erased = This event's data was erased, so there is nothing to resend.
disk-full = The server's disk is nearly full, and nothing was stored. Try again shortly.
sending-held = Sending has been on hold since a backup was restored. An owner can resume it.
wrong-code = The code is wrong or was used already. Wait for the next one, and check the phone's clock.
