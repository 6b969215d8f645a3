//! The listening sockets: plain HTTP, and with a certificate also HTTPS and the port that redirects to it.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::Server;
use actix_web::web::{Data, Path, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, HttpServer};
use anyhow::Context;

use super::STOP_TIME;
use super::acme::Challenges;
use crate::app::App;
use crate::domain::installation::site::Site;
use crate::http::connections::Connections;
use crate::{api, web};

/// Longer than clients and proxies keep theirs, so that we are not the side that closes under a request.
const KEEP_ALIVE: Duration = Duration::from_secs(95);
/// The default is so low that a few hundred silent clients would stop all accepting.
const HANDSHAKES_AT_ONCE: usize = 2_048;

/// `:443` is every address, of IPv6 too where the machine has it.
pub fn bind(address: &str, setting: &str) -> anyhow::Result<TcpListener> {
    let bound = match address.trim().strip_prefix(':') {
        Some(port) => {
            TcpListener::bind(format!("[::]:{port}")).or_else(|_| TcpListener::bind(format!("0.0.0.0:{port}")))
        }
        None => TcpListener::bind(address.trim()),
    };
    bound.with_context(|| format!("cannot listen on {address}; choose another host:port with {setting}"))
}

pub fn serve(
    app: Data<App>,
    site: Data<Site>,
    connections: Arc<Connections>,
    plain: TcpListener,
    secure: Option<(TcpListener, rustls::ServerConfig)>,
) -> std::io::Result<Server> {
    let make_app = move || {
        let all = |config: &mut ServiceConfig| {
            api::configure(config);
            web::configure(config);
        };
        let mut app = actix_web::App::new()
            .app_data(app.clone())
            .app_data(site.clone())
            .app_data(web::DescribeApi(api::openapi::document));
        // A proxy may or may not strip the path of the public URL, so both forms are served.
        if !site.base().is_empty() {
            app = app.service(actix_web::web::scope(site.base()).configure(all));
        }
        app.configure(all)
    };
    let mut server = HttpServer::new(make_app)
        .on_connect(move |stream, data| connections.admit(stream, data))
        .disable_signals()
        .tcp_nodelay(true)
        .keep_alive(KEEP_ALIVE)
        .max_connection_rate(HANDSHAKES_AT_ONCE)
        .shutdown_timeout(STOP_TIME.as_secs())
        .listen(plain)?;
    if let Some((listener, config)) = secure {
        server = server.listen_rustls_0_23(listener, config)?;
    }
    Ok(server.run())
}

/// Answers ACME's challenges, and sends everyone else to the public URL.
pub fn redirect(
    site: Data<Site>,
    challenges: Arc<Challenges>,
    connections: Arc<Connections>,
    listener: TcpListener,
) -> std::io::Result<Server> {
    let answer = async |challenges: Data<Challenges>, token: Path<String>| challenges.lock().get(&*token).cloned();
    let onward = async |site: Data<Site>, request: HttpRequest| {
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let location = format!("{}/{}", site.origin(None), path.trim_start_matches('/'));
        HttpResponse::PermanentRedirect().insert_header(("Location", location)).finish()
    };
    let make_app = move || {
        let app = actix_web::App::new().app_data(site.clone()).app_data(Data::from(challenges.clone()));
        app.route("/.well-known/acme-challenge/{token}", actix_web::web::get().to(answer))
            .default_service(actix_web::web::to(onward))
    };
    let server = HttpServer::new(make_app)
        .on_connect(move |stream, data| connections.admit(stream, data))
        .workers(1)
        .disable_signals()
        .keep_alive(None)
        .listen(listener)?;
    Ok(server.run())
}
