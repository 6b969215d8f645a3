//! Reads events one at a time from JSON Lines or a JSON array, however large the file.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use crate::cli::client::failure::{Failure, Result};
use crate::cli::client::input::unreadable;
use crate::domain::limits;

const READ_BYTES: usize = 256 * 1024;
/// Skipped wherever it stands between events, since files that were joined with `cat` have one in the middle.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    Lines,
    ArrayItem,
    AfterArrayItem,
    AfterArray,
}

pub struct EventFile {
    path: PathBuf,
    text: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// How much of the buffer has been used.
    at: usize,
    place: Place,
    /// The line on which the last event starts, or on which the mistake is.
    pub line: u64,
    /// The line breaks inside the last event, which are added to `line` when the next is asked for.
    lines_passed: u64,
}

fn invalid(message: impl Into<String>) -> Failure {
    Failure::new("INVALID_FILE", message)
}

impl EventFile {
    pub fn new(path: &Path, text: Box<dyn Read + Send>) -> Self {
        Self { path: path.into(), text, buffer: Vec::new(), at: 0, place: Place::Start, line: 1, lines_passed: 0 }
    }

    /// Returns whether there was more.
    fn read_more(&mut self) -> Result<bool> {
        self.buffer.drain(..self.at);
        self.at = 0;
        let kept = self.buffer.len();
        self.buffer.resize(kept + READ_BYTES, 0);
        let read = self.text.read(&mut self.buffer[kept..]).map_err(|error| unreadable(&self.path, &error))?;
        self.buffer.truncate(kept + read);
        Ok(read > 0)
    }

    /// Whether asking for the next event may mean waiting for a program that writes them now and then.
    pub fn has_caught_up(&self) -> bool {
        self.rest().trim_ascii_start().is_empty()
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// The next event's JSON text, untouched.
    pub fn next_event(&mut self) -> Result<Option<&[u8]>> {
        self.line += std::mem::take(&mut self.lines_passed);
        while let Some(byte) = self.peek()? {
            self.place = match (self.place, byte) {
                (Place::Start | Place::Lines, b'{') => return self.object(Place::Lines).map(Some),
                (Place::ArrayItem, b'{') => return self.object(Place::AfterArrayItem).map(Some),
                (Place::Start, b'[') | (Place::AfterArrayItem, b',') => Place::ArrayItem,
                (Place::ArrayItem | Place::AfterArrayItem, b']') => Place::AfterArray,
                (Place::AfterArrayItem, _) => return Err(invalid("Expected a comma or the end of the array.")),
                (Place::AfterArray, _) => return Err(invalid("There is more after the end of the array.")),
                _ => return Err(invalid(r#"Expected an event like {"type": "order.paid", "data": {}}."#)),
            };
            self.at += 1;
        }
        match self.place {
            Place::ArrayItem | Place::AfterArrayItem => Err(invalid("The file ends before its array does.")),
            _ => Ok(None),
        }
    }

    /// Skips spaces and byte order marks, and returns the byte that follows without using it up.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            // The buffer is used up, or ends with what may be the start of a byte order mark.
            if BYTE_ORDER_MARK[..2].starts_with(self.rest()) && self.read_more()? {
                continue;
            }
            match self.rest().first() {
                Some(b'\n') => {
                    self.line += 1;
                    self.at += 1;
                }
                Some(b' ' | b'\t' | b'\r') => self.at += 1,
                _ if self.rest().starts_with(BYTE_ORDER_MARK) => self.at += BYTE_ORDER_MARK.len(),
                byte => return Ok(byte.copied()),
            }
        }
    }

    /// Takes the object that starts here. `then` is what may follow it.
    fn object(&mut self, then: Place) -> Result<&[u8]> {
        let length = self.object_length()?;
        if length > limits::EVENT_BYTES {
            return Err(Failure::new("PAYLOAD_TOO_LARGE", "The event is larger than the limit of 1 MiB."));
        }
        let event = &self.buffer[self.at..self.at + length];
        self.lines_passed = memchr::memchr_iter(b'\n', event).count() as u64;
        self.at += length;
        self.place = then;
        Ok(event)
    }

    /// Reads on until the object is whole, or is known to be too large.
    fn object_length(&mut self) -> Result<usize> {
        loop {
            let mut values = serde_json::Deserializer::from_slice(self.rest()).into_iter::<&RawValue>();
            let error = match values.next().expect("it starts with a brace") {
                Ok(event) => return Ok(event.get().len()),
                Err(error) => error,
            };
            // What looks wrong at the very end of the buffer may only be cut off, as a number can be.
            if !error.is_eof() && !self.ends_at(&error) {
                return Err(syntax(&error));
            }
            if self.rest().len() > limits::EVENT_BYTES {
                return Ok(self.rest().len());
            }
            if !self.read_more()? {
                return Err(syntax(&error));
            }
        }
    }

    fn ends_at(&self, error: &serde_json::Error) -> bool {
        let mut lines = self.rest().split(|byte| *byte == b'\n').skip(error.line().saturating_sub(1));
        lines.next().is_some_and(|line| error.column() >= line.len()) && lines.next().is_none()
    }
}

fn syntax(error: &serde_json::Error) -> Failure {
    let text = error.to_string();
    match text.split(" at line ").next().unwrap_or_default() {
        "invalid unicode code point" => {
            invalid("The text is not UTF-8. Save the file as UTF-8, or as UTF-16 with a byte order mark.")
        }
        cause if error.line() == 1 && !error.is_eof() => {
            invalid(format!("Not valid JSON: {cause}, {} bytes into the event.", error.column()))
        }
        cause => invalid(format!("The event that starts here is not valid JSON: {cause}.")),
    }
}
