//! Encrypts connections as the `ssl…` parameters ask.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::parameters::{Parameters, SYSTEM_ROOTS};
use super::user_files;
use super::verifier::{Roots, Verifier, Verify};
use crate::{Error, Result};

const MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const VERSIONS: [&str; 4] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

pub struct TlsSettings {
    pub mode: SslMode,
    verify: Verify,
    /// The file of trusted certificates. Without one, the system's are trusted.
    root_file: Option<PathBuf>,
    /// The certificate by which we prove who we are.
    certificate_file: Option<PathBuf>,
    key_file: Option<PathBuf>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_host_name: bool,
    /// Whether TLS begins at once, without first asking the server if it has any.
    is_direct: bool,
}

impl TlsSettings {
    pub fn read(parameters: &Parameters) -> Result<Self> {
        let trusts_system = parameters.get("sslrootcert") == Some(SYSTEM_ROOTS);
        let root_file = if trusts_system { None } else { file(parameters, "sslrootcert", "root.crt") };
        let (mode, verify) = match parameters.choice("sslmode", &MODES)? {
            Some("disable") => (SslMode::Disable, Verify::Nothing),
            None if trusts_system => (SslMode::Require, Verify::ChainAndName),
            None | Some("allow" | "prefer") => (SslMode::Prefer, Verify::Nothing),
            Some("require") if root_file.is_none() && !trusts_system => (SslMode::Require, Verify::Nothing),
            Some("require" | "verify-ca") => (SslMode::Require, Verify::Chain),
            Some(_) => (SslMode::Require, Verify::ChainAndName),
        };
        if verify != Verify::Nothing {
            refuse_revocation_lists(parameters)?;
        }
        let certificate_file = match parameters.choice("sslcertmode", &["disable", "allow", "require"])? {
            Some("require") => return Err(parameters.refuse("sslcertmode", "cannot be require; use allow")),
            Some("disable") => None,
            _ if mode == SslMode::Disable => None,
            _ => file(parameters, "sslcert", "postgresql.crt"),
        };
        Ok(Self {
            mode,
            verify,
            root_file,
            certificate_file,
            key_file: file(parameters, "sslkey", "postgresql.key"),
            versions: versions(parameters)?,
            sends_host_name: parameters.choice("sslsni", &["0", "1"])? != Some("0"),
            is_direct: parameters.choice("sslnegotiation", &["postgres", "direct"])? == Some("direct"),
        })
    }

    /// Reads the files of certificates and keys.
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[allow(deprecated, reason = "the other provider takes minutes to compile")]
        let provider = Arc::new(crypto::ring::default_provider());
        let roots = match &self.root_file {
            _ if self.verify == Verify::Nothing => Roots::Own(Vec::new()),
            Some(file) => Roots::Own(read_certificates("sslrootcert", file)?),
            None => Roots::System(rustls_native_certs::load_native_certs().certs),
        };
        let verifier = Arc::new(Verifier::new(self.verify, roots, provider.signature_verification_algorithms));
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_protocol_versions(&self.versions);
        let builder = builder.map_err(Error::internal)?.dangerous().with_custom_certificate_verifier(verifier);
        let mut config = match &self.certificate_file {
            Some(file) => builder.with_client_cert_resolver(Arc::new(self.identity(file, &provider)?)),
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = self.sends_host_name;
        if self.is_direct {
            config.alpn_protocols = vec![b"postgresql".to_vec()];
        }
        Ok(MakeRustlsConnect::new(config))
    }

    fn identity(&self, certificate_file: &Path, provider: &CryptoProvider) -> Result<SingleCertAndKey> {
        let certificates = read_certificates("sslcert", certificate_file)?;
        let Some(key_file) = &self.key_file else {
            return Err(cannot_use("sslcert", certificate_file, "it has no key; name one with sslkey"));
        };
        let key = PrivateKeyDer::from_pem_file(key_file).map_err(|error| {
            let why = format!("{error}. It must be in PEM form, and not encrypted: openssl pkey -in OLD -out NEW");
            cannot_use("sslkey", key_file, why)
        })?;
        let key = provider.key_provider.load_private_key(key).map_err(|error| cannot_use("sslkey", key_file, error))?;
        // The usual way to pair the two would refuse a certificate of X.509 version 1, which the server takes.
        Ok(CertifiedKey::new(certificates, key).into())
    }
}

/// The file that a parameter names, or else the user's own that libpq would use, if that exists.
fn file(parameters: &Parameters, name: &str, default_name: &str) -> Option<PathBuf> {
    if let Some(path) = parameters.path(name) {
        return Some(path);
    }
    let default = user_files::certificates()?.join(default_name);
    default.exists().then_some(default)
}

/// To ignore a list would be to accept a certificate that the user has been told not to trust.
fn refuse_revocation_lists(parameters: &Parameters) -> Result<()> {
    for (name, list) in
        [("sslcrl", file(parameters, "sslcrl", "root.crl")), ("sslcrldir", parameters.path("sslcrldir"))]
    {
        if let Some(list) = list {
            let why = format!("is not supported, so {} cannot be checked; do without it", list.display());
            return Err(parameters.refuse(name, &why));
        }
    }
    Ok(())
}

fn versions(parameters: &Parameters) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let oldest = parameters.choice("ssl_min_protocol_version", &VERSIONS)?.unwrap_or("TLSv1.2");
    let newest = parameters.choice("ssl_max_protocol_version", &VERSIONS)?.unwrap_or("TLSv1.3");
    let mut versions = Vec::new();
    for (name, version) in [("TLSv1.3", &TLS13), ("TLSv1.2", &TLS12)] {
        // The names sort in the order of the versions.
        if (oldest..=newest).contains(&name) {
            versions.push(version);
        }
    }
    if versions.is_empty() {
        let why = "must be TLSv1.2 or TLSv1.3, and no lower than ssl_min_protocol_version";
        return Err(parameters.refuse("ssl_max_protocol_version", why));
    }
    Ok(versions)
}

fn read_certificates(parameter: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates =
        CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<std::result::Result<Vec<_>, _>>);
    let certificates = certificates.map_err(|error| cannot_use(parameter, file, error))?;
    if certificates.is_empty() {
        return Err(cannot_use(parameter, file, "it holds no certificate in PEM form"));
    }
    Ok(certificates)
}

fn cannot_use(parameter: &str, file: &Path, why: impl Display) -> Error {
    Error::validation(format!("cannot use {parameter} {}: {why}", file.display()))
}
