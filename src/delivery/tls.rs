//! Which servers' certificates are trusted.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

/// The system's roots, and those in `ca_file`. A system without roots still serves a private CA.
pub fn client_config(ca_file: Option<&Path>) -> anyhow::Result<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(path) = ca_file {
        let added =
            read_certificates(path).and_then(|found| Ok(found.into_iter().try_for_each(|root| roots.add(root))?));
        added.with_context(|| format!("cannot use STEEL_CA_FILE {}", path.display()))?;
    }
    if roots.is_empty() {
        tracing::warn!(
            "no trusted certificates, so no https:// endpoint will work: install ca-certificates, or set STEEL_CA_FILE"
        );
    }
    trusting(roots)
}

pub fn trusting(roots: RootCertStore) -> anyhow::Result<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    Ok(builder.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth())
}

pub fn read_certificates(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let bytes = std::fs::read(path)?;
    let pem = tidy(&encoding_rs::UTF_8.decode(&bytes).0);
    let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>()?;
    ensure!(!certificates.is_empty(), "it holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)");
    Ok(certificates)
}

/// PEM as it is after being pasted or indented.
pub fn tidy(pem: &str) -> String {
    pem.trim_start_matches('\u{feff}').lines().map(str::trim).collect::<Vec<_>>().join("\n")
}
