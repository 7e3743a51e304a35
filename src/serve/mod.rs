//! `serve`: the library call behind a local proxy, with a management API and one page.

mod access;
mod api;
mod body;
mod compress;
mod connection;
mod conversations;
mod credential;
mod page;
mod proxy;
mod relay;
mod reply;
mod request;
mod rewrite;
mod route;
mod sender;
mod service;
mod thinking;
mod traffic;
mod upstream;
mod usage;
mod via;

pub use access::{Access, Token};
pub use service::Provider;
pub use traffic::Traffic;
pub use upstream::Upstreams;

use crate::{pipeline::LARGEST_PAYLOAD, session::current::Current, settings::serve::Settings};
use access::Area;
use anyhow::{Context, Result};
use body::{Body, Paced};
use conversations::Conversations;
use hyper::{Request, Response, body::Incoming};
use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};
use tokio::{
    net::{TcpListener, TcpSocket},
    runtime::Runtime,
    sync::mpsc::{UnboundedReceiver, unbounded_channel},
};

/// What a main thread has, so that the engines go as deep here as in the filter.
const STACK_BYTES: usize = 8 << 20;
/// Compression runs on few threads, so that memory stays flat, and on two at least, so that one long request does
/// not hold up all others.
const FEWEST_WORKERS: usize = 2;
const MOST_WORKERS: usize = 8;
/// A worker outlasts the pauses in a conversation.
const WORKER_IDLE_TIME: Duration = Duration::from_secs(3600);
/// How long a compression that is still running may delay the exit.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);
/// Connections that wait to be accepted.
const BACKLOG: u32 = 1024;

pub struct Config {
    pub address: SocketAddr,
    pub access: Access,
    pub upstreams: Upstreams,
    pub settings: Settings,
    pub current: Current,
    /// `OMNICOMPRESS_MODE=off`, which no header overrides.
    pub is_bypassed: bool,
}

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    state: Arc<State>,
    runtime: Runtime,
}

/// What all requests share.
struct State {
    access: Access,
    upstreams: Upstreams,
    current: Current,
    is_bypassed: bool,
    /// The provider accepts these only as the client wrote them.
    left_alone: Conversations,
    lost_thinking: thinking::Told,
    traffic: Arc<Traffic>,
    max_body: usize,
    client_timeout: Duration,
}

impl Server {
    pub fn bind(config: Config) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // One thread moves bytes, and the workers compress beside it.
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(cores.clamp(FEWEST_WORKERS, MOST_WORKERS))
            .thread_keep_alive(WORKER_IDLE_TIME)
            .thread_stack_size(STACK_BYTES)
            .build()?;
        let listener = runtime
            .block_on(async { listen(config.address) })
            .with_context(|| {
                format!(
                    "cannot listen on {}; --listen takes another address",
                    config.address
                )
            })?;
        let address = listener.local_addr()?;
        config.upstreams.check_none_is(address)?;
        let max_body_mb = config.settings.max_body_mb.clamp(1, LARGEST_PAYLOAD >> 20);
        let timeout_seconds = config.settings.client_timeout_seconds.max(1);
        let state = State {
            access: config.access,
            upstreams: config.upstreams,
            current: config.current,
            is_bypassed: config.is_bypassed,
            left_alone: Conversations::default(),
            lost_thinking: thinking::Told::default(),
            traffic: Arc::default(),
            max_body: max_body_mb << 20,
            client_timeout: Duration::from_secs(timeout_seconds.into()),
        };
        Ok(Self {
            listener,
            address,
            state: state.into(),
            runtime,
        })
    }

    /// Where this machine reaches the server.
    pub fn address(&self) -> SocketAddr {
        match self.address {
            SocketAddr::V4(own) if own.ip().is_unspecified() => {
                (Ipv4Addr::LOCALHOST, own.port()).into()
            }
            SocketAddr::V6(own) if own.ip().is_unspecified() => {
                (Ipv6Addr::LOCALHOST, own.port()).into()
            }
            own => own,
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The page's address, with the token.
    pub fn link(&self) -> String {
        format!("http://{}{}", self.address(), self.state.access.page_path())
    }

    /// The URL under which a request's path and headers choose its upstream.
    pub fn root_url(&self) -> String {
        let prefix = self.state.access.proxy_prefix();
        format!("http://{}{prefix}", self.address())
    }

    /// What the provider's SDK is to be given.
    pub fn base_url(&self, provider: Provider) -> String {
        let via = via::prefix(self.upstreams(), provider);
        format!("{}{via}{}", self.root_url(), provider.base_path())
    }

    pub fn upstreams(&self) -> &Upstreams {
        &self.state.upstreams
    }

    pub fn traffic(&self) -> Arc<Traffic> {
        self.state.traffic.clone()
    }

    /// A message for each request to stop that the process gets from now on.
    pub fn interrupts(&self) -> Result<UnboundedReceiver<()>> {
        let _context = self.runtime.enter();
        let (sender, receiver) = unbounded_channel();
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [
                signal(SignalKind::interrupt())?,
                signal(SignalKind::terminate())?,
            ]
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c()?];
        for mut signal in signals {
            let sender = sender.clone();
            tokio::spawn(async move {
                while signal.recv().await.is_some() {
                    if sender.send(()).is_err() {
                        break;
                    }
                }
            });
        }
        Ok(receiver)
    }

    /// Serves until `stop` has a message. Open streams then finish, unless a second one comes or `grace` runs out.
    pub fn run(self, stop: UnboundedReceiver<()>, grace: Option<Duration>) {
        self.runtime
            .block_on(connection::accept(self.listener, self.state, stop, grace));
        self.runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()?
    } else {
        TcpSocket::new_v6()?
    };
    // On Windows the same option would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

async fn answer(state: Arc<State>, request: Request<Incoming>) -> Response<Body> {
    let (mut head, body) = request.into_parts();
    let body = Paced::new(body, state.client_timeout);
    let answered = match state.access.admit(&mut head) {
        Ok(Area::Proxy) => {
            via::take(&state.upstreams, &mut head);
            if head.uri.path() == compress::PATH {
                state.traffic.count_conversation();
                return compress::answer(state, head, body).await;
            }
            Ok(proxy::forward(state, head, body).await)
        }
        Ok(Area::Api) => api::answer(state, head, body).await,
        Ok(Area::Page) => page::answer(&head),
        Err(refusal) => Err(refusal),
    };
    answered.unwrap_or_else(Response::from)
}
