//! What holds for every form.

mod every_form_twice;
mod sent_twice;
mod stale;
