//! Accepts connections, drops those that stop reading, and lets open ones finish at shutdown.

use super::State;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::{
    convert::Infallible,
    io,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpListener, TcpStream},
    sync::{mpsc::UnboundedReceiver, watch},
    time::{Sleep, sleep},
};

/// What a connection keeps while it streams, and the most that a request's head may have.
const BUFFER_BYTES: usize = 64 << 10;
/// After a failed accept. Most likely there is no file descriptor left, which passes.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub async fn accept(
    listener: TcpListener,
    state: Arc<State>,
    mut stop: UnboundedReceiver<()>,
    grace: Option<Duration>,
) {
    let closing = watch::Sender::new(());
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => {
                    tokio::spawn(converse(stream, state.clone(), closing.subscribe()));
                }
                Err(error) => {
                    log::debug!("a connection was not accepted: {error}");
                    sleep(ACCEPT_PAUSE).await;
                }
            },
            _ = stop.recv() => break,
        }
    }
    drop(listener);
    closing.send_replace(());
    tokio::select! {
        () = closing.closed() => {}
        Some(()) = stop.recv() => {}
        () = sleep(grace.unwrap_or_default()), if grace.is_some() => {}
    }
}

/// When the client leaves, the future of its request is dropped, and the upstream request with it.
async fn converse(stream: TcpStream, state: Arc<State>, mut closing: watch::Receiver<()>) {
    _ = stream.set_nodelay(true);
    let timeout = state.client_timeout;
    let service = service_fn(|request| {
        let answer = super::answer(state.clone(), request);
        async { Ok::<_, Infallible>(answer.await) }
    });
    let client = Client {
        stream,
        timeout,
        blocked: None,
    };
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(timeout)
            .max_buf_size(BUFFER_BYTES)
            .preserve_header_case(true)
            .auto_date_header(false)
            .serve_connection(TokioIo::new(client), service)
    );
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    _ = connection.await;
}

/// A socket on which a write that makes no progress fails in time.
struct Client {
    stream: TcpStream,
    timeout: Duration,
    blocked: Option<Pin<Box<Sleep>>>,
}

impl AsyncRead for Client {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Client {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(context, bytes);
        if written.is_ready() {
            self.blocked = None;
            return written;
        }
        let timeout = self.timeout;
        let timer = self.blocked.get_or_insert_with(|| Box::pin(sleep(timeout)));
        ready!(timer.as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
