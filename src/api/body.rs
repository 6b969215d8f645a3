//! A request's body as JSON text, whatever its `Content-Type` says but for the charset.

use std::borrow::Cow;

use actix_web::{HttpMessage, HttpRequest};
use bytestring::ByteString;
use encoding_rs::{Encoding, UTF_8};
use serde::Deserialize;

use super::fields;
use crate::app::Result;
use crate::domain::problem::Problem;
use crate::domain::text;
use crate::http::Body;
use crate::msg;

pub struct JsonBody {
    text: ByteString,
    /// Holds the body's share of memory.
    _body: Body,
}

impl JsonBody {
    pub fn new(request: &HttpRequest, body: Body) -> Result<Self> {
        let (text, encoding, malformed) = charset(request)?.decode(&body.bytes);
        if malformed {
            return Err(Problem::new("invalid_encoding", msg!("invalid-encoding", charset = encoding.name())).into());
        }
        let text = match text {
            text if text.trim_ascii().is_empty() => ByteString::from_static("{}"),
            Cow::Borrowed(text) => body.bytes.slice_ref(text.as_bytes()).try_into().expect("it was just decoded"),
            Cow::Owned(text) => text.into(),
        };
        Ok(Self { text, _body: body })
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        Ok(fields::parse(&self.text)?)
    }
}

fn charset(request: &HttpRequest) -> Result<&'static Encoding> {
    let media_type = request.mime_type().ok().flatten();
    let Some(label) = media_type.as_ref().and_then(|media_type| media_type.get_param("charset")) else {
        return Ok(UTF_8);
    };
    let label = label.as_str();
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let message = msg!("unknown-charset", charset = text::excerpt(label));
        Problem::new("invalid_encoding", message).into()
    })
}
