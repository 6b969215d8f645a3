//! The kinds of value that an option can have, each with its default and its check.

use std::ops::RangeInclusive;

use serde_json::Number;

use crate::domain::problem::{At, Problem};
use crate::domain::{limits, text};
use crate::msg;

/// Where an option stands in the form, and in the command line's help.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Authentication,
    Pacing,
    Body,
}

/// What the form and the command line must know of a kind, to read its value from text.
pub enum Shape {
    Switch { default: bool },
    Whole,
    Rate,
    Waits,
    Choice(Vec<&'static str>),
    Source,
}

pub trait Kind {
    /// What the API takes. It is loose, so that [`check`](Self::check) is the one to say what is wrong.
    type Input;
    /// What is stored, and what the code that uses the option gets.
    type Value: Default;

    fn check(&self, input: &Self::Input) -> Result<Self::Value, Problem>;

    fn shape(&self) -> Shape;

    /// For an option that was never given, or was given as `null`.
    fn default(&self) -> Self::Value {
        Self::Value::default()
    }
}

/// On or off, with its default.
pub struct Switch(pub bool);

impl Kind for Switch {
    type Input = bool;
    type Value = bool;

    fn check(&self, input: &bool) -> Result<bool, Problem> {
        Ok(*input)
    }

    fn shape(&self) -> Shape {
        Shape::Switch { default: self.0 }
    }

    fn default(&self) -> bool {
        self.0
    }
}

/// A whole number within a range, which is not negative.
pub struct Whole(pub RangeInclusive<i64>);

impl Kind for Whole {
    type Input = i64;
    type Value = Option<u32>;

    fn check(&self, input: &i64) -> Result<Option<u32>, Problem> {
        whole(*input, self.0.clone()).map(Some)
    }

    fn shape(&self) -> Shape {
        Shape::Whole
    }
}

fn whole(number: i64, range: RangeInclusive<i64>) -> Result<u32, Problem> {
    text::in_range(Some(number), range).map(|number| number as u32)
}

/// Requests a second. The number keeps the spelling that it was given in.
pub struct Rate();

impl Kind for Rate {
    type Input = Number;
    type Value = Option<Number>;

    fn check(&self, input: &Number) -> Result<Option<Number>, Problem> {
        if !input.as_f64().is_some_and(|rate| limits::REQUESTS_PER_SECOND.contains(&rate)) {
            return Err(Problem::new("out_of_range", msg!("rate-out-of-range")));
        }
        Ok(Some(input.clone()))
    }

    fn shape(&self) -> Shape {
        Shape::Rate
    }
}

/// A list of waits, in seconds.
pub struct Waits();

impl Kind for Waits {
    type Input = Vec<i64>;
    type Value = Option<Vec<u32>>;

    fn check(&self, input: &Vec<i64>) -> Result<Option<Vec<u32>>, Problem> {
        text::at_most_items(input.len(), limits::RETRY_WAITS)?;
        let mut waits = Vec::new();
        for (index, wait) in input.iter().enumerate() {
            waits.push(whole(*wait, limits::RETRY_WAIT_SECONDS).at(index)?);
        }
        Ok(Some(waits))
    }

    fn shape(&self) -> Shape {
        Shape::Waits
    }
}

/// One of these values, by its name in any letter case.
pub struct Choice<T: 'static>(pub &'static [T], pub fn(T) -> &'static str);

impl<T: Copy> Choice<T> {
    fn names(&self) -> Vec<&'static str> {
        let Self(values, name_of) = self;
        values.iter().copied().map(name_of).collect()
    }
}

impl<T: Copy> Kind for Choice<T> {
    type Input = String;
    type Value = Option<T>;

    fn check(&self, input: &String) -> Result<Option<T>, Problem> {
        let Self(values, name_of) = self;
        let Some(name) = tidy(input) else { return Ok(None) };
        let chosen = values.iter().copied().find(|value| name_of(*value).eq_ignore_ascii_case(&name));
        chosen.map(Some).ok_or_else(|| text::not_one_of(self.names()))
    }

    fn shape(&self) -> Shape {
        Shape::Choice(self.names())
    }
}

/// Text that must pass this check. It may have several lines, and on the command line may come from a file.
pub struct Source(pub fn(&str) -> Result<(), Problem>);

impl Kind for Source {
    type Input = String;
    type Value = Option<String>;

    fn check(&self, input: &String) -> Result<Option<String>, Problem> {
        let Self(check) = self;
        let Some(source) = tidy(input) else { return Ok(None) };
        check(&source)?;
        Ok(Some(source))
    }

    fn shape(&self) -> Shape {
        Shape::Source
    }
}

/// Blank text is as good as `null`. An editor's byte order mark and line ends are no part of it.
fn tidy(text: &str) -> Option<String> {
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if text.is_empty() { None } else { Some(text) }
}
