## Dates, as strftime patterns, and spans of time

format-exact = %b %-d, %Y %H:%M:%S
format-date = %b %-d, %Y
decimal-mark = { "." }
format-moment = %b %-d, %H:%M
format-today = today, %H:%M
format-yesterday = yesterday, %H:%M
format-day = %b %-d
format-hour = %H:%M
just-now = now
time-ago = { $span } ago
time-ahead = in { $span }
days =
    { $n ->
        [1] { $count } day
       *[other] { $count } days
    }
never = Never

## Navigation

skip-to-content = Skip to content
menu = Menu
activity = Activity
overview = Overview
events = Events
deliveries = Deliveries
settings = Settings
integrations = Integrations
webhooks = Webhooks
catalogue = Event catalogue
members = Members
audit = Audit log
account = My account
log-out = Log out
newest = Newest
older = Older

## Common words

actions = Actions
save = Save
create = Create
cancel = Cancel
done = Done
edit = Edit
edit-named = Edit { $name }
remove = Remove
remove-named = Remove “{ $name }”?
more = More
copy = Copy
copied = Copied.
name = Name
email = E-mail
description = Description
description-optional = Description (optional)
details = Details
see-details = See details
when = When
go-back = Go back

## Notices and errors

notice-saved = Changes saved.
notice-nothing-changed = Nothing was changed.
notice-removed = Removed.
notice-workspace-deleted = The workspace was deleted.
notice-revoked = Access revoked.
notice-switched-on = Webhook switched on.
notice-switched-off = Webhook switched off. Events that come meanwhile are kept.
notice-password-changed = Password changed. Your other sessions have ended.
notice-password-then-code = Password changed. To log in, you still need your second factor's code.
notice-code-too-late = The request for your code has expired or was replaced. Log in again with your password.
notice-session-ended = Session ended.
offline = No answer from the server. Check the connection and try again.
copy-first = You have not copied it yet. Copy it, or use Done to close.
error-title = That could not be done
error-not-found = Not found
form-from-elsewhere = This form came from another site, and was refused.
form-already-sent = This form was sent already, and nothing was done again. To repeat the action, open the page anew.
edit-conflict = { $change } Nothing was saved. To keep your value, save again.
changed-meanwhile = { $change } Nothing was saved. Check that your changes still apply, and save again.
field-was-changed = This field was changed after you opened the form, and is now “{ $value }”.
field-was-cleared = This field was changed after you opened the form, and is now empty.
secret-field-was-changed = The stored value was changed after you opened the form.
form-outdated = This page is out of date, perhaps because you logged in again in another tab. Reload it and try again.

## Keeping what was typed, and live pages

form-too-large = The form is too large and was not sent. Shorten its longest text and try again.
form-not-read = The form is too large and was not read. Use the browser's Back button, shorten its longest text and try again.
discard-typed-question = Discard what you filled in?
keep-editing = Keep editing
discard-typed = Discard and close
session-ended = Your session has ended.
log-in-and-resend = Your session has ended, and nothing was saved. What you filled in is still here: log in from another tab, come back to this one and send it again.
log-in-another-tab = Log in from another tab
log-in-again = Log in again
form-kept = Not sent yet
form-kept-text = This form was opened in an earlier session, and nothing has been saved yet. What you filled in is still here, and will be sent as { $email }.
send-form-again = Send again
reload = Reload
drawn-at = As of { $time }.
paused-dialog = Refreshing is paused while the dialog is open.
paused-selection = Refreshing is paused while something is selected.
paused-offline = Refreshing is paused: the server does not answer. It will resume by itself.
paused-session = Refreshing is paused: your session has ended.
paused-refused = Refreshing is paused: this page no longer exists, or you have lost access to it.

## Getting in

setup-title = Welcome
setup-intro = Create the account of this installation's owner. You can invite the rest of the team afterwards.
your-name = Your name
password = Password
password-help = At least 8 characters. A phrase is stronger, and easier to remember.
company-name = Company name
company-help = It names your first workspace.
create-account = Create account
log-in = Log in
not-set-up = This installation has no owner yet. Open the link that the server printed when it started, or make another on the server with:
forgot-password = I forgot my password
forgot-password-help = Ask an admin for a reset link, under Settings › Members. Whoever runs the server can also make one with
invitation-title = Invitation to { $workspace }
invitation-intro = This invitation is for { $email }, with the role { $role }.
existing-password-help = You already have an account with this address. Use its password.
accept-invitation = Accept invitation
new-password = New password
reset-intro = Choose a new password for { $email }. The account's sessions and personal tokens will end.

## Overview

first-steps = Three steps to the first delivery
step-done = Done
step-endpoint = Add a webhook
step-endpoint-help = It is the address of the system that will receive events, such as your ERP.
step-key = Make a publish key
step-publish = Publish an event
step-publish-help = Put the key in the variable STEEL_TOKEN and run this, or ask whoever develops your software to.
needs-attention = Needs attention
all-well = All is well: no endpoint is failing, and nothing was left behind.
well-but-for-removed = { $n ->
        [1] No endpoint is failing. { $count } delivery of this period never arrived, and its endpoint has been removed.
       *[other] No endpoint is failing. { $count } deliveries of this period never arrived, and their endpoints have been removed.
    }
well-with-queue = No endpoint is failing. What has yet to be delivered is in the queue.
no-webhooks-left = There are no webhooks left, so new events are sent to nobody.
queue = Queue
queued-count =
    { $n ->
        [1] { $count } delivery queued
       *[other] { $count } deliveries queued
    }
delivered = Delivered
failed = Failed
not-sent = Not sent
response-p95 = Response (p95)
range-day = 24 h
range-week = 7 days
range-month = 30 days
chart-summary = delivered { $delivered }, failed { $failed }, queued { $queued }, not sent { $skipped }
chart-since = Deliveries created since { $time }, leaving out tests. The queue includes older ones.

## Events

event = Event
events-intro = Everything that your software published, and where it went.
search-events = Search by id, or by words in the data
data = Data
test = Test
period = Period
any-time = Any time
last-hour = Last hour
last-day = Last 24 hours
last-week = Last 7 days
last-month = Last 30 days
day = Day
invalid-day = Use a day like 2026-10-18.
filter = Filter
no-events = No events found
no-events-help = If it should be here, widen the filters, or check under Integrations whether publishing it was refused.
searched-until = The search has gone back to { $time }. There are older events still.
go-on-searching = Keep searching
some-words-only = No event has all the words. These have some of them.
no-older-events = No older events were found.
erase-matches = Erase events with this text…
erase-by-text = Erase a person’s data
erase-by-text-intro = For an LGPD request: erases the data of every event that names someone, of any type or period.
exact-text = Exact text
exact-text-help = A CPF, an e-mail address or a name, as it is in the data; only letter case does not matter. ana@x.com does not match mariana@x.com, and a name counts only as the whole value of a field. If a CPF is stored both with and without punctuation, erase each form in turn.
count-events = Count events
erasure-counting = Counting: { $count } so far
erasure-no-match = No event has exactly “{ $text }”
erasure-no-match-help = The search also finds it inside longer texts, in the names of fields, in another order, or with other accents and punctuation. Those events may be someone else’s, so they are left out.
erasure-counted = { $n ->
    [one] { $count } event has exactly “{ $text }”
   *[other] { $count } events have exactly “{ $text }”
  }
erasure-sample = These are the newest.
erasure-consequence = All the data of each event counted, and the replies to it, go for good, and what has not been delivered is discarded. Events that came after the count began are not included. Existing backups keep the data until they are replaced: three days, by default.
erasure-keeps-keys = Idempotency keys are not erased: each stays in the database until its event expires. If your software puts personal data in them, it is there until then.
erase-events = { $n ->
    [one] Erase { $count } event
   *[other] Erase { $count } events
  }
erasure-not-confirmed = This count was not confirmed, so nothing was erased.
erasure-progress = Erasing: { $count } of { $total }.
erasure-goes-on = It goes on by itself if you leave this page, or if the server restarts.
erasure-counted-at = Counted: { $time }. Events that came later were left out; count again to include them.
erasure-done = { $n ->
    [one] The data of { $count } event was erased.
   *[other] The data of { $count } events was erased.
  }
erasure-look-again = Refresh
erase-another-text = Erase another text
no-subscribers = No subscribers
no-subscribers-help = No webhook subscribed to this type when the event was published, so it was sent to nobody.
unsent-filtered = Kept out by a filter
unsent-filtered-help = Every webhook that subscribed to this type had a filter that kept this event out.
unsent-listeners = Triggered with no endpoint
unsent-listeners-help = A test event does not go to the type's subscribers. Since no endpoint was chosen, only those who had steel listen open got it.
unsent-unknown = No deliveries
unsent-unknown-help = This event was not sent to any webhook.
where-it-went = Where it went
send-event = Send to an endpoint
send-event-intro = Only this event is sent, even if the endpoint does not subscribe to its type or its filter keeps it out.
send-event-help = The list has the active endpoints that have no delivery of this event yet.
choose-endpoint = Choose an endpoint
send-now = Send
notice-event-queued = The event is in the endpoint's queue.
newest-deliveries-only = These are the newest { $count } deliveries of this event.
see-older-deliveries = See the older ones
body = Body
download-body = Download as sent
body-cut = The body is large, so only its start is shown here.

## Deliveries

delivery = Delivery
deliveries-intro = Each event on its way to each endpoint. The list refreshes itself.
status = Status
status-pending = Queued
status-succeeded = Delivered
status-retrying = Retrying
status-failed = Failed
status-skipped = Not sent
any-status = Any status
all-queued = Queued or retrying
all-undelivered = Failed or not sent
all-endpoints = All endpoints
search-event-id = Search by event or delivery id
attempts = Attempts
attempts-of = { $made } of { $all }
next-attempt = next { $when }
attempt-on-its-way = an attempt is on its way
owed-at = goes again by itself { $when }
owed-when-back = goes by itself when the endpoint is back
owed-after-probe = goes by itself when the endpoint is back; next probe { $when }
owed-no-need = There is no need to resend it:
result = Result
created = Created
resend = Resend
resend-again-title = Send a second copy?
resend-again-consequence = This delivery has arrived already. If you resend it, { $name } gets the same event once more.
resend-again = Resend anyway
resend-delivered = Resend delivered:
resend-failed = The resend failed.
resend-filtered = Nothing was resent.
resend-had-arrived = This delivery arrived in the meantime. To send it once more all the same, use Resend.
resend-had-changed = This delivery changed after the page was opened. See below how it stands now.
http-in = HTTP { $status } in { $count } ms.
manual = manual
raw-error = Raw error:
sent-to = Sent to
reply = The endpoint's reply:
no-reply = No reply body.
no-attempts = No attempt has been made.
copy-as-curl = Copy as curl
copy-as-curl-help = Repeats this delivery from your terminal. First put the endpoint's secret in the variable STEEL_WEBHOOK_SECRET.
no-deliveries = No deliveries yet
no-deliveries-help = They show here as soon as your software publishes an event that a webhook subscribes to, or when you send a test.
no-matches = Nothing matches these filters
no-matches-help = Try a longer period or another status.
clear-filters = Clear filters

## Why a delivery failed, and what to do

why-disabled = Endpoint switched off
why-deleted = Endpoint removed
fix-deleted = It was removed before the sending, so this delivery can no longer be made.
why-timeout = No answer in time
fix-timeout = The receiving system took too long. It should answer first and process the event later, from a queue. Also check whether a firewall drops the connection.
why-blocked = Address blocked
why-secret = Secret unreadable
why-redirect = The URL redirects ({ $status })
fix-redirect = Redirects are not followed. Save the final URL; the difference is often a trailing slash or www.
fix-redirect-to = Redirects are not followed. The receiver points to { $location }; if that is the right address, make it the webhook’s URL, filling in whatever is hidden.
why-unauthorized = Access refused ({ $status })
fix-unauthorized = Usually the receiver has another secret, for instance after Rotate secret. Compare the last four characters, and check whether the route asks for a login.
why-no-route = Route not found ({ $status })
fix-no-route = The server answered, but takes no POST at that path. Check the URL with whoever runs the receiving system.
why-too-large = Event too large ({ $status })
fix-too-large = Raise the request size limit of the receiving system, or of the proxy in front of it.
why-too-many = Too many requests ({ $status })
fix-too-many = The receiver asked for a slower pace. If it keeps happening, raise its limit.
why-unavailable = System down ({ $status })
fix-unavailable = The receiving server answers, but the application behind it does not. Check that it is running.
why-crashed = Error in the receiving system ({ $status })
fix-crashed = The event arrived, but caused an error there. Show the reply and its time to whoever runs that system.
why-rejected = Event rejected ({ $status })
fix-rejected = The receiver did not accept the content. Its reply, in the delivery's details, usually says why.
why-dns = Domain not found
fix-dns = Check that the name in the URL is right, and that the domain is still in the DNS.
why-refused = Connection refused
fix-refused = Nothing is listening at that address and port. Check that the receiving system is running, and that the URL's port is right.
why-unreachable = Server unreachable
fix-unreachable = There is no route to the receiver. Check the network and the firewall on both sides.
why-closed = Connection cut off
fix-closed = The receiver closed the connection without answering. Check in its logs whether the application crashed.
why-expired = Certificate expired
fix-expired = Renew the receiving system's HTTPS certificate, and send a test.
why-untrusted = Certificate incomplete or unknown
fix-untrusted = Usually the intermediate chain is missing: install the fullchain file on the receiver. If the authority is a private one, whoever runs the server names it in STEEL_CA_FILE.
why-misnamed = Certificate for another domain
fix-misnamed = Use the certificate's name in the URL, or get a certificate for this name.
why-bad-certificate = Certificate invalid
fix-bad-certificate = Install on the receiver a server certificate issued by an authority; a self-signed one will not do.
why-tls = Secure connection failed
fix-tls = Check that this port serves HTTPS, with TLS 1.2 or later and current ciphers.
why-network = Network failure
fix-network = Show the raw error, in the delivery's details, to whoever runs the receiving system.

## Webhooks

new-webhook = New webhook
edit-webhook = Edit webhook
places-used = { $used } of { $max } endpoints
places-left = room for { $count } more
no-places-left = to add another, remove one
no-webhooks = No webhooks yet
no-webhooks-help = A webhook tells another system, such as your ERP, whenever something happens. Click New webhook and give its address.
active = Active
disabled = Disabled
failing-since = Failing since { $time }
and-more = and { $count } more
secret = Secret
last-success = Last successful delivery
no-success-yet = No event delivered yet
send-test = Send test
test-delivered = Test delivered:
test-failed = The test failed.
ping-default-body = The test has the default body, because steel.ping lacks the data that the template needs ({ $error }). To see the template at work, trigger the example of a type in the catalogue.
still-queued =
    { $n ->
        [1] { $count } delivery is still queued.
       *[other] { $count } deliveries are still queued.
    }
retrying-count = { $n ->
        [1] { $count } delivery has not arrived yet, and will be tried again by itself.
       *[other] { $count } deliveries have not arrived yet, and will be tried again by themselves.
    }
auto-disabled = Disabled automatically, after failing for a long time.
failed-count =
    { $n ->
        [1] { $count } delivery failed, and is kept.
       *[other] { $count } deliveries failed, and are kept.
    }
skipped-count =
    { $n ->
        [1] { $count } event was not sent while it was switched off.
       *[other] { $count } events were not sent while it was switched off.
    }
see-undelivered = See which
on-hold = The receiver asked for a pause until { $time }. A successful test ends it sooner.
endpoint-url = Endpoint URL
endpoint-url-help = A public https:// address. Whoever runs the receiving system knows it.
hidden-url-help = The stored URL is a secret and is not shown. Leave this blank to keep it, or type the whole new one.
description-example = Finance ERP
all-events = All events
all-events-help = Including types that are added later.
advanced = Advanced
patterns = Subscribe by prefix
patterns-help = Comma-separated. A prefix includes types that are added later.
patterns-beside-all-events = “All events” is ticked, and includes these already. Untick it to subscribe to these alone, or leave this field blank.
own-secret = Use a secret that the receiver already has
own-secret-help = Left blank, a new one is made.
register = Add
signing-secret = Signing secret
signing-secret-advice = With it, the receiving system checks that each event really came from here. Keep it there, in an environment variable or a vault. You can see it again under Reveal secret.
reveal-secret = Reveal secret
rotate-secret = Rotate secret
rotate-question = Until when should the current secret of “{ $name }” work?
rotate-overlap = For 24 more hours
rotate-overlap-help = Deliveries are signed with both, so you can update the receiver and lose nothing.
rotate-overlap-single-help = X-Signature carries one signature only, and keeps the old secret until the time is up. If the receiver checks that header, have it accept both secrets, or change it there at that time. Steel-Signature carries both.
rotate-now = End it now
rotate-now-help = Use this if the secret has leaked. All earlier ones stop signing, and the receiver refuses deliveries until it has the new one.
overlap-running = The earlier secret { $hint } still signs until { $time }.
overlap-makes-x-signature = Until then, X-Signature is made with it alone.
secret-rotated-meanwhile = The secret was rotated after you opened this dialog, and was not rotated again. See the current one under Reveal secret, or rotate once more.
remove-webhook-consequence = It stops receiving events, what is queued will not be sent, and its secret is erased. Its history stays under Deliveries. To just pause it, turn off the Active switch.

## Integrations

integrations-intro = The credentials with which other programs talk to Steel.
keys = Keys
keys-help = Your software publishes events with a key. It belongs to the workspace and never expires.
new-key = New key
no-keys = No keys yet
no-keys-help = Make one for each system, so that you can revoke one without stopping the others.
tokens = Personal tokens
tokens-help = For the API and the command line. They act as a person, and expire.
new-token = New token
no-tokens = No personal tokens
no-tokens-help = You need one only to use the API from scripts.
access = Access
last-use = Last used
last-refusal = Last refused
expires = Expires
expired = Expired
token-kind-read = Read
token-kind-write = Read and write
token-kind-publish = Publish
token-name-help = Something that tells where it is used.
token-read-help = Looks at webhooks, events and deliveries.
token-write-help = Also changes webhooks, reveals secrets and publishes events.
token-member-help = With the role of Member, this access only reads the event catalogue. Seeing webhooks and events, or using steel listen, takes an admin.
token-catalogue-only = Catalogue only
token-days = Days until it expires
token-days-help = At most 365.
token-created = Credential for “{ $name }”
token-advice = Copy it now and keep it somewhere safe: it is not shown again.
revoke = Revoke
revoke-named = Revoke “{ $name }”?
revoke-consequence = The program that uses this credential is refused from this moment.

## Catalogue

catalogue-intro = The types that a webhook can subscribe to. A new type is added here when it is first published.
module-communication = Communication
module-platform = Platform
no-module = No module
new-type = New type
type-exists = This type is already in the catalogue.
type-name-help = Dot-separated parts, with no accents or spaces.
module-optional = Module (optional)
module-help = The group that lists show it under.
example = Example
example-optional = Example (optional)
example-help = A JSON object with made-up data. Every member can see it.
no-example = This type has no example yet. Real data never becomes one.
schema-optional = JSON Schema (optional)
no-schema = This type has no schema, and takes any object.
enforce-schema = Refuse events that break the schema
enforce-schema-help = The publisher gets an error, and the event is not stored.
schema-enforced = Schema enforced
remove-type-consequence = Its description, example and schema are erased. Its events and subscriptions stay, and the type returns if it is published again.
tidy = Remove unused starter types
tidy-title =
    { $n ->
        [1] Remove { $count } starter type?
       *[other] Remove { $count } starter types?
    }
tidy-consequence = These came with the workspace, were never published or edited, and no webhook subscribes to them by name.
notice-types-kept = The types that someone used or edited while the list was open were kept. The others were removed.

## Members

members-intro = Who has access to this workspace.
role = Role
role-of = Role of { $name }
role-member = Member
role-admin = Admin
role-owner = Owner
role-member-help = Only reads the event catalogue.
role-admin-help = Manages webhooks, keys and members, and sees the events' data.
role-owner-help = Does all that, appoints other owners and creates workspaces.
you = You
change-role = Change role
invite = Invite
invited = Invited
create-invitation = Create invitation
cancel-invitation = Cancel invitation
invitation-link = Invitation link
invitation-advice = Send this link to { $email } alone. It works once, for 7 days, and is not shown again.
reset-link = Password reset link
reset-advice = Send this link to that person alone. It works once, for 24 hours.
remove-member-consequence = This person's access and tokens in this workspace stop at once.
remove-member-with-secrets = This person's access and tokens in this workspace stop at once. They have seen these secrets and keys, which go on working until you replace them:
exposed-title = Secrets seen by people who have left or are no longer admins
exposed-help = They still work. Rotate each secret, and replace and revoke each key.
exposed-until = replaced already, but still signs until { $time }
role-with-secrets = This person has seen these secrets and keys. Even with the role of Member, they go on working until you replace them:

## Audit log

audit-intro = Who did what in this workspace.
what = What
who = Who
the-server = The server
through-token = with the credential { $name }
audit-automatic = automatically
audit-workspace-created = Created the workspace
audit-workspace-renamed = Renamed the workspace to
audit-workspace-deleted = Deleted the workspace
audit-member-invited = Invited
audit-invitation-revoked = Cancelled the invitation of
audit-member-joined = Joined the workspace as
audit-role-changed = Changed the role of
audit-member-removed = Removed
audit-password-reset = Reset the password of
audit-password-changed = Changed the password of
audit-reset-link-created = Made a password reset link for
audit-endpoint-created = Added the webhook
audit-endpoint-updated = Edited the webhook
audit-endpoint-enabled = Switched on the webhook
audit-endpoint-disabled = Switched off the webhook
audit-endpoint-removed = Removed the webhook
audit-secret-revealed = Revealed the secret of
audit-secret-rotated = Rotated the secret of
audit-token-created = Made the credential
audit-token-revoked = Revoked the credential
audit-token-of = { $hint }, a personal token of { $email }
audit-credentials = Stored credentials
audit-type-created = Added the type
audit-type-updated = Edited the type
audit-type-removed = Removed the type

## Account and workspaces

profile = Profile
language = Language
browser-language = Same as the browser
time-zone = Time zone
change-password = Change password
change-password-help = Changing the password ends all your other sessions.
current-password = Current password
sessions = Open sessions
this-session = This session
end-session = End
new-workspace = New workspace
rename-workspace = Rename workspace
workspace-help = Each workspace has its own webhooks, events, keys and members.
workspace-name = Name of the workspace
delete-workspace = Delete workspace
delete-workspace-title = Delete “{ $name }”?
delete-workspace-consequence = Its keys, tokens and invitations stop working at once, and nothing more is delivered, not even what is queued. Its webhooks, events, deliveries and audit log are erased. This cannot be undone.
delete-workspace-strands = { $n ->
    [one] This person is in no other workspace, and can log in again only with a new invitation:
   *[other] These { $count } people are in no other workspace, and can log in again only with a new invitation:
}
delete-workspace-help = Type “{ $name }” to confirm.
has-failures = Failing
failing-elsewhere = A webhook is failing in another workspace
other-browser = Another browser
no-such-page = This page does not exist. Check the address.

## Help
help = Help
guide-receiving = Receiving webhooks
guide-publishing = Publishing events
parameters = Parameters
answer-status = Answer { $status }
checker = Check a signature
checker-intro = Paste what your system received to learn why the signature does not match. Nothing that you paste is stored.
checker-secret = The secret that your system uses
checker-body-help = Exactly the text that your code passes to its check.
check = Check
check-passed = The signature matches and its time is recent. If your code refuses it, compare it with the examples in Receiving webhooks.
check-passed-without-time = The signature matches. This format signs no time. If your code refuses it, compare it with what Receiving webhooks says.
check-no-signature = There is no signature here. Paste the header Steel-Signature, webhook-signature or X-Signature.
check-ask-admin = An admin's check would say more: it also tries the workspace's secrets and the event's stored body. Ask one to paste the same values here.
check-unexplained = The signature does not match this secret, time and body
check-unexplained-fix = Check that all three values come from the same attempt, that the body is whole, and that this was the secret in use.
check-mangled = The secret was copied badly
check-mangled-fix = Use all of it, with whsec_ at the start and no quotes or spaces.
check-previous = This secret was replaced
check-other = This is not the secret that signed it
check-use-endpoint = It was signed with { $hint }, the secret of “{ $name }”. Get it with Reveal secret.
check-use-replaced = It was signed with { $hint }, the previous secret of “{ $name }”, which signs until { $time }. The X-Signature of the body moves to the new one only then.
check-use-listener = This event came through steel listen, which has a secret of its own: { $hint }.
check-body = The body changed after it was signed
check-body-fix = Usually it was parsed as JSON and written again. Check the signature on the raw body, before any parser.
check-padded = The body has an extra line break or space, at its start or end
check-padded-fix = Without it, the signature matches. Unless copying and pasting added it, your code does, as echo and print do.
check-trimmed = The body has lost the line break at its end
check-trimmed-fix = With it, the signature matches. Check the body as it arrived, without trimming it.
check-stale = The time is { $span } from now
check-stale-fix = Receivers refuse a gap of over 5 minutes. That is normal for an old sample; if it happens on delivery, set the clock with NTP.
not-unix-seconds = Use the header's number, in seconds, such as 1760788800.

## Device login, feed keys and triggers
device-title = Allow access from a terminal
device-warning = Approve only if you ran steel login just now and the terminal shows this code. Whoever has the code will act in your name.
device-code = Code
device-code-help = The one that the terminal shows after steel login.
device-asker = Asked by
device-other-workspace = Or choose another:
device-approved = Access to “{ $workspace }” is allowed. You can go back to the terminal.
approve = Allow
deny = Deny
continue = Continue
token-kind-feed = Read the feed
token-publish-help = For the system that sends events to Steel.
token-feed-help = For a system that takes no inbound requests, and so fetches its events.
feed-types = Events that the key reads
feed-types-help = Comma-separated. * reads all.
trigger = Trigger
trigger-named = Trigger { $name }
trigger-intro = This type's example goes, marked as a test, to whoever has steel listen open.
trigger-endpoint = Also deliver to
trigger-endpoint-help = The chosen system gets the example data, and may treat it as real.
no-endpoint = No endpoint
notice-triggered = Test event triggered.
check-header = The header was altered on its way
check-header-fix = Pass its value as it arrived: v1= and 64 lower-case characters, with nothing else.

## Outages and bulk sends
fix-disabled = The event was kept. When you switch the endpoint on, choose Switch on and send.
status-discarded = Discarded
status-filtered = Filtered
why-discarded = Discarded by an admin
fix-discarded = No bulk send includes it. If you change your mind, use Resend.
attempt-automatic = automatic
attempt-probe = probe
attempt-late = late
dead-letters = Undelivered
dead-letters-intro = What failed, or came while its webhook was off. What will not be tried again by itself is kept for you to resend or discard.
no-dead-letters = Nothing was left behind
no-dead-letters-help = A delivery that fails for good shows here. Those that are still being tried are under Deliveries.
select-all = Select all
selection = Selection
resend-selected = Resend selected
resend-all = Resend all
discard = Discard
discard-title = { $n ->
        [1] Discard this delivery?
       *[other] Discard { $count } deliveries?
    }
discard-consequence = What is discarded leaves the queue and every bulk send. Use it when the matter was settled some other way.
chosen-all-left = Nothing was done
chosen-some-left = Some were left out
chosen-arrived = { $n ->
        [1] { $count } delivery arrived in the meantime, and was left alone.
       *[other] { $count } deliveries arrived in the meantime, and were left alone.
    }
chosen-changed = { $n ->
        [1] { $count } delivery changed after the page was opened, and was left alone.
       *[other] { $count } deliveries changed after the page was opened, and were left alone.
    }
chosen-held-back = { $n ->
        [1] { $count } delivery did not pass its webhook's filter.
       *[other] { $count } deliveries did not pass their webhook's filter.
    }
chosen-resent = { $n ->
        [1] { $count } delivery is being resent.
       *[other] { $count } deliveries are being resent.
    }
chosen-discarded = { $n ->
        [1] { $count } delivery was discarded.
       *[other] { $count } deliveries were discarded.
    }
recover = Resend what was not delivered
recover-intro = “{ $name }” gets what failed or was not sent, oldest first. Leave the dates blank to include it all.
replay = Replay events
replay-intro = “{ $name }” gets the period's events, also those that it already has, according to what it subscribes to today.
since = From
until = To
since-time = Starting at (optional)
until-time = Ending at (optional)
invalid-time-of-day = Use a time like 14:30.
time-needs-day = Give the day too.
only-types = Only these types (optional)
count-again = Count again
nothing-to-send = Nothing to send
send-count = { $n ->
        [1] Send { $count } event
       *[other] Send { $count } events
    }
counting = { $n ->
        [1] Counting… { $count } event so far, up to { $time }.
       *[other] Counting… { $count } events so far, up to { $time }.
    }
count-on = Go on counting
only-counted = Only what was counted is sent.
recover-is-repeat = This resend is running already. When it has ended, count again to send what is left.
replay-is-repeat = This replay is running already, or has just ended. To send it once more, count again a minute after its end.
bulk-recover = Resending what was not delivered.
bulk-replay = Replaying events.
bulk-progress = { $count } of { $total }.
bulk-since = Since { $time }.
bulk-until = Until { $time }.
bulk-cancel = Stop sending
outage-waiting = What failed during the outage will be sent again by itself when the system is back.
owed-waiting = What ran out of attempts will be tried again by itself, at longer and longer waits.
next-probe = Next probe
switch-on-named = Switch on “{ $name }”
switch-on-question = { $n ->
        [1] { $count } event did not reach this webhook. Send it now?
       *[other] { $count } events did not reach this webhook. Send them now, oldest first?
    }
switch-on-and-send = Switch on and send
switch-on-also-later = Whatever else it misses until you answer goes too.
switch-on-only = Switch on without sending
notice-sending = Sending has begun.
notice-cancelled = Sending has stopped.
notice-nothing-new = There is nothing new to send.
notice-nothing-selected = Tick at least one delivery.
notice-discarded = Discarded.
audit-recovered = Resent the undelivered events of
audit-replayed = Replayed events to
audit-event-sent = Sent an event to
audit-bulk-cancelled = Stopped a bulk send to
audit-discarded = Discarded a delivery of
audit-expired = Deleted, at the end of the retention, deliveries that never reached
audit-deliveries = { $n ->
        [1] { $count } delivery
       *[other] { $count } deliveries
    }
audit-alerts-changed = Changed the alerts of

## Alerts
alerts = Alerts
alerts-intro = You are told when a webhook of “{ $workspace }” is failing, before it is disabled, when it is disabled, and when it is back.
alert-workspace = Workspace: { $name }
who-is-told = Who is told
no-mail-server = This server sends no mail. Whoever runs it can set STEEL_SMTP_URL.
nobody = Nobody
none = None
other-addresses = Other addresses (optional)
chat-url = The chat's webhook URL
chat-url-help = Create an incoming webhook in the channel, and paste its URL. It is not shown again; if left blank, the current one stays.
silence = No events
silence-after = { $n ->
        [1] Alerts after { $count } minute with no event
       *[other] Alerts after { $count } minutes with no event
    }
silence-off = No alert
silence-minutes = Alert after how many minutes with no event (optional)
silence-help = To notice that your software has stopped publishing. A day has 1440.
history = History
recent-alerts = Recent alerts
no-alerts = No alerts so far
no-alerts-help = They show here even with no mail or chat set up.
message-sent = sent
message-waiting = queued
message-retrying = failed; it will be tried again
message-failed = not sent
message-withdrawn = not sent, because it was taken off the alerts
alert-failing = “{ $name }” is failing
alert-failing-text = Most attempts to deliver to this webhook have been failing since { $time }.
alert-warning = “{ $name }” will be disabled if it keeps failing
alert-warning-text = If nothing reaches it, it may be disabled from { $time } on.
alert-disabled = “{ $name }” was disabled
alert-disabled-text = It had been failing since { $time }. New events are kept: fix the problem, then choose Switch on and send.
alert-back = “{ $name }” is working again
alert-back-text = A delivery arrived on { $time }.
alert-digest = { $n ->
        [1] { $count } delivery to “{ $name }” failed for good
       *[other] { $count } deliveries to “{ $name }” failed for good
    }
alert-digest-text = This has happened since { $time }, and will not be sent again by itself. Resend or discard.
alert-expiring = { $n ->
        [1] { $count } delivery that never reached “{ $name }” will be deleted
       *[other] { $count } deliveries that never reached “{ $name }” will be deleted
    }
alert-expiring-text = That happens from { $time } on, at the end of the retention. Resend what still matters before then.
alert-silent = No events in “{ $name }”
alert-silent-text = Nothing has been published since { $time }. See whether your software is running, and whether its key was refused.
alert-publishing = Events are back in “{ $name }”
alert-publishing-text = An event was published on { $time }.
alert-test = Test alert from “{ $name }”
alert-test-text = Asked for on { $time }. Real alerts come this same way.
alert-kept = { $n ->
        [1] { $count } delivery has not arrived yet, and is kept.
       *[other] { $count } deliveries have not arrived yet, and are kept.
    }
alert-under-way = { $n ->
        [1] { $count } delivery that was waiting is being sent by itself.
       *[other] { $count } deliveries that were waiting are being sent by themselves.
    }
alert-left-behind = { $n ->
        [1] { $count } delivery goes only if you ask: resend or discard it under Undelivered.
       *[other] { $count } deliveries go only if you ask: resend or discard them under Undelivered.
    }

## Letters
letter-invitation = You are invited to a workspace of Steel Webhooks. The link works once, for 7 days:
letter-reset-subject = A new password for Steel Webhooks
letter-reset = Choose a new password at this link, which works once, for 24 hours. If you did not ask for it, ignore this mail.
link-mailed = This link was mailed to { $email }. You can also pass it on yourself.
link-not-mailed = The mail did not go out ({ $error }). Pass this link on some other way.
mail-not-set-up = this server no longer sends mail, since STEEL_SMTP_URL is not set
mail-bad-address = mail cannot be sent to this address
mail-no-answer = the mail server did not answer in time
mail-not-found = no connection to the mail server; check its name and port in STEEL_SMTP_URL
mail-no-connection = no connection to the mail server: { $cause }
mail-unsupported = the mail server lacks something that is needed: STARTTLS, a login by password, or addresses with accents
mail-not-smtp = the mail server closed the connection or gave an answer that makes no sense; check the port, and whether it needs smtps://
mail-login-refused = the mail server did not accept the login in STEEL_SMTP_URL, and answered “{ $words }”
mail-refused = the mail server refused the message with code { $code }, and answered “{ $words }”
forgot-email = Your account's e-mail
mail-me-a-link = Send a link
notice-reset-asked = If there is an account with that address, the link is on its way.

## Endpoint options
yes = Yes
stored = Stored
no-limit = No limit
authentication = Signature and authentication
extra-signature = Extra signature
extra-signature-help = For a receiver that already checks another format. Steel's own signature is always sent.
scheme-standard = Standard Webhooks
scheme-plain = X-Signature of the body
scheme-timestamped = X-Signature with a time (t=…,v1=…)
fixed-headers = Fixed headers
fixed-headers-help = One on each line, such as Authorization: Bearer abc. The values are not shown again.
stored-headers-help = Leave one blank to keep its stored value, or type a new one.
new-headers = New headers
url-is-secret = The whole URL is a secret
url-is-secret-help = For a key in the URL’s path. It will not be shown again. What follows “?” is stored encrypted anyway.
oauth2-url = OAuth2 token URL
oauth2-help = For a receiver that asks for client credentials. Clear the URL and the Client ID to stop using it.
oauth2-scope = Scope (optional)
client-certificate = Client certificate
client-certificate-help = In PEM, for a receiver that demands mTLS. If left blank, the stored one stays.
client-key = The certificate's private key
remove-stored-certificate = Remove the stored certificate
pacing = Pacing and retries
rate-limit = Requests a second
max-concurrency = Requests at once
timeout-seconds = Time to answer, in seconds
retry-schedule = Waits between attempts, in seconds
retry-schedule-help = Comma-separated. Use 0 to try only once.
one-attempt-only = None: one attempt only
ordered = Deliver in order
ordered-help = One event at a time. If one fails, the rest wait for it.
final-client-errors = Do not retry after a 4xx
final-client-errors-help = 408 and 429 are still retried.
no-auto-recover = Do not resend by itself after an outage
no-auto-recover-help = What runs out of attempts stays under Undelivered until someone resends it.
filter-and-body = Filter and format
event-filter = Filter
event-filter-help = Only events that meet this condition are sent. For example: data.total > 1000
chat-preset = Post to a chat
chat-preset-help = Uses the service's format, and stores the URL as a secret.
body-template = Body template
body-template-help = If left blank, the whole event goes. Example: { $example }
preview = Preview
preview-recent = with the latest { $type }
preview-example = with the example of { $type }
preview-kept = This event does not pass the filter, and would not be sent.
template-overrides-chat = Your body template is used in place of the format for { $chat }. To use the service’s format, leave the template blank.
chat-template = The template used for { $chat }, to copy and adapt
filter-erred = The filter failed on this event: { $error }
filter-erred-then = The filter failed when this event was published: { $error }
filter-kept = Its filter kept this event out.
held-by = The queue is held up by this event:
held-by-help = The rest wait until it arrives or is discarded.
why-template = The body template failed
fix-template = The reason: { $fault }. Fix the template under Edit › Advanced, watching the preview, and resend.
why-filter = The filter failed
fix-filter = The reason: { $fault }. Correct the filter in Edit › Advanced, with an eye on the preview, and resend: it will be asked again. Until then, this event is not sent.
why-filtered = Kept out by the filter
fix-filtered = The filter failed on this event and, when asked again, said that it should not go. There is nothing to do.
why-proxy = The outgoing proxy did not get through
fix-proxy = See whether the receiver is up. If it is, ask whoever runs the server to check STEEL_EGRESS_PROXY.
why-oauth2 = No OAuth2 token could be had
fix-oauth2 = Check the token URL, the Client ID and the Client secret under Edit › Advanced.
egress-ips = For your firewall, deliveries come from these addresses:
checker-timestamp-help = Or webhook-timestamp. Leave it blank if it is above already, or with X-Signature.
checker-signature-help = Or webhook-signature, or X-Signature. Paste the value, the whole line, or all the headers.
checker-id-help = Needed only if the body does not have the event's id.

## The server
server = Server
database = Database
free-space = Free space
last-backup = Last backup
certificate = HTTPS certificate
valid-until = Valid until { $date }
oldest-queued = the oldest was queued
endpoint-states = { $count } in all; failing: { $failing }; disabled: { $disabled }
failing-workspaces = Workspaces with failures
being-erased = Deleted, and still being erased
doctor-hint = For a full check, run this on the server:
held-title = Sending is on hold.
held-text = This server was restored from a backup. Resume only if it replaces the original; in a drill, leave it so.
held-until-owner = This server was restored from a backup, and only an owner can resume it.
resume = Resume
key-title = Keep the master key away from this server.
key-text = It is the file master.key. Without it, no backup brings the secrets back.
key-is-saved = I have a copy
erase = Erase data
erase-consequence = This event's data and the replies to it go for good, and what has not been delivered is discarded. Existing backups keep them until they are replaced: three days, by default. Its idempotency key stays until the event expires.
erased = This event's data was erased.
erasure-unfinished = The erasure is not finished. The data is neither shown nor sent, but a backup in progress or another program that reads the database, such as Litestream, still keeps it in the server’s files. We keep trying; if this notice stays, tell whoever runs the server.
audit-erased = Erased the data of
audit-events-erased = Erased a person’s data, in erasure
audit-events = { $n ->
    [one] { $count } event
   *[other] { $count } events
  }
audit-resumed = Resumed sending after a restore
audit-second-factor-on = Turned on the second factor of
audit-second-factor-off = Turned off the second factor of
audit-codes-renewed = Made new recovery codes for
audit-code-used = Logged in with a recovery code of
alert-disk-low = The server's disk is filling up
alert-disk-low-text = { $detail } is left. Free some space or enlarge the disk, before new events are refused.
alert-disk-full = Disk full: new events are being refused
alert-disk-full-text = { $detail } is left. Deliveries go on, and publishing returns by itself once there is room.
alert-disk-free = The server's disk has room again
alert-disk-free-text = { $detail } is free.
alert-backup = The automatic backup failed
alert-backup-text = It will be tried again. Tell whoever runs the server: { $detail }
alert-certificate = The HTTPS certificate could not be renewed
alert-certificate-text = It will be tried again. Tell whoever runs the server: { $detail }
alert-stricter = The upgrade made some event types stricter
alert-stricter-text = A schema’s “format” is now enforced too: an invalid e-mail address or date has the event refused. Check with whoever publishes these types: { $detail }

## The second factor
second-factor = Second factor
second-factor-off = Ask for a code from your phone, besides the password, when you log in.
second-factor-on = { $n ->
        [1] On. { $count } recovery code is left.
       *[other] On. { $count } recovery codes are left.
    }
second-factor-scan = Scan this QR code with an authenticator app, or type the key below into it.
turn-on = Turn on
turn-off = Turn off
app-code = The app's code
app-code-help = Without your phone, use a recovery code.
recovery-codes = Recovery codes
recovery-codes-advice = Each stands in for the app once. Keep them now, away from your phone: they are not shown again.
renew-codes = Make new codes
renew-codes-help = You get new recovery codes, and the present ones stop working. The app stays as it is.
second-factor-is-off = This account's second factor is off, so it has no recovery codes.
no-phone-or-codes = I have neither my phone nor my codes
no-phone-or-codes-help = A new password will not help. Ask whoever runs the server to turn your second factor off with the command below, and then log in with your password alone.
