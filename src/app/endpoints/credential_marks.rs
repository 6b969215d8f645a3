//! Credentials are never shown again, so a form learns that one was replaced from a mark that changes with it.

use indexmap::IndexMap;

use super::lookup::find;
use crate::app::{App, Result};
use crate::domain::id::EndpointId;
use crate::domain::identity::access::{Grant, Manage};
use crate::store::Db;
use crate::store::installation::secrets;

#[derive(Default)]
pub struct Marks {
    pub headers: IndexMap<String, String>,
    pub client_secret: Option<String>,
    pub certificate: Option<String>,
}

pub async fn get(app: &App, grant: Grant<Manage>, id: EndpointId) -> Result<Marks> {
    let keyring = app.keyring.clone();
    let read = move |db: &Db| {
        let stored = secrets::credentials(db, &keyring, &find(db, &grant, id)?)?.unwrap_or_default();
        // With the id in it, a mark cannot be matched against a guess that is stored in another endpoint.
        let mark = |secret: &str| keyring.mark(&format!("{id} {secret}"));
        Ok(Marks {
            headers: stored.headers.iter().map(|(name, value)| (name.clone(), mark(value.expose()))).collect(),
            client_secret: stored.client_secret.map(|secret| mark(secret.expose())),
            certificate: stored.certificate.map(|certificate| mark(&certificate.certificate_pem)),
        })
    };
    app.store.read(read).await
}
