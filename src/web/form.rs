//! A form's values, and what is wrong with them.

use super::ui::Ui;
use crate::app::Error;
use crate::domain::problem::Step;
use crate::http::Params;

#[derive(Default)]
pub struct Form {
    pub values: Params,
    pub error: Option<Error>,
}

impl Form {
    pub fn filled(values: Params) -> Self {
        Self { values, error: None }
    }

    pub fn refused(values: Params, error: Error) -> Self {
        Self { values, error: Some(error) }
    }

    pub fn value(&self, name: &str) -> &str {
        self.values.raw(name)
    }

    pub fn has(&self, name: &str, value: impl AsRef<str>) -> bool {
        self.values.all(name).any(|given| given.eq_ignore_ascii_case(value.as_ref()))
    }

    /// The message for a field, with its hint. The empty name asks for one that is about no field.
    pub fn error_at(&self, ui: &Ui, name: &str) -> Option<String> {
        let error = self.error.as_ref()?;
        let field = error
            .problem
            .path
            .iter()
            .filter_map(|step| if let Step::Field(field) = step { Some(field.as_str()) } else { None });
        let messages = [&error.problem.message].into_iter().chain(&error.hint).map(|message| ui.say(message));
        let field = field.collect::<Vec<_>>().join(".");
        // All headers are typed into one field.
        (field == name || (name == "headers" && field.starts_with("headers.")))
            .then(|| messages.collect::<Vec<_>>().join(" "))
    }
}
