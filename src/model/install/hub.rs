//! Downloads from Hugging Face, or from the mirror in `HF_ENDPOINT`.

use super::{create_private, hash_file, redirect};
use anyhow::{Context, Result, bail, ensure};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use std::{
    io::{Read, Write},
    path::Path,
    sync::Arc,
    thread,
    time::Duration,
};
use ureq::{
    Agent, Body,
    http::{HeaderMap, Method, Request, Response, StatusCode, Uri},
    tls::{RootCerts, TlsConfig},
};

const HUB: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A mirror may fetch a whole file before it sends the first byte.
const READ_TIMEOUT: Duration = Duration::from_mins(5);
/// No ONNX graph can be larger, so a server that sends more is not sending a model.
const MOST_BYTES: u64 = 2 << 30;
/// The hub redirects a renamed repository, and then a file to its store. Many more mean a loop.
const MOST_REDIRECTS: usize = 10;
/// The pause doubles after each, so a hub that is busy gets half a minute.
const MOST_RETRIES: u32 = 5;
/// The hub's rate limits start anew after this long.
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
const BLOCK_BYTES: usize = 256 << 10;
const SHA1_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

pub trait Progress {
    /// A step begins, with its size in bytes if that is known.
    fn begin(&self, step: &str, bytes: Option<u64>);

    fn advance(&self, bytes: u64);
}

pub struct Repository<'p> {
    agent: Agent,
    url: String,
    token: Option<String>,
    progress: &'p dyn Progress,
}

pub struct RemoteFile {
    pub path: &'static str,
    pub commit: String,
    pub hash: String,
}

impl<'p> Repository<'p> {
    pub fn new(name: &str, progress: &'p dyn Progress) -> Self {
        let endpoint = match std::env::var("HF_ENDPOINT") {
            Ok(mirror) if !mirror.is_empty() => mirror,
            _ => HUB.into(),
        };
        let url = format!("{}/{name}", endpoint.trim_end_matches('/'));
        #[allow(
            deprecated,
            reason = "the other provider is many times larger, and takes minutes to build"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(url.starts_with("https:"))
            // Both are handled here, where it is known which host may see the token.
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("omnicompress/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(READ_TIMEOUT));
        let token = std::env::var("HF_TOKEN").unwrap_or_default();
        Self {
            token: Some(token.trim().to_string()).filter(|token| !token.is_empty()),
            agent: config.build().into(),
            url,
            progress,
        }
    }

    /// The first of `paths` that the repository has at `revision`.
    pub fn locate(&self, revision: &str, paths: &[&'static str]) -> Result<RemoteFile> {
        for path in paths {
            let url = self.url_of(revision, path);
            // The hub's own answer has the hash; the store that it redirects to does not.
            let has_hash = |headers: &HeaderMap| commit_and_hash(headers).is_some();
            let failed = || format!("cannot download {url}");
            let response = self
                .follow(&Method::HEAD, &url, has_hash)
                .with_context(failed)?;
            if response.status() == StatusCode::NOT_FOUND {
                continue;
            }
            let response = accepted(response).with_context(failed)?;
            if let Some((commit, hash)) = commit_and_hash(response.headers()) {
                return Ok(RemoteFile { path, commit, hash });
            }
            bail!("{url} comes with no hash to check it by");
        }
        bail!("{} has no {}", self.url, paths.join(" or "))
    }

    /// `hash` is the file's SHA-256 or, as the hub gives for small files, its Git object ID.
    pub fn download(&self, commit: &str, path: &str, hash: &str, to: &Path) -> Result<()> {
        let url = self.url_of(commit, path);
        let failed = || format!("cannot download {url}");
        let response = self.follow(&Method::GET, &url, |_| false);
        let body = response
            .and_then(accepted)
            .with_context(failed)?
            .into_body();
        self.progress.begin(path, body.content_length());
        let mut body = body.into_with_config().limit(MOST_BYTES).reader();
        let mut file = create_private(to)?;
        let mut block = vec![0; BLOCK_BYTES];
        let mut bytes = 0;
        while let length @ 1.. = body.read(&mut block).with_context(failed)? {
            file.write_all(&block[..length])
                .with_context(|| format!("cannot write {}", to.display()))?;
            self.progress.advance(length as u64);
            bytes += length;
        }
        file.sync_all()?;
        let found = match hash.len() {
            SHA1_DIGITS => hash_file(Sha1::new_with_prefix(format!("blob {bytes}\0")), to)?,
            _ => hash_file(Sha256::new(), to)?,
        };
        ensure!(
            found == hash,
            "{url} has the hash {found}, not {hash}; nothing was installed"
        );
        Ok(())
    }

    /// Follows redirects, up to one that `is_enough`.
    fn follow(
        &self,
        method: &Method,
        url: &str,
        is_enough: fn(&HeaderMap) -> bool,
    ) -> Result<Response<Body>> {
        let mut url: Uri = url.parse()?;
        for _ in 0..=MOST_REDIRECTS {
            let response = self.ask_patiently(method, &url)?;
            let status = response.status();
            // No other host has seen the token, so the token is not at fault.
            if matches!(status.as_u16(), 401 | 403) && !self.is_hub(&url) {
                bail!(
                    "status {} from {}, to which the hub redirects",
                    status.as_u16(),
                    url.host().unwrap_or_default()
                );
            }
            if !status.is_redirection() || is_enough(response.headers()) {
                return Ok(response);
            }
            let location = response.headers().get("location");
            let location = location.context("a redirect names no place")?;
            url = redirect::resolve(&url, location.to_str()?).parse()?;
        }
        bail!("it is redirected more than {MOST_REDIRECTS} times")
    }

    /// Asks again while the server is busy or failing.
    fn ask_patiently(&self, method: &Method, url: &Uri) -> Result<Response<Body>> {
        for retry in 0..MOST_RETRIES {
            let response = self.ask(method, url)?;
            let status = response.status();
            if status != StatusCode::TOO_MANY_REQUESTS && !status.is_server_error() {
                return Ok(response);
            }
            let seconds = retry_after(response.headers()).unwrap_or(1 << retry);
            let pause = Duration::from_secs(seconds).min(LONGEST_PAUSE);
            let step = format!(
                "waiting {} s after status {}",
                pause.as_secs(),
                status.as_u16()
            );
            self.progress.begin(&step, None);
            thread::sleep(pause);
        }
        self.ask(method, url)
    }

    fn ask(&self, method: &Method, url: &Uri) -> Result<Response<Body>> {
        let mut request = Request::builder().method(method).uri(url);
        if self.is_hub(url)
            && let Some(token) = &self.token
        {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = request.body(()).context("HF_TOKEN is no token")?;
        Ok(self.agent.run(request)?)
    }

    fn is_hub(&self, url: &Uri) -> bool {
        let hub = self.url.parse::<Uri>();
        hub.is_ok_and(|hub| url.scheme() == hub.scheme() && url.authority() == hub.authority())
    }

    fn url_of(&self, revision: &str, path: &str) -> String {
        format!("{}/resolve/{revision}/{path}", self.url)
    }
}

fn accepted(response: Response<Body>) -> Result<Response<Body>> {
    match response.status().as_u16() {
        status @ (401 | 403) => {
            bail!("status {status}; HF_TOKEN is missing, wrong or gives no access")
        }
        status @ 400.. => bail!("status {status}"),
        _ => Ok(response),
    }
}

fn retry_after(headers: &HeaderMap) -> Option<u64> {
    headers.get("retry-after")?.to_str().ok()?.parse().ok()
}

fn commit_and_hash(headers: &HeaderMap) -> Option<(String, String)> {
    let hash = hash_in(headers, "x-linked-etag").or_else(|| hash_in(headers, "etag"))?;
    Some((hash_in(headers, "x-repo-commit")?, hash))
}

/// The value of a header, if that is a SHA-1 or a SHA-256.
fn hash_in(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = headers.get(name)?.to_str().ok()?;
    let value = value.trim_start_matches("W/").trim_matches('"');
    let is_hash = matches!(value.len(), SHA1_DIGITS | SHA256_DIGITS) && hex::decode(value).is_ok();
    is_hash.then(|| value.to_ascii_lowercase())
}
