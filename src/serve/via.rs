//! The start of a path that stands for a base URL which the command had before it got ours.
//!
//! A gateway may take any path and any kind of key, so nothing else in a request tells that it was meant for one.

use super::{service::Provider, upstream::Upstreams};
use hyper::http::request::Parts;

/// On a request that was sent to the stand-in for this provider's base URL.
#[derive(Clone, Copy)]
pub struct Via(pub Provider);

/// Empty unless the provider's upstream is the command's own.
pub fn prefix(upstreams: &Upstreams, provider: Provider) -> String {
    if !upstreams.of(provider).is_inherited {
        return String::new();
    }
    format!("/via/{}", provider.name())
}

/// Takes the prefix off the request's path, and leaves a `Via` among its extensions.
pub fn take(upstreams: &Upstreams, head: &mut Parts) {
    let target = head.uri.path_and_query().map_or("", |it| it.as_str());
    for provider in Provider::ALL {
        let prefix = prefix(upstreams, provider);
        if !prefix.is_empty()
            && let Some(rest) = target.strip_prefix(&prefix)
            && (rest.is_empty() || rest.starts_with(['/', '?']))
            && let Ok(uri) = format!("/{}", rest.strip_prefix('/').unwrap_or(rest)).parse()
        {
            head.uri = uri;
            head.extensions.insert(Via(provider));
            return;
        }
    }
}
