//! The baseline: the same HTTP server, envelope, signature and HTTP client, with no storage, token
//! or checks. What it has accepted is lost if it stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use actix_web::{App, HttpResponse, HttpServer, web};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::value::RawValue;
use steel_webhooks::delivery::send::sender;
use steel_webhooks::domain::endpoints::signature::Signer;
use steel_webhooks::domain::events::event::{Event, Origin, Payload};
use steel_webhooks::domain::events::event_type::EventType;
use steel_webhooks::domain::id::{EventId, Id};
use steel_webhooks::domain::secret::Secret;
use steel_webhooks::domain::time::Timestamp;
use steel_webhooks::net::tls;
use tokio::sync::{Semaphore, mpsc};

use crate::sink::SECRET;

const QUEUED: usize = 1_024;

#[derive(Deserialize)]
struct Published<'a> {
    #[serde(rename = "type")]
    event_type: &'a str,
    #[serde(borrow)]
    data: &'a RawValue,
}

/// Takes the CA file, the requests in flight for each endpoint, and the endpoints' URLs.
pub fn serve(arguments: &[String]) {
    let [ca_file, window, urls @ ..] = arguments else { panic!("relay CA_FILE WINDOW URL...") };
    let tls = tls::client_config(Some(ca_file.as_ref())).unwrap();
    let sender = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let lane = |url: &String| {
        let (lane, queue) = mpsc::channel(QUEUED);
        let client =
            reqwest::Client::builder().tls_backend_preconfigured(tls.clone()).no_proxy().http1_title_case_headers();
        let client = client.redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never()).build().unwrap();
        sender.spawn(forward(queue, client, url.parse().unwrap(), window.parse().unwrap()));
        lane
    };
    let lanes = web::Data::new(urls.iter().map(lane).collect::<Vec<_>>());
    std::thread::spawn(move || sender.block_on(std::future::pending::<()>()));

    let app = move || {
        App::new()
            .app_data(lanes.clone())
            .app_data(web::PayloadConfig::new(1 << 20))
            .route("/api/v1/events", web::post().to(publish))
    };
    let server = HttpServer::new(app).bind("127.0.0.1:0").unwrap();
    println!("{}", server.addrs()[0]);
    actix_web::rt::System::new().block_on(async { server.run().await }).unwrap();
}

async fn publish(lanes: web::Data<Vec<mpsc::Sender<Payload>>>, body: Bytes) -> HttpResponse {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    let published: Published<'_> = serde_json::from_slice(&body).unwrap();
    let event = Event {
        id: EventId::random(Id::from_key(NEXT.fetch_add(1, Ordering::Relaxed))),
        workspace: Id::from_key(0),
        event_type: EventType::parse(published.event_type).unwrap(),
        origin: Origin::Published,
        created_at: Timestamp::now(),
    };
    let payload = event.payload(published.data.get());
    for lane in lanes.iter() {
        lane.send(payload.clone()).await.unwrap();
    }
    HttpResponse::Accepted().content_type("application/json").body(format!(r#"{{"id":"{}"}}"#, event.id))
}

async fn forward(mut queue: mpsc::Receiver<Payload>, client: reqwest::Client, url: reqwest::Url, window: usize) {
    let signer = Signer::new([(Secret::new(SECRET), None)]);
    let places = Arc::new(Semaphore::new(window));
    while let Some(payload) = queue.recv().await {
        let place = places.clone().acquire_owned().await;
        let mut request = reqwest::Request::new(reqwest::Method::POST, url.clone());
        *request.headers_mut() = sender::headers(&signer, &payload, Timestamp::now());
        *request.body_mut() = Some(payload.body.into());
        let response = client.execute(request);
        tokio::spawn(async move {
            response.await.unwrap();
            drop(place);
        });
    }
}
