//! Tables for people, JSON for programs. Nothing that a server sends can drive the terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use console::{Alignment, measure_text_width, pad_str, style};
use itertools::Itertools;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::answer::Answer;
use super::failure::{Failure, Result};
use crate::cli::print;
use crate::domain::json;
use crate::domain::time::Timestamp;
use crate::runtime::threads::blocking;

pub struct Output {
    pub json: bool,
    is_terminal: bool,
}

/// Writes control characters, and those that reorder text, as JSON would escape them.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            write!(safe, "\\u{:04x}", u32::from(c)).expect("a string takes any text");
        } else {
            safe.push(c);
        }
    }
    safe
}

/// JSON text on one line, with every digit kept.
pub fn compact(text: &str) -> String {
    inert(&json::tokens(text).collect::<String>())
}

pub fn indented(text: &str) -> String {
    json::pretty(&compact(text), usize::MAX).0
}

/// A value for a person: a dash for none, and a list with commas.
pub fn cell(value: &impl Serialize) -> String {
    match json!(value) {
        Value::Null => "-".to_owned(),
        Value::String(text) => inert(&text),
        Value::Array(items) => items.iter().map(cell).join(", "),
        other => inert(&other.to_string()),
    }
}

/// On this machine's clock, in a `strftime` format.
pub fn local_time(at: Timestamp, format: &str) -> String {
    jiff::Timestamp::from(at).to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

pub fn time(at: Option<Timestamp>) -> String {
    cell(&at.map(|at| local_time(at, "%F %T")))
}

pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let heading = heading.map(|name| style(name).bold().to_string());
    columns([heading].into_iter().chain(rows))
}

/// A table with no heading.
pub fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = Vec::from_iter(rows);
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None)).join("  ")
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).join("\n")
}

/// Names and values, one pair a line.
pub fn facts(pairs: impl IntoIterator<Item = (&'static str, String)>) -> String {
    columns(pairs.into_iter().map(|(name, value)| [style(name).dim().to_string(), value]))
}

impl Output {
    pub fn new(json: bool) -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self { json: json || !is_terminal, is_terminal }
    }

    pub fn line(&self, text: impl Display) -> Result<()> {
        Ok(print::line(text)?)
    }

    /// Unlike [`line`](Self::line), it ends the command once the reader has left, as `head` does.
    pub fn stream(&self, text: impl Display) -> Result<()> {
        Ok(write!(io::stdout(), "{text}")?)
    }

    pub fn stream_line(&self, text: impl Display) -> Result<()> {
        self.stream(format_args!("{text}\n"))
    }

    /// Goes to standard error, so that a person sees it even when the output is piped.
    pub fn remark(&self, text: impl Display) {
        writeln!(io::stderr(), "{text}").ok();
    }

    pub fn can_ask(&self) -> bool {
        !self.json && io::stdin().is_terminal()
    }

    pub async fn confirm(&self, question: &str) -> Result<()> {
        self.remark(format_args!("{question} [y/N]"));
        let answer = blocking(|| io::stdin().lines().next().transpose()).await?.unwrap_or_default();
        if ["y", "yes", "s", "sim"].contains(&answer.trim().to_lowercase().as_str()) {
            Ok(())
        } else {
            Err(Failure::cancelled())
        }
    }

    pub fn json_text(&self, text: &str) -> Result<()> {
        self.line(if self.is_terminal { indented(text) } else { compact(text) })
    }

    /// Prints the server's own JSON, or else what `for_people` makes of it.
    pub fn show<T: DeserializeOwned>(&self, answer: &Answer<T>, for_people: impl FnOnce(&T) -> String) -> Result<()> {
        if self.json { self.json_text(answer.json()) } else { self.line(for_people(&answer.read()?)) }
    }

    /// Like [`show`](Self::show), for a result of the command's own.
    pub fn tell(&self, data: &impl Serialize, for_people: impl Display) -> Result<()> {
        if self.json { self.json_text(&json!(data).to_string()) } else { self.line(for_people) }
    }

    pub fn fail(&self, failure: &Failure) -> ExitCode {
        if failure.exit == 0 {
            return ExitCode::SUCCESS;
        }
        if self.json {
            self.remark(inert(&json!({ "error": failure }).to_string()));
        } else {
            self.remark(format_args!("{} {}", style("error:").red().bold().for_stderr(), inert(&failure.message)));
            if let Some(hint) = &failure.hint {
                self.remark(inert(hint));
            }
        }
        ExitCode::from(failure.exit)
    }
}
