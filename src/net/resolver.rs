//! What the HTTP client is told to dial: a target's judged addresses, or the proxy's once the target has passed.

use std::net::{IpAddr, SocketAddr};

use url::Url;

use super::guard::Guard;
use crate::domain::endpoints::address::Target;

/// An `http://` proxy that every request goes through.
#[derive(Clone)]
pub struct Proxy(Url);

impl Proxy {
    pub fn parse(url: &str) -> Option<Self> {
        Url::parse(url).ok().filter(|url| url.scheme() == "http").map(Self)
    }

    /// For requests to where the operator said, which are not judged.
    pub fn direct(&self) -> reqwest::Proxy {
        reqwest::Proxy::all(self.0.clone()).expect("an http:// URL")
    }

    /// Under a name that only our resolver knows, so that no connection is made without asking it.
    pub(super) fn by_way_of_resolver(&self) -> reqwest::Proxy {
        let mut url = self.0.clone();
        url.set_host(Some("egress-proxy.invalid")).expect("a valid name");
        Self(url).direct()
    }

    async fn addresses(&self, guard: &Guard) -> Result<Vec<IpAddr>, String> {
        guard.look_up(self.0.host_str().unwrap_or_default().trim_matches(['[', ']'])).await
    }
}

/// Serves a client that has one target. The target is what it judges, also when it is the proxy that is dialled.
pub(super) struct Resolver {
    pub guard: Guard,
    pub target: Target,
    pub proxy: Option<Proxy>,
}

impl reqwest::dns::Resolve for Resolver {
    fn resolve(&self, _: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let guard = self.guard.clone();
        let Target { url, scheme } = self.target.clone();
        let proxy = self.proxy.clone();
        Box::pin(async move {
            // An address that is written in the URL was judged with the URL.
            let mut addresses = match url.domain() {
                Some(host) => guard.resolve(scheme, host).await?,
                None => Vec::new(),
            };
            if let Some(proxy) = proxy {
                addresses = proxy.addresses(&guard).await?;
            }
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as reqwest::dns::Addrs)
        })
    }
}
