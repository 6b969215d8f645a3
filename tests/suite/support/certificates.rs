//! A certificate authority for the tests, and certificates that are right or wrong in known ways.

use std::sync::{Arc, LazyLock};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ClientConfig, RootCertStore, ServerConfig};

static AUTHORITY: LazyLock<CertifiedIssuer<'static, KeyPair>> = LazyLock::new(|| authority("Test authority"));

#[derive(Clone, Copy, PartialEq)]
pub enum Certificate {
    Valid,
    Expired,
    ForAnotherName,
    FromUnknownAuthority,
}

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

pub fn authority_pem() -> String {
    AUTHORITY.pem()
}

fn issue(kind: Certificate) -> (rcgen::Certificate, KeyPair) {
    let names =
        if kind == Certificate::ForAnotherName { ["other.test", "127.0.0.2"] } else { ["localhost", "127.0.0.1"] };
    let mut params = CertificateParams::new(names.map(String::from)).unwrap();
    if kind == Certificate::Expired {
        params.not_after = date_time_ymd(2020, 1, 1);
    }
    let key = KeyPair::generate().unwrap();
    let unknown = (kind == Certificate::FromUnknownAuthority).then(|| authority("Unknown authority"));
    (params.signed_by(&key, unknown.as_ref().unwrap_or(&AUTHORITY)).unwrap(), key)
}

/// A valid certificate and its key.
pub fn pem_pair() -> [String; 2] {
    pem_pair_of(Certificate::Valid)
}

pub fn pem_pair_of(kind: Certificate) -> [String; 2] {
    let (certificate, key) = issue(kind);
    [certificate.pem(), key.serialize_pem()]
}

/// Writes a [`pem_pair`] as `cert.pem` and `key.pem`.
pub fn write_pair(folder: &std::path::Path) -> [std::path::PathBuf; 2] {
    write_pair_of(folder, Certificate::Valid)
}

pub fn write_pair_of(folder: &std::path::Path, kind: Certificate) -> [std::path::PathBuf; 2] {
    let paths = ["cert.pem", "key.pem"].map(|name| folder.join(name));
    for (path, pem) in paths.iter().zip(pem_pair_of(kind)) {
        std::fs::write(path, pem).unwrap();
    }
    paths
}

pub fn server_config(kind: Certificate) -> Arc<ServerConfig> {
    let (certificate, key) = issue(kind);
    let key = PrivatePkcs8KeyDer::from(key.serialize_der());
    let builder =
        ServerConfig::builder_with_provider(Arc::new(default_provider())).with_safe_default_protocol_versions();
    Arc::new(builder.unwrap().with_no_client_auth().with_single_cert(vec![certificate.into()], key.into()).unwrap())
}

/// Trusts the test authority alone.
pub fn client_config() -> ClientConfig {
    let mut roots = RootCertStore::empty();
    roots.add(AUTHORITY.der().clone()).unwrap();
    let builder =
        ClientConfig::builder_with_provider(Arc::new(default_provider())).with_safe_default_protocol_versions();
    builder.unwrap().with_root_certificates(roots).with_no_client_auth()
}
