//! Drives the real binary through seeded random mixes of all that can happen to it, and then checks its promises.
//!
//! `WHOLE_SYSTEM_SEED` is the first seed. With `WHOLE_SYSTEM_MINUTES`, it goes on to further seeds for that long.

mod oracle;
mod receiver;
mod world;

use std::time::{Duration, Instant};

use self::world::World;

const STEPS: usize = 150;
/// One of each kind: see [`World::is_patient`].
const FEWEST_SEEDS: u64 = 2;

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(0, |value| value.parse().unwrap())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs faketime"]
async fn every_event_arrives_or_is_accounted_for() {
    let first = setting("WHOLE_SYSTEM_SEED");
    let end = Instant::now() + Duration::from_mins(setting("WHOLE_SYSTEM_MINUTES"));
    for seed in (first..).take_while(|seed| *seed < first + FEWEST_SEEDS || Instant::now() < end) {
        eprintln!("seed {seed}");
        let mut world = World::new(seed).await;
        for _ in 0..STEPS {
            world.step().await;
        }
        world.heal_and_settle().await;
        eprintln!("{}", oracle::check(&world));
    }
}
