//! Gets and renews the certificate by ACME (RFC 8555), answering the HTTP-01 challenge.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytes::Bytes;
use http_body_util::BodyExt;
use instant_acme::{
    Account, AuthorizationStatus, BodyWrapper, BytesResponse, ChallengeType, HttpClient, Identifier, NewAccount,
    NewOrder, OrderStatus, RetryPolicy,
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::certificate::{Certificate, Current};
use crate::app::App;
use crate::domain::alerts::alert::AlertKind;
use crate::domain::installation::keyring::Keyring;
use crate::domain::secret::Secret;
use crate::domain::time::{HOUR, MINUTE, Timestamp};
use crate::store::installation::secrets::{self, Slot};
use crate::store::{self, Db};
use crate::upkeep;

/// Let's Encrypt allows five failures an hour.
const FIRST_PAUSE: Duration = MINUTE.saturating_mul(3);
const POLLING: RetryPolicy = RetryPolicy::new().timeout(Duration::from_secs(120));

/// The answers to the challenges under way, by token.
pub type Challenges = Mutex<HashMap<String, String>>;

/// It is stored encrypted, and so is in every backup.
#[derive(Default, Serialize, Deserialize)]
pub struct Stored {
    directory: String,
    account: Option<serde_json::Value>,
    domain: String,
    certificate_pem: String,
    key_pem: String,
}

impl Stored {
    pub fn load(db: &Db, keyring: &Keyring) -> store::Result<Self> {
        Ok(secrets::open(db, keyring, Slot::Acme)?
            .and_then(|json| serde_json::from_str(json.expose()).ok())
            .unwrap_or_default())
    }

    pub fn certificate(&self, domain: &str) -> Option<Certificate> {
        Certificate::parse(&self.certificate_pem, &self.key_pem).ok().filter(|_| self.domain == domain)
    }
}

pub struct Acme {
    pub app: Arc<App>,
    pub domain: String,
    pub directory: String,
    pub client: reqwest::Client,
    pub challenges: Arc<Challenges>,
    pub current: Arc<Current>,
}

impl Acme {
    pub async fn run(self) {
        let (mut pause, mut unsaved) = (FIRST_PAUSE, None);
        loop {
            let renewal = self.renew_if_due(&mut unsaved).await;
            let wait = *renewal.as_ref().unwrap_or(&pause);
            pause = if renewal.is_ok() { FIRST_PAUSE } else { (pause * 2).min(HOUR * 6) };
            upkeep::report(&self.app, AlertKind::CertificateFailed, &renewal.map(drop)).await;
            tokio::time::sleep(wait.clamp(Duration::from_secs(1), HOUR * 6)).await;
        }
    }

    /// Returns how long until the next renewal, which is when two thirds of the certificate's life have gone.
    /// One that could not be stored stays in `unsaved`, since the authority issues only a few a week.
    async fn renew_if_due(&self, unsaved: &mut Option<Stored>) -> anyhow::Result<Duration> {
        if let Some(stored) = unsaved {
            self.save(stored).await?;
            *unsaved = None;
        }
        let keyring = self.app.keyring.clone();
        let mut stored = self.app.store.read(move |db| Stored::load(db, &keyring)).await?;
        let serve = |stored: &Stored| {
            let certificate = stored.certificate(&self.domain)?;
            self.current.set(&self.app, &certificate);
            Some(
                (certificate.not_before + certificate.not_after.since(certificate.not_before) * 2 / 3)
                    .since(Timestamp::now()),
            )
        };
        if stored.directory != self.directory {
            stored = Stored { directory: self.directory.clone(), ..Stored::default() };
        }
        if let Some(wait) = serve(&stored).filter(|wait| !wait.is_zero()) {
            return Ok(wait);
        }
        let issued = async { self.order(&self.account(&mut stored).await?).await }.await;
        self.challenges.lock().clear();
        if issued.as_ref().is_err_and(is_about_the_account) {
            stored.account = None;
            self.save(&stored).await?;
        }
        let issued = issued.with_context(|| {
            format!("cannot get a certificate for {}; it must point at this machine, with port 80 open", self.domain)
        });
        (stored.domain, (stored.certificate_pem, stored.key_pem)) = (self.domain.clone(), issued?);
        let wait = serve(&stored).context("the certificate that was issued is unusable")?;
        self.save(&stored).await.inspect_err(|_| *unsaved = Some(stored))?;
        tracing::info!("got a certificate for {}", self.domain);
        Ok(wait)
    }

    async fn save(&self, stored: &Stored) -> anyhow::Result<()> {
        let (keyring, json) = (self.app.keyring.clone(), Secret::new(serde_json::to_string(stored)?));
        self.app
            .store
            .transaction(move |tx| secrets::set(tx, &keyring, Slot::Acme, Some(&json)))
            .await
            .context("cannot store the certificate or its account")
    }

    async fn account(&self, stored: &mut Stored) -> anyhow::Result<Account> {
        let builder = Account::builder_with_http(Box::new(Transport(self.client.clone())));
        if let Some(credentials) = &stored.account {
            return Ok(builder.from_credentials(serde_json::from_str(&credentials.to_string())?).await?);
        }
        let new = NewAccount { contact: &[], terms_of_service_agreed: true, only_return_existing: false };
        let (account, credentials) = builder.create(&new, self.directory.clone(), None).await?;
        stored.account = Some(serde_json::to_value(credentials)?);
        self.save(stored).await.map(|()| account)
    }

    /// Returns the chain and its key.
    async fn order(&self, account: &Account) -> anyhow::Result<(String, String)> {
        let mut order = account.new_order(&NewOrder::new(&[Identifier::Dns(self.domain.clone())])).await?;
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Pending {
                let mut challenge =
                    authorization.challenge(ChallengeType::Http01).context("the authority offers no HTTP challenge")?;
                self.challenges
                    .lock()
                    .insert(challenge.token.clone(), challenge.key_authorization().as_str().to_owned());
                challenge.set_ready().await?;
            }
        }
        ensure!(order.poll_ready(&POLLING).await? == OrderStatus::Ready, "the authority could not reach us");
        let key = order.finalize().await?;
        Ok((order.poll_certificate(&POLLING).await?, key))
    }
}

/// The authority has forgotten our account, so the next try makes another.
fn is_about_the_account(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(instant_acme::Error::Api(problem)) if problem.r#type.as_deref().is_some_and(|kind| kind.ends_with(":accountDoesNotExist")))
}

/// Lets the library use our roots and proxy.
struct Transport(reqwest::Client);

impl HttpClient for Transport {
    fn request(
        &self,
        request: hyper::Request<BodyWrapper<Bytes>>,
    ) -> Pin<Box<dyn Future<Output = Result<BytesResponse, instant_acme::Error>> + Send>> {
        let (client, (head, body)) = (self.0.clone(), request.into_parts());
        let send = async move {
            let request = hyper::Request::from_parts(head, body.collect().await?.to_bytes());
            anyhow::Ok(hyper::Response::from(client.execute(request.try_into()?).await?).into())
        };
        Box::pin(async { send.await.map_err(|error| instant_acme::Error::Other(error.into())) })
    }
}
