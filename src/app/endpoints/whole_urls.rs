//! URLs are stored masked. These give them back whole to those who may reveal secrets.

use crate::domain::deliveries::attempt::Attempt;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::EndpointId;
use crate::domain::identity::access::{Grant, Manage};
use crate::domain::installation::keyring::Keyring;
use crate::store::installation::secrets::{self, Slot};
use crate::store::{Db, Result};

/// The result is only for showing, never for saving. A URL that is marked as secret stays hidden from everyone.
pub fn of_endpoint<P>(db: &Db, keyring: &Keyring, grant: &Grant<P>, mut endpoint: Endpoint) -> Result<Endpoint> {
    if grant.also::<Manage>().is_err() {
        return Ok(endpoint);
    }
    let Some(credentials) = secrets::credentials(db, keyring, &endpoint)? else { return Ok(endpoint) };
    if let Some(url) = credentials.url.filter(|_| !endpoint.options.url_is_secret) {
        url.expose().clone_into(&mut endpoint.url);
    }
    if let Some((client, url)) = endpoint.options.oauth2.as_mut().zip(credentials.token_url) {
        url.expose().clone_into(&mut client.token_url);
    }
    Ok(endpoint)
}

pub fn of_attempts<P>(
    db: &Db,
    keyring: &Keyring,
    grant: &Grant<P>,
    endpoint: EndpointId,
    attempts: &mut [Attempt],
) -> Result<()> {
    if grant.also::<Manage>().is_err() {
        return Ok(());
    }
    for attempt in attempts {
        if let Some(key) = attempt.destination
            && let Some(url) = secrets::open(db, keyring, Slot::Destination(endpoint, key))?
        {
            attempt.url = Some(url.expose().to_owned());
        }
    }
    Ok(())
}
