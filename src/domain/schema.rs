//! Checks data against a JSON Schema.

use super::problem::{Problem, Step};
use super::{json, limits, text};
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

/// A JSON Schema, ready to check data.
pub struct Schema(jsonschema::Validator);

impl Schema {
    /// References never leave the schema, and patterns run in linear time.
    pub fn compile(schema: &str) -> Result<Self, Problem> {
        let schema: serde_json::Value = serde_json::from_str(schema).map_err(|error| json::syntax_problem(&error))?;
        let combiners =
            json::tokens(&schema.to_string()).filter(|token| COMBINERS.contains(&token.trim_matches('"'))).count();
        if combiners > limits::SCHEMA_COMBINERS {
            return Err(Problem::new("invalid_schema", msg!("schema-too-complex", max = limits::SCHEMA_COMBINERS)));
        }
        let options = jsonschema::options().offline().with_pattern_options(jsonschema::PatternOptions::regex());
        let invalid =
            |cause: String| Problem::new("invalid_schema", msg!("invalid-schema", cause = text::excerpt(&cause)));
        stacker::grow(STACK_BYTES, || options.build(&schema)).map(Self).map_err(|error| invalid(error.to_string()))
    }

    /// The problem names the place and the rule, but never repeats the data.
    pub fn check(&self, data: &str) -> Result<(), Problem> {
        let data = serde_json::from_str(data).map_err(|error| json::syntax_problem(&error))?;
        stacker::grow(STACK_BYTES, || self.0.validate(&data)).map_err(|error| {
            let cause = text::excerpt(&error.masked().to_string());
            let mut problem = Problem::new("schema_mismatch", msg!("schema-mismatch", cause = cause));
            let step = |step: String| step.parse().map_or(Step::Field(step), Step::Index);
            problem.path = error.instance_path().iter().map(|segment| step(segment.to_string())).collect();
            problem
        })
    }
}
