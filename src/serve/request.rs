//! Small readers for the head of a request or a response.

use hyper::{HeaderMap, Uri};

/// Empty if the header is absent or no text.
pub fn header<'h>(headers: &'h HeaderMap, name: &str) -> &'h str {
    headers
        .get(name)
        .and_then(|value| str::from_utf8(value.as_bytes()).ok())
        .unwrap_or_default()
        .trim()
}

pub fn parameter(uri: &Uri, name: &str) -> Option<String> {
    let value = uri
        .query()?
        .split('&')
        .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(unescape(&value.replace('+', " ")))
}

pub fn unescape(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}
