//! Which servers' certificates are trusted.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use rustls::client::Resumption;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore};

use crate::domain::endpoints::options::ClientCertificate;
use crate::domain::problem::Problem;
use crate::msg;
use crate::runtime::text_file;

/// The system's roots, and those in `ca_file`. A system without roots still serves a private CA.
pub fn client_config(ca_file: Option<&Path>) -> anyhow::Result<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(path) = ca_file {
        add_roots(&mut roots, path).with_context(|| format!("cannot use STEEL_CA_FILE {}", path.display()))?;
    }
    if roots.is_empty() {
        tracing::warn!(
            "no trusted certificates, so no https:// endpoint will work: install ca-certificates, or set STEEL_CA_FILE"
        );
    }
    trusting(roots)
}

fn add_roots(roots: &mut RootCertStore, path: &Path) -> anyhow::Result<()> {
    for certificate in read_certificates(path)? {
        roots.add(certificate)?;
    }
    Ok(())
}

pub fn trusting(roots: RootCertStore) -> anyhow::Result<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    Ok(builder.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth())
}

pub fn read_certificates(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let pem = tidy(&text_file::read(path)?);
    let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<_, _>>()?;
    ensure!(!certificates.is_empty(), "it holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)");
    Ok(certificates)
}

/// Removes the byte order mark and the indentation that PEM picks up when it is pasted.
pub fn tidy(pem: &str) -> String {
    pem.trim_start_matches('\u{feff}').lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// A certificate chain and its key, which must belong together.
pub fn certified_key(certificate_pem: &str, key_pem: &str) -> Result<CertifiedKey, Problem> {
    let invalid = |message, field| Problem::new("invalid_pem", message).at(field);
    let chain = CertificateDer::pem_slice_iter(tidy(certificate_pem).as_bytes())
        .collect::<Result<Vec<_>, _>>()
        .unwrap_or_default();
    if chain.is_empty() {
        return Err(invalid(msg!("pem-no-certificate"), "certificatePem"));
    }
    let key =
        PrivateKeyDer::from_pem_slice(tidy(key_pem).as_bytes()).map_err(|_| invalid(msg!("pem-no-key"), "keyPem"))?;
    CertifiedKey::from_der(chain, key, &rustls::crypto::aws_lc_rs::default_provider()).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => invalid(msg!("pem-mismatch"), "keyPem"),
        rustls::Error::InvalidCertificate(_) => invalid(msg!("pem-bad-certificate"), "certificatePem"),
        _ => invalid(msg!("pem-no-key"), "keyPem"),
    })
}

/// With sessions of its own, so that no other endpoint resumes one as this client.
pub fn presenting(config: &ClientConfig, certificate: &ClientCertificate) -> Result<ClientConfig, Problem> {
    let mut config = config.clone();
    let key = certified_key(&certificate.certificate_pem, certificate.key_pem.expose())?;
    config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(key));
    config.resumption = Resumption::in_memory_sessions(32);
    Ok(config)
}
