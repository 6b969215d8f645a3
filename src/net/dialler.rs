//! When a request may open a connection.
//!
//! A request that finds none idle dials, but takes the first that comes free, and its own goes on as
//! a spare. Left at that, a busy endpoint would start a handshake with every request for as long
//! as one handshake takes, and open many times the connections that it needs.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;
use tower::{BoxError, Service, ServiceExt};

/// How long a request waits for spares before it dials anyway.
const SPARE_WAIT: Duration = Duration::from_millis(500);
/// How long a spare may take to connect, since no request's time limit covers it.
const SPARE_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Request {
    has_dialled: Cell<bool>,
    /// Dropped when the request ends, which is how its dial learns that it has become a spare.
    alive: Cell<Option<oneshot::Sender<()>>>,
}

tokio::task_local! {
    static REQUEST: Request;
}

/// Runs `request`, and also returns whether it went out on a connection made for it.
pub async fn watched<T>(request: impl Future<Output = T>) -> (T, bool) {
    let watch = async {
        let result = request.await;
        let has_dialled = REQUEST.with(|request| request.has_dialled.get());
        (result, has_dialled)
    };
    REQUEST.scope(Request::default(), watch).await
}

#[derive(Clone)]
pub struct Dialler<S> {
    connector: S,
    /// Each spare that is still being dialled holds a receiver.
    spares: watch::Sender<()>,
}

impl<S> Dialler<S> {
    pub fn new(connector: S) -> Self {
        Self { connector, spares: watch::Sender::default() }
    }
}

impl<S, Destination: Send + 'static> Service<Destination> for Dialler<S>
where
    S: Service<Destination, Response: Send, Error = BoxError, Future: Send> + Clone + Send + 'static,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<S::Response, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, destination: Destination) -> Self::Future {
        let Self { connector, spares } = self.clone();
        let (alive, mut ended) = oneshot::channel();
        REQUEST.try_with(|request| request.alive.set(Some(alive))).ok();
        Box::pin(async move {
            tokio::select! {
                biased;
                _ = &mut ended => return Err("another connection served the request".into()),
                _ = timeout(SPARE_WAIT, spares.closed()) => {}
            }
            let mut dial = pin!(connector.oneshot(destination));
            tokio::select! {
                connection = &mut dial => {
                    REQUEST.try_with(|request| request.has_dialled.set(true)).ok();
                    connection
                }
                _ = ended => {
                    let _spare = spares.subscribe();
                    timeout(SPARE_TIME, dial).await?
                }
            }
        })
    }
}
