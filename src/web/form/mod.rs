//! A form's values, and what is wrong with them.

pub mod edit;
pub mod once;
pub mod turn;

use std::cell::RefCell;
use std::collections::HashSet;

use super::ui::Ui;
use crate::app::Error;
use crate::domain::problem::Step;
use crate::http::Params;

#[derive(Default)]
pub struct Form {
    pub values: Params,
    pub error: Option<Error>,
    /// On a form that edits a record: the fingerprints that [`edit`] needs, and the conflicts that it found.
    pub shown: String,
    pub conflicts: Vec<Error>,
    /// The fields whose error the template has shown so far.
    pub taken: RefCell<HashSet<String>>,
}

impl Form {
    pub fn filled(values: Params) -> Self {
        Self { values, ..Self::default() }
    }

    pub fn refused(values: Params, error: Error) -> Self {
        Self { values, error: Some(error), ..Self::default() }
    }

    pub fn value(&self, name: &str) -> &str {
        self.values.raw(name)
    }

    pub fn has(&self, name: &str, value: impl AsRef<str>) -> bool {
        self.values.all(name).any(|given| given.eq_ignore_ascii_case(value.as_ref()))
    }

    /// The message for a field, with its hint. The empty name asks for one that is about no field.
    pub fn error_at(&self, ui: &Ui, name: &str) -> Option<String> {
        let error = self.errors().find(|error| self.field_of(error) == name)?;
        // An error inside a field, such as at one property of an example, says where.
        let place = error.problem.place();
        let inner_place = place.strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
        Some(message(ui, error, inner_place))
    }

    /// Like [`Self::error_at`], for the one place that shows the message.
    pub fn take_error(&self, ui: &Ui, name: &str) -> Option<String> {
        let message = self.error_at(ui, name)?;
        let is_first = self.taken.borrow_mut().insert(name.to_owned());
        is_first.then_some(message)
    }

    /// The messages that no field has shown, each led by what it is about.
    pub fn untaken_errors(&self, ui: &Ui) -> Vec<String> {
        let taken = self.taken.borrow();
        let untaken = self.errors().filter(|error| !taken.contains(&self.field_of(error)));
        untaken.map(|error| message(ui, error, Some(&error.problem.place()))).collect()
    }

    fn errors(&self) -> impl Iterator<Item = &Error> {
        self.error.iter().chain(&self.conflicts)
    }

    /// The innermost field that was sent and holds the fault: `headers` for `headers.Host`.
    fn field_of(&self, error: &Error) -> String {
        let path = &error.problem.path;
        let mut outwards = (1..=path.len()).rev().map(|length| field_name(&path[..length]));
        let sent = outwards.find(|name| self.values.pairs().iter().any(|(sent, _)| sent == name));
        sent.unwrap_or_else(|| field_name(path))
    }
}

fn message(ui: &Ui, error: &Error, place: Option<&str>) -> String {
    let mut message = ui.say(&error.problem.message);
    if let Some(place) = place {
        message = format!("{place}: {message}");
    }
    if let Some(hint) = &error.hint {
        message = format!("{message} {}", ui.say(hint));
    }
    message
}

/// A problem's place as forms name it, such as `oauth2.clientId`. A list is one field, so positions are left out.
fn field_name(path: &[Step]) -> String {
    let mut names = Vec::new();
    for step in path {
        if let Step::Field(name) = step {
            names.push(name.as_str());
        }
    }
    names.join(".")
}
