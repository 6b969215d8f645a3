//! Sets up HTTPS, from certificate files or by ACME.

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::web::Data;
use anyhow::ensure;
use tokio::task::JoinSet;

use super::acme::{Acme, Challenges};
use super::certificate::{Certificate, Current};
use super::listeners;
use super::settings::Settings;
use crate::app::App;
use crate::domain::installation::site::Site;
use crate::domain::time::MINUTE;
use crate::http::connections::Connections;
use crate::net::client::Network;

/// Adds what keeps the certificate fresh to `chores`. `None` if the server has no HTTPS of its own.
pub fn start(
    settings: &Settings,
    (app, site): (&Data<App>, &Data<Site>),
    network: &Network,
    connections: &Arc<Connections>,
    chores: &mut JoinSet<()>,
) -> anyhow::Result<Option<(TcpListener, rustls::ServerConfig)>> {
    let (current, challenges, app) =
        (Arc::<Current>::default(), Arc::<Challenges>::default(), app.clone().into_inner());
    if let Some(files) = settings.https.files() {
        ensure!(site.is_https(), "with certificate files, set STEEL_DOMAIN or an https:// STEEL_PUBLIC_URL");
        current.set(&app, &Certificate::read(&files)?);
        chores.spawn_local(current.clone().follow_files(app, files));
    } else if let Some(domain) = settings.address.domain.clone() {
        let client = reqwest::Client::builder()
            .tls_backend_preconfigured(network.tls.clone())
            .no_proxy()
            .user_agent("steel")
            .timeout(MINUTE);
        let client = network.proxy.iter().fold(client, |client, proxy| client.proxy(proxy.direct())).build()?;
        let directory = settings.https.acme_directory.to_string();
        chores.spawn_local(
            Acme { app, domain, directory, client, challenges: challenges.clone(), current: current.clone() }.run(),
        );
    } else {
        return Ok(None);
    }
    let redirect = listeners::redirect(
        site.clone(),
        challenges,
        connections.clone(),
        listeners::bind(&settings.https.http_listen, "STEEL_HTTP_LISTEN")?,
    )?;
    chores.spawn_local(async { redirect.await.unwrap_or_default() });
    Ok(Some((listeners::bind(&settings.https.https_listen, "STEEL_HTTPS_LISTEN")?, current.server_config()?)))
}
