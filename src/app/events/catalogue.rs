//! Reading and editing the catalogue of event types.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_with::rust::double_option;

use crate::app::{App, Error, Result, compute};
use crate::domain::Change;
use crate::domain::events::catalogue::{self, TypeDefinition, TypeSummary};
use crate::domain::events::event_type::EventType;
use crate::domain::events::schema::{Deadline, Schema};
use crate::domain::id::WorkspaceId;
use crate::domain::identity::access::{Browse, Grant, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::{json, limits, text};
use crate::msg;
use crate::store::events::event_types;
use crate::store::identity::audit::{self, Subject};
use crate::store::{self, Db, Tx, endpoints};

/// What is absent stays as it is.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct TypeChange {
    /// Null or blank takes the type out of any module. A new type then gets the one that its name begins with.
    #[serde(deserialize_with = "double_option::deserialize")]
    pub module: Change<String>,
    #[serde(deserialize_with = "double_option::deserialize")]
    pub description: Change<String>,
    #[serde(deserialize_with = "double_option::deserialize")]
    #[schemars(with = "Option<json::Object>")]
    pub example: Change<Box<RawValue>>,
    #[serde(deserialize_with = "double_option::deserialize")]
    #[schemars(with = "Option<json::Object>")]
    pub schema: Change<Box<RawValue>>,
    pub enforce_schema: Option<bool>,
}

pub async fn list(app: &App, grant: Grant<Browse>) -> Result<Vec<TypeSummary>> {
    Ok(app.store.read(move |db| event_types::list(db, grant.workspace())).await?)
}

/// The modules that the catalogue has types in.
pub async fn modules(app: &App, grant: Grant<Browse>) -> Result<Vec<String>> {
    let modules = list(app, grant).await?.into_iter().map(|summary| summary.module);
    Ok(modules.filter(|module| !module.is_empty()).unique().collect())
}

pub async fn get(app: &App, grant: Grant<Browse>, name: &str) -> Result<TypeDefinition> {
    let name = EventType::parse(name).map_err(|_| Error::not_found())?;
    app.store.read(move |db| find(db, grant.workspace(), &name)).await
}

fn find(db: &Db, workspace: WorkspaceId, name: &EventType) -> Result<TypeDefinition> {
    event_types::find(db, workspace, name)?.ok_or_else(Error::not_found)
}

/// The text of an example or a schema.
fn checked_object(value: &RawValue) -> std::result::Result<String, Problem> {
    json::check_object(value.get())?;
    // A browser sends each line break as two bytes.
    let text = value.get().replace("\r\n", "\n");
    if text.len() > limits::DEFINITION_BYTES {
        return Err(Problem::new("too_large", msg!("too-large", max = limits::DEFINITION_BYTES)));
    }
    Ok(text)
}

/// Adds the type or changes it.
pub async fn put(app: &App, grant: Grant<Manage>, name: &str, change: TypeChange) -> Result<TypeDefinition> {
    let name = EventType::parse_own(name).at("type")?;
    let module =
        change.module.map(|text| text::optional(text.as_deref(), limits::TYPE_CHARS)).transpose().at("module")?;
    let description = change
        .description
        .map(|text| text::optional(text.as_deref(), limits::DESCRIPTION_CHARS))
        .transpose()
        .at("description")?;
    let object = |value: Option<Box<RawValue>>| value.as_deref().map(checked_object).transpose();
    let example = change.example.map(object).transpose().at("example")?;
    let schema = change.schema.map(object).transpose().at("schema")?;
    let data_rules = DataRules { example, schema, enforce_schema: change.enforce_schema };
    data_rules.check(app, grant.workspace(), &name).await?;
    let write = move |tx: &mut Tx| {
        let existing = event_types::find(tx, grant.workspace(), &name)?;
        let action = if existing.is_some() { Action::TypeUpdated } else { Action::TypeCreated };
        let mut definition = match existing {
            Some(definition) => definition,
            None => new_type(tx, grant.workspace(), &name)?,
        };
        let summary = &mut definition.summary;
        match module {
            Some(Some(module)) => {
                let others = event_types::modules_of_others(tx, grant.workspace(), &name)?;
                summary.module = catalogue::module_named(&module, &others);
            }
            Some(None) if action == Action::TypeUpdated => summary.module.clear(),
            _ => {}
        }
        // A starter type's description, sent back as it was shown in either language, is no edit.
        let is_edit =
            |text: &String| *text != summary.description && Some(text) != summary.english_description.as_ref();
        if let Some(description) = description.map(Option::unwrap_or_default).filter(is_edit) {
            summary.description = description;
            summary.english_description = None;
        }
        data_rules.apply(&mut definition);
        if definition.summary.enforce_schema && definition.schema.is_none() {
            return Err(Problem::new("required", msg!("schema-required")).at("schema").into());
        }
        event_types::save(tx, grant.workspace(), &definition)?;
        audit::record(tx, &grant, action, Subject::named(name.as_str()))?;
        find(tx, grant.workspace(), &name)
    };
    app.store.transaction(write).await
}

/// The parts of a change that say what a type's data looks like. What is absent stays as it is.
#[derive(Clone)]
struct DataRules {
    example: Option<Option<String>>,
    schema: Option<Option<String>>,
    enforce_schema: Option<bool>,
}

impl DataRules {
    fn apply(self, definition: &mut TypeDefinition) {
        if let Some(example) = self.example {
            definition.example = example;
        }
        if let Some(schema) = self.schema {
            definition.schema = schema;
        }
        if let Some(enforce_schema) = self.enforce_schema {
            definition.summary.enforce_schema = enforce_schema;
        }
    }

    /// The schema must compile, and one that is enforced must accept the example, which triggers send and developers
    /// copy. It is too slow for the writer.
    async fn check(&self, app: &App, workspace: WorkspaceId, name: &EventType) -> Result<()> {
        if self.example.is_none() && self.schema.is_none() && self.enforce_schema.is_none() {
            return Ok(());
        }
        let wanted = name.clone();
        let stored = app.store.read(move |db| event_types::find(db, workspace, &wanted)).await?;
        let mut definition = stored.unwrap_or_else(|| TypeDefinition::bare(name.clone(), &[]));
        self.clone().apply(&mut definition);
        let Some(source) = definition.schema else { return Ok(()) };
        let example = definition.example.filter(|_| definition.summary.enforce_schema);
        let check = move || {
            let schema = Schema::compile(&source).at("schema")?;
            let Some(example) = example else { return Ok(()) };
            schema.check(&example, Deadline::for_data_of(example.len())).at("example")
        };
        Ok(compute(check).await?)
    }
}

/// Subscriptions to it stay, and publishing it adds it again.
pub async fn remove(app: &App, grant: Grant<Manage>, name: &str) -> Result<TypeDefinition> {
    let name = EventType::parse(name).map_err(|_| Error::not_found())?;
    let name = EventType::parse_own(name.as_str()).at("type")?;
    let write = move |tx: &mut Tx| {
        let definition = find(tx, grant.workspace(), &name)?;
        remove_type(tx, &grant, &name)?;
        Ok(definition)
    };
    app.store.transaction(write).await
}

/// The starter types that nobody has published, edited, or subscribed to by name.
pub async fn unused_starters(app: &App, grant: Grant<Manage>) -> Result<Vec<EventType>> {
    Ok(app.store.read(move |db| find_unused(db, grant.workspace())).await?)
}

/// Removes those of the `listed` types that are still unused. Returns false if it kept any of them.
pub async fn remove_unused_starters(app: &App, grant: Grant<Manage>, listed: Vec<EventType>) -> Result<bool> {
    let write = move |tx: &mut Tx| {
        let unused = find_unused(tx, grant.workspace())?;
        let mut all_are_gone = true;
        for name in listed.iter().unique() {
            if unused.contains(name) {
                remove_type(tx, &grant, name)?;
            } else if event_types::find(tx, grant.workspace(), name)?.is_some() {
                all_are_gone = false;
            }
        }
        Ok(all_are_gone)
    };
    app.store.transaction(write).await
}

fn find_unused(db: &Db, workspace: WorkspaceId) -> store::Result<Vec<EventType>> {
    let endpoints = endpoints::list(db, workspace)?;
    let by_name: Vec<_> =
        endpoints.iter().flat_map(|endpoint| endpoint.events.as_slice()).filter(|pattern| pattern.is_exact()).collect();
    let originals = catalogue::starter_types();
    let mut unused = Vec::new();
    for name in event_types::unpublished_starters(db, workspace)? {
        let Some(stored) = event_types::find(db, workspace, &name)? else { continue };
        let is_unedited = originals.iter().any(|original| original.is_same_as(&stored));
        let is_subscribed_to = by_name.iter().any(|pattern| pattern.matches(&name));
        if is_unedited && !is_subscribed_to {
            unused.push(name);
        }
    }
    Ok(unused)
}

fn remove_type(tx: &mut Tx, grant: &Grant<Manage>, name: &EventType) -> store::Result<()> {
    event_types::remove(tx, grant.workspace(), name)?;
    audit::record(tx, grant, Action::TypeRemoved, Subject::named(name.as_str()))
}

/// A type that is not in the catalogue yet, if there is room for it.
pub(super) fn new_type(db: &Db, workspace: WorkspaceId, name: &EventType) -> Result<TypeDefinition> {
    if event_types::count(db, workspace)? >= limits::TYPES_PER_WORKSPACE {
        return Err(Problem::new("too_many", msg!("type-limit", max = limits::TYPES_PER_WORKSPACE)).at("type").into());
    }
    let modules = event_types::modules_of_others(db, workspace, name)?;
    Ok(TypeDefinition::bare(name.clone(), &modules))
}
