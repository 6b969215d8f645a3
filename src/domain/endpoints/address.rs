//! Which URLs and addresses may be dialled.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnetwork::IpNetwork;
use url::{Host, Url};

use crate::domain::i18n::Message;
use crate::domain::named_enum;
use crate::msg;

/// What IANA's special-purpose registries mark as not globally reachable, and multicast.
const NOT_PUBLIC: [&str; 20] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    // Everything around 2000::/3, the only global unicast block of IPv6, then the holes in it.
    "::/3",
    "4000::/2",
    "8000::/1",
    "2001::/23",
    "2001:db8::/32",
    "3fff::/20",
];

named_enum! {
    pub enum Refusal {
        InvalidUrl = "invalid_url",
        NotHttps = "not_https",
        CredentialsInUrl = "credentials_in_url",
        PrivateHost = "private_host",
        DnsFailed = "dns_failed",
    }
}

impl Refusal {
    pub fn message(self) -> Message {
        match self {
            Self::InvalidUrl => msg!("url-invalid"),
            Self::NotHttps => msg!("url-not-https"),
            Self::CredentialsInUrl => msg!("url-credentials"),
            Self::PrivateHost => msg!("url-private-host"),
            Self::DnsFailed => msg!("url-dns-failed"),
        }
    }

    /// The operator's setting that would lift the refusal.
    pub fn hint(self) -> Option<Message> {
        match self {
            Self::NotHttps => Some(msg!("url-not-https-hint")),
            Self::PrivateHost => Some(msg!("url-private-host-hint")),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Http,
    Https,
}

/// A URL that passed every check that needs no DNS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub url: Url,
    pub scheme: Scheme,
}

#[derive(Clone, Debug, Default)]
pub struct AddressPolicy {
    pub allowed_networks: Vec<IpNetwork>,
    /// Holds for the allowed networks only.
    pub allow_http: bool,
}

impl AddressPolicy {
    /// An address written in the URL is judged here, since no resolver will see it.
    pub fn check_url(&self, text: &str) -> Result<Target, Refusal> {
        // The URL parser would drop or escape these, and so dial something other than what is shown.
        if text.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\') {
            return Err(Refusal::InvalidUrl);
        }
        let url = Url::parse(text).map_err(|_| Refusal::InvalidUrl)?;
        let scheme = match url.scheme() {
            "https" => Scheme::Https,
            "http" if self.allow_http => Scheme::Http,
            _ => return Err(Refusal::NotHttps),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Refusal::CredentialsInUrl);
        }
        if url.port() == Some(0) {
            return Err(Refusal::InvalidUrl);
        }
        match url.host().ok_or(Refusal::InvalidUrl)? {
            Host::Domain(_) => {}
            Host::Ipv4(address) => self.check_address(scheme, address.into())?,
            Host::Ipv6(address) => self.check_address(scheme, address.into())?,
        }
        Ok(Target { url, scheme })
    }

    pub fn check_address(&self, scheme: Scheme, address: IpAddr) -> Result<(), Refusal> {
        static SPECIAL: LazyLock<[IpNetwork; 20]> =
            LazyLock::new(|| NOT_PUBLIC.map(|network| network.parse().expect("a valid CIDR")));

        let address = unwrap_ipv4(address);
        let within = |networks: &[IpNetwork]| networks.iter().any(|network| network.contains(address));
        if within(&self.allowed_networks) {
            return Ok(());
        }
        if within(&*SPECIAL) {
            return Err(Refusal::PrivateHost);
        }
        match scheme {
            Scheme::Http => Err(Refusal::NotHttps),
            Scheme::Https => Ok(()),
        }
    }
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn unwrap_ipv4(address: IpAddr) -> IpAddr {
    let IpAddr::V6(v6) = address else { return address };
    match v6.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into()
        }
        _ => address,
    }
}
