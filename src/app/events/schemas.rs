//! The schemas that published data is checked against, kept compiled.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::app::App;
use crate::domain::events::event_type::EventType;
use crate::domain::events::schema::{Deadline, Schema};
use crate::domain::id::WorkspaceId;
use crate::domain::problem::Problem;
use crate::store::events::event_types;
use crate::store::{self, Db};

/// The schemas that a workspace enforces, by lower-case type name. Each is compiled when first needed.
pub(in crate::app) struct EnforcedSchemas(HashMap<String, Arc<EnforcedSchema>>);

struct EnforcedSchema {
    text: String,
    compiled: OnceLock<Result<Schema, Problem>>,
}

impl EnforcedSchemas {
    pub async fn of(app: &App, workspace: WorkspaceId) -> store::Result<Arc<Self>> {
        app.schemas.get(&app.store, workspace, move |db, earlier| Self::load(db, workspace, earlier)).await
    }

    /// A schema that has not changed since `earlier` stays compiled.
    fn load(db: &Db, workspace: WorkspaceId, earlier: Option<Arc<Self>>) -> store::Result<Arc<Self>> {
        let mut schemas = HashMap::new();
        for (name, text) in event_types::enforced(db, workspace)? {
            let name = name.as_str().to_ascii_lowercase();
            let schema = match earlier.as_ref().and_then(|earlier| earlier.0.get(&name)) {
                Some(known) if known.text == text => known.clone(),
                _ => Arc::new(EnforcedSchema { text, compiled: OnceLock::new() }),
            };
            schemas.insert(name, schema);
        }
        Ok(Arc::new(Self(schemas)))
    }

    pub fn covers(&self, name: &EventType) -> bool {
        !self.0.is_empty() && self.0.contains_key(&name.as_str().to_ascii_lowercase())
    }

    pub fn check(&self, name: &EventType, data: &str, deadline: Deadline) -> Result<(), Problem> {
        let Some(schema) = self.0.get(&name.as_str().to_ascii_lowercase()) else { return Ok(()) };
        let compiled = schema.compiled.get_or_init(|| Schema::compile(&schema.text));
        compiled.as_ref().map_err(Problem::clone)?.check(data, deadline)
    }
}
