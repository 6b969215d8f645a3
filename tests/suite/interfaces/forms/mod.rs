//! What holds for every form.

mod sent_twice;
mod stale;
