//! Downloads from Hugging Face, or from the mirror in `HF_ENDPOINT`.

use super::{create_private, hash_file};
use anyhow::{Context, Result, bail, ensure};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use std::{
    io::{Read, Write},
    path::Path,
    sync::Arc,
    time::Duration,
};
use ureq::{
    Agent,
    http::HeaderMap,
    tls::{RootCerts, TlsConfig},
};

const HUB: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A mirror may fetch a whole file before it sends the first byte.
const READ_TIMEOUT: Duration = Duration::from_mins(5);
/// No ONNX graph can be larger, so a server that sends more is not sending a model.
const MOST_BYTES: u64 = 2 << 30;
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
            .user_agent(concat!("omnicompress/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(READ_TIMEOUT));
        Self {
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
            let request = self.agent.head(&url).config().max_redirects(0).build();
            let response = match request.call() {
                Err(ureq::Error::StatusCode(404)) => continue,
                response => response.with_context(|| format!("cannot download {url}"))?,
            };
            let headers = response.headers();
            let hash = hash_in(headers, "x-linked-etag").or_else(|| hash_in(headers, "etag"));
            if let Some(hash) = hash
                && let Some(commit) = hash_in(headers, "x-repo-commit")
            {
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
        let body = self
            .agent
            .get(&url)
            .call()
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

    fn url_of(&self, revision: &str, path: &str) -> String {
        format!("{}/resolve/{revision}/{path}", self.url)
    }
}

/// The value of a header, if that is a SHA-1 or a SHA-256.
fn hash_in(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = headers.get(name)?.to_str().ok()?;
    let value = value.trim_start_matches("W/").trim_matches('"');
    let is_hash = matches!(value.len(), SHA1_DIGITS | SHA256_DIGITS) && hex::decode(value).is_ok();
    is_hash.then(|| value.to_ascii_lowercase())
}
