//! Answers kept in memory until the next [`Store::write`], so that publishing reads nothing.

use std::collections::HashMap;
use std::hash::Hash;

use parking_lot::RwLock;

use super::{Db, Error, Store};

pub struct Cache<K, V> {
    /// The revision of the store that the entries were read at.
    state: RwLock<(u64, HashMap<K, V>)>,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { state: RwLock::default() }
    }
}

impl<K: Hash + Eq, V: Clone + Send + 'static> Cache<K, V> {
    /// Errors are not kept: unknown keys cost no memory, and a row that another process adds is found at once.
    pub async fn get<E>(
        &self,
        store: &Store,
        key: K,
        load: impl FnOnce(&Db) -> Result<V, E> + Send + 'static,
    ) -> Result<V, E>
    where
        E: From<Error> + Send + 'static,
    {
        let revision = *store.bells.revision.borrow();
        if let Some(value) = self.fresh(revision, &key) {
            return Ok(value);
        }
        let value = store.read(load).await?;
        let mut state = self.state.write();
        if state.0 < revision {
            *state = (revision, HashMap::new());
        }
        if state.0 == revision {
            state.1.insert(key, value.clone());
        }
        Ok(value)
    }

    fn fresh(&self, revision: u64, key: &K) -> Option<V> {
        let state = self.state.read();
        state.1.get(key).filter(|_| state.0 == revision).cloned()
    }
}
