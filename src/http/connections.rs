//! Keeps slow and idle clients from using up the server. When there are too many connections, a new
//! one takes the place of the least useful: first those that never showed a credential, oldest first.

use std::any::Any;
use std::net::Shutdown;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use actix_tls::accept::rustls_0_23::TlsStream;
use actix_web::HttpRequest;
use actix_web::dev::Extensions;
use parking_lot::Mutex;
use socket2::{SockRef, Socket};
use tokio::net::TcpStream;

const MOST: usize = 1_024;
/// Added to the rank of a connection that has shown a credential.
const USEFUL: u64 = 1 << 63;

static CLOCK: AtomicU64 = AtomicU64::new(0);

struct Connection {
    /// A second handle, through which it can be closed from outside.
    socket: Socket,
    rank: AtomicU64,
}

pub struct Connections {
    open: Mutex<Vec<Weak<Connection>>>,
    most: usize,
}

impl Connections {
    /// Each takes two descriptors, and deliveries need theirs.
    pub fn within(open_files: u64) -> Self {
        Self { open: Mutex::default(), most: MOST.min(open_files as usize / 4) }
    }

    pub fn admit(&self, stream: &dyn Any, data: &mut Extensions) {
        let stream = stream
            .downcast_ref::<TcpStream>()
            .or_else(|| Some(stream.downcast_ref::<TlsStream<TcpStream>>()?.get_ref().0));
        let Some(socket) = stream.and_then(|stream| SockRef::from(stream).try_clone().ok()) else { return };
        let connection = Arc::new(Connection { socket, rank: CLOCK.fetch_add(1, Ordering::Relaxed).into() });

        let mut open = self.open.lock();
        if open.len() >= self.most {
            open.retain(|known| known.strong_count() > 0);
        }
        let rank = |at: &usize| open[*at].upgrade().map(|known| known.rank.load(Ordering::Relaxed));
        if open.len() >= self.most
            && let Some(least) = (0..open.len()).min_by_key(rank)
        {
            open.swap_remove(least).upgrade().map(|known| known.socket.shutdown(Shutdown::Both));
        }
        open.push(Arc::downgrade(&connection));
        data.insert(connection);
    }
}

pub fn note_useful(request: &HttpRequest) {
    if let Some(connection) = request.conn_data::<Arc<Connection>>() {
        connection.rank.store(USEFUL + CLOCK.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
    }
}
