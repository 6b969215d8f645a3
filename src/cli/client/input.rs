//! What people give to commands: text, files and times.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;
use jiff::tz::TimeZone;
use serde_json::value::RawValue;

use super::failure::{Failure, Result};
use crate::domain::time::{MINUTE, Period, Timestamp};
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
    let mut source = Source::open(path.as_ref())?.text.take(limits::BATCH_BYTES as u64 + 1);
    let mut text = String::new();
    source.read_to_string(&mut text).map_err(|error| unreadable(path.as_ref(), &error))?;
    if text.len() > limits::BATCH_BYTES {
        return Err(Failure::new("PAYLOAD_TOO_LARGE", format!("{path} is larger than any request may be.")));
    }
    Ok(text)
}

pub async fn json_argument(argument: String) -> Result<Box<RawValue>> {
    let text = blocking(move || text_argument(&argument)).await?;
    RawValue::from_string(text).map_err(|error| {
        Failure::usage(format!("The data is not valid JSON: {error}."))
            .hint("If the shell eats its quotes, put it in a file and give @FILE.")
    })
}

// The flags that narrow a list of events or deliveries.
#[derive(clap::Args)]
pub struct TypeAndPeriod {
    #[arg(long = "type", value_name = "TYPE")]
    pub event_type: Option<String>,
    /// A time with its zone, a date for that whole day, or how long ago, such as 3d
    #[arg(long, value_name = "WHEN", value_parser = since)]
    pub since: Option<String>,
    #[arg(long, value_name = "WHEN", value_parser = until)]
    pub until: Option<String>,
}

/// The start of a period. A date alone is a day on this machine's clock.
pub fn since(text: &str) -> std::result::Result<String, String> {
    moment(text, Period::whole_day(text, &TimeZone::system()).and_then(|day| day.since))
}

/// Likewise, for its end.
pub fn until(text: &str) -> std::result::Result<String, String> {
    moment(text, Period::whole_day(text, &TimeZone::system()).and_then(|day| day.until))
}

/// Turns a duration such as `3d` into the time that long ago. A time is left for the server to judge.
fn moment(text: &str, edge_of_day: Option<Timestamp>) -> std::result::Result<String, String> {
    if let Some(edge) = edge_of_day {
        return Ok(edge.to_string());
    }
    if text.contains(['-', ':', '/']) {
        return Ok(text.to_owned());
    }
    let ago = duration::parse(text)?;
    let mut millis = (Timestamp::now() - ago).millis();
    // Rounded to the minute, a command that is run twice asks for the same period, and the server sees the repeat.
    if ago >= MINUTE * 10 {
        millis -= millis % 60_000;
    }
    Ok(Timestamp::from_millis(millis).to_string())
}
