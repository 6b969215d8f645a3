//! Applies the address policy to names. The client resolves through here, so what is dialled is
//! exactly what was judged.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::broadcast;

use crate::domain::endpoints::address::{AddressPolicy, Refusal, Scheme};
use crate::domain::limits;

/// Finds a name's addresses, and may block.
pub type Lookup = Arc<dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync>;
type Answer = Result<Vec<IpAddr>, String>;

/// The system's resolver, which knows the hosts file and the office's own DNS.
pub fn system_lookup() -> Lookup {
    Arc::new(|host| Ok((host, 0).to_socket_addrs()?.map(|address| address.ip()).collect()))
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Unusable {
    #[error("{0}")]
    Unresolved(String),
    #[error("{}", .0.name())]
    Refused(Refusal),
}

#[derive(Clone)]
pub struct Guard {
    pub policy: Arc<AddressPolicy>,
    lookup: Lookup,
    under_way: Arc<Mutex<HashMap<String, broadcast::Sender<Answer>>>>,
}

impl Guard {
    pub fn new(policy: AddressPolicy, lookup: Lookup) -> Self {
        Self { policy: Arc::new(policy), lookup, under_way: Arc::default() }
    }

    /// The whole check, for a URL that is being saved.
    pub async fn check(&self, url: &str) -> Result<(), Refusal> {
        let target = self.policy.check_url(url)?;
        let Some(host) = target.url.domain() else { return Ok(()) };
        match tokio::time::timeout(limits::ATTEMPT_TIME, self.resolve(target.scheme, host)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(Unusable::Refused(refusal))) => Err(refusal),
            Ok(Err(Unusable::Unresolved(_))) | Err(_) => Err(Refusal::DnsFailed),
        }
    }

    /// The host's addresses, if every one of them may be dialled.
    pub async fn resolve(&self, scheme: Scheme, host: &str) -> Result<Vec<IpAddr>, Unusable> {
        let addresses = self.look_up(host).await.map_err(Unusable::Unresolved)?;
        if addresses.is_empty() {
            return Err(Unusable::Unresolved("the name has no address".to_owned()));
        }
        for &address in &addresses {
            self.policy.check_address(scheme, address).map_err(Unusable::Refused)?;
        }
        Ok(addresses)
    }

    pub(super) async fn look_up(&self, host: &str) -> Answer {
        self.join_lookup(host).recv().await.map_err(|lost| lost.to_string()).flatten()
    }

    /// One thread per name, shared by all who ask meanwhile: a name that hangs holds up no other.
    fn join_lookup(&self, host: &str) -> broadcast::Receiver<Answer> {
        let mut under_way = self.under_way.lock();
        if let Some(lookup) = under_way.get(host) {
            return lookup.subscribe();
        }
        let (sender, receiver) = broadcast::channel(1);
        let guard = self.clone();
        let name = host.to_owned();
        let thread = std::thread::Builder::new().name("dns".to_owned()).spawn(move || {
            let answer = (guard.lookup)(&name).map_err(|error| error.to_string());
            if let Some(waiting) = guard.under_way.lock().remove(&name) {
                waiting.send(answer).ok();
            }
        });
        match thread {
            Ok(_) => {
                under_way.insert(host.to_owned(), sender);
            }
            Err(error) => {
                sender.send(Err(error.to_string())).ok();
            }
        }
        receiver
    }
}
