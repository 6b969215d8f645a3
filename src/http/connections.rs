//! Keeps slow and idle clients from using up the server. When there are too many connections, a new
//! one takes the place of the least useful: first those that never showed a credential, oldest first.

use std::any::Any;
use std::net::Shutdown;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use actix_tls::accept::rustls_0_23::TlsStream;
use actix_web::HttpRequest;
use actix_web::dev::Extensions;
use itertools::Itertools;
use parking_lot::Mutex;
use socket2::{SockRef, Socket};
use tokio::net::TcpStream;

const MOST: usize = 1_024;
/// Added to the rank of a connection that has shown a credential.
const USEFUL: u64 = 1 << 63;

/// Counts up, so that what happened later has the higher rank.
static CLOCK: AtomicU64 = AtomicU64::new(0);

struct Connection {
    /// A second handle, through which it can be closed from outside.
    socket: Socket,
    /// The lowest is closed first.
    rank: AtomicU64,
}

pub struct Connections {
    open: Mutex<Vec<Weak<Connection>>>,
    most: usize,
}

impl Connections {
    /// A connection takes two file descriptors, and half of all descriptors are left for deliveries.
    pub fn within(open_files: u64) -> Self {
        Self { open: Mutex::default(), most: MOST.min(open_files as usize / 4) }
    }

    pub fn admit(&self, stream: &dyn Any, data: &mut Extensions) {
        let Some(stream) = tcp_stream(stream) else { return };
        let Ok(socket) = SockRef::from(stream).try_clone() else { return };
        let connection = Arc::new(Connection { socket, rank: CLOCK.fetch_add(1, Ordering::Relaxed).into() });

        let mut open = self.open.lock();
        if open.len() >= self.most {
            open.retain(|known| known.strong_count() > 0);
        }
        if open.len() >= self.most {
            close_least_useful(&mut open);
        }
        open.push(Arc::downgrade(&connection));
        data.insert(connection);
    }
}

fn tcp_stream(stream: &dyn Any) -> Option<&TcpStream> {
    match stream.downcast_ref::<TlsStream<TcpStream>>() {
        Some(tls) => Some(tls.get_ref().0),
        None => stream.downcast_ref(),
    }
}

fn close_least_useful(open: &mut Vec<Weak<Connection>>) {
    let rank = |known: &Weak<Connection>| known.upgrade().map(|connection| connection.rank.load(Ordering::Relaxed));
    let Some(least) = open.iter().position_min_by_key(rank) else { return };
    if let Some(connection) = open.swap_remove(least).upgrade() {
        connection.socket.shutdown(Shutdown::Both).ok();
    }
}

/// Marks the request's connection as one that has shown a credential.
pub fn note_useful(request: &HttpRequest) {
    if let Some(connection) = request.conn_data::<Arc<Connection>>() {
        connection.rank.store(USEFUL + CLOCK.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
    }
}
