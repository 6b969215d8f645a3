//! A workspace's event types: what each is called, means and looks like.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::event_type::EventType;
use crate::domain::i18n::Language;
use crate::domain::{json, text};

/// Each starter module, with the other names that the pages give it.
const STARTER_MODULES: [(&str, &[&str]); 5] = [
    ("SERVICE_DESK", &[]),
    ("CRM", &[]),
    ("COMMUNICATION", &["Comunicação"]),
    ("AGENTS", &["Steel Agents"]),
    ("PLATFORM", &["Plataforma"]),
];

/// A type as lists show it.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeSummary {
    pub name: EventType,
    /// Empty if it is in none.
    pub module: String,
    pub description: String,
    /// Only starter types are described twice, and only until someone edits them.
    pub english_description: Option<String>,
    pub starter: bool,
    pub enforce_schema: bool,
}

impl TypeSummary {
    pub fn description_in(&self, language: Language) -> &str {
        match &self.english_description {
            Some(english) if language == Language::English => english,
            _ => &self.description,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TypeDefinition {
    pub summary: TypeSummary,
    /// JSON text, as its author wrote it.
    pub example: Option<String>,
    pub schema: Option<String>,
}

impl TypeDefinition {
    /// All that is known of a type that was simply published. `modules` are those that the catalogue has.
    pub fn bare(name: EventType, modules: &[String]) -> Self {
        let module = module_named(name.as_str().split('.').next().unwrap_or_default(), modules);
        let summary = TypeSummary {
            name,
            module,
            description: String::new(),
            english_description: None,
            starter: false,
            enforce_schema: false,
        };
        Self { summary, example: None, schema: None }
    }

    /// Whether the two say the same. The edit form indents JSON, so spacing does not count.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_same_json = |one: &Option<String>, other: &Option<String>| {
            json::same(one.as_deref().unwrap_or_default(), other.as_deref().unwrap_or_default())
        };
        self.summary == other.summary
            && is_same_json(&self.example, &other.example)
            && is_same_json(&self.schema, &other.schema)
    }
}

/// The module that a typed name means: a starter one, one of `existing`, or else a new one, named in capitals.
/// Case, accents and separators do not tell names apart, so `service desk` is `SERVICE_DESK`.
pub fn module_named(name: &str, existing: &[String]) -> String {
    let letters = |name: &str| text::plain_name(name).replace(['_', '-', ' '], "");
    let wanted = letters(name);
    for (module, other_names) in STARTER_MODULES {
        if letters(module) == wanted || other_names.iter().any(|other| letters(other) == wanted) {
            return module.to_owned();
        }
    }
    let same = existing.iter().find(|module| letters(module) == wanted);
    same.cloned().unwrap_or_else(|| name.to_uppercase())
}

/// The types that a new workspace starts with.
pub fn starter_types() -> Vec<TypeDefinition> {
    #[derive(Deserialize)]
    struct File<'a> {
        #[serde(borrow)]
        types: Vec<Type<'a>>,
        payloads: HashMap<&'a str, Payload<'a>>,
    }
    #[derive(Deserialize)]
    struct Type<'a> {
        name: &'a str,
        module: String,
        pt: String,
        en: String,
        payload: &'a str,
    }
    #[derive(Deserialize)]
    struct Payload<'a> {
        #[serde(borrow)]
        example: &'a RawValue,
        schema: &'a RawValue,
    }

    let file: File<'_> =
        serde_json::from_str(include_str!("starter_catalogue.json")).expect("a valid starter catalogue");
    let compact = |value: &RawValue| Some(json::tokens(value.get()).collect());
    let definition = |entry: Type<'_>| TypeDefinition {
        example: compact(file.payloads[entry.payload].example),
        schema: compact(file.payloads[entry.payload].schema),
        summary: TypeSummary {
            name: EventType::parse(entry.name).expect("a valid starter type"),
            module: entry.module,
            description: entry.pt,
            english_description: Some(entry.en),
            starter: true,
            enforce_schema: false,
        },
    };
    file.types.into_iter().map(definition).collect()
}
