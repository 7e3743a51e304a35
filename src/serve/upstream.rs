//! Where requests go. That is settled at the start, and no request has a say in it.

use super::{access::is_loopback, body::Body, reply::Refusal, route::Provider};
use anyhow::{Context, Result, anyhow, bail, ensure};
use hyper::{Request, Response, StatusCode, Uri, body::Incoming, http::request::Parts};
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
use std::{fmt, net::SocketAddr, sync::OnceLock, time::Duration};

/// Without it, a host that drops packets would hold a request for as long as the system tries.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Shorter than providers keep an idle connection, so that few requests meet one that is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);
/// Probes keep a connection alive through routers while a model thinks in silence.
const KEEPALIVE: Duration = Duration::from_secs(60);
/// Bounds the sockets that stay open after a burst of requests.
const MOST_IDLE_CONNECTIONS: usize = 32;

type Sender = Box<dyn Fn(Request<Body>) -> ResponseFuture + Send + Sync>;

/// One for each provider, in the order of `Provider::ALL`.
pub struct Upstreams(Vec<Upstream>);

pub struct Upstream {
    url: Uri,
    /// The start of a request's path that the URL stands for.
    replaces: &'static str,
    pub is_default: bool,
    /// Made on first use, since it reads the system's certificates.
    sender: OnceLock<Result<Sender>>,
}

impl Upstreams {
    /// From flags, each `URL` or `PROVIDER=URL`; failing those, from `configured`; failing that, the provider's own.
    pub fn choose(
        flags: &[String],
        configured: impl Fn(Provider) -> Option<String>,
    ) -> Result<Self> {
        let mut named = [None; Provider::ALL.len()];
        let mut for_all = None;
        for flag in flags {
            match flag.split_once('=') {
                Some((name, url)) if !name.contains('/') => {
                    let provider = Provider::ALL
                        .into_iter()
                        .find(|known| known.name().eq_ignore_ascii_case(name))
                        .context("--upstream: the providers are anthropic, openai and gemini")?;
                    named[provider as usize] = Some(url);
                }
                _ => for_all = Some(flag),
            }
        }
        let mut upstreams = Vec::new();
        for provider in Provider::ALL {
            let upstream = if let Some(base) = named[provider as usize] {
                Upstream::at(base, provider.base_path())
            } else if let Some(root) = for_all {
                Upstream::at(root, "")
            } else if let Some(base) = configured(provider) {
                Upstream::at(&base, provider.base_path())
            } else {
                Upstream::default_for(provider)
            };
            upstreams
                .push(upstream.with_context(|| format!("the upstream for {}", provider.name()))?);
        }
        Ok(Self(upstreams))
    }

    pub fn of(&self, provider: Provider) -> &Upstream {
        &self.0[provider as usize]
    }

    /// A request that could be anyone's does not go to OpenAI on a guess, for it may carry another's key.
    pub fn for_request(&self, head: &Parts) -> Result<&Upstream, Refusal> {
        if let Some(provider) = Provider::of(head) {
            return Ok(self.of(provider));
        }
        let openai = self.of(Provider::OpenAi);
        if openai.is_default && !head.uri.path().starts_with("/v1/") {
            return Err(Refusal::not_found("this path belongs to no known provider"));
        }
        log::debug!("nothing marks the request's provider, so it goes to the OpenAI upstream");
        Ok(openai)
    }

    pub fn check_none_is(&self, own: SocketAddr) -> Result<()> {
        let is_own = |url: &Uri| {
            let host = url.host().unwrap_or_default();
            url.port_u16() == Some(own.port())
                && (is_loopback(host) || host.trim_matches(['[', ']']).parse() == Ok(own.ip()))
        };
        match self.0.iter().find(|upstream| is_own(&upstream.url)) {
            Some(upstream) => bail!("the upstream {upstream} is this proxy itself"),
            None => Ok(()),
        }
    }
}

impl Upstream {
    /// The errors do not repeat the URL, which may hold a secret.
    fn at(url: &str, replaces: &'static str) -> Result<Self> {
        let url: Uri = url.trim().parse().context("it is no URL")?;
        ensure!(
            matches!(url.scheme_str(), Some("http" | "https")),
            "it must begin with http:// or https://"
        );
        let has_user = url
            .authority()
            .is_some_and(|authority| authority.as_str().contains('@'));
        ensure!(
            !has_user && url.query().is_none(),
            "it may hold no user, password or query"
        );
        ensure!(
            url.host().is_some_and(|host| !host.is_empty()),
            "it names no host"
        );
        let replaces = if url.path() == "/" { "" } else { replaces };
        Ok(Self {
            url,
            replaces,
            is_default: false,
            sender: OnceLock::new(),
        })
    }

    fn default_for(provider: Provider) -> Result<Self> {
        Ok(Self {
            is_default: true,
            ..Self::at(provider.own_url(), provider.base_path())?
        })
    }

    fn url_for(&self, request: &Uri) -> String {
        let base = self.to_string();
        let target = request
            .path_and_query()
            .map_or("/", |target| target.as_str());
        // `/v1` at the end of the URL and at the start of the request is said once.
        let version = match base.rfind("/v") {
            Some(at) if self.url.path() != "/" => &base[at..],
            _ => "",
        };
        for start in [self.replaces, version] {
            if !start.is_empty()
                && let Some(rest) = target.strip_prefix(start)
                && rest.starts_with('/')
            {
                return format!("{base}{rest}");
            }
        }
        format!("{base}{target}")
    }

    /// Waits as long as the client does: a model may think for many minutes.
    pub async fn send(&self, mut head: Parts, body: Body) -> Result<Response<Incoming>, Refusal> {
        head.uri = self
            .url_for(&head.uri)
            .parse()
            .map_err(Refusal::bad_request)?;
        let sender = self
            .sender
            .get_or_init(|| self.connect(self.proxy()))
            .as_ref()
            .map_err(|error| self.failure(anyhow!("{error:#}")))?;
        sender(Request::from_parts(head, body))
            .await
            .map_err(|error| self.failure(error))
    }

    pub fn failure(&self, cause: impl Into<anyhow::Error>) -> Refusal {
        Refusal::new(
            StatusCode::BAD_GATEWAY,
            format!("no answer from {self}: {:#}", cause.into()),
        )
    }

    /// What `HTTPS_PROXY` and `NO_PROXY` say. No proxy could reach this machine's loopback.
    fn proxy(&self) -> Option<Intercept> {
        if self.url.host().is_some_and(is_loopback) {
            return None;
        }
        Matcher::from_env().intercept(&self.url)
    }

    fn connect(&self, proxy: Option<Intercept>) -> Result<Sender> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        tcp.set_keepalive(Some(KEEPALIVE));
        if self.url.scheme_str() == Some("http") {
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
}

impl fmt::Display for Upstream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.url.to_string().trim_end_matches('/'))
    }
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

    fn url(flags: &[&str], target: &str, headers: &[(&str, &str)]) -> Option<String> {
        let flags: Vec<String> = flags.iter().map(|flag| flag.to_string()).collect();
        let mut request = Request::post(target);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let (head, ()) = request.body(()).unwrap().into_parts();
        let upstreams = Upstreams::choose(&flags, |_| None).unwrap();
        upstreams
            .for_request(&head)
            .ok()
            .map(|upstream| upstream.url_for(&head.uri))
    }

    #[test]
    fn a_key_goes_to_its_own_provider() {
        for (target, headers, host) in [
            ("/v1/messages?beta=true", &[][..], "api.anthropic.com"),
            (
                "/v1/models",
                &[("anthropic-version", "2023-06-01")],
                "api.anthropic.com",
            ),
            (
                "/v1/models",
                &[("authorization", "Bearer sk-ant-x")],
                "api.anthropic.com",
            ),
            (
                "/v1/models",
                &[("x-goog-api-key", "x")],
                "generativelanguage.googleapis.com",
            ),
            (
                "/v1beta/models/m:embedContent?key=x",
                &[],
                "generativelanguage.googleapis.com",
            ),
            (
                "/v1/models",
                &[("authorization", "Bearer x")],
                "api.openai.com",
            ),
            ("/v1/threads/t/messages", &[], "api.openai.com"),
        ] {
            assert_eq!(
                url(&[], target, headers),
                Some(format!("https://{host}{target}"))
            );
        }
        assert_eq!(
            url(&[], "/api/hello", &[("authorization", "Bearer x")]),
            None
        );
    }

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
        let upstream = Upstream::at(&format!("https://{address}"), "").unwrap();
        let proxy = Matcher::builder()
            .https(format!("http://dev:pass@{address}"))
            .build_lossy()
            .intercept(&upstream.url);
        let request = Request::post(&upstream.url)
            .header("x-api-key", "secret")
            .body(Body::default())
            .unwrap();
        assert!(upstream.connect(proxy).unwrap()(request).await.is_err());
        let asked = asked.join().unwrap();
        assert!(
            asked.starts_with(&format!("CONNECT {address} "))
                && asked.contains("Basic ZGV2OnBhc3M="),
            "{asked}"
        );
        assert!(!asked.contains("secret"));
    }

    #[test]
    fn paths_are_joined_as_the_sdk_would() {
        for (flag, target, joined) in [
            ("http://example.com/", "/v1/responses", "/v1/responses"),
            (
                "http://example.com/llm",
                "/v1/responses",
                "/llm/v1/responses",
            ),
            (
                "http://example.com/api/v1/",
                "/v1/messages",
                "/api/v1/messages",
            ),
            (
                "http://example.com/v1",
                "/v1beta/models",
                "/v1/v1beta/models",
            ),
            (
                "openai=http://example.com",
                "/v1/responses",
                "/v1/responses",
            ),
            (
                "openai=http://example.com/paas/v4",
                "/v1/chat/completions",
                "/paas/v4/chat/completions",
            ),
            (
                "anthropic=http://example.com/v1/team/anthropic",
                "/v1/messages",
                "/v1/team/anthropic/v1/messages",
            ),
        ] {
            assert_eq!(
                url(&[flag], target, &[]),
                Some(format!("http://example.com{joined}"))
            );
        }
    }
}
