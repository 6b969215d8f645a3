//! Where people reach this installation, and the links that follow from that.

use url::Url;

use super::page_url::ToUrl;
use super::urls;
use crate::domain::secret::Secret;

pub struct Site {
    /// Scheme, host and port, if the operator gave them.
    public_origin: Option<String>,
    listen_origin: String,
    base: String,
    /// The length of the server's retry schedule, for pages to say "3 of 6".
    pub retry_waits: usize,
    pub egress_ips: Vec<String>,
    pub trusted_proxies: Vec<ipnetwork::IpNetwork>,
    pub metrics_token: Option<Secret>,
}

impl Site {
    pub fn new(public_url: Option<Url>, listen: &str) -> Self {
        // A browser cannot open the address that means "every interface".
        let listen = listen.trim().replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:");
        Self {
            base: public_url.as_ref().map_or("", |url| url.path().trim_end_matches('/')).to_owned(),
            public_origin: public_url.map(|url| url.origin().ascii_serialization()),
            listen_origin: format!("http://{listen}"),
            retry_waits: 0,
            egress_ips: Vec::new(),
            trusted_proxies: Vec::new(),
            metrics_token: None,
        }
    }

    /// The path that every link starts with: empty, or like `/steel`.
    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn is_https(&self) -> bool {
        self.public_origin.as_ref().is_some_and(|origin| origin.starts_with("https:"))
    }

    /// With no public URL, the `Host` that a caller used is the best guess for a link shown to that same caller.
    pub fn origin(&self, host: Option<&str>) -> String {
        if let Some(origin) = &self.public_origin {
            return origin.clone();
        }
        match host {
            Some(host) => format!("http://{host}"),
            None => self.listen_origin.clone(),
        }
    }

    /// The path at which callers reach something that is not a page, such as the API.
    pub fn path(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    /// The full address of something that is not a page.
    pub fn url(&self, host: Option<&str>, path: &str) -> String {
        self.origin(host) + &self.path(path)
    }

    /// The full address of a page.
    pub fn link(&self, host: Option<&str>, page: impl ToUrl) -> String {
        self.url(host, page.url().without_prefix())
    }

    pub fn setup_link(&self, secret: &Secret) -> String {
        self.link(None, urls::SETUP.url().with_token(secret))
    }

    pub fn demo_link(&self, secret: &Secret) -> String {
        self.link(None, urls::DEMO.url().with_token(secret))
    }

    pub fn invitation_link(&self, host: Option<&str>, secret: &Secret) -> String {
        self.link(host, urls::INVITATION.url().with_token(secret))
    }

    pub fn reset_link(&self, host: Option<&str>, secret: &Secret) -> String {
        self.link(host, urls::RESET_PASSWORD.url().with_token(secret))
    }
}
