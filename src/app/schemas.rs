//! The schemas that published data is checked against, kept compiled.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::App;
use crate::domain::event_type::EventType;
use crate::domain::id::WorkspaceId;
use crate::domain::problem::Problem;
use crate::domain::schema::Schema;
use crate::store::{self, Db, event_types};

/// The schemas that a workspace enforces, by lower-case type name. Each is compiled when first needed.
pub(super) struct EnforcedSchemas(HashMap<String, EnforcedSchema>);

struct EnforcedSchema {
    text: String,
    compiled: OnceLock<Result<Schema, Problem>>,
}

impl EnforcedSchemas {
    pub async fn of(app: &App, workspace: WorkspaceId) -> store::Result<Arc<Self>> {
        let load = move |db: &Db| {
            let entry = |(name, text): (EventType, _)| {
                (name.as_str().to_ascii_lowercase(), EnforcedSchema { text, compiled: OnceLock::new() })
            };
            Ok(Arc::new(Self(event_types::enforced(db, workspace)?.into_iter().map(entry).collect())))
        };
        app.schemas.get(&app.store, workspace, load).await
    }

    pub fn covers(&self, name: &EventType) -> bool {
        !self.0.is_empty() && self.0.contains_key(&name.as_str().to_ascii_lowercase())
    }

    pub fn check(&self, name: &EventType, data: &str) -> Result<(), Problem> {
        let Some(schema) = self.0.get(&name.as_str().to_ascii_lowercase()) else { return Ok(()) };
        schema.compiled.get_or_init(|| Schema::compile(&schema.text)).as_ref().map_err(Problem::clone)?.check(data)
    }
}
