//! Tables for people, JSON for programs. Nothing that a server sends can drive the terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use console::{Alignment, measure_text_width, pad_str, style};
use itertools::Itertools;
use jiff::tz::TimeZone;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use crate::cli::print;
use crate::domain::json;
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

/// A value of an answer, for a person.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => inert(text),
        Value::Array(items) => items.iter().map(cell).join(", "),
        other => inert(&other.to_string()),
    }
}

/// On this machine's clock.
pub fn time(value: &Value) -> String {
    let at = value.as_str().and_then(|text| text.parse::<jiff::Timestamp>().ok());
    at.map_or_else(|| cell(value), |at| at.to_zoned_datetime(TimeZone::system()).strftime("%F %T").to_string())
}

pub fn status(text: &str) -> String {
    let word = style(inert(text));
    match text {
        "SUCCEEDED" | "active" => word.green(),
        "FAILED" | "failing" => word.red(),
        "RETRYING" => word.yellow(),
        _ => word.dim(),
    }
    .to_string()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// An empty `heading` is left out.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let heading = (!heading[0].is_empty()).then(|| heading.map(|name| style(name).bold().to_string()));
    let rows: Vec<_> = heading.into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None)).join("  ")
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).join("\n")
}

/// Names and values, one pair a line.
pub fn facts(pairs: impl IntoIterator<Item = (&'static str, String)>) -> String {
    table([""; 2], pairs.into_iter().map(|(name, value)| [style(name).dim().to_string(), value]))
}

impl Output {
    pub fn new(json: bool) -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self { json: json || !is_terminal, is_terminal }
    }

    pub fn line(&self, text: impl Display) -> Result<()> {
        Ok(print::line(text)?)
    }

    /// For a command that has no reason to go on once its reader has left.
    pub fn stream(&self, text: impl Display) -> Result<()> {
        Ok(write!(io::stdout(), "{text}")?)
    }

    pub fn stream_line(&self, text: impl Display) -> Result<()> {
        self.stream(format_args!("{text}\n"))
    }

    /// For the person who is watching, whatever is done with the output.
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

    pub fn show(&self, data: &RawValue, for_people: impl FnOnce(&Value) -> String) -> Result<()> {
        if self.json { self.json_text(data.get()) } else { self.line(for_people(&value(data))) }
    }

    pub fn tell(&self, data: &Value, for_people: impl Display) -> Result<()> {
        if self.json { self.json_text(&data.to_string()) } else { self.line(for_people) }
    }

    pub fn fail(&self, failure: &Failure) -> ExitCode {
        if failure.exit != 0 && self.json {
            self.remark(inert(&json!({ "error": failure }).to_string()));
        } else if failure.exit != 0 {
            self.remark(format_args!("{} {}", style("error:").red().bold().for_stderr(), inert(&failure.message)));
            failure.hint.iter().for_each(|hint| self.remark(inert(hint)));
        }
        ExitCode::from(failure.exit)
    }
}

pub fn value(data: &RawValue) -> Value {
    serde_json::from_str(data.get()).unwrap_or_default()
}
