//! The connections to an upstream: TCP, TLS, and a tunnel through the user's own proxy.

use super::{access::is_loopback, body::Body};
use anyhow::{Context, Result};
use hyper::{Request, Uri};
use hyper_rustls::{HttpsConnectorBuilder, builderstates::WantsProtocols2};
use hyper_util::{
    client::{
        legacy::{
            Client, ResponseFuture,
            connect::{Connect, HttpConnector, proxy::Tunnel},
        },
        proxy::matcher::{Intercept, Matcher},
    },
    rt::{TokioExecutor, TokioTimer},
};
use std::time::Duration;

/// Without it, a host that drops packets would hold a request for as long as the system tries.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Shorter than providers keep an idle connection, so that few requests meet one that is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);
/// Probes keep a connection alive through routers while a model thinks in silence.
const KEEPALIVE: Duration = Duration::from_secs(60);
/// Bounds the sockets that stay open after a burst of requests.
const MOST_IDLE_CONNECTIONS: usize = 32;

pub type Sender = Box<dyn Fn(Request<Body>) -> ResponseFuture + Send + Sync>;

/// What `HTTPS_PROXY` and `NO_PROXY` say. No proxy could reach this machine's loopback.
pub fn proxy_for(url: &Uri) -> Option<Intercept> {
    if url.host().is_some_and(is_loopback) {
        return None;
    }
    Matcher::from_env().intercept(url)
}

pub fn connect(url: &Uri, proxy: Option<Intercept>) -> Result<Sender> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    tcp.set_keepalive(Some(KEEPALIVE));
    if url.scheme_str() == Some("http") {
        return Ok(sender(tcp));
    }
    let Some(proxy) = proxy else {
        return Ok(sender(tls()?.wrap_connector(tcp)));
    };
    let mut tunnel = Tunnel::new(proxy.uri().clone(), tls()?.wrap_connector(tcp));
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    Ok(sender(tls()?.wrap_connector(tunnel)))
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds with a C compiler alone"
)]
fn tls() -> Result<HttpsConnectorBuilder<WantsProtocols2>> {
    let roots = HttpsConnectorBuilder::new()
        .with_provider_and_native_roots(rustls::crypto::ring::default_provider());
    Ok(roots
        .context("cannot read the system's certificates; SSL_CERT_FILE names others")?
        .https_or_http()
        .enable_http1())
}

fn sender(connector: impl Connect + Clone + Send + Sync + 'static) -> Sender {
    let client = Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIMEOUT)
        .pool_max_idle_per_host(MOST_IDLE_CONNECTIONS)
        .http1_preserve_header_case(true)
        .build(connector);
    Box::new(move |request| client.request(request))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_companys_proxy_is_asked_for_a_tunnel_and_sees_no_key() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let asked = std::thread::spawn(move || {
            let lines =
                std::io::BufRead::lines(std::io::BufReader::new(listener.accept().unwrap().0));
            lines
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
        });
        let url: Uri = format!("https://{address}").parse().unwrap();
        let proxy = Matcher::builder()
            .https(format!("http://dev:pass@{address}"))
            .build_lossy()
            .intercept(&url);
        let request = Request::post(&url)
            .header("x-api-key", "secret")
            .body(Body::default())
            .unwrap();
        assert!(connect(&url, proxy).unwrap()(request).await.is_err());
        let asked = asked.join().unwrap();
        assert!(
            asked.starts_with(&format!("CONNECT {address} "))
                && asked.contains("Basic ZGV2OnBhc3M="),
            "{asked}"
        );
        assert!(!asked.contains("secret"));
    }
}
