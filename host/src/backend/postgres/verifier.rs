//! Checks as much of the server's certificate as `sslmode` asks for.
//!
//! rustls holds certificates to the rules of the web, and does the checking wherever it can. PostgreSQL's manual makes
//! certificates that break those rules, and libpq accepts them. If the user has named whom to trust, so do we.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::certificate::{Certificate, Chain};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verify {
    Nothing,
    Chain,
    ChainAndName,
}

/// The certificates that are trusted.
pub enum Roots {
    System(Vec<CertificateDer<'static>>),
    /// Those in the user's `sslrootcert`.
    Own(Vec<CertificateDer<'static>>),
}

#[derive(Debug)]
pub struct Verifier {
    verify: Verify,
    roots: RootCertStore,
    /// Empty if it is the system's authorities that are trusted.
    own_roots: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(verify: Verify, trusted: Roots, algorithms: WebPkiSupportedAlgorithms) -> Self {
        let (all, own_roots) = match trusted {
            Roots::System(all) => (all, Vec::new()),
            Roots::Own(all) => (all.clone(), all),
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(all);
        Self { verify, roots, own_roots, algorithms }
    }

    /// Gives `None` where the rules of libpq are not to be applied.
    fn chain_for_libpq_rules(&self, certificate: &CertificateDer, issuers: &[CertificateDer]) -> Option<Chain> {
        if self.own_roots.is_empty() {
            return None;
        }
        Chain::parse(certificate, issuers, &self.own_roots)
    }

    fn verify_chain(
        &self,
        certificate: &CertificateDer,
        issuers: &[CertificateDer],
        now: UnixTime,
    ) -> Result<(), Error> {
        let outcome = ParsedCertificate::try_from(certificate).and_then(|parsed| {
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, issuers, now, self.algorithms.all)
        });
        let Err(error) = outcome else { return Ok(()) };
        // This is how rustls reports a certificate of version 1, and one that is marked as an authority's.
        let breaks_web_rules = matches!(error, Error::InvalidCertificate(CertificateError::Other(_)));
        match self.chain_for_libpq_rules(certificate, issuers) {
            Some(chain) if breaks_web_rules => Ok(chain.verify(now, self.algorithms.all)?),
            _ => Err(error),
        }
    }

    fn verify_name(
        &self,
        certificate: &CertificateDer,
        issuers: &[CertificateDer],
        name: &ServerName,
    ) -> Result<(), Error> {
        let outcome = ParsedCertificate::try_from(certificate).and_then(|parsed| verify_server_name(&parsed, name));
        let Err(error) = outcome else { return Ok(()) };
        match self.chain_for_libpq_rules(certificate, issuers) {
            Some(chain) => Ok(chain.server.verify_name(name)?),
            None => Err(error),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        issuers: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.verify != Verify::Nothing {
            self.verify_chain(certificate, issuers, now)?;
        }
        if self.verify == Verify::ChainAndName {
            self.verify_name(certificate, issuers, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(certificate).is_ok() {
            return crypto::verify_tls12_signature(message, certificate, signed, &self.algorithms);
        }
        let certificate = Certificate::parse(certificate)?;
        let of_scheme = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = of_scheme.flat_map(|(_, algorithms)| algorithms.iter());
        if !algorithms.any(|algorithm| certificate.has_signed(message, signed.signature(), *algorithm)) {
            return Err(CertificateError::BadSignature.into());
        }
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(certificate).is_ok() {
            return crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms);
        }
        let key = Certificate::parse(certificate)?.public_key()?;
        crypto::verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// What the user can change to get past an error of TLS.
pub fn advice(error: &Error) -> Option<&'static str> {
    use CertificateError as Fault;
    Some(match error {
        Error::InvalidCertificate(Fault::UnknownIssuer) => {
            "set sslrootcert to the certificate of the authority that signed the server's, or to the server's own if \
             that is self-signed"
        }
        Error::InvalidCertificate(Fault::NotValidForName | Fault::NotValidForNameContext { .. }) => {
            "connect by a name that the certificate has, or use sslmode=verify-ca"
        }
        Error::InvalidCertificate(Fault::Expired | Fault::ExpiredContext { .. }) => "renew the certificate",
        Error::InvalidCertificate(Fault::Other(_)) => {
            "if the certificate is old or self-made, set sslrootcert to the certificate that signed it"
        }
        Error::InvalidCertificate(_) | Error::AlertReceived(rustls::AlertDescription::HandshakeFailure) => {
            "the server needs TLS 1.2 or later, and a current certificate that is signed with SHA-256 or better and has \
             an RSA key of 2048 bits or more, or a P-256, P-384 or Ed25519 key"
        }
        _ => return None,
    })
}
