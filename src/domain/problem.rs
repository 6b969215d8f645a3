//! What is wrong with one piece of input, and where.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::i18n::Message;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A stable name for programs, such as `too_long`.
    pub code: &'static str,
    pub path: Vec<Step>,
    pub message: Message,
}

/// One step on the way to a value: a field's name or a position in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Step {
    Field(String),
    Index(usize),
}

impl Problem {
    pub fn new(code: &'static str, message: Message) -> Self {
        Self { code, path: Vec::new(), message }
    }

    /// Places the problem inside a field or list item. Callers add steps from the inside out.
    pub fn at(mut self, step: impl Into<Step>) -> Self {
        self.path.insert(0, step.into());
        self
    }

    /// The path as people write it: `events[3].type`.
    pub fn place(&self) -> String {
        let steps = self.path.iter().enumerate().map(|(position, step)| match step {
            Step::Field(name) if position == 0 => name.clone(),
            Step::Field(name) => format!(".{name}"),
            Step::Index(index) => format!("[{index}]"),
        });
        steps.collect()
    }
}

impl From<&str> for Step {
    fn from(name: &str) -> Self {
        Self::Field(name.to_owned())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// [`Problem::at`] for results.
pub trait At {
    fn at(self, step: impl Into<Step>) -> Self;
}

impl<T> At for Result<T, Problem> {
    fn at(self, step: impl Into<Step>) -> Self {
        self.map_err(|problem| problem.at(step))
    }
}
