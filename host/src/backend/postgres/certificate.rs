//! Checks, by the rules of libpq, the certificates that rustls will not look at: those of X.509 version 1, those that
//! are marked as an authority's, and those that name their host only in the common name.

use std::net::IpAddr;

use rustls::CertificateError;
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::der::oid::{AssociatedOid, ObjectIdentifier};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{TbsCertificate, Version};

/// The most certificates that may stand between the server's and a trusted one.
const MAX_INTERMEDIATES: usize = 6;
/// A certificate is refused if it marks any other extension as critical.
const UNDERSTOOD_EXTENSIONS: [ObjectIdentifier; 4] =
    [BasicConstraints::OID, KeyUsage::OID, ExtendedKeyUsage::OID, SubjectAltName::OID];

type Checked<T> = Result<T, CertificateError>;
type Algorithms = &'static [&'static dyn SignatureVerificationAlgorithm];

/// A server's certificate, and all that might vouch for it.
pub struct Chain {
    pub server: Certificate,
    /// What the server has sent along. These are not trusted.
    intermediates: Vec<Certificate>,
    roots: Vec<Certificate>,
}

impl Chain {
    /// Gives `None` if a certificate cannot be read, or limits the names that an authority may sign for. Such limits
    /// are not checked here, so the verdict of rustls must then stand.
    pub fn parse(server: &CertificateDer, intermediates: &[CertificateDer], roots: &[CertificateDer]) -> Option<Self> {
        let chain = Self {
            server: Certificate::parse(server).ok()?,
            intermediates: intermediates.iter().map(Certificate::parse).collect::<Checked<_>>().ok()?,
            roots: roots.iter().map(Certificate::parse).collect::<Checked<_>>().ok()?,
        };
        let limits_names = chain.intermediates.iter().chain(&chain.roots).any(Certificate::limits_names);
        if limits_names { None } else { Some(chain) }
    }

    /// Follows the signatures from the server's certificate to a trusted one.
    pub fn verify(&self, now: UnixTime, algorithms: Algorithms) -> Checked<()> {
        let mut current = &self.server;
        current.verify_use(now)?;
        if self.roots.contains(current) {
            return Ok(());
        }
        for depth in 0..=MAX_INTERMEDIATES {
            // Version 1 has no mark for an authority, so only the user's trust can make such a certificate one.
            let may_issue = |root: &Certificate| root.fields().version == Version::V1 || root.may_issue(depth);
            if let Some(root) = self.roots.iter().find(|root| may_issue(root) && root.has_issued(current, algorithms)) {
                return root.verify_use(now);
            }
            let mut intermediates = self.intermediates.iter();
            let issuer = intermediates.find(|issuer| issuer.may_issue(depth) && issuer.has_issued(current, algorithms));
            current = issuer.ok_or(CertificateError::UnknownIssuer)?;
            current.verify_use(now)?;
        }
        Err(CertificateError::UnknownIssuer)
    }
}

#[derive(PartialEq)]
pub struct Certificate(x509_cert::Certificate);

impl Certificate {
    pub fn parse(der: &CertificateDer) -> Checked<Self> {
        x509_cert::Certificate::from_der(der).map(Self).map_err(|_| CertificateError::BadEncoding)
    }

    fn fields(&self) -> &TbsCertificate {
        &self.0.tbs_certificate
    }

    fn extensions(&self) -> &[Extension] {
        self.fields().extensions.as_deref().unwrap_or_default()
    }

    fn extension<'a, T: Decode<'a> + AssociatedOid>(&'a self) -> Checked<Option<T>> {
        let found = self.fields().get::<T>().map_err(|_| CertificateError::BadEncoding)?;
        Ok(found.map(|(_is_critical, extension)| extension))
    }

    fn limits_names(&self) -> bool {
        self.extensions().iter().any(|extension| extension.extn_id == NameConstraints::OID)
    }

    pub fn public_key(&self) -> Checked<SubjectPublicKeyInfoDer<'static>> {
        let der = self.fields().subject_public_key_info.to_der().map_err(|_| CertificateError::BadEncoding)?;
        Ok(der.into())
    }

    pub fn has_signed(&self, message: &[u8], signature: &[u8], algorithm: &dyn SignatureVerificationAlgorithm) -> bool {
        let key = &self.fields().subject_public_key_info;
        is_algorithm(&key.algorithm, &algorithm.public_key_alg_id())
            && algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
    }

    fn has_issued(&self, other: &Self, algorithms: Algorithms) -> bool {
        if other.fields().issuer != self.fields().subject {
            return false;
        }
        let Ok(message) = other.fields().to_der() else { return false };
        algorithms.iter().any(|algorithm| {
            is_algorithm(&other.fields().signature, &algorithm.signature_alg_id())
                && self.has_signed(&message, other.0.signature.raw_bytes(), *algorithm)
        })
    }

    /// Whether this is an authority that may have `depth` others between itself and a server.
    fn may_issue(&self, depth: usize) -> bool {
        let Ok(Some(constraints)) = self.extension::<BasicConstraints>() else { return false };
        let Ok(usage) = self.extension::<KeyUsage>() else { return false };
        constraints.ca
            && constraints.path_len_constraint.is_none_or(|most| depth <= usize::from(most))
            && usage.is_none_or(|usage| usage.key_cert_sign())
    }

    /// Checks that the certificate may be used now, and for a server.
    fn verify_use(&self, now: UnixTime) -> Checked<()> {
        let validity = &self.fields().validity;
        if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet);
        }
        if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired);
        }
        let mut critical = self.extensions().iter().filter(|extension| extension.critical);
        if critical.any(|extension| !UNDERSTOOD_EXTENSIONS.contains(&extension.extn_id)) {
            return Err(CertificateError::UnhandledCriticalExtension);
        }
        match self.extension::<ExtendedKeyUsage>()? {
            Some(purposes) if !purposes.0.contains(&ID_KP_SERVER_AUTH) => Err(CertificateError::InvalidPurpose),
            _ => Ok(()),
        }
    }

    /// The common name counts only if there is no alternative name of the host's kind, which is a name or an address.
    pub fn verify_name(&self, expected: &ServerName) -> Checked<()> {
        let mut names = Vec::new();
        let mut addresses = Vec::new();
        for alternative in self.extension::<SubjectAltName>()?.map(|all| all.0).unwrap_or_default() {
            match alternative {
                GeneralName::DnsName(name) => names.push(name.as_str().to_owned()),
                GeneralName::IpAddress(bytes) => addresses.push(address_text(bytes.as_bytes())?),
                _ => {}
            }
        }
        let is_address = matches!(expected, ServerName::IpAddress(_));
        let of_same_kind = if is_address { &addresses } else { &names };
        if of_same_kind.is_empty() {
            names.extend(self.common_name());
        }
        let presented = [names, addresses].concat();
        if presented.iter().any(|name| covers(name, &expected.to_str())) {
            return Ok(());
        }
        Err(CertificateError::NotValidForNameContext { expected: expected.to_owned(), presented })
    }

    fn common_name(&self) -> Option<String> {
        let mut attributes = self.fields().subject.0.iter().flat_map(|part| part.0.iter());
        let name = attributes.find(|attribute| attribute.oid == COMMON_NAME)?;
        String::from_utf8(name.value.value().to_vec()).ok()
    }
}

/// rustls identifies an algorithm by the encoding of its number and its parameters, with no header around the two.
fn is_algorithm(algorithm: &AlgorithmIdentifierOwned, id: &[u8]) -> bool {
    match (algorithm.oid.to_der(), algorithm.parameters.to_der()) {
        (Ok(number), Ok(parameters)) => [number, parameters].concat() == id,
        _ => false,
    }
}

fn address_text(bytes: &[u8]) -> Checked<String> {
    let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
    let v6 = <[u8; 16]>::try_from(bytes).map(IpAddr::from);
    v4.or(v6).map(|address| address.to_string()).map_err(|_| CertificateError::BadEncoding)
}

/// In a certificate's name, a leading `*.` stands for exactly one label.
fn covers(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_label, host_domain))) => domain.eq_ignore_ascii_case(host_domain),
        _ => name.eq_ignore_ascii_case(host),
    }
}
