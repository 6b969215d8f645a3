//! A receiver on loopback that works at the level of bytes, so that it sees the letter case of
//! headers and can misbehave in any way.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

use super::certificates::{self, Certificate};
use super::waiting::{be_slow, eventually, in_time};

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers, as they came.
    pub head: String,
    pub body: String,
    /// How many requests its connection carried before it.
    pub earlier_on_connection: usize,
}

impl Request {
    /// The name's letter case must match.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.split("\r\n").find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn id(&self) -> &str {
        self.header("Steel-Webhook-Id").unwrap()
    }

    pub fn signature_by(&self, secret: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap();
        let mac = mac
            .chain_update(self.header("Steel-Webhook-Timestamp").unwrap())
            .chain_update(".")
            .chain_update(&self.body);
        format!("v1={}", const_hex::encode(mac.finalize().into_bytes()))
    }

    /// Whether it is signed by exactly these secrets, in this order.
    pub fn is_signed_by(&self, secrets: &[&str]) -> bool {
        self.header("Steel-Signature").unwrap().split(',').eq(secrets.iter().map(|secret| self.signature_by(secret)))
    }
}

#[derive(Clone)]
pub enum Action {
    /// Writes these bytes, and waits for the next request.
    Write(Vec<u8>),
    After(Duration, Box<Action>),
    /// Writes these bytes once the test sends `true`.
    WriteWhenTold(Vec<u8>, watch::Receiver<bool>),
    /// Writes these bytes, and then the same filler for as long as they are read.
    Endless(Vec<u8>),
    WriteAndClose(Vec<u8>),
    Hang,
}

impl Action {
    pub fn status(status: u16) -> Self {
        Self::reply(status, "", b"")
    }

    /// Each of `headers` ends in CRLF.
    pub fn reply(status: u16, headers: &str, body: &[u8]) -> Self {
        let head = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        Self::Write([head.as_bytes(), body].concat())
    }

    /// A 204 that is held back, and what lets it go.
    pub fn held_success() -> (Self, watch::Sender<bool>) {
        let (release, released) = watch::channel(false);
        (Self::WriteWhenTold(b"HTTP/1.1 204 X\r\n\r\n".to_vec(), released), release)
    }

    pub fn after(self, millis: u64) -> Self {
        Self::After(Duration::from_millis(millis), Box::new(self))
    }
}

/// Stops, with all its connections, when dropped.
pub struct Receiver {
    pub url: String,
    address: SocketAddr,
    open_connections: Arc<AtomicUsize>,
    task: JoinHandle<()>,
}

type Handler = Arc<dyn Fn(Request) -> Action + Send + Sync>;

impl Receiver {
    pub async fn start(
        certificate: Option<Certificate>,
        handler: impl Fn(Request) -> Action + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let scheme = if certificate.is_some() { "https" } else { "http" };
        let tls = certificate.map(|kind| TlsAcceptor::from(certificates::server_config(kind)));
        let handler: Handler = Arc::new(handler);
        let open_connections = Arc::new(AtomicUsize::new(0));
        let open = open_connections.clone();
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let tls = tls.clone();
                let handler = handler.clone();
                open.fetch_add(1, Ordering::SeqCst);
                let open = open.clone();
                connections.spawn(async move {
                    scopeguard::defer! { open.fetch_sub(1, Ordering::SeqCst); }
                    stream.set_nodelay(true)?;
                    match tls {
                        Some(tls) => serve(tls.accept(stream).await?, handler).await,
                        None => serve(stream, handler).await,
                    }
                });
                while connections.try_join_next().is_some() {}
            }
        });
        Self { url: format!("{scheme}://{address}/hook"), address, open_connections, task }
    }

    /// Waits until it has dealt with all that a server which has ended had sent.
    pub async fn until_idle(&self) {
        // Connections are accepted in order, so once this one is closed, none is left unseen.
        let mut marker = TcpStream::connect(self.address).await.unwrap();
        marker.shutdown().await.unwrap();
        in_time(marker.read_to_end(&mut Vec::new())).await.unwrap();
        eventually(async || (self.open_connections.load(Ordering::SeqCst) == 0).then_some(())).await;
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Reads one request or response whose length is declared, and returns its head and body.
pub async fn read_message(stream: &mut (impl AsyncRead + Unpin), buffer: &mut Vec<u8>) -> io::Result<(String, String)> {
    loop {
        if let Some(head_length) = memchr::memmem::find(buffer, b"\r\n\r\n").map(|at| at + 4) {
            let head = str::from_utf8(&buffer[..head_length]).unwrap();
            let declared = head
                .split("\r\n")
                .filter_map(|line| line.split_once(": "))
                .find(|(name, _)| name.eq_ignore_ascii_case("content-length"));
            let length = head_length + declared.map_or(0, |(_, length)| length.parse().unwrap());
            if buffer.len() >= length {
                let message = (head.to_owned(), str::from_utf8(&buffer[head_length..length]).unwrap().to_owned());
                buffer.drain(..length);
                return Ok(message);
            }
            buffer.reserve(length - buffer.len());
        }
        buffer.reserve(4_096);
        if stream.read_buf(buffer).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
}

async fn serve(mut stream: impl AsyncRead + AsyncWrite + Unpin, handler: Handler) -> io::Result<()> {
    let mut buffer = Vec::new();
    for earlier_on_connection in 0.. {
        let (head, body) = read_message(&mut stream, &mut buffer).await?;
        let mut action = handler(Request { head, body, earlier_on_connection });
        while let Action::After(wait, next) = action {
            be_slow(wait).await;
            action = *next;
        }
        match action {
            Action::Write(bytes) => stream.write_all(&bytes).await?,
            Action::WriteWhenTold(bytes, mut released) => {
                released.wait_for(|is_released| *is_released).await.map_err(io::Error::other)?;
                stream.write_all(&bytes).await?;
            }
            Action::WriteAndClose(bytes) => return stream.write_all(&bytes).await,
            Action::Endless(bytes) => {
                stream.write_all(&bytes).await?;
                loop {
                    stream.write_all(&[b'x'; 4_096]).await?;
                }
            }
            Action::Hang | Action::After(..) => return stream.read_to_end(&mut buffer).await.map(drop),
        }
        stream.flush().await?;
    }
    Ok(())
}
