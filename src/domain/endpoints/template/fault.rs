//! Why a filter or a template failed on an event. It quotes none of the event's data.

use std::error::Error;
use std::fmt;

use minijinja::ErrorKind;
use minijinja::value::ValueKind;

use crate::domain::i18n::Message;
use crate::domain::named_enum;
use crate::msg;

/// Its text, in English, is what is stored and what the API's log shows. People read its [`message`](Self::message).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    line: Option<usize>,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("it does not compile")]
    DoesNotCompile,
    #[error("it takes too much time or memory")]
    TooCostly,
    #[error("a value is nested too deeply")]
    TooDeep,
    #[error("undefined value")]
    Undefined,
    #[error("wrong number of arguments")]
    WrongArguments,
    #[error("cannot unpack")]
    CannotUnpack,
    #[error("invalid operation")]
    InvalidOperation,
    #[error("the body is larger than 2 MiB")]
    BodyTooLarge,
    #[error("the body is not JSON at line {line}, column {column}")]
    BodyNotJson { line: usize, column: usize },
    #[error("expected a number, and got {}", .0.name())]
    NotANumber(Sort),
    #[error("cannot compare {} with {}", .0.name(), .1.name())]
    Incomparable(Sort, Sort),
    /// Earlier versions stored the library's own words.
    #[error("{0}")]
    Worded(String),
}

named_enum! {
    /// What sort of value something is.
    pub enum Sort {
        Missing = "undefined",
        Null = "none",
        Boolean = "bool",
        Number = "number",
        Text = "string",
        List = "sequence",
        Object = "map",
    }
}

impl Fault {
    /// The reverse of its text.
    pub fn parse(text: &str) -> Self {
        if let Some((place, cause)) = text.split_once(": ")
            && let Some(Ok(line)) = place.strip_prefix("line ").map(str::parse)
        {
            return Self { line: Some(line), cause: Cause::parse(cause) };
        }
        Cause::parse(text).into()
    }

    /// A part of a sentence, with no capital or full stop.
    pub fn message(&self) -> Message {
        match self.line {
            Some(line) => msg!("fault-at-line", line = line, cause = self.cause.message()),
            None => self.cause.message(),
        }
    }
}

impl Cause {
    fn parse(text: &str) -> Self {
        let simple = [
            Self::DoesNotCompile,
            Self::TooCostly,
            Self::TooDeep,
            Self::Undefined,
            Self::WrongArguments,
            Self::CannotUnpack,
            Self::InvalidOperation,
            Self::BodyTooLarge,
        ];
        let known = simple.into_iter().find(|cause| cause.to_string() == text);
        known.or_else(|| Self::parse_with_details(text)).unwrap_or_else(|| Self::Worded(text.to_owned()))
    }

    fn parse_with_details(text: &str) -> Option<Self> {
        if let Some(sort) = text.strip_prefix("expected a number, and got ") {
            return Some(Self::NotANumber(Sort::from_name(sort)?));
        }
        if let Some(sorts) = text.strip_prefix("cannot compare ") {
            let (left, right) = sorts.split_once(" with ")?;
            return Some(Self::Incomparable(Sort::from_name(left)?, Sort::from_name(right)?));
        }
        let (line, column) = text.strip_prefix("the body is not JSON at line ")?.split_once(", column ")?;
        Some(Self::BodyNotJson { line: line.parse().ok()?, column: column.parse().ok()? })
    }

    fn message(&self) -> Message {
        match self {
            Self::DoesNotCompile => msg!("fault-does-not-compile"),
            Self::TooCostly => msg!("fault-too-costly"),
            Self::TooDeep => msg!("fault-too-deep"),
            Self::Undefined => msg!("fault-undefined"),
            Self::WrongArguments => msg!("fault-arguments"),
            Self::CannotUnpack => msg!("fault-unpack"),
            Self::InvalidOperation => msg!("fault-operation"),
            Self::BodyTooLarge => msg!("fault-too-large"),
            Self::BodyNotJson { line, column } => msg!("fault-not-json", line = *line, column = *column),
            Self::NotANumber(sort) => msg!("fault-not-a-number", sort = sort.message()),
            Self::Incomparable(left, right) => {
                msg!("fault-incomparable", left = left.message(), right = right.message())
            }
            Self::Worded(words) => msg!("recorded-earlier", words = words.as_str()),
        }
    }
}

impl Sort {
    pub fn of(value: &minijinja::Value) -> Self {
        match value.kind() {
            ValueKind::Undefined => Self::Missing,
            ValueKind::None => Self::Null,
            ValueKind::Bool => Self::Boolean,
            ValueKind::Number => Self::Number,
            ValueKind::String => Self::Text,
            ValueKind::Seq | ValueKind::Iterable => Self::List,
            _ => Self::Object,
        }
    }

    fn message(self) -> Message {
        match self {
            Self::Missing => msg!("sort-missing"),
            Self::Null => msg!("sort-null"),
            Self::Boolean => msg!("sort-boolean"),
            Self::Number => msg!("sort-number"),
            Self::Text => msg!("sort-text"),
            Self::List => msg!("sort-list"),
            Self::Object => msg!("sort-object"),
        }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

/// Our own functions send their cause through the library as an error's source.
impl From<Cause> for minijinja::Error {
    fn from(cause: Cause) -> Self {
        Self::from(ErrorKind::InvalidOperation).with_source(cause)
    }
}

impl From<minijinja::Error> for Fault {
    fn from(error: minijinja::Error) -> Self {
        let ours = error.source().and_then(|source| source.downcast_ref::<Cause>()).cloned();
        let cause = ours.unwrap_or(match error.kind() {
            ErrorKind::OutOfFuel => Cause::TooCostly,
            ErrorKind::UndefinedError => Cause::Undefined,
            ErrorKind::TooManyArguments | ErrorKind::MissingArgument => Cause::WrongArguments,
            ErrorKind::CannotUnpack => Cause::CannotUnpack,
            _ => Cause::InvalidOperation,
        });
        Self { line: error.line(), cause }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.cause),
            None => self.cause.fmt(f),
        }
    }
}

impl serde::Serialize for Fault {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_read_back_from_its_text() {
        for cause in [
            Cause::TooCostly,
            Cause::BodyNotJson { line: 2, column: 17 },
            Cause::NotANumber(Sort::Missing),
            Cause::Incomparable(Sort::Text, Sort::Number),
            Cause::Worded("the body is not JSON: key must be a string at line 1 column 2".to_owned()),
        ] {
            for line in [None, Some(3)] {
                let fault = Fault { line, cause: cause.clone() };
                assert_eq!(Fault::parse(&fault.to_string()), fault);
            }
        }
    }
}
