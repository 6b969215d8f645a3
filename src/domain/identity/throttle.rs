//! Slows down guessing: each key has a few tries at once, and earns more with time.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use crate::domain::time::Timestamp;

const KEYS_BEFORE_SWEEP: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Allowance {
    pub burst: u32,
    pub one_more_every: Duration,
}

pub struct Throttle<K> {
    /// When each key has all its tries again. Each try that is taken moves this further off.
    rested_at: HashMap<K, Timestamp>,
}

impl<K> Default for Throttle<K> {
    fn default() -> Self {
        Self { rested_at: HashMap::new() }
    }
}

impl<K: Hash + Eq + Clone> Throttle<K> {
    /// Takes a try from every key, or from none and tells how long to wait. It is taken before
    /// the guess is checked, so that parallel guesses count too.
    pub fn take(&mut self, keys: &[(K, Allowance)], now: Timestamp) -> Result<(), Duration> {
        let rested_at = |key: &K| self.rested_at.get(key).map_or(now, |at| now.max(*at));
        let wait_of = |(key, allowance): &(K, Allowance)| {
            // A key has a try left while it is at most `burst - 1` tries away from rested.
            let latest_with_a_try = now + allowance.one_more_every * (allowance.burst - 1);
            rested_at(key).since(latest_with_a_try)
        };
        let wait = keys.iter().map(wait_of).max().unwrap_or_default();
        if !wait.is_zero() {
            return Err(wait);
        }
        let taken: Vec<_> =
            keys.iter().map(|(key, allowance)| (key.clone(), rested_at(key) + allowance.one_more_every)).collect();
        if self.rested_at.len() >= KEYS_BEFORE_SWEEP {
            self.rested_at.retain(|_, at| *at > now);
        }
        self.rested_at.extend(taken);
        Ok(())
    }

    /// A right answer costs nothing.
    pub fn give_back(&mut self, keys: &[(K, Allowance)]) {
        for (key, allowance) in keys {
            self.rested_at.entry(key.clone()).and_modify(|at| *at = *at - allowance.one_more_every);
        }
    }
}
