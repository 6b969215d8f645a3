//! The server's own certificate, which can be replaced while it serves.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use parking_lot::RwLock;
use rustls::ServerConfig;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::app::App;
use crate::domain::alerts::alert::AlertKind;
use crate::domain::i18n::Language;
use crate::domain::time::{DAY, MINUTE, Timestamp};
use crate::net::tls;
use crate::runtime::text_file;
use crate::upkeep;

pub struct Certificate {
    key: Arc<CertifiedKey>,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
}

impl Certificate {
    pub fn parse(certificate_pem: &str, key_pem: &str) -> anyhow::Result<Self> {
        let key = tls::certified_key(certificate_pem, key_pem)
            .map_err(|problem| anyhow!(problem.message.text(Language::English)))?;
        let (_, parsed) = x509_parser::parse_x509_certificate(key.end_entity_cert()?)?;
        let not_before = Timestamp::from_millis(parsed.validity.not_before.timestamp() * 1_000);
        let not_after = Timestamp::from_millis(parsed.validity.not_after.timestamp() * 1_000);
        Ok(Self { key: Arc::new(key), not_before, not_after })
    }

    /// Whether whatever renews it should have done so by now.
    pub fn is_running_out(&self) -> bool {
        let life = self.not_after.since(self.not_before);
        let left = self.not_after.since(Timestamp::now());
        left < (DAY * 14).min(life / 4)
    }

    pub fn read([certificate, key]: &[PathBuf; 2]) -> anyhow::Result<Self> {
        let text = |path: &Path| text_file::read(path).with_context(|| format!("cannot read {}", path.display()));
        Self::parse(&text(certificate)?, &text(key)?).context("cannot use STEEL_TLS_CERT_FILE and STEEL_TLS_KEY_FILE")
    }
}

/// Empty until the first certificate has been issued; handshakes fail meanwhile.
#[derive(Debug, Default)]
pub struct Current(RwLock<Option<Arc<CertifiedKey>>>);

impl ResolvesServerCert for Current {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.read().clone()
    }
}

impl Current {
    pub fn set(&self, app: &App, certificate: &Certificate) {
        *self.0.write() = Some(certificate.key.clone());
        *app.certificate_expiry.lock() = Some(certificate.not_after);
    }

    pub fn server_config(self: &Arc<Self>) -> Result<ServerConfig, rustls::Error> {
        let builder = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
        Ok(builder.with_safe_default_protocol_versions()?.with_no_client_auth().with_cert_resolver(self.clone()))
    }

    /// Picks up files that something else renews. The last good certificate serves on if they are broken.
    pub async fn follow_files(self: Arc<Self>, app: Arc<App>, files: [PathBuf; 2]) {
        loop {
            let outcome = self.reload(&app, &files);
            upkeep::report(&app, AlertKind::CertificateFailed, &outcome).await;
            tokio::time::sleep(MINUTE * 10).await;
        }
    }

    fn reload(&self, app: &App, files: &[PathBuf; 2]) -> anyhow::Result<()> {
        let certificate = Certificate::read(files)?;
        self.set(app, &certificate);
        ensure!(
            !certificate.is_running_out(),
            "the one in {} expires at {}",
            files[0].display(),
            certificate.not_after
        );
        Ok(())
    }
}
