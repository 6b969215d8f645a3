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

/// Adds the tasks that keep the certificate fresh to `background`. `None` if the server has no HTTPS of its own.
pub fn start(
    settings: &Settings,
    app: Arc<App>,
    site: &Data<Site>,
    network: &Network,
    connections: &Arc<Connections>,
    background: &mut JoinSet<()>,
) -> anyhow::Result<Option<(TcpListener, rustls::ServerConfig)>> {
    let current = Arc::<Current>::default();
    let challenges = Arc::<Challenges>::default();
    if let Some(files) = settings.https.files() {
        ensure!(site.is_https(), "with certificate files, set STEEL_DOMAIN or an https:// STEEL_PUBLIC_URL");
        current.set(&app, &Certificate::read(&files)?);
        background.spawn_local(current.clone().follow_files(app, files));
    } else if let Some(domain) = settings.address.domain.clone() {
        let acme = Acme {
            app,
            domain,
            directory: settings.https.acme_directory.to_string(),
            client: acme_client(network)?,
            challenges: challenges.clone(),
            current: current.clone(),
        };
        background.spawn_local(acme.run());
    } else {
        return Ok(None);
    }

    let plain = listeners::bind(&settings.https.http_listen, "STEEL_HTTP_LISTEN")?;
    let redirect = listeners::redirect(site.clone(), challenges, connections.clone(), plain)?;
    background.spawn_local(async { redirect.await.unwrap_or_default() });

    let secure = listeners::bind(&settings.https.https_listen, "STEEL_HTTPS_LISTEN")?;
    Ok(Some((secure, current.server_config()?)))
}

/// It trusts the same authorities and uses the same proxy as deliveries do.
fn acme_client(network: &Network) -> reqwest::Result<reqwest::Client> {
    let mut builder = reqwest::Client::builder()
        .tls_backend_preconfigured(network.tls.clone())
        .no_proxy()
        .user_agent("steel")
        .timeout(MINUTE);
    if let Some(proxy) = &network.proxy {
        builder = builder.proxy(proxy.direct());
    }
    builder.build()
}
