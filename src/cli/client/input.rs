//! What people give to commands: text, files and times.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;
use serde_json::value::RawValue;

use super::failure::{Failure, Result};
use crate::domain::time::{MINUTE, Timestamp};
use crate::domain::{duration, limits};
use crate::runtime::threads::blocking;

/// A file or, for `-`, standard input, as UTF-8. UTF-16 is known by its byte order mark.
pub struct Source {
    pub text: Box<dyn Read + Send>,
    /// Follows the bytes read. It is hidden until someone shows it.
    pub progress: ProgressBar,
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::new("IO_ERROR", format!("Cannot read {}: {error}.", path.display()))
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let progress = ProgressBar::hidden();
        let bytes: Box<dyn Read + Send> = if path == "-" {
            Box::new(io::stdin())
        } else {
            let file = File::open(path).map_err(|error| unreadable(path, &error))?;
            progress.set_length(file.metadata()?.len());
            Box::new(file)
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(progress.wrap_read(bytes));
        Ok(Self { text: Box::new(text), progress })
    }
}

/// Text that was typed, or read from `@FILE` or `@-`.
pub fn text_argument(argument: &str) -> Result<String> {
    let Some(path) = argument.strip_prefix('@') else { return Ok(argument.to_owned()) };
    let mut text = String::new();
    let read = Source::open(path.as_ref())?.text.take(limits::BATCH_BYTES as u64 + 1).read_to_string(&mut text);
    match read.map_err(|error| unreadable(path.as_ref(), &error))? {
        bytes if bytes > limits::BATCH_BYTES => {
            Err(Failure::new("PAYLOAD_TOO_LARGE", format!("{path} is larger than any request may be.")))
        }
        _ => Ok(text),
    }
}

pub async fn json_argument(argument: String) -> Result<Box<RawValue>> {
    let invalid = |error| {
        Failure::usage(format!("The data is not valid JSON: {error}."))
            .hint("If the shell eats its quotes, put it in a file and give @FILE.")
    };
    RawValue::from_string(blocking(move || text_argument(&argument)).await?).map_err(invalid)
}

/// A date is left for the server to judge. A long duration starts on the minute, so that
/// the same command run again at once asks for the same period, and is known for a repeat.
pub fn moment(text: &str) -> std::result::Result<String, String> {
    if text.contains(['-', ':', '/']) {
        return Ok(text.to_owned());
    }
    let ago = duration::parse(text)?;
    let (at, grain) = ((Timestamp::now() - ago).millis(), if ago >= MINUTE * 10 { 60_000 } else { 1 });
    Ok(Timestamp::from_millis(at / grain * grain).to_string())
}
