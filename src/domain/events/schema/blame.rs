//! Finds the place in the data that a refusal should name.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ptr;

use itertools::Itertools;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::rules;
use crate::domain::problem::{Problem, Step};
use crate::domain::text;
use crate::msg;

/// Names the place and the rule, but never repeats the data.
pub fn from_error(error: &ValidationError<'_>) -> Problem {
    let error = innermost(error);
    let cause = rules::broken(error.kind());
    let step = |step: String| step.parse().map_or(Step::Field(step), Step::Index);
    let path = error.instance_path().iter().map(|segment| step(segment.to_string())).collect();
    Problem { path, ..Problem::new("schema_mismatch", msg!("schema-mismatch", cause = cause)) }
}

/// For a schema that cannot be used. The place is one inside the schema, so it goes into the message.
pub fn from_schema_error(error: &ValidationError<'_>) -> Problem {
    let error = inside_branches(innermost(error));
    let cause = match error.kind() {
        Kind::Format { format } if format == "regex" => msg!("rule-bad-pattern"),
        kind => rules::broken(kind),
    };
    let message = match error.instance_path().as_str() {
        "" => msg!("invalid-schema", cause = cause),
        place => msg!("invalid-schema-at", place = text::excerpt(place), cause = cause),
    };
    Problem::new("invalid_schema", message)
}

/// The branches that a schema fails are those of its draft, which its author never wrote. So one of their own errors
/// is named instead: the first of those that got deepest.
fn inside_branches<'e>(error: &'e ValidationError<'e>) -> &'e ValidationError<'e> {
    let (Kind::OneOfNotValid { context: branches } | Kind::AnyOf { context: branches }) = error.kind() else {
        return error;
    };
    let deepest = branches.iter().flatten().min_by_key(|inner| Reverse(depth_of(inner)));
    deepest.map_or(error, inside_branches)
}

/// That a value fits no branch of a `oneOf` or `anyOf` says little. If only one branch was meant, its error says more.
fn innermost<'e>(error: &'e ValidationError<'e>) -> &'e ValidationError<'e> {
    let (Kind::OneOfNotValid { context: branches } | Kind::AnyOf { context: branches }) = error.kind() else {
        return error;
    };
    let depth = depth_of(error);
    let is_for_another_kind_of_value = |inner: &ValidationError<'_>| match inner.kind() {
        Kind::Type { .. } => depth_of(inner) == depth,
        Kind::Constant { .. } | Kind::Enum { .. } => depth_of(inner) <= depth + 1,
        _ => false,
    };
    let meant = branches.iter().filter(|errors| !errors.iter().any(is_for_another_kind_of_value));
    match meant.exactly_one().map(Vec::as_slice) {
        Ok([first, ..]) => innermost(first),
        _ => error,
    }
}

fn depth_of(error: &ValidationError<'_>) -> usize {
    error.instance_path().iter().count()
}

/// For when there were too many errors to collect. They are met from the outside in, and one that every branch has is
/// met most often. So the likeliest place is the deepest that was blamed, and among those the most blamed.
pub fn from_trail(data: &Value, blamed: &[*const Value]) -> Problem {
    let times_blamed = blamed.iter().copied().counts();
    let path = likeliest(data, &times_blamed).map(|place| place.path_inside_out).unwrap_or_default();
    path.into_iter().fold(Problem::new("schema_mismatch", msg!("schema-mismatch-here")), Problem::at)
}

struct Place {
    path_inside_out: Vec<Step>,
    times_blamed: usize,
}

fn likeliest(value: &Value, times_blamed: &HashMap<*const Value, usize>) -> Option<Place> {
    let mut inside = Vec::new();
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                inside.extend(likeliest(member, times_blamed).map(|place| place.within(name.as_str())));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                inside.extend(likeliest(item, times_blamed).map(|place| place.within(index)));
            }
        }
        _ => {}
    }
    let own = times_blamed.get(&ptr::from_ref(value));
    let own = own.map(|&times_blamed| Place { path_inside_out: Vec::new(), times_blamed });
    inside.into_iter().max_by_key(|place| (place.path_inside_out.len(), place.times_blamed)).or(own)
}

impl Place {
    fn within(mut self, step: impl Into<Step>) -> Self {
        self.path_inside_out.push(step.into());
        self
    }
}
