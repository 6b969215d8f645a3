//! Puts the parts together, runs them, and stops them in order.

pub mod settings;

use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use actix_web::HttpServer;
use actix_web::dev::{Server, ServerHandle};
use actix_web::web::{Data, ServiceConfig};
use anyhow::Context as _;
use std::sync::Arc;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::{JoinHandle, JoinSet};

use self::settings::Settings;
use crate::alerts::Alerter;
use crate::app::{App, setup};
use crate::delivery::Context;
use crate::delivery::dispatcher::Dispatcher;
use crate::domain::limits;
use crate::site::Site;
use crate::store::folder::Lock;
use crate::{api, store, web};

/// Long enough for an attempt in flight, and for its outcome to be stored.
const STOP_TIME: Duration = limits::LONGEST_ATTEMPT.saturating_add(Duration::from_secs(3));
/// Longer than clients and proxies keep theirs, so that we are not the side that closes under a request.
const KEEP_ALIVE: Duration = Duration::from_secs(95);

/// A server that is answering and sending.
pub struct Running {
    pub app: Data<App>,
    pub site: Data<Site>,
    handle: ServerHandle,
    server: JoinHandle<std::io::Result<()>>,
    dispatcher: Dispatcher,
    /// What runs in the background for as long as the server does.
    chores: JoinSet<()>,
    stop_requests: StopRequests,
    address: SocketAddr,
    _lock: Lock,
}

pub async fn serve(settings: Settings) -> anyhow::Result<()> {
    let running = start(settings).await?;
    if setup::is_needed(&running.app).await? {
        let link = running.site.setup_link(&setup::link(&running.app).await?);
        println!("To create the owner's account, open this link. It works once, within 24 hours:\n\n  {link}\n");
    }
    running.until_stopped().await
}

pub async fn start(settings: Settings) -> anyhow::Result<Running> {
    let stop_requests = StopRequests::listen()?;
    // Every endpoint has connections of its own.
    rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
    let network = settings.network()?;
    let mailer = settings.mailer()?;
    let folder = settings.storage.folder()?;
    let lock = folder.lock_for_serving()?;
    let store::Opened { store, keyring, signals } = store::open(&folder)?;
    let listener = bind(&settings.address.listen)?;
    let address = listener.local_addr()?;

    let app = Data::new(App::new(store.clone(), keyring.clone(), network.guard.clone(), mailer.clone()));
    let mut site = Site::new(settings.address.public_url.clone(), &address.to_string());
    (site.retry_waits, site.egress_ips) =
        (settings.retry_schedule.len(), settings.egress_ips.clone().unwrap_or_default());
    let site = Data::new(site);
    let context = Arc::new(Context { store, keyring, network, policy: settings.retry_policy() });
    let dispatcher = Dispatcher::start(context.clone(), signals).await?;
    let alerter = Alerter { context, site: site.clone().into_inner(), mailer, policy: settings.alert_policy() };
    let mut chores = JoinSet::new();
    chores.spawn_local(alerter.run());
    let server = open_doors(app.clone(), site.clone(), listener)?;
    let (handle, server) = (server.handle(), actix_web::rt::spawn(server));
    Ok(Running { app, site, handle, server, dispatcher, chores, stop_requests, address, _lock: lock })
}

fn open_doors(app: Data<App>, site: Data<Site>, listener: TcpListener) -> std::io::Result<Server> {
    let doors = move || {
        // A proxy may or may not strip the path of the public URL, so both forms are served.
        let all = |config: &mut ServiceConfig| {
            api::configure(config);
            web::configure(config);
        };
        let app = actix_web::App::new().app_data(app.clone()).app_data(site.clone());
        if site.base().is_empty() { app } else { app.service(actix_web::web::scope(site.base()).configure(all)) }
            .configure(all)
    };
    let server = HttpServer::new(doors).disable_signals().keep_alive(KEEP_ALIVE).shutdown_timeout(STOP_TIME.as_secs());
    Ok(server.listen(listener)?.run())
}

impl Running {
    pub async fn until_stopped(mut self) -> anyhow::Result<()> {
        tracing::info!("listening on http://{}", self.address);
        tokio::select! {
            ended = &mut self.server => anyhow::bail!("the HTTP server ended: {ended:?}"),
            ended = self.chores.join_next() => anyhow::bail!("a background task ended: {ended:?}"),
            () = self.stop_requests.next() => tracing::info!("stopping once the attempts in flight are on record; ask again to stop now"),
        }
        let stop = async {
            self.app.end_waits();
            self.chores.shutdown().await;
            // A request in progress may be waiting for a ping, so the dispatcher outlasts the requests.
            self.handle.stop(true).await;
            tokio::time::timeout(STOP_TIME, self.dispatcher.stop())
                .await
                .context("some outcomes could not be stored; they will be sent again")?;
            self.app.store.close().await;
            tracing::info!("stopped");
            Ok(())
        };
        tokio::select! {
            stopped = stop => stopped,
            () = self.stop_requests.next() => anyhow::bail!("stopped at once; attempts in flight will be made again"),
        }
    }
}

fn bind(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address.trim())
        .with_context(|| format!("cannot listen on {address}; choose another host:port with STEEL_LISTEN"))
}

/// SIGTERM and Ctrl+C.
struct StopRequests([tokio::signal::unix::Signal; 2]);

impl StopRequests {
    fn listen() -> std::io::Result<Self> {
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}
