//! Answers kept in memory, so that publishing hardly reads. Each lasts until the next [`Store::transaction`], and never
//! longer than a moment, since a command at the shell writes without telling us.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use parking_lot::RwLock;

use crate::store::{Db, Error, Store};

/// The longest that another process's change goes unnoticed.
pub const CACHE_TIME: Duration = Duration::from_millis(400);

pub struct Cache<K, V> {
    entries: RwLock<HashMap<K, Entry<V>>>,
}

#[derive(Clone)]
struct Entry<V> {
    value: V,
    /// The store's revision and the time, both from just before it was read.
    revision: u64,
    read_at: Instant,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: RwLock::default() }
    }
}

impl<K: Hash + Eq, V: Clone + Send + 'static> Cache<K, V> {
    /// `load` is given the outdated value, if there is one, so that it can keep what was costly to make.
    /// Errors are not kept: unknown keys cost no memory, and a row that another process adds is found at once.
    pub async fn get<E>(
        &self,
        store: &Store,
        key: K,
        load: impl FnOnce(&Db, Option<V>) -> Result<V, E> + Send + 'static,
    ) -> Result<V, E>
    where
        E: From<Error> + Send + 'static,
    {
        let revision = *store.notifiers.revision.borrow();
        let known = self.entries.read().get(&key).cloned();
        let outdated = match known {
            Some(entry) if entry.revision == revision && entry.read_at.elapsed() < CACHE_TIME => return Ok(entry.value),
            Some(entry) => Some(entry.value),
            None => None,
        };
        let read_at = Instant::now();
        let loaded = store.read(move |db| load(db, outdated)).await;
        let mut entries = self.entries.write();
        match &loaded {
            Ok(value) => entries.insert(key, Entry { value: value.clone(), revision, read_at }),
            Err(_) => entries.remove(&key),
        };
        loaded
    }
}
