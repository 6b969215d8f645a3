//! Revealing and replacing an endpoint's signing secret.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::{find, subject};
use super::{EndpointWithSecret, whole_urls};
use crate::app::{App, Result};
use crate::domain::id::EndpointId;
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::time::{DAY, Timestamp};
use crate::domain::{limits, text};
use crate::msg;
use crate::store::identity::audit;
use crate::store::installation::secrets;
use crate::store::{Db, Tx, endpoints};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rotation {
    /// How long the replaced secret goes on signing. Zero ends every earlier secret at once.
    pub overlap_seconds: Option<i64>,
    /// From a page: the hint of the secret that it showed, which must still be the current one.
    #[serde(skip)]
    pub replaces: Option<String>,
}

/// A replaced secret that still signs.
pub struct Overlap {
    pub hint: String,
    pub until: Timestamp,
}

/// Oldest first.
pub async fn overlaps(app: &App, grant: Grant<Inspect>, id: EndpointId) -> Result<Vec<Overlap>> {
    let read = move |db: &Db| -> Result<_> { Ok(secrets::signing(db, find(db, &grant, id)?.id)?) };
    let mut overlaps = Vec::new();
    for (sealed, until) in app.store.read(read).await?.into_iter().rev() {
        if let Some(until) = until.filter(|until| Timestamp::now() < *until)
            && let Some(secret) = app.keyring.open(&sealed)
        {
            overlaps.push(Overlap { hint: secret.signing_hint(), until });
        }
    }
    Ok(overlaps)
}

pub async fn reveal(app: &App, grant: Grant<Manage>, id: EndpointId) -> Result<EndpointWithSecret> {
    let keyring = app.keyring.clone();
    let write = move |tx: &mut Tx| {
        let endpoint = find(tx, &grant, id)?;
        let secret = secrets::signing(tx, id)?.first().and_then(|(sealed, _)| keyring.open(sealed));
        let secret = secret.ok_or_else(|| Problem::new("secret_unreadable", msg!("secret-unreadable")))?;
        audit::record(tx, &grant, Action::SecretRevealed, subject(&endpoint))?;
        Ok(EndpointWithSecret { endpoint, secret })
    };
    app.store.transaction(write).await
}

pub async fn rotate(app: &App, grant: Grant<Manage>, id: EndpointId, rotation: Rotation) -> Result<EndpointWithSecret> {
    let mut overlap = DAY;
    if rotation.overlap_seconds.is_some() {
        let seconds = text::in_range(rotation.overlap_seconds, limits::OVERLAP_SECONDS).at("overlapSeconds")?;
        overlap = Duration::from_secs(seconds.unsigned_abs());
    }
    let keyring = app.keyring.clone();
    let write = move |tx: &mut Tx| {
        let mut endpoint = find(tx, &grant, id)?;
        if rotation.replaces.is_some_and(|shown| shown != endpoint.secret_hint) {
            return Err(Problem::new("conflict", msg!("secret-rotated-meanwhile")).into());
        }
        let secret = Secret::for_signing();
        let now = Timestamp::now();
        let replaced = std::mem::replace(&mut endpoint.secret_hint, secret.signing_hint());
        endpoint.updated_at = now;
        secrets::retire_signing(tx, id, now, now + overlap)?;
        secrets::add_signing(tx, &keyring, id, &secret)?;
        endpoints::save(tx, &endpoint)?;
        audit::record(tx, &grant, Action::SecretRotated, subject(&endpoint).with_detail(replaced))?;
        let endpoint = whole_urls::of_endpoint(tx, &keyring, &grant, endpoint)?;
        Ok(EndpointWithSecret { endpoint, secret })
    };
    app.store.transaction(write).await
}
