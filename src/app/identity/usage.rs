//! Notes when each token was last used and last refused, rarely enough to cost publishing nothing.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;

use crate::app::{App, Error};
use crate::domain::id::TokenId;
use crate::domain::identity::access::Actor;
use crate::domain::time::{MINUTE, Timestamp};
use crate::store::identity::tokens;

const REFUSAL_PAUSE: Duration = Duration::from_millis(200);

/// When each token's use (`false`) and refusal (`true`) was last written.
#[derive(Default)]
pub(in crate::app) struct Notes(Mutex<HashMap<(TokenId, bool), Timestamp>>);

impl Notes {
    fn is_due(&self, key: (TokenId, bool), pause: Duration) -> bool {
        let now = Timestamp::steady();
        let mut written = self.0.lock();
        let is_due = written.get(&key).is_none_or(|at| now.since(*at) >= pause);
        if is_due {
            written.insert(key, now);
        }
        is_due
    }
}

pub fn note(app: &App, actor: &Actor, refusal: Option<&Error>) {
    let Some(id) = actor.token.as_ref().map(|token| token.id) else { return };
    let now = Timestamp::now();
    match refusal {
        None if app.usage.is_due((id, false), MINUTE) => {
            app.store.write_in_background(move |tx| tokens::note_use(tx, id, now))
        }
        Some(error) if error.code.http_status() < 500 && app.usage.is_due((id, true), REFUSAL_PAUSE) => {
            let error = error.clone();
            app.store.write_in_background(move |tx| tokens::note_refusal(tx, id, now, |language| error.text(language)));
        }
        _ => {}
    }
}
