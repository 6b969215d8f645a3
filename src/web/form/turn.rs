//! Saves of one record take turns, so that each is checked for conflicts against what the one before it stored.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::web::visit::Visit;

/// By the path that the form posts to.
type Turns = HashMap<String, Weak<Mutex<()>>>;

static TURNS: LazyLock<parking_lot::Mutex<Turns>> = LazyLock::new(parking_lot::Mutex::default);

/// Take it before reading what is stored, and keep it until the change is saved.
pub async fn take(visit: &Visit) -> OwnedMutexGuard<()> {
    lock_of(visit.request.path()).lock_owned().await
}

fn lock_of(path: &str) -> Arc<Mutex<()>> {
    let mut turns = TURNS.lock();
    turns.retain(|_, lock| lock.strong_count() > 0);
    let lock = turns.get(path).and_then(Weak::upgrade).unwrap_or_default();
    turns.insert(path.to_owned(), Arc::downgrade(&lock));
    lock
}
