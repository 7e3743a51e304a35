//! Downloads from Hugging Face, or from the mirror in `HF_ENDPOINT`.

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
    tls::{RootCerts, TlsConfig},
};

const CONNECTING: Duration = Duration::from_secs(30);
/// A mirror may fetch a whole file before it sends the first byte.
const SILENCE: Duration = Duration::from_secs(300);
/// No ONNX graph can be larger, so a server that sends more is not sending a model.
const MOST_BYTES: u64 = 2 << 30;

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

pub struct Located {
    pub path: &'static str,
    pub commit: String,
    pub hash: String,
}

impl<'p> Repository<'p> {
    pub fn new(name: &str, progress: &'p dyn Progress) -> Self {
        let endpoint = std::env::var("HF_ENDPOINT")
            .ok()
            .filter(|endpoint| !endpoint.is_empty());
        let url = format!(
            "{}/{name}",
            endpoint
                .as_deref()
                .unwrap_or("https://huggingface.co")
                .trim_end_matches('/')
        );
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
            .timeout_connect(Some(CONNECTING))
            .timeout_per_read(Some(SILENCE));
        Self {
            agent: config.build().into(),
            url,
            progress,
        }
    }

    /// The first of `paths` that the repository has at `revision`.
    pub fn locate(&self, revision: &str, paths: &[&'static str]) -> Result<Located> {
        for path in paths {
            let url = self.url_of(revision, path);
            // The hub's own answer has the hash; the store that it redirects to does not.
            let response = match self
                .agent
                .head(&url)
                .config()
                .max_redirects(0)
                .build()
                .call()
            {
                Err(ureq::Error::StatusCode(404)) => continue,
                response => response.with_context(|| format!("cannot download {url}"))?,
            };
            let hex_in = |name: &str| {
                let value = response
                    .headers()
                    .get(name)?
                    .to_str()
                    .ok()?
                    .trim_start_matches("W/")
                    .trim_matches('"');
                (matches!(value.len(), 40 | 64) && hex::decode(value).is_ok())
                    .then(|| value.to_ascii_lowercase())
            };
            let (hash, commit) = (
                hex_in("x-linked-etag").or_else(|| hex_in("etag")),
                hex_in("x-repo-commit"),
            );
            let (hash, commit) = hash
                .zip(commit)
                .with_context(|| format!("{url} comes with no hash to check it by"))?;
            return Ok(Located { path, commit, hash });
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
        let (mut file, mut block, mut bytes) = (super::create_private(to)?, vec![0; 1 << 18], 0);
        while let length @ 1.. = body.read(&mut block).with_context(failed)? {
            file.write_all(&block[..length])
                .with_context(|| format!("cannot write {}", to.display()))?;
            self.progress.advance(length as u64);
            bytes += length;
        }
        file.sync_all()?;
        let found = match hash.len() {
            40 => super::hash(Sha1::new_with_prefix(format!("blob {bytes}\0")), to)?,
            _ => super::hash(Sha256::new(), to)?,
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
