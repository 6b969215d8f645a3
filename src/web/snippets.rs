//! Shell lines to copy. Users' text goes into them only as quoted words.

use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event::Event;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::secret::MASK;

/// Beyond this a body is too long to show, or to paste into a terminal.
pub const SHOWN_BYTES: usize = 32 * 1024;

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Publishes a type that `events` subscribes to, so that the first try arrives.
pub fn publish(api_url: &str, key: &str, events: Option<&Subscriptions>) -> String {
    let event_type = match events.map_or("*", |events| events.as_slice()[0].as_str()) {
        "*" => "order.paid".to_owned(),
        pattern => pattern.replace('*', "example"),
    };
    let url = quoted(&format!("{api_url}/events"));
    format!(
        "curl {url} \\\n  \
         -H \"Authorization: Bearer {key}\" \\\n  \
         -d '{{\"type\": \"{event_type}\", \"data\": {{\"order\": 4812}}}}'"
    )
}

/// Repeats a delivery. It signs when it is run, so it holds no secret and never goes stale.
pub fn repeat(endpoint: &Endpoint, url: &str, event: &Event, body: &str) -> String {
    let body = if body.len() <= SHOWN_BYTES { quoted(body) } else { format!("$(cat {}.json)", event.id) };
    let test = if event.origin.is_test() { " -H 'Steel-Webhook-Test: true'" } else { "" };
    let mut secret_headers = endpoint.options.header_names.clone();
    if endpoint.options.oauth2.is_some() {
        secret_headers.push("Authorization".to_owned());
    }
    let masked: String =
        secret_headers.iter().map(|name| format!(" -H {}", quoted(&format!("{name}: {MASK}")))).collect();
    let certificate = if endpoint.options.has_client_certificate { " --cert client.pem --key client.key" } else { "" };
    format!(
        "body={body}\n\
         now=$(date +%s)\n\
         signature=$(printf '%s.%s' \"$now\" \"$body\" | \
         openssl dgst -sha256 -hmac \"$STEEL_WEBHOOK_SECRET\" | sed 's/.* //')\n\
         printf '%s' \"$body\" | curl --globoff --include --url {url} \\\n  \
         -H 'Content-Type: application/json' -H 'User-Agent: Steel-Webhooks/1.0'{test}{masked}{certificate} \\\n  \
         -H 'Steel-Webhook-Id: {id}' -H \"Steel-Webhook-Timestamp: $now\" \\\n  \
         -H \"Steel-Signature: v1=$signature\" --data-binary @-",
        url = quoted(url),
        id = event.id,
    )
}
