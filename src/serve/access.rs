//! Who may ask for what: the token, and the checks that keep web pages out.

use super::{
    reply::Refusal,
    request::{header, parameter, unescape},
};
use anyhow::{Result, anyhow, ensure};
use hyper::{
    Method, StatusCode,
    header::{AUTHORIZATION, HeaderValue},
    http::{request::Parts, uri::Authority},
};
use sha2::{Digest, Sha256};
use std::net::IpAddr;

const TOKEN_HEADER: &str = "x-omnicompress-token";
/// A base URL can carry the token after this, for clients that take no extra header.
const TOKEN_PREFIX: &str = "/token/";
const API_PREFIXES: [&str; 3] = ["/api/compression/", "/api/context/", "/api/settings/"];
/// A shorter token could be guessed.
const SHORTEST_TOKEN: usize = 16;
const RANDOM_TOKEN_BYTES: usize = 16;

pub struct Token(String);

impl Token {
    pub fn random() -> Result<Self> {
        let mut bytes = [0; RANDOM_TOKEN_BYTES];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        Ok(Self(hex::encode(bytes)))
    }

    pub fn of(text: String) -> Result<Self> {
        // These need no escape in a URL.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
        ensure!(
            text.len() >= SHORTEST_TOKEN && text.bytes().all(is_plain),
            "a token has at least {SHORTEST_TOKEN} characters, all of them letters, digits or -_.~"
        );
        Ok(Self(text))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Compares hashes, so that the time taken says nothing about the token.
    fn is(&self, text: &str) -> bool {
        Sha256::digest(text) == Sha256::digest(&self.0)
    }

    fn is_value(&self, value: &HeaderValue) -> bool {
        value.to_str().is_ok_and(|text| self.is(text))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Area {
    Page,
    Api,
    Proxy,
}

impl Area {
    fn of(path: &str) -> Self {
        if path == "/" {
            Self::Page
        } else if API_PREFIXES.iter().any(|prefix| path.starts_with(prefix)) {
            Self::Api
        } else {
            Self::Proxy
        }
    }

    /// Whether the marks that a browser puts on a request, if it has any, are welcome here.
    fn allows_origin_of(self, head: &Parts) -> bool {
        let host = header(&head.headers, "host");
        let origin = head.headers.get("origin");
        let site = head.headers.get("sec-fetch-site");
        let is_own_origin = origin.is_none_or(|origin| {
            *origin == format!("http://{host}") || *origin == format!("https://{host}")
        });
        match self {
            // The link may be followed from anywhere.
            Self::Page => is_own_origin,
            Self::Api => is_own_origin && site.is_none_or(|site| site == "same-origin"),
            Self::Proxy => origin.is_none() && site.is_none(),
        }
    }
}

pub struct Access {
    pub token: Token,
    /// Other machines can connect, so the proxy needs the token too.
    pub is_remote: bool,
}

impl Access {
    pub fn page_path(&self) -> String {
        format!("/?token={}", self.token.0)
    }

    pub fn proxy_prefix(&self) -> String {
        if self.is_remote {
            format!("{TOKEN_PREFIX}{}", self.token.0)
        } else {
            String::new()
        }
    }

    /// Says what the request is for, if it may be answered. Takes the token out, so that no upstream sees it.
    pub fn admit(&self, head: &mut Parts) -> Result<Area, Refusal> {
        if head.method == Method::CONNECT || !head.uri.path().starts_with('/') {
            return Err(Refusal::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this is a base URL and no forward proxy",
            ));
        }
        let shows_token = self.take_token(head)?;
        let area = Area::of(head.uri.path());
        let host = header(&head.headers, "host").parse::<Authority>();
        let is_local_host = host.is_ok_and(|host| is_loopback(host.host()));
        // Beyond loopback the machine's names are unknown, and the token stops a rebound one.
        if !self.is_remote && !is_local_host {
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "the Host header must name localhost or a loopback address",
            ));
        }
        if !area.allows_origin_of(head) {
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "requests from web pages are refused",
            ));
        }
        let is_linked = area == Area::Page
            && parameter(&head.uri, "token").is_some_and(|token| self.token.is(&token));
        let is_open = area == Area::Proxy && !self.is_remote;
        if !(shows_token || is_linked || is_open) {
            return Err(Self::no_token());
        }
        self.drop_stray_tokens(head)?;
        Ok(area)
    }

    /// Whether a header or the path has the token. A wrong one in the path is refused at once.
    fn take_token(&self, head: &mut Parts) -> Result<bool, Refusal> {
        let own_header = head.headers.remove(TOKEN_HEADER);
        let in_header = own_header.is_some_and(|value| self.token.is_value(&value));
        let bearer = header(&head.headers, "authorization").split_once(' ');
        let as_bearer = bearer.is_some_and(|(scheme, text)| {
            scheme.eq_ignore_ascii_case("bearer") && self.token.is(text)
        });
        if as_bearer {
            head.headers.remove(AUTHORIZATION);
        }
        let Some(rest) = head
            .uri
            .path_and_query()
            .and_then(|target| target.as_str().strip_prefix(TOKEN_PREFIX))
        else {
            return Ok(in_header || as_bearer);
        };
        let (token, target) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if !self.token.is(token) {
            return Err(Self::no_token());
        }
        head.uri = target.parse().ok().ok_or_else(Self::no_token)?;
        Ok(true)
    }

    /// Takes the token out of the places where it opens nothing: any query parameter, and any other header.
    fn drop_stray_tokens(&self, head: &mut Parts) -> Result<(), Refusal> {
        let mut holders = Vec::new();
        for (name, value) in &head.headers {
            if self.token.is_value(value) {
                holders.push(name.clone());
            }
        }
        for name in holders {
            head.headers.remove(name);
        }
        let is_token = |pair: &&str| pair.split('=').any(|part| self.token.is(&unescape(part)));
        let query = head.uri.query().unwrap_or_default();
        let (tokens, rest): (Vec<_>, Vec<_>) = query.split('&').partition(is_token);
        if !tokens.is_empty() {
            let mark = if rest.is_empty() { "" } else { "?" };
            head.uri = format!("{}{mark}{}", head.uri.path(), rest.join("&"))
                .parse()
                .map_err(Refusal::bad_request)?;
        }
        Ok(())
    }

    fn no_token() -> Refusal {
        let message = format!(
            "the token is missing or wrong: use the link that `serve` printed, or send it as {TOKEN_HEADER}"
        );
        Refusal::new(StatusCode::UNAUTHORIZED, message)
    }
}

pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host
            .trim_matches(['[', ']'])
            .parse()
            .is_ok_and(|ip: IpAddr| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_has_a_least_length() {
        assert!(Token::of("a".repeat(SHORTEST_TOKEN - 1)).is_err());
        assert!(Token::of("a".repeat(SHORTEST_TOKEN)).is_ok());
    }
}
