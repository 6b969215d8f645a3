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
        let field = field_name(&error.problem.path);
        // All headers are typed into one field.
        let is_here = field == name || (name == "headers" && field.starts_with("headers."));
        if !is_here {
            return None;
        }
        let message = ui.say(&error.problem.message);
        match &error.hint {
            Some(hint) => Some(format!("{message} {}", ui.say(hint))),
            None => Some(message),
        }
    }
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
