//! Checks data against a JSON Schema, in bounded time and memory.

pub mod blame;
pub mod meter;
mod rules;

use std::time::Duration;

use jsonschema::{PatternOptions, Validator};
use serde_json::Value;

use self::meter::{Limits, Metered, MeteredJson};
use crate::domain::problem::Problem;
use crate::domain::{json, limits};
use crate::msg;

/// The keywords that apply another schema to the same value. The validator recurses through each
/// of them at every level of the data, so their number bounds the stack that it needs.
const COMBINERS: [&str; 11] = [
    "$ref",
    "$dynamicRef",
    "$recursiveRef",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "dependencies",
    "dependentSchemas",
];
/// Address space only: a page takes memory when it is used.
const STACK_BYTES: usize = 256 << 20;

/// For all of a schema's compiled patterns together.
const PATTERN_MEMORY: usize = 64 << 20;
/// A pattern takes up to its compiled size times the length of the text. So each of these sizes comes with the
/// longest text that a schema may search if its patterns need that much.
const PATTERN_SIZES: [(usize, usize); 3] = [(32 << 10, limits::EVENT_BYTES), (1 << 20, 64 << 10), (10 << 20, 8 << 10)];

/// An error may hold a copy of part of the data or of the schema, so the larger those are, the fewer errors are kept.
const ERROR_MEMORY: usize = 4 << 20;
const FEWEST_ERRORS: usize = 16;
/// For finding where refused data is wrong.
const EXPLAINING_TIME: Duration = Duration::from_millis(250);

/// A JSON Schema, ready to check data.
pub struct Schema {
    validator: Validator<MeteredJson>,
    source_bytes: usize,
    longest_searched_text: usize,
}

/// When the checks of one request must be done, on the clock of the thread that runs them.
#[derive(Clone, Copy)]
pub struct Deadline(Duration);

impl Deadline {
    pub fn for_data_of(bytes: usize) -> Self {
        let megabytes = bytes as f64 / f64::from(1 << 20);
        Self(meter::processor_time() + limits::SCHEMA_CHECK_TIME.mul_f64(1.0 + megabytes))
    }
}

impl Schema {
    /// References never leave the schema, patterns run in linear time, and `format` counts in every draft.
    pub fn compile(source: &str) -> Result<Self, Problem> {
        let schema = parse(source)?;
        let combiners =
            json::tokens(&schema.to_string()).filter(|token| COMBINERS.contains(&token.trim_matches('"'))).count();
        if combiners > limits::SCHEMA_COMBINERS {
            return Err(Problem::new("invalid_schema", msg!("schema-too-complex", max = limits::SCHEMA_COMBINERS)));
        }
        let memory_for_each_pattern = PATTERN_MEMORY / count_patterns(&schema).max(1);
        let mut refusal = None;
        for (pattern_bytes, longest_searched_text) in PATTERN_SIZES {
            match build(&schema, pattern_bytes.min(memory_for_each_pattern)) {
                Ok(validator) => return Ok(Self { validator, source_bytes: source.len(), longest_searched_text }),
                Err(problem) => refusal = Some(problem),
            }
        }
        Err(refusal.expect("there is a size to try"))
    }

    pub fn check(&self, text: &str, deadline: Deadline) -> Result<(), Problem> {
        let data = parse(text)?;
        let limits = Limits { deadline: deadline.0, errors: usize::MAX, text_bytes: self.longest_searched_text };
        stacker::grow(STACK_BYTES, || match meter::within(limits, || self.validator.is_valid(Metered(&data))) {
            Ok(true) => Ok(()),
            Ok(false) => Err(self.explain(&data, text.len())),
            Err(_) => Err(Problem::new("schema_too_costly", msg!("schema-too-costly"))),
        })
    }

    /// Saying why costs far more than saying no: the validator then follows every branch to its end.
    fn explain(&self, data: &Value, data_bytes: usize) -> Problem {
        let limits = Limits {
            deadline: meter::processor_time() + EXPLAINING_TIME,
            errors: FEWEST_ERRORS.max(ERROR_MEMORY / (data_bytes + self.source_bytes)),
            text_bytes: self.longest_searched_text,
        };
        match meter::within(limits, || self.validator.validate(Metered(data))) {
            Ok(Err(error)) => blame::from_error(&error),
            Ok(Ok(())) => blame::from_trail(data, &[]),
            Err(stopped) => blame::from_trail(data, &stopped.blamed),
        }
    }
}

fn parse(text: &str) -> Result<Value, Problem> {
    serde_json::from_str(text).map_err(|error| json::syntax_problem(&error))
}

fn build(schema: &Value, pattern_bytes: usize) -> Result<Validator<MeteredJson>, Problem> {
    let patterns = PatternOptions::regex().size_limit(pattern_bytes).dfa_size_limit(pattern_bytes);
    let options = jsonschema::options_for().offline().should_validate_formats(true).with_pattern_options(patterns);
    stacker::grow(STACK_BYTES, || options.build(schema)).map_err(|error| blame::from_schema_error(&error))
}

/// Whether it uses a `format` that its own draft, from 2019 on, would take for a mere note.
pub fn has_format_that_its_draft_ignores(source: &str) -> bool {
    let Ok(schema) = parse(source) else { return false };
    let is_older_draft = schema["$schema"].as_str().is_some_and(|draft| draft.contains("/draft-0"));
    !is_older_draft && uses_known_format(&schema)
}

fn uses_known_format(schema: &Value) -> bool {
    let is_known = |name: &str| {
        let options = jsonschema::options().should_validate_formats(true).should_ignore_unknown_formats(false);
        options.build(&serde_json::json!({ "format": name })).is_ok()
    };
    schema["format"].as_str().is_some_and(is_known) || parts(schema).any(uses_known_format)
}

fn count_patterns(schema: &Value) -> usize {
    let own = usize::from(schema["pattern"].is_string());
    let of_names = schema["patternProperties"].as_object().map_or(0, serde_json::Map::len);
    own + of_names + parts(schema).map(count_patterns).sum::<usize>()
}

/// The members of an object, or the items of a list.
fn parts(value: &Value) -> impl Iterator<Item = &Value> {
    let members = value.as_object().into_iter().flat_map(serde_json::Map::values);
    members.chain(value.as_array().into_iter().flatten())
}
