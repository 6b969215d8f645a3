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
use crate::store::{self, Db, Tx};
use crate::upkeep;

/// Let's Encrypt allows five failures an hour.
const FIRST_PAUSE: Duration = MINUTE.saturating_mul(3);
const LONGEST_PAUSE: Duration = HOUR.saturating_mul(6);
const POLLING: RetryPolicy = RetryPolicy::new().timeout(Duration::from_secs(120));

/// The answers to the challenges under way, by token.
pub type Challenges = Mutex<HashMap<String, String>>;

/// The account and the certificate. They are stored encrypted in the database, and so are in every backup.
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
        let Some(json) = secrets::open(db, keyring, Slot::Acme)? else {
            return Ok(Self::default());
        };
        Ok(serde_json::from_str(json.expose()).unwrap_or_default())
    }

    pub fn certificate(&self, domain: &str) -> Option<Certificate> {
        if self.domain != domain {
            return None;
        }
        Certificate::parse(&self.certificate_pem, &self.key_pem).ok()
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
        let mut pause = FIRST_PAUSE;
        let mut unsaved = None;
        loop {
            let renewal = self.renew_if_due(&mut unsaved).await;
            let wait = *renewal.as_ref().unwrap_or(&pause);
            pause = if renewal.is_ok() { FIRST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
            upkeep::report(&self.app, AlertKind::CertificateFailed, &renewal.map(drop)).await;
            tokio::time::sleep(wait.clamp(Duration::from_secs(1), LONGEST_PAUSE)).await;
        }
    }

    /// Returns how long until the next renewal.
    /// A certificate that could not be stored stays in `unsaved`, since the authority issues only a few a week.
    async fn renew_if_due(&self, unsaved: &mut Option<Stored>) -> anyhow::Result<Duration> {
        if let Some(stored) = unsaved {
            self.save(stored).await?;
            *unsaved = None;
        }
        let keyring = self.app.keyring.clone();
        let mut stored = self.app.store.read(move |db| Stored::load(db, &keyring)).await?;
        if stored.directory != self.directory {
            stored = Stored { directory: self.directory.clone(), ..Stored::default() };
        }
        if let Some(wait) = self.serve(&stored)
            && !wait.is_zero()
        {
            return Ok(wait);
        }

        let issued = self.issue_into(&mut stored).await;
        self.challenges.lock().clear();
        if issued.as_ref().is_err_and(is_account_forgotten) {
            // The next try makes a new account.
            stored.account = None;
            self.save(&stored).await?;
        }
        issued.with_context(|| {
            format!("cannot get a certificate for {}; it must point at this machine, with port 80 open", self.domain)
        })?;

        let wait = self.serve(&stored).context("the certificate that was issued is unusable")?;
        if let Err(error) = self.save(&stored).await {
            *unsaved = Some(stored);
            return Err(error);
        }
        tracing::info!("got a certificate for {}", self.domain);
        Ok(wait)
    }

    /// Starts to serve the stored certificate, if there is one. Returns how long until it is to be renewed,
    /// which is when two thirds of its life have gone.
    fn serve(&self, stored: &Stored) -> Option<Duration> {
        let certificate = stored.certificate(&self.domain)?;
        self.current.set(&self.app, &certificate);
        let life = certificate.not_after.since(certificate.not_before);
        let renew_at = certificate.not_before + life * 2 / 3;
        Some(renew_at.since(Timestamp::now()))
    }

    async fn issue_into(&self, stored: &mut Stored) -> anyhow::Result<()> {
        let account = self.account(stored).await?;
        (stored.certificate_pem, stored.key_pem) = self.order(&account).await?;
        stored.domain = self.domain.clone();
        Ok(())
    }

    async fn save(&self, stored: &Stored) -> anyhow::Result<()> {
        let keyring = self.app.keyring.clone();
        let json = Secret::new(serde_json::to_string(stored)?);
        let write = move |tx: &mut Tx| secrets::set(tx, &keyring, Slot::Acme, Some(&json));
        self.app.store.transaction(write).await.context("cannot store the certificate or its account")
    }

    async fn account(&self, stored: &mut Stored) -> anyhow::Result<Account> {
        let builder = Account::builder_with_http(Box::new(Transport(self.client.clone())));
        if let Some(credentials) = &stored.account {
            return Ok(builder.from_credentials(serde_json::from_str(&credentials.to_string())?).await?);
        }
        let new = NewAccount { contact: &[], terms_of_service_agreed: true, only_return_existing: false };
        let (account, credentials) = builder.create(&new, self.directory.clone(), None).await?;
        stored.account = Some(serde_json::to_value(credentials)?);
        self.save(stored).await?;
        Ok(account)
    }

    /// Returns the chain and its key.
    async fn order(&self, account: &Account) -> anyhow::Result<(String, String)> {
        let mut order = account.new_order(&NewOrder::new(&[Identifier::Dns(self.domain.clone())])).await?;
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Pending {
                let mut challenge =
                    authorization.challenge(ChallengeType::Http01).context("the authority offers no HTTP challenge")?;
                let answer = challenge.key_authorization().as_str().to_owned();
                self.challenges.lock().insert(challenge.token.clone(), answer);
                challenge.set_ready().await?;
            }
        }
        ensure!(order.poll_ready(&POLLING).await? == OrderStatus::Ready, "the authority could not reach us");
        let key = order.finalize().await?;
        Ok((order.poll_certificate(&POLLING).await?, key))
    }
}

fn is_account_forgotten(error: &anyhow::Error) -> bool {
    let Some(instant_acme::Error::Api(problem)) = error.downcast_ref() else { return false };
    problem.r#type.as_deref().is_some_and(|kind| kind.ends_with(":accountDoesNotExist"))
}

/// Lets the library use our roots and proxy.
struct Transport(reqwest::Client);

impl HttpClient for Transport {
    fn request(
        &self,
        request: hyper::Request<BodyWrapper<Bytes>>,
    ) -> Pin<Box<dyn Future<Output = Result<BytesResponse, instant_acme::Error>> + Send>> {
        let client = self.0.clone();
        let (head, body) = request.into_parts();
        let send = async move {
            let request = hyper::Request::from_parts(head, body.collect().await?.to_bytes());
            let response = client.execute(request.try_into()?).await?;
            anyhow::Ok(hyper::Response::from(response).into())
        };
        Box::pin(async { send.await.map_err(|error| instant_acme::Error::Other(error.into())) })
    }
}
