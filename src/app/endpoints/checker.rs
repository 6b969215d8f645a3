//! The signature checker. It names a secret only by its hint, and never shows a signature.

use crate::app::events::listen;
use crate::app::{App, Result};
use crate::domain::endpoints::diagnosis::{Finding, KnownSecret, Sample};
use crate::domain::id::EventId;
use crate::domain::identity::access::{Browse, Grant, Inspect};
use crate::domain::identity::audit::Action;
use crate::domain::installation::keyring::Keyring;
use crate::domain::time::Timestamp;
use crate::store::identity::audit;
use crate::store::installation::secrets;
use crate::store::{Db, endpoints, events};

/// For an admin, the workspace's secrets and stored events are tried too.
pub async fn check(app: &App, grant: Grant<Browse>, sample: Sample) -> Result<Vec<Finding>> {
    let keyring = app.keyring.clone();
    let read = move |db: &Db| {
        let mut known = Vec::new();
        let mut sent = None;
        if let Ok(admin) = grant.also::<Inspect>() {
            known = known_secrets(db, &keyring, &admin, &sample)?;
            sent = sent_body(db, &admin, &sample)?;
        }
        Ok(sample.diagnose(&known, sent.as_deref(), Timestamp::now()))
    };
    app.store.read(read).await
}

fn known_secrets(db: &Db, keyring: &Keyring, grant: &Grant<Inspect>, sample: &Sample) -> Result<Vec<KnownSecret>> {
    let mut known = Vec::new();
    if let Some(secret) = listen::secret_of(db, keyring, grant)? {
        known.push(KnownSecret { secret, endpoint: None, replaced_the_sample: false, until: None });
    }
    for endpoint in endpoints::list(db, grant.workspace())? {
        let replaced_the_sample =
            audit::mentions(db, endpoint.id, Action::SecretRotated, &sample.secret.signing_hint())?;
        for (sealed, until) in secrets::signing(db, endpoint.id)? {
            let Some(secret) = keyring.open(&sealed) else { continue };
            known.push(KnownSecret { secret, endpoint: Some(endpoint.label()), replaced_the_sample, until });
        }
    }
    Ok(known)
}

fn sent_body(db: &Db, grant: &Grant<Inspect>, sample: &Sample) -> Result<Option<String>> {
    let Some(id) = EventId::parse(&sample.id) else { return Ok(None) };
    Ok(events::find(db, grant.workspace(), id)?.map(|(event, data)| event.body(&data)))
}
