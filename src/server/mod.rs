//! Puts the parts together, runs them, and stops them in order.

pub mod acme;
pub mod certificate;
mod https;
mod listeners;
pub mod settings;
pub mod values;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::web::Data;
use anyhow::Context as _;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::{JoinHandle, JoinSet};

use self::settings::Settings;
use crate::alerts::Alerter;
use crate::app::App;
use crate::app::installation::setup;
use crate::delivery::Context;
use crate::delivery::dispatcher::Dispatcher;
use crate::domain::installation::site::Site;
use crate::domain::limits;
use crate::http::connections::Connections;
use crate::store;
use crate::store::files::folder::Lock;

/// Long enough for an attempt in flight, and for its outcome to be stored.
const STOP_TIME: Duration = limits::LONGEST_ATTEMPT.saturating_add(Duration::from_secs(3));

/// A server that is answering and sending.
pub struct Running {
    pub app: Data<App>,
    pub site: Data<Site>,
    handle: ServerHandle,
    server: JoinHandle<io::Result<()>>,
    dispatcher: Dispatcher,
    /// The tasks that run for as long as the server does. If one ends, so does the process.
    background: JoinSet<()>,
    stop_requests: StopRequests,
    address: SocketAddr,
    _lock: Lock,
}

pub async fn serve(settings: Settings) -> anyhow::Result<()> {
    let running = start(settings).await?;
    if setup::is_needed(&running.app).await? {
        let link = running.site.setup_link(&setup::link(&running.app).await?);
        writeln!(
            io::stdout(),
            "To create the owner's account, open this link. It works once, within 24 hours:\n\n  {link}\n"
        )
        .ok();
    }
    running.until_stopped().await
}

pub async fn start(settings: Settings) -> anyhow::Result<Running> {
    let stop_requests = StopRequests::listen()?;
    // Every endpoint has connections of its own.
    let open_files = rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
    let network = settings.network()?;
    let mailer = settings.mailer()?;
    let folder = settings.storage.folder();
    folder.create()?;
    let lock = folder.lock_for_serving()?;
    let opened = store::open(&folder, Some(&lock))?;
    let listener = listeners::bind(&settings.address.listen, "STEEL_LISTEN")?;
    let address = listener.local_addr()?;

    let policy = settings.retry_policy();
    let mut app = App::new(&opened, folder, settings.storage.min_free_disk.0, network.guard.clone(), mailer.clone());
    app.probe_interval = policy.probe_interval;
    let app = Arc::new(app);
    let site = Data::new(settings.site(address)?);
    let connections = Arc::new(Connections::within(open_files));
    if app.store.read(store::installation::get).await?.is_held {
        tracing::warn!("all sending is on hold since a restore; `steel admin resume` ends that");
    }

    let mut background = JoinSet::new();
    let secure = https::start(&settings, app.clone(), &site, &network, &connections, &mut background)?;
    let context = Arc::new(Context { store: opened.store, keyring: opened.keyring, network, policy });
    let dispatcher = Dispatcher::start(context.clone(), opened.signals)?;
    let alerter = Alerter { context, site: site.clone().into_inner(), mailer, policy: settings.alert_policy() };
    background.spawn_local(alerter.run());
    background.spawn_local(settings.upkeep(app.clone()).run());

    let app = Data::from(app);
    let server = listeners::serve(app.clone(), site.clone(), connections, listener, secure)?;
    let handle = server.handle();
    let server = actix_web::rt::spawn(server);
    Ok(Running { app, site, handle, server, dispatcher, background, stop_requests, address, _lock: lock })
}

impl Running {
    pub async fn until_stopped(mut self) -> anyhow::Result<()> {
        tracing::info!("listening on http://{}", self.address);
        sd_notify::notify(&[sd_notify::NotifyState::Ready]).context("cannot tell systemd that the server is ready")?;
        tokio::select! {
            ended = &mut self.server => anyhow::bail!("the HTTP server ended: {ended:?}"),
            ended = self.background.join_next() => anyhow::bail!("a background task ended: {ended:?}"),
            () = self.stop_requests.next() => {}
        }
        tracing::info!("stopping once the attempts in flight are on record; ask again to stop now");
        let stop = async {
            self.app.end_waits();
            self.background.shutdown().await;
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

/// SIGTERM and Ctrl+C.
struct StopRequests {
    terminate: Signal,
    interrupt: Signal,
}

impl StopRequests {
    fn listen() -> io::Result<Self> {
        Ok(Self { terminate: signal(SignalKind::terminate())?, interrupt: signal(SignalKind::interrupt())? })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}
