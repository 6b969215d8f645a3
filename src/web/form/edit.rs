//! Saving a form that may have been open for hours: only what she changed, and never over what someone else did.
//!
//! The form carries fingerprints of what each field held when it was drawn. They tell which fields she has changed,
//! and which have changed in the store meanwhile. A field that is in both groups is a conflict.

use std::fmt;

use itertools::Itertools;

use super::Form;
use crate::app::{Error, Result};
use crate::domain::i18n::Message;
use crate::domain::problem::Problem;
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::http::Params;
use crate::msg;
use crate::web::notice::Notice;

/// Hidden fields, which are no part of the record.
const PLUMBING: [&str; 4] = ["csrf", "once", "shown", "next"];

const CONFLICT: &str = "conflict";

/// A record as its form would show it now. One that is still to be made has only blank fields.
#[derive(Default)]
pub struct Stored {
    values: Params,
    stand_ins: Params,
    /// The fields whose stand-in is a mark, and not words.
    marked: Vec<String>,
}

impl Stored {
    pub fn new(values: Params) -> Self {
        Self { values, ..Self::default() }
    }

    /// Words for what is stored, where the field is a hidden secret or holds codes that mean nothing to a reader.
    pub fn described(self, name: &str, words: impl Into<String>) -> Self {
        Self { stand_ins: self.stand_ins.with(name, words), ..self }
    }

    /// For a secret of which nothing is shown: a mark that changes with it.
    pub fn marked(mut self, name: &str, mark: &str) -> Self {
        self.marked.push(name.to_owned());
        self.described(name, mark)
    }

    pub fn form(&self) -> Form {
        Form { shown: self.fingerprints().encoded(), ..Form::filled(self.values.clone()) }
    }

    fn description(&self, name: &str) -> String {
        match self.stand_ins.get(name) {
            Some(words) => words.to_owned(),
            None => self.values.all(name).join(", "),
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.values.names().chain(self.stand_ins.names()).unique()
    }

    fn fingerprints_of(&self, name: &str) -> Fingerprints {
        let value = fingerprint_of_field(&self.values, name);
        Fingerprints { value, description: fingerprint(&self.description(name)) }
    }

    fn fingerprints(&self) -> Params {
        let mut all = Params::default();
        for name in self.names() {
            all = all.with(name, self.fingerprints_of(name).to_string());
        }
        all
    }
}

pub struct Edit {
    /// The fields that she changed as she typed them, and the others as they are stored now.
    pub values: Params,
    changed: Vec<String>,
    stored: Stored,
    shown: Params,
}

impl Edit {
    pub fn new(typed: &Params, stored: Stored) -> Self {
        // A program that posts without opening the form is taken to have seen what is stored now.
        let shown = match typed.get("shown") {
            Some(shown) => Params::parse(shown.as_bytes()),
            None => stored.fingerprints(),
        };
        let mut edit = Self { values: stored.values.clone(), changed: Vec::new(), stored, shown };

        // A box that is not ticked is not sent, so its name may be known only from what was shown.
        let names = typed.names().chain(edit.shown.names()).unique().filter(|name| !PLUMBING.contains(name));
        let is_changed = |name: &&str| fingerprint_of_field(typed, name) != edit.was_shown(name).value;
        let changed = names.filter(is_changed).map(str::to_owned).collect_vec();
        for name in &changed {
            edit.values = edit.values.with_field_of(typed, name);
        }
        edit.changed = changed;
        edit
    }

    pub fn has_changed(&self, name: &str) -> bool {
        self.changed.iter().any(|changed| changed == name)
    }

    pub fn has_changed_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has_changed(name))
    }

    /// What she typed in a field, if she changed it.
    pub fn typed(&self, name: &str) -> Option<String> {
        self.has_changed(name).then(|| self.values.raw(name).to_owned())
    }

    /// Refuses the edit if saving it would undo someone else's.
    pub fn check(&self) -> Result<()> {
        match self.conflicts().into_iter().next() {
            Some(conflict) => Err(conflict),
            None => Ok(()),
        }
    }

    /// Runs `save`, unless there is a conflict or nothing to save.
    pub async fn apply(&self, save: impl Future<Output = Result<()>>) -> Result<()> {
        self.check()?;
        if self.changed.is_empty() { Ok(()) } else { save.await }
    }

    /// For a field that she left alone, but that her other changes depend on. Call [`Self::check`] first.
    pub fn check_still_holds(&self, name: &str) -> Result<()> {
        if self.has_changed(name) || !self.is_outdated(name) {
            return Ok(());
        }
        let message = msg!("changed-meanwhile", change = self.their_change(name));
        Err(Problem::new(CONFLICT, message).at(name).into())
    }

    /// The form to show again. Saving once more overrules the conflicts that it names, and no others.
    pub fn refused(&self, error: Error) -> Result<Form> {
        if error.is_not_found() {
            return Err(error);
        }
        let conflicts = self.conflicts();
        let told = conflicts.iter().chain([&error]).filter(|error| error.problem.code == CONFLICT);
        let told = told.map(|error| error.problem.place()).collect_vec();

        let mut shown = Params::default();
        for name in self.stored.names().chain(self.shown.names()).unique() {
            let mut fingerprints = self.stored.fingerprints_of(name);
            if !told.iter().any(|told| told == name) {
                fingerprints.description = self.was_shown(name).description;
            }
            shown = shown.with(name, fingerprints.to_string());
        }
        Ok(Form { shown: shown.encoded(), conflicts, ..Form::refused(self.values.clone(), error) })
    }

    pub fn notice(&self) -> Notice {
        if self.changed.is_empty() { Notice::NothingChanged } else { Notice::Saved }
    }

    fn conflicts(&self) -> Vec<Error> {
        let mut conflicts = Vec::new();
        for name in &self.changed {
            let is_same = fingerprint_of_field(&self.values, name) == fingerprint_of_field(&self.stored.values, name);
            if self.is_outdated(name) && !is_same {
                let message = msg!("edit-conflict", change = self.their_change(name));
                conflicts.push(Problem::new(CONFLICT, message).at(name.as_str()).into());
            }
        }
        conflicts
    }

    fn is_outdated(&self, name: &str) -> bool {
        fingerprint(&self.stored.description(name)) != self.was_shown(name).description
    }

    fn their_change(&self, name: &str) -> Message {
        let description = self.stored.description(name);
        if description.is_empty() {
            return msg!("field-was-cleared");
        }
        if self.stored.marked.iter().any(|marked| marked == name) {
            return msg!("secret-field-was-changed");
        }
        msg!("field-was-changed", value = text::excerpt(&description.split_whitespace().join(" ")))
    }

    /// A field that has no fingerprints was blank.
    fn was_shown(&self, name: &str) -> Fingerprints {
        match self.shown.raw(name).split_once(' ') {
            Some((value, description)) => Fingerprints { value: value.to_owned(), description: description.to_owned() },
            None => Fingerprints { value: fingerprint(""), description: fingerprint("") },
        }
    }
}

struct Fingerprints {
    /// Of the field's value in the form, which tells whether she changed it.
    value: String,
    /// Of what was stored as far as she knows, which tells whether someone else did.
    description: String,
}

impl fmt::Display for Fingerprints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.value, self.description)
    }
}

/// It ignores what a browser changes by itself: the order of ticked boxes, and line ends.
fn fingerprint_of_field(values: &Params, name: &str) -> String {
    let text = values.all(name).sorted().join("\n");
    fingerprint(&text.lines().join("\n"))
}

fn fingerprint(text: &str) -> String {
    const_hex::encode(&Secret::new(text).hash()[..8])
}
