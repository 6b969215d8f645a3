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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NoteKind {
    Use,
    Refusal,
}

/// When each kind of note was last written for each token.
#[derive(Default)]
pub(in crate::app) struct Notes(Mutex<HashMap<(TokenId, NoteKind), Timestamp>>);

impl Notes {
    /// Whether the last such note is at least `pause` old. If so, the caller is to write a new one.
    fn claim(&self, token: TokenId, kind: NoteKind, pause: Duration) -> bool {
        let now = Timestamp::steady();
        let mut written = self.0.lock();
        let is_due = written.get(&(token, kind)).is_none_or(|at| now.since(*at) >= pause);
        if is_due {
            written.insert((token, kind), now);
        }
        is_due
    }
}

pub fn note(app: &App, actor: &Actor, refusal: Option<&Error>) {
    let Some(id) = actor.token.as_ref().map(|token| token.id) else { return };
    let now = Timestamp::now();
    let Some(error) = refusal else {
        if app.usage.claim(id, NoteKind::Use, MINUTE) {
            app.store.write_in_background(move |tx| tokens::note_use(tx, id, now));
        }
        return;
    };
    let is_callers_fault = error.code.http_status() < 500;
    if is_callers_fault && app.usage.claim(id, NoteKind::Refusal, REFUSAL_PAUSE) {
        let error = error.clone();
        app.store.write_in_background(move |tx| tokens::note_refusal(tx, id, now, |language| error.text(language)));
    }
}
