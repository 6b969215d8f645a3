//! The pure rules, on many seeded inputs.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use steel_webhooks::domain::deliveries::attempt::{Attempt, AttemptKind, Failure};
use steel_webhooks::domain::deliveries::delivery::Progress;
use steel_webhooks::domain::deliveries::retry::{RetryPolicy, Situation};
use steel_webhooks::domain::endpoints::address::{AddressPolicy, Refusal, Scheme};
use steel_webhooks::domain::endpoints::signature::Signer;
use steel_webhooks::domain::events::event::{Origin, envelope};
use steel_webhooks::domain::events::event_type::{EventType, Subscription};
use steel_webhooks::domain::id::{DeliveryId, Id};
use steel_webhooks::domain::json;
use steel_webhooks::domain::secret::Secret;
use steel_webhooks::domain::time::Timestamp;

use crate::support::receiver::Request;
use crate::support::{Recorder, Server};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Mostly near the edges of the special blocks.
fn ipv4() -> impl Strategy<Value = Ipv4Addr> {
    let first =
        prop_oneof![any::<u8>(), prop::sample::select(&[0, 10, 100, 127, 169, 172, 192, 198, 203, 223, 224][..])];
    let other = || {
        prop_oneof![
            any::<u8>(),
            prop::sample::select(&[0, 2, 15, 16, 18, 19, 31, 32, 51, 63, 64, 100, 113, 127, 128, 168, 254][..])
        ]
    };
    (first, other(), other(), any::<u8>()).prop_map(|(a, b, c, d)| Ipv4Addr::new(a, b, c, d))
}

/// Written from the standard library and the octets, not from the product's table.
fn is_public(address: Ipv4Addr) -> bool {
    let special = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..=127, ..] | [198, 18 | 19, ..] | [192, 0, 0, _] | [192, 88, 99, _]
    );
    !(special || address.is_private() || address.is_loopback() || address.is_link_local() || address.is_documentation())
}

fn disguises(address: Ipv4Addr) -> [IpAddr; 4] {
    let bits = u128::from(address.to_bits());
    let nat64 = Ipv6Addr::from(0x64_ff9b << 96 | bits);
    let six_to_four = Ipv6Addr::from(0x2002 << 112 | bits << 80 | 1);
    [address.into(), address.to_ipv6_mapped().into(), nat64.into(), six_to_four.into()]
}

/// JSON objects as text, with the spacing, repeated keys and numbers that a parser would not keep.
fn object_text() -> impl Strategy<Value = String> {
    let string = r#""([a-zé😀\[{,: ]|\\["\\/n]|\\u0000|\\ud83d){0,6}""#;
    let object = move |value: BoxedStrategy<String>| {
        let member = ("[ \n\t\r]{0,2}", string, value)
            .prop_map(|(space, key, value)| format!("{space}{key}{space}:{value}{space}"));
        prop::collection::vec(member, 0..4).prop_map(|members| format!("{{{}}}", members.join(",")))
    };
    let leaf = prop_oneof![string, r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,4})?([eE][+-]?[0-9]{1,3})?", "true|false|null"];
    let list = |value: BoxedStrategy<String>| {
        prop::collection::vec(value, 0..4).prop_map(|items| format!("[ {}]", items.join(", ")))
    };
    object(leaf.prop_recursive(4, 24, 4, move |value| prop_oneof![object(value.clone()), list(value)]).boxed())
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn an_ipv4_address_gets_one_verdict_in_every_disguise(address in ipv4()) {
        let verdict = if is_public(address) { Ok(()) } else { Err(Refusal::PrivateHost) };
        let open = AddressPolicy { allowed_networks: vec![IpAddr::from(address).into()], allow_http: true };
        for disguise in disguises(address) {
            let host = std::net::SocketAddr::new(disguise, 8443);
            prop_assert_eq!(AddressPolicy::default().check_url(&format!("https://{host}/")).map(drop), verdict);
            let as_one_number = format!("https://{}/", address.to_bits());
            prop_assert_eq!(AddressPolicy::default().check_url(&as_one_number).map(drop), verdict);
            prop_assert_eq!(open.check_address(Scheme::Http, disguise), Ok(()));
            let neighbour = Ipv4Addr::from_bits(address.to_bits() ^ 1);
            prop_assert!(open.check_address(Scheme::Http, neighbour.into()).is_err());
        }
    }

    #[test]
    fn only_global_unicast_ipv6_is_public(bits: u128) {
        let address = Ipv6Addr::from(bits);
        prop_assume!(!matches!(address.segments()[0], 0x2001 | 0x2002 | 0x3fff));
        let verdict = AddressPolicy::default().check_address(Scheme::Https, address.into());
        prop_assert_eq!(verdict.is_ok(), bits >> 125 == 1);
    }

    #[test]
    fn a_receiver_verifies_each_secret_and_no_changed_body(
        secrets in prop::collection::vec(".{16,128}", 1..4),
        body: String,
        seconds in 0..1_i64 << 32,
    ) {
        let signer = Signer::new(secrets.iter().map(|secret| (Secret::new(secret), None)));
        let signature = signer.header(Timestamp::from_millis(seconds * 1_000 + 999), body.as_bytes());
        let head = format!("Steel-Webhook-Timestamp: {seconds}\r\nSteel-Signature: {signature}");
        let request = Request { head, body, earlier_on_connection: 0 };
        let secrets: Vec<_> = secrets.iter().map(String::as_str).collect();
        prop_assert!(request.is_signed_by(&secrets));
        let changed = Request { body: request.body.clone() + " ", ..request };
        prop_assert!(!changed.is_signed_by(&secrets));
    }

    #[test]
    fn a_subscription_matches_by_whole_parts(
        name in "[abA]{1,2}(\\.[abA]{1,2}){0,3}",
        other in "[ab]{1,2}(\\.[ab]{1,2}){0,2}",
    ) {
        let matches = |pattern: &str| Subscription::parse(pattern).unwrap().matches(&EventType::parse(&name).unwrap());
        let lower = name.to_lowercase();
        let parts: Vec<_> = lower.split('.').collect();
        let prefix: Vec<_> = other.split('.').collect();
        prop_assert!(matches("*"));
        prop_assert_eq!(matches(&other), parts == prefix);
        prop_assert_eq!(matches(&format!("{other}.*")), parts.len() > prefix.len() && parts.starts_with(&prefix));
    }

    #[test]
    fn tokens_drop_only_the_spacing(data in object_text()) {
        let compact: String = json::tokens(&data).collect();
        prop_assert!(json::raw(compact.clone()).is_ok() && json::same(&data, &compact));
        prop_assert_eq!(compact.replace(' ', ""), data.replace([' ', '\n', '\t', '\r'], ""));
    }

    #[test]
    fn ids_read_back_and_sort_like_their_keys(a in 0..1_i64 << 55, b in 0..1_i64 << 55) {
let one = DeliveryId::from_key(a).to_string();
let other = DeliveryId::from_key(b).to_string();
        prop_assert_eq!(DeliveryId::parse(&one.to_uppercase()), Some(DeliveryId::from_key(a)));
        prop_assert_eq!(one.cmp(&other), a.cmp(&b));
    }

    #[test]
    fn a_series_has_six_attempts_with_doubling_waits(jitter in 0.0..1.0) {
        let policy = RetryPolicy {
            recent: Duration::ZERO,
            probe_interval: Duration::ZERO,
            schedule: [1, 2, 4, 8, 16].map(Duration::from_mins).into(),
            disable_after: Duration::ZERO,
        };
        let started_at = Timestamp::from_millis(0);
        let attempt = Attempt {
            started_at,
            duration_ms: 0,
            response_status: None,
            response_body: None,
            failure: Some(Failure::Timeout),
            template: None,
            url: None,
            location: None,
            destination: None,
            kind: AttemptKind::Automatic,
        };
        let mut before = Progress::Pending;
        for minutes in [Some(1), Some(2), Some(4), Some(8), Some(16), None] {
            before = policy.next(&Situation {
                before,
                attempt: &attempt,
                origin: Origin::Published,
                options: &Default::default(),
                holds_the_line: false,
                endpoint_off: None,
                jitter,
                now: started_at,
            });
            match minutes {
                Some(minutes) => {
                    let wait = before.retry_at().unwrap().millis();
                    prop_assert!((minutes * 60_000..=minutes * 66_000).contains(&wait));
                }
                None => prop_assert_eq!(before, Progress::Failed),
            }
        }
    }
}

#[tokio::test]
async fn data_reaches_the_receiver_byte_for_byte() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    server.endpoint(&receiver.url).await;
    let mut runner = TestRunner::new(seeded(1));
    for number in 1..=100 {
        let data = proptest::strategy::ValueTree::current(&object_text().new_tree(&mut runner).unwrap());
        let event = server.publish_as("a.b", &data).await;
        let body = receiver.request(number).await.body;
        assert!(body.ends_with(&format!(r#","data":{data}}}"#)), "{data} became {body}");
        assert_eq!(server.deliveries(&format!("eventId={event}")).await[0]["requestBody"], body);
    }
}

#[test]
fn the_documented_example_request_is_reproduced() {
    let types = steel_webhooks::domain::events::catalogue::starter_types();
    let lead = types.iter().find(|definition| definition.summary.name.as_str() == "crm.lead.created").unwrap();
    let created_at = Timestamp::parse("2026-10-18T12:00:00.000Z").unwrap();
    let body =
        envelope("evt_cm2x7k3p0000abcd", &lead.summary.name, created_at, "cm2ws0001", lead.example.as_ref().unwrap());
    let signature = Signer::new([(Secret::new("whsec_exemplo"), None)])
        .header(Timestamp::from_millis(1_760_788_800_000), body.as_bytes());
    assert_eq!(signature, "v1=a012aa3596406fca9bd0be1089a41801ab0f54540de88a645bc74e082a59973b");
}
