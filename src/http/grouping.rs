//! Groups items, such as routes by path.

use std::hash::Hash;

use indexmap::IndexMap;

/// In the order in which the keys first appear.
pub fn grouped<T, K: Hash + Eq>(items: Vec<T>, key: impl Fn(&T) -> K) -> IndexMap<K, Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}
