//! Where requests go. That is settled at the start, and no request can name a host.

use super::{
    access::is_loopback,
    body::Body,
    credential::{self, Issuer},
    reply::Refusal,
    route,
    sender::{self, Sender},
    service::{self, Provider, Service},
    via::Via,
};
use crate::settings::serve::Settings;
use anyhow::{Context, Result, anyhow, bail, ensure};
use hyper::{Request, Response, StatusCode, Uri, body::Incoming, http::request::Parts};
use std::{fmt, net::SocketAddr, sync::OnceLock};

/// One for each service, in the order of `Service::ALL`.
pub struct Upstreams(Vec<Upstream>);

pub struct Upstream {
    service: Service,
    url: Uri,
    /// The start of a request's path that the URL stands for.
    replaces: &'static str,
    pub is_default: bool,
    /// It is the base URL that the command had.
    pub is_inherited: bool,
    /// Made on first use, since it reads the system's certificates.
    sender: OnceLock<Result<Sender>>,
}

impl Upstreams {
    /// From flags, each `URL` or `SERVICE=URL`; failing those, from the base URL that a client had; failing
    /// that, from the settings; failing those, the service's own.
    pub fn choose(
        flags: &[String],
        settings: &Settings,
        inherited: impl Fn(Provider) -> Option<String>,
    ) -> Result<Self> {
        let mut named = [None; Service::ALL.len()];
        let mut for_all = None;
        for flag in flags {
            match flag.split_once('=') {
                Some((name, url)) if !name.contains('/') => {
                    named[service_named(name)? as usize] = Some(url);
                }
                _ => for_all = Some(flag),
            }
        }
        let mut upstreams = Vec::new();
        for service in Service::ALL {
            let base_path = service.provider().map_or("", Provider::base_path);
            let at = |base: &str| Upstream::at(service, base, base_path);
            // A gateway that the user named for a provider is not bypassed by that provider's other services.
            let main = service.provider().map_or(service, Provider::service);
            let own_setting = service.setting(settings);
            let flag =
                named[service as usize].or(named[main as usize].filter(|_| own_setting.is_none()));
            // Google's clients do not send these to the base URL for Gemini.
            let heir = service
                .provider()
                .filter(|_| !matches!(service, Service::Vertex | Service::CodeAssist));
            let upstream = if let Some(base) = flag {
                at(base)
            } else if let Some(root) = for_all {
                Upstream::at(service, root, "")
            } else if let Some(base) = heir.and_then(&inherited) {
                at(&base).map(|own| Upstream {
                    is_inherited: true,
                    ..own
                })
            } else if let Some(base) = own_setting.or(main.setting(settings)) {
                at(base)
            } else {
                at(service.own_url()).map(|own| Upstream {
                    is_default: true,
                    ..own
                })
            };
            upstreams
                .push(upstream.with_context(|| format!("the upstream for {}", service.name()))?);
        }
        Ok(Self(upstreams))
    }

    pub fn of(&self, provider: Provider) -> &Upstream {
        &self.0[provider.service() as usize]
    }

    pub fn for_request(&self, head: &Parts) -> Result<&Upstream, Refusal> {
        let via = head.extensions.get::<Via>();
        let upstream = match (via, route::service_of(head)) {
            // Codex has one base URL for both logins, and a flag may name another upstream for this one.
            (Some(Via(Provider::OpenAi)), Some(Service::ChatGpt)) => {
                &self.0[Service::ChatGpt as usize]
            }
            (Some(&Via(provider)), _) => self.of(provider),
            (None, Some(service)) => &self.0[service as usize],
            (None, None) => self.for_unmarked(head)?,
        };
        // The user chose this gateway for whatever key the command sends there.
        let host = upstream.url.host().unwrap_or_default();
        if via.is_some() && upstream.is_inherited && !service::is_providers_host(host) {
            return Ok(upstream);
        }
        for issuer in credential::issuers(head) {
            if !self.is_meant_for(issuer, upstream) {
                return Err(Refusal::bad_request(format_args!(
                    "this request is for the {} upstream but carries a credential for {}, so it was not sent; \
                     if one gateway takes both, give it as the upstream of both",
                    upstream.service.name(),
                    issuer.name
                )));
            }
        }
        Ok(upstream)
    }

    /// A request that could be anyone's does not go to OpenAI on a guess, for it may carry another's key.
    fn for_unmarked(&self, head: &Parts) -> Result<&Upstream, Refusal> {
        let openai = self.of(Provider::OpenAi);
        if openai.is_default && !head.uri.path().starts_with("/v1/") {
            return Err(Refusal::not_found("this path belongs to no known provider"));
        }
        log::debug!("nothing marks the request's provider, so it goes to the OpenAI upstream");
        Ok(openai)
    }

    /// Whether `upstream` is the issuer's own host, or a place to which the issuer's requests go anyway.
    fn is_meant_for(&self, issuer: &Issuer, upstream: &Upstream) -> bool {
        let is_same_place = |other: &Upstream| {
            other.service.provider() == Some(issuer.provider) && other.root() == upstream.root()
        };
        let host = upstream.url.host().unwrap_or_default();
        host.ends_with(issuer.domain) || self.0.iter().any(is_same_place)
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

fn service_named(name: &str) -> Result<Service> {
    let found = Service::ALL
        .into_iter()
        .find(|known| known.name().eq_ignore_ascii_case(name));
    found.with_context(|| {
        let names = Service::ALL.map(Service::name).join(", ");
        format!("--upstream: the providers are {names}")
    })
}

impl Upstream {
    /// The errors do not repeat the URL, which may hold a secret.
    fn at(service: Service, url: &str, replaces: &'static str) -> Result<Self> {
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
            service,
            url,
            replaces,
            is_default: false,
            is_inherited: false,
            sender: OnceLock::new(),
        })
    }

    /// The last step of the URL, if that is a version such as `/v1` or `/v1beta`.
    fn version(&self) -> Option<&str> {
        let path = self.url.path().trim_end_matches('/');
        let last = &path[path.rfind('/')?..];
        let number = last.strip_prefix("/v")?;
        number
            .starts_with(|it: char| it.is_ascii_digit())
            .then_some(last)
    }

    /// The URL without a version. The path counts, since one host may pass each on to another provider.
    fn root(&self) -> String {
        let mut url = self.to_string();
        url.truncate(url.len() - self.version().map_or(0, str::len));
        url
    }

    fn url_for(&self, request: &Uri) -> String {
        let mut base = self.to_string();
        if self.is_default
            && self.service == Service::Vertex
            && let Some(regional) = service::regional_vertex_url(request.path())
        {
            base = regional;
        }
        let target = request
            .path_and_query()
            .map_or("/", |target| target.as_str());
        if self.version().is_none()
            && let Some(version) = self.service.missing_version(request.path())
        {
            return format!("{base}{version}{target}");
        }
        // `/v1` at the end of the URL and at the start of the request is said once.
        for start in [self.replaces, self.version().unwrap_or_default()] {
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
            .get_or_init(|| sender::connect(&self.url, sender::proxy_for(&self.url)))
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
}

impl fmt::Display for Upstream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.url.to_string().trim_end_matches('/'))
    }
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
        let upstreams = Upstreams::choose(&flags, &Settings::default(), |_| None).unwrap();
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

    #[test]
    fn each_service_has_its_own_address() {
        let google = [
            ("authorization", "Bearer ya29.x"),
            ("anthropic-version", "1"),
        ];
        for (location, host) in [
            ("us-east5", "us-east5-aiplatform.googleapis.com"),
            ("eu", "aiplatform.eu.rep.googleapis.com"),
            ("global", "aiplatform.googleapis.com"),
            ("example.com%2F", "aiplatform.googleapis.com"),
        ] {
            let path = format!("/projects/p/locations/{location}/publishers/a/models/m:rawPredict");
            assert_eq!(
                url(&[], &path, &google),
                Some(format!("https://{host}/v1{path}"))
            );
        }
        let login = [("chatgpt-account-id", "a")];
        for (target, headers, expected) in [
            (
                "/v1/responses",
                &login[..],
                "https://chatgpt.com/backend-api/codex/responses",
            ),
            (
                "/v1/models?v=1",
                &login,
                "https://chatgpt.com/backend-api/codex/models?v=1",
            ),
            (
                "/v1internal:onboardUser",
                &[],
                "https://cloudcode-pa.googleapis.com/v1internal:onboardUser",
            ),
            ("/api/tags", &[], "http://127.0.0.1:11434/api/tags"),
            ("/responses", &[], "https://api.openai.com/v1/responses"),
        ] {
            assert_eq!(url(&[], target, headers).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_key_may_go_to_its_issuers_host_or_to_a_gateway_for_both() {
        let is_sent = |flags: &[&str], key: &str| {
            url(flags, "/v1/chat/completions", &[("authorization", key)]).is_some()
        };
        let (google, anthropic) = ("Bearer AIzaX", "Bearer sk-ant-x");
        let compatible = ["openai=https://generativelanguage.googleapis.com/v1beta/openai"];
        assert!(is_sent(&compatible, google) && !is_sent(&compatible, anthropic));
        assert!(!is_sent(&[], google) && !is_sent(&[], anthropic));
        assert!(!is_sent(&["openai=https://notgoogleapis.com"], google));
        let gateway = "openai=http://example.com/v1";
        assert!(is_sent(
            &[gateway, "anthropic=http://example.com"],
            anthropic
        ));
        assert!(!is_sent(
            &[gateway, "anthropic=http://example.com/claude"],
            anthropic
        ));
    }

    #[test]
    fn an_inherited_url_takes_any_key_unless_it_is_another_providers_own() {
        let (google, anthropic) = ("Bearer AIzaX", "Bearer sk-ant-x");
        for (provider, base, key, is_sent) in [
            (Provider::OpenAi, "https://example.com/v1", anthropic, true),
            (Provider::OpenAi, "https://notopenai.com/v1", google, true),
            (
                Provider::OpenAi,
                "https://api.openai.com/v1",
                anthropic,
                false,
            ),
            (
                Provider::OpenAi,
                "https://EU.api.OpenAI.com./v1",
                google,
                false,
            ),
            (
                Provider::OpenAi,
                "https://chatgpt.com/backend-api",
                google,
                false,
            ),
            (
                Provider::OpenAi,
                "https://api.anthropic.com/v1",
                anthropic,
                true,
            ),
            (
                Provider::OpenAi,
                "https://api.anthropic.com/v1",
                google,
                false,
            ),
            (
                Provider::Anthropic,
                "https://api.anthropic.com",
                google,
                false,
            ),
            (
                Provider::Gemini,
                Service::Gemini.own_url(),
                anthropic,
                false,
            ),
        ] {
            let inherited = |own| (own == provider).then(|| base.to_string());
            let upstreams = Upstreams::choose(&[], &Settings::default(), inherited).unwrap();
            let request = Request::post("/v1/chat/completions")
                .header("authorization", key)
                .extension(Via(provider));
            let (head, ()) = request.body(()).unwrap().into_parts();
            let chosen = upstreams.for_request(&head).ok().map(Upstream::to_string);
            assert_eq!(chosen.as_deref(), is_sent.then_some(base), "{base} {key}");
        }
    }

    #[test]
    fn a_google_login_follows_a_gateway_that_was_named_but_not_one_that_was_inherited() {
        let gateway = "http://example.com";
        let code_assist = |upstreams: Result<Upstreams>| {
            upstreams.unwrap().0[Service::CodeAssist as usize].to_string()
        };
        let settings = Settings::default();
        let named = Upstreams::choose(&[format!("gemini={gateway}")], &settings, |_| None);
        assert_eq!(code_assist(named), gateway);
        let inherited = Upstreams::choose(&[], &settings, |_| Some(gateway.into()));
        assert_eq!(code_assist(inherited), Service::CodeAssist.own_url());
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
                "anthropic=http://example.com/v1",
                "/messages",
                "/v1/messages",
            ),
            (
                "gemini=http://example.com/v1",
                "/interactions",
                "/v1/interactions",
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
