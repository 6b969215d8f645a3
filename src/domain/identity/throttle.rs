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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::time::{DAY, MINUTE};

    const START: Timestamp = Timestamp::from_millis(1_800_000_000_000);
    const EIGHT: Allowance = Allowance { burst: 8, one_more_every: MINUTE };

    /// Takes tries from a key until it has none, and returns how many it had.
    fn use_up(throttle: &mut Throttle<usize>, key: usize, now: Timestamp) -> usize {
        (0..100).take_while(|_| throttle.take(&[(key, EIGHT)], now).is_ok()).count()
    }

    #[test]
    fn after_eight_tries_there_is_one_a_minute() {
        let mut throttle = Throttle::default();
        assert_eq!(use_up(&mut throttle, 1, START), 8);
        assert_eq!(throttle.take(&[(1, EIGHT)], START + MINUTE / 4), Err(MINUTE * 3 / 4));
        assert_eq!(use_up(&mut throttle, 1, START + MINUTE), 1);
        assert_eq!(use_up(&mut throttle, 1, START + MINUTE * 4), 3);
    }

    #[test]
    fn a_long_rest_earns_no_more_than_the_burst() {
        let mut throttle = Throttle::default();
        use_up(&mut throttle, 1, START);
        assert_eq!(use_up(&mut throttle, 1, START + DAY), 8);
    }

    #[test]
    fn one_spent_key_refuses_a_try_and_the_others_lose_nothing() {
        let mut throttle = Throttle::default();
        use_up(&mut throttle, 1, START);
        assert_eq!(throttle.take(&[(2, EIGHT), (1, EIGHT)], START), Err(MINUTE));
        assert_eq!(use_up(&mut throttle, 2, START), 8);
    }

    #[test]
    fn a_right_answer_gives_back_its_own_try_and_no_other() {
        let mut throttle = Throttle::default();
        for _ in 0..3 {
            throttle.take(&[(1, EIGHT)], START).unwrap();
        }
        throttle.give_back(&[(1, EIGHT)]);
        assert_eq!(use_up(&mut throttle, 1, START), 6);
    }

    #[test]
    fn a_flood_of_keys_is_forgotten_once_rested_and_a_spent_key_is_not() {
        let mut throttle = Throttle::default();
        use_up(&mut throttle, 0, START);
        for key in 1..KEYS_BEFORE_SWEEP {
            throttle.take(&[(key, EIGHT)], START).unwrap();
        }
        assert_eq!(use_up(&mut throttle, 0, START + MINUTE * 2), 2);
        assert_eq!(throttle.rested_at.len(), 1);
    }
}
