//! Our own parsers, on mangled input. `STEEL_FUZZ_SECONDS` gives each that long, with a new seed.

use std::io::{self, Cursor, Read};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use steel_webhooks::cli::client::publish_file::event_file::EventFile;
use steel_webhooks::domain::deliveries::attempt::Failure;
use steel_webhooks::domain::deliveries::retry;
use steel_webhooks::domain::endpoints::address::AddressPolicy;
use steel_webhooks::domain::endpoints::diagnosis;
use steel_webhooks::domain::endpoints::template::{Envelope, Filter, Template};
use steel_webhooks::domain::events::event::Origin;
use steel_webhooks::domain::events::event_type::{EventType, Subscription};
use steel_webhooks::domain::id::{DeliveryId, EventId, Id};
use steel_webhooks::domain::installation::keyring::Keyring;
use steel_webhooks::domain::json;
use steel_webhooks::domain::time::Timestamp;

const EVENT: &str =
    r#"{"id":"evt_1","type":"a.b","data":{"n":-1.50e3,"s":"Jo\u00e3o \"é\" \\","l":[1,[],{"a":null}], "t":true}}"#;
const PIECES: [&str; 16] = [
    "é",
    "😀",
    "İ",
    "\u{feff}",
    "\0",
    "\r\n",
    " ",
    "\\",
    "\"",
    "-",
    "0",
    "*",
    ".",
    "9223372036854775807",
    "99999999999999999999",
    "1e999",
];

fn mangle(examples: &[&str], random: &mut StdRng) -> String {
    let span = |text: &str, random: &mut StdRng| {
        let start = text.floor_char_boundary(random.random_range(0..=text.len()));
        start..text.floor_char_boundary(start + random.random_range(0..8))
    };
    let mut text = (*examples.choose(random).unwrap()).to_owned();
    for _ in 0..random.random_range(0..4) {
        let donor = examples.choose(random).unwrap();
        let piece = if random.random() { &donor[span(donor, random)] } else { PIECES.choose(random).unwrap() };
        text.replace_range(span(&text, random), piece);
    }
    text
}

fn fuzz(examples: &[&str], check: impl Fn(&str)) {
    let seconds = std::env::var("STEEL_FUZZ_SECONDS").ok().map(|seconds| seconds.parse().unwrap());
    let mut random = StdRng::seed_from_u64(seconds.map_or(7, |_| rand::random()));
    let started = Instant::now();
    for round in 0.. {
        let is_over = match seconds {
            Some(seconds) => started.elapsed() >= Duration::from_secs(seconds),
            None => round >= 3_000,
        };
        if is_over {
            break;
        }
        let input = mangle(examples, &mut random);
        let _shown = scopeguard::guard_on_unwind((), |()| eprintln!("the input was {input:?}"));
        check(&input);
    }
}

#[test]
fn json_text_keeps_its_meaning() {
    fuzz(&[EVENT], |text| {
        let verdict = json::check_object(text);
        let (pretty, _) = json::pretty(text, 1 << 20);
        if let Ok(value) = serde_json::from_str::<serde_json::Value>(text) {
            assert_eq!(serde_json::from_str::<serde_json::Value>(&pretty).unwrap(), value);
            assert!(json::same(text, &pretty) && (verdict.is_err() || value.is_object()));
        }
    });
}

#[test]
fn a_template_gives_json_or_an_error() {
    let examples = [
        r#"{"a":{{ data.s | truncate(3) | replace("o", data.s) ~ data.n * 2 }},"b":{{ data.l[1:] + [1] }}}"#,
        "[{% for k, v in data | items %}\
         {% if k in 'nst' %}{{ v | default(0) | string | slack }},{% endif %}{% endfor %}0]",
        "data.n | round(1) // 2 ** 3 % 5 > -data.l[0] and type is startingwith('a') or data.s[::-2] | length",
    ];
    fuzz(&examples, |source| {
        if let Some(body) =
            Template::check(source).ok().and_then(|template| template.render(&EVENT.into(), Origin::Published).ok())
        {
            assert!(json::raw(body).is_ok());
        }
        Filter::compile(source).map(|filter| filter.passes(&Envelope::new(EVENT.into()))).ok();
    });
}

#[test]
fn names_ids_and_times_read_back() {
    let examples = [
        "evt_1k47phh01rr0123456",
        "dlv_1k47phh01rr",
        "order.paid.*",
        "2026-10-18T12:00:00-03:00",
        "1790000000",
        "http_500",
    ];
    fuzz(&examples, |text| {
        assert!(EventId::parse(text).is_none_or(|id| EventId::parse(&id.to_string()) == Some(id)));
        assert!(DeliveryId::parse(text).is_none_or(|id| DeliveryId::parse(&id.to_string()) == Some(id)));
        assert!(Failure::parse(text).is_none_or(|failure| Failure::parse(&failure.to_string()) == Some(failure)));
        for time in [Timestamp::parse(text), diagnosis::parse_timestamp(text)].into_iter().flatten() {
            assert!(!time.to_string().is_empty());
        }
        if let (Ok(name), Ok(subscription)) = (EventType::parse(text), Subscription::parse(text)) {
            assert!(subscription.matches(&name));
        }
    });
}

#[test]
fn what_comes_from_outside_stays_within_bounds() {
    let key = format!("# key\n1:{}\n", "ab".repeat(32));
    fuzz(
        &["120", "Wed, 21 Oct 2099 07:28:00 GMT", "https://0x7f.1:443/a?b", "http://[::ffff:10.0.0.1]/", &key],
        |text| {
            let now = Timestamp::now();
            assert!(
                retry::hold_until(429, text, now).is_none_or(|until| until.since(now) <= Duration::from_secs(3_600))
            );
            assert!(AddressPolicy::default().check_url(text).ok().is_none_or(|target| target.url.scheme() == "https"));
            assert!(Keyring::parse(text).is_err() || text.len() > 64);
        },
    );
}

#[test]
fn a_file_of_events_reads_the_same_however_its_bytes_arrive() {
    /// Gives one byte at a time.
    struct Trickle(Cursor<String>);

    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    let read = |source: Box<dyn Read + Send>| {
        let mut file = EventFile::new("events".as_ref(), source);
        let mut events = Vec::new();
        loop {
            match file.next_event() {
                Ok(Some(event)) => events.push(String::from_utf8(event.to_vec()).unwrap()),
                end => return (events, end.is_ok(), file.line),
            }
        }
    };
    fuzz(&["{\"a\":-1.5e3}\r\n\n{\"b\":\"é\"}", "[ {\"a\":[true]},\n{} ]\n"], |text| {
        let (events, is_whole, line) = read(Box::new(Cursor::new(text.to_owned())));
        assert!(events.iter().all(|event| text.contains(event) && json::raw(event.clone()).is_ok()));
        assert_eq!(read(Box::new(Trickle(Cursor::new(text.to_owned())))), (events, is_whole, line));
    });
}
