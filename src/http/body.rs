//! Reads a request's body within its limits of size, time and memory.

use std::time::Duration;

use actix_web::http::header::CONTENT_LENGTH;
use actix_web::{HttpRequest, web};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::app::{Code, Error, Result};
use crate::domain::problem::Problem;
use crate::msg;

const BODY_TIME: Duration = Duration::from_secs(60);
/// Larger bodies share a fixed amount of memory; the usual small ones never wait for them.
const SMALL_BODY_BYTES: usize = 32 * 1024;
static BODY_MEMORY: Semaphore = Semaphore::const_new(48 << 20);
/// Only so many bodies may wait for that memory, since each holds hundreds of kilobytes in its connection.
static WAITING_BODIES: Semaphore = Semaphore::const_new(64);
const BODY_MEMORY_WAIT: Duration = Duration::from_secs(5);

/// Keep it until the request is answered: it stands for the memory that the request uses.
pub struct Body {
    pub bytes: Bytes,
    _memory: Option<SemaphorePermit<'static>>,
}

pub fn too_large(limit: usize) -> Error {
    Error::of(Code::PayloadTooLarge, Problem::new("too_large", msg!("too-large", max = limit)))
}

fn cut_short() -> Error {
    Error::new(Code::RequestTimeout, msg!("body-incomplete"))
}

async fn memory_for(bytes: usize) -> Result<SemaphorePermit<'static>> {
    if let Ok(memory) = BODY_MEMORY.try_acquire_many(bytes as u32) {
        return Ok(memory);
    }
    let overloaded = || Error::new(Code::Overloaded, msg!("overloaded"));
    let _place_in_line = WAITING_BODIES.try_acquire().map_err(|_| overloaded())?;
    match timeout(BODY_MEMORY_WAIT, BODY_MEMORY.acquire_many(bytes as u32)).await {
        Ok(Ok(memory)) => Ok(memory),
        _ => Err(overloaded()),
    }
}

pub async fn read_body(request: &HttpRequest, payload: web::Payload, limit: usize) -> Result<Body> {
    let declared = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if declared.is_some_and(|length| length > limit) {
        return Err(too_large(limit));
    }
    timeout(BODY_TIME, read_chunks(payload, declared, limit)).await.map_err(|_| cut_short())?
}

/// `declared` is the `Content-Length`, which a chunked body does not have.
async fn read_chunks(mut payload: web::Payload, declared: Option<usize>, limit: usize) -> Result<Body> {
    let mut bytes = Vec::with_capacity(declared.unwrap_or(0).min(SMALL_BODY_BYTES));
    let mut memory = None;
    while let Some(chunk) = payload.next().await {
        let chunk = chunk.map_err(|_| cut_short())?;
        let length = bytes.len() + chunk.len();
        if length > limit {
            return Err(too_large(limit));
        }
        if length > SMALL_BODY_BYTES && memory.is_none() {
            memory = Some(memory_for(declared.unwrap_or(limit)).await?);
            bytes.reserve_exact(declared.unwrap_or(0).saturating_sub(bytes.len()));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(Body { bytes: bytes.into(), _memory: memory })
}
