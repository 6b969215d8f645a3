//! Words for the rule that a value broke. They may quote the schema and the names of fields, but never a value.

use itertools::Itertools;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ReferencingError};

use crate::domain::i18n::Message;
use crate::domain::text;
use crate::msg;

/// A part of a sentence, with no capital or full stop.
pub fn broken(kind: &Kind) -> Message {
    match kind {
        Kind::Type { kind } => msg!("rule-type", sort = sorts(kind)),
        Kind::Required { property } => msg!("rule-required", name = quote(property)),
        Kind::Constant { expected_value } => msg!("rule-constant", value = quote(expected_value)),
        Kind::Enum { options } => msg!("rule-enum", values = quote(options)),
        Kind::Format { format } => msg!("rule-format", format = quote(format)),
        Kind::Pattern { pattern } => msg!("rule-pattern", pattern = quote(pattern)),
        Kind::Minimum { limit } => msg!("rule-minimum", limit = quote(limit)),
        Kind::Maximum { limit } => msg!("rule-maximum", limit = quote(limit)),
        Kind::ExclusiveMinimum { limit } => msg!("rule-above", limit = quote(limit)),
        Kind::ExclusiveMaximum { limit } => msg!("rule-below", limit = quote(limit)),
        Kind::MultipleOf { multiple_of } => msg!("rule-multiple", factor = quote(multiple_of)),
        Kind::MinLength { limit } => msg!("rule-at-least", amount = msg!("count-characters", count = *limit)),
        Kind::MaxLength { limit } => msg!("rule-at-most", amount = msg!("count-characters", count = *limit)),
        Kind::MinItems { limit } => msg!("rule-at-least", amount = msg!("count-items", count = *limit)),
        Kind::MaxItems { limit } => msg!("rule-at-most", amount = msg!("count-items", count = *limit)),
        Kind::AdditionalItems { limit } => msg!("rule-at-most", amount = msg!("count-items", count = *limit)),
        Kind::MinProperties { limit } => msg!("rule-at-least", amount = msg!("count-fields", count = *limit)),
        Kind::MaxProperties { limit } => msg!("rule-at-most", amount = msg!("count-fields", count = *limit)),
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let names = unexpected.iter().map(|name| format!("\"{name}\"")).join(", ");
            msg!("rule-unexpected", count = unexpected.len(), names = quote(names))
        }
        Kind::UniqueItems => msg!("rule-unique"),
        Kind::PropertyNames { error } => msg!("rule-names", rule = broken(error.kind())),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => msg!("rule-no-branch", keyword = kind.keyword()),
        Kind::OneOfMultipleValid { .. } => msg!("rule-several-branches"),
        Kind::FalseSchema => msg!("rule-nothing"),
        Kind::Referencing(error) => reference(error),
        _ => msg!("rule-other", keyword = kind.keyword()),
    }
}

fn quote(value: impl ToString) -> String {
    text::excerpt(&value.to_string())
}

fn reference(error: &ReferencingError) -> Message {
    match error {
        ReferencingError::Unretrievable { uri, .. } => msg!("rule-outside", uri = quote(uri)),
        ReferencingError::PointerToNowhere { pointer: target } | ReferencingError::NoSuchAnchor { anchor: target } => {
            msg!("rule-nowhere", target = quote(target))
        }
        ReferencingError::UnknownSpecification { specification } => msg!("rule-draft", uri = quote(specification)),
        _ => msg!("rule-bad-reference"),
    }
}

fn sorts(kind: &TypeKind) -> Message {
    match kind {
        TypeKind::Single(only) => sort(*only),
        TypeKind::Multiple(all) => {
            let either = all.iter().map(sort).reduce(|first, second| msg!("either", first = first, second = second));
            either.unwrap_or(msg!("sort-missing"))
        }
    }
}

fn sort(json_type: JsonType) -> Message {
    match json_type {
        JsonType::Null => msg!("sort-null"),
        JsonType::Boolean => msg!("sort-boolean"),
        JsonType::Integer => msg!("sort-integer"),
        JsonType::Number => msg!("sort-number"),
        JsonType::String => msg!("sort-text"),
        JsonType::Array => msg!("sort-list"),
        JsonType::Object => msg!("sort-object"),
    }
}
