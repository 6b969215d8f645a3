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
        add_file(&mut roots, path).with_context(|| format!("cannot use STEEL_CA_FILE {}", path.display()))?;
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

fn add_file(roots: &mut RootCertStore, path: &Path) -> anyhow::Result<()> {
    let bytes = std::fs::read(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let pem = text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let before = roots.len();
    for certificate in CertificateDer::pem_slice_iter(pem.as_bytes()) {
        roots.add(certificate?)?;
    }
    ensure!(roots.len() > before, "it holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)");
    Ok(())
}
