//! What must be true once everything has settled.

use std::collections::HashSet;

use itertools::Itertools;
use steel_webhooks::domain::id::{EndpointId, EventId, Id};

use super::world::{Kind, Published, Subscriber, World};
use crate::support::stored::{FAILED, SKIPPED};

/// Returns a line on what the run went through.
pub fn check(world: &World) -> String {
    let log = world.server.process.log();
    assert!(!log.contains("ERROR") && !log.contains("panicked"), "the server met an error");
    let mut missing = 0;
    for (place, subscriber) in world.subscribers.iter().enumerate() {
        nothing_filtered_out_was_sent(world, subscriber);
        nothing_erased_was_sent(world, subscriber, place);
        order_was_kept(world, subscriber);
        missing += all_arrived_or_is_accounted_for(world, subscriber);
    }
    nothing_erased_is_in_the_files(world);
    counts_match_the_log(world);

    let requests: usize = world.subscribers.iter().map(|subscriber| subscriber.receiver.recorder.count()).sum();
    let alerts = world.server.column::<String>("SELECT count(*) || ' ' || kind FROM every_alert GROUP BY kind");
    format!(
        "{} events, {requests} requests, {missing} accounted for, alerts: {}",
        world.events.len(),
        alerts.join(", ")
    )
}

fn should_get(subscriber: &Subscriber, event: &Published) -> bool {
    subscriber.kind != Kind::Filtered || event.passes_filter
}

fn nothing_filtered_out_was_sent(world: &World, subscriber: &Subscriber) {
    let sent = subscriber.receiver.recorder.ids();
    for event in world.events.iter().filter(|event| !should_get(subscriber, event)) {
        assert!(!sent.contains(&event.id), "{} slipped through the filter", event.id);
    }
}

/// One request may have been on its way already.
fn nothing_erased_was_sent(world: &World, subscriber: &Subscriber, place: usize) {
    let requests = subscriber.receiver.recorder.requests();
    for event in &world.events {
        let Some(counts) = &event.erased_after else { continue };
        let later: Vec<_> = requests[counts[place]..].iter().filter(|request| request.id() == event.id).collect();
        let was_on_its_way = later.len() <= 1 && later.iter().all(|request| request.body.contains(&event.mark));
        assert!(was_on_its_way, "{:?} got {} after its erasure", subscriber.kind, event.id);
    }
}

fn nothing_erased_is_in_the_files(world: &World) {
    let files = world.server.files();
    for event in world.events.iter().filter(|event| event.erased_after.is_some()) {
        assert!(!files.contains(&event.mark), "{} is still in the files", event.id);
    }
}

/// Repeats and replays aside, events arrive in the order in which they were published.
fn order_was_kept(world: &World, subscriber: &Subscriber) {
    if !matches!(subscriber.kind, Kind::Ordered | Kind::OrderedAndPaused) {
        return;
    }
    let accepted = subscriber.receiver.accepted.lock();
    let places = accepted.iter().unique().map(|id| world.events.iter().position(|event| event.id == *id).unwrap());
    for (earlier, later) in places.tuple_windows() {
        assert!(earlier < later, "{:?} got event {earlier} before event {later}", subscriber.kind);
    }
}

/// Returns how many did not arrive.
fn all_arrived_or_is_accounted_for(world: &World, subscriber: &Subscriber) -> usize {
    let accepted: HashSet<_> = subscriber.receiver.accepted.lock().iter().cloned().collect();
    let due = world.events.iter().filter(|event| should_get(subscriber, event) && event.erased_after.is_none());
    let missing: Vec<_> = due.map(|event| &event.id).filter(|id| !accepted.contains(*id)).collect();
    let was_left_alone = matches!(subscriber.kind, Kind::Plain | Kind::Ordered | Kind::Filtered);
    if world.is_patient && was_left_alone {
        assert!(missing.is_empty(), "{:?} never got {missing:?}", subscriber.kind);
    }

    let endpoint = EndpointId::parse(&subscriber.endpoint.id).unwrap().key();
    let numbers = |sql: &str| world.server.column::<i64>(&sql.replace('?', &endpoint.to_string()));
    let dead_letters =
        numbers(&format!("SELECT event FROM deliveries WHERE endpoint = ? AND status IN ({FAILED}, {SKIPPED})"));
    let is_in_log = |id: &str| dead_letters.contains(&EventId::parse(id).unwrap().key.key());
    let gone = missing.iter().filter(|id| !is_in_log(id)).count() as i64;
    let warned: i64 = numbers("SELECT count FROM every_alert WHERE kind = 'expiring' AND endpoint = ?").iter().sum();
    let recorded =
        "SELECT CAST(detail AS INTEGER) FROM audit_entries WHERE action = 'deliveries.expired' AND target = ?
                    UNION ALL
                    SELECT expired FROM endpoints WHERE id = ?";
    let recorded: i64 = numbers(recorded).iter().sum();
    assert!(
        gone <= recorded && recorded <= warned,
        "{:?}: {gone} are gone, {recorded} on record as expired, {warned} warned about",
        subscriber.kind
    );
    missing.len()
}

/// The pages' figures come from the roll-ups.
fn counts_match_the_log(world: &World) {
    let of = |rows: &str| {
        let sql = format!(
            "SELECT endpoint || ' ' || status || ' ' || sum(count) FROM {rows} GROUP BY endpoint, status ORDER BY 1"
        );
        world.server.column::<String>(&sql)
    };
    assert_eq!(of("delivery_counts"), of("(SELECT endpoint, status, 1 AS count FROM deliveries)"));
}
