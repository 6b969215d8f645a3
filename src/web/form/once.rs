//! A form that is sent twice acts once, whether by a double click, a reload, or a retry after a lost answer.
//!
//! Each drawing of a form carries a random value. For a few minutes, sending it again with the same contents gets the
//! first answer again, since that may hold a secret which was never seen. Later it is refused as already sent.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use actix_web::HttpResponse;
use actix_web::body::{self, BoxBody};
use actix_web::http::StatusCode;
use actix_web::http::header::HeaderMap;
use bytes::Bytes;
use parking_lot::Mutex;

use crate::app::identity::sessions;
use crate::app::{Code, Error, Result};
use crate::domain::secret::{Secret, SecretHash};
use crate::msg;
use crate::web::cookies;
use crate::web::visit::Visit;

const ANSWER_TIME: Duration = Duration::from_secs(5 * 60);
/// Forms that need no session are open to anyone, so the memory for answers has a bound.
const MOST_ANSWERS: usize = 1_000;

/// Locked while the form's handler runs, so that a second sending waits for the first one's answer.
type Slot = Arc<tokio::sync::Mutex<Option<Answer>>>;

static RECENT: LazyLock<Mutex<HashMap<SecretHash, (Instant, Slot)>>> = LazyLock::new(Mutex::default);

/// Marks a response that ends an action. A refusal, a question or a preview has no mark, and can be asked for again.
pub struct Acted;

#[derive(Clone)]
struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: Bytes,
}

/// For a form's hidden field `once`.
pub fn new_value() -> String {
    Secret::random("").expose().to_owned()
}

/// Runs `act`, unless this very form has acted already.
pub async fn guard(visit: &Visit, act: impl Future<Output = Result<HttpResponse>>) -> Result<HttpResponse> {
    let Some(key) = key(visit) else { return act.await };
    let slot = slot_of(key);
    let mut first_answer = slot.lock().await;
    if let Some(answer) = first_answer.clone() {
        return Ok(answer.into_response());
    }
    if sessions::has_form_acted(&visit.app, key).await? {
        return Err(Error::new(Code::Validation, msg!("form-already-sent")));
    }

    let response = act.await?;
    if !response.extensions().contains::<Acted>() {
        return Ok(response);
    }
    if let Some(visitor) = &visit.visitor {
        sessions::note_form_acted(&visit.app, visitor.session.id, key);
    }
    let answer = Answer::of(response).await;
    *first_answer = Some(answer.clone());
    Ok(answer.into_response())
}

/// The same only for the same browser sending the same drawing of a form, with the same contents.
fn key(visit: &Visit) -> Option<SecretHash> {
    visit.fields.get("once")?;
    let session = cookies::read(&visit.request, cookies::SESSION).unwrap_or_default();
    let sending = format!("{} {} {}", session.expose(), visit.request.uri(), visit.fields.encoded());
    Some(Secret::new(sending).hash())
}

fn slot_of(key: SecretHash) -> Slot {
    let mut recent = RECENT.lock();
    recent.retain(|_, (since, _)| since.elapsed() < ANSWER_TIME);
    if recent.len() >= MOST_ANSWERS
        && let Some((&oldest, _)) = recent.iter().min_by_key(|(_, (since, _))| *since)
    {
        recent.remove(&oldest);
    }
    let (_, slot) = recent.entry(key).or_insert_with(|| (Instant::now(), Slot::default()));
    slot.clone()
}

impl Answer {
    async fn of(response: HttpResponse) -> Self {
        let status = response.status();
        let headers = response.headers().clone();
        let body = body::to_bytes(response.into_body()).await.expect("a page's body is in memory");
        Self { status, headers, body }
    }

    fn into_response(self) -> HttpResponse {
        let mut response = HttpResponse::with_body(self.status, BoxBody::new(self.body));
        *response.headers_mut() = self.headers;
        response
    }
}
