//! Answers that are our own, and small readers for requests.

use super::body::{self, Body};
use hyper::{
    HeaderMap, Response, StatusCode, Uri,
    body::Bytes,
    header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, X_CONTENT_TYPE_OPTIONS},
};
use serde_json::{Value, json};

#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
        }
    }

    pub fn bad_request(cause: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("{cause:#}"))
    }

    pub fn not_found(cause: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("{cause:#}"))
    }

    /// In the shape from which every provider's SDK takes a message.
    pub fn for_sdk(self) -> Response<Body> {
        let message = format!("omnicompress: {}", self.message);
        let error =
            json!({ "type": "proxy_error", "code": self.status.as_u16(), "message": message });
        json(self.status, &json!({ "type": "error", "error": error }))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            format!("{:#}", error.into()),
        )
    }
}

impl From<Refusal> for Response<Body> {
    fn from(refusal: Refusal) -> Self {
        json(refusal.status, &json!({ "error": refusal.message }))
    }
}

pub fn json(status: StatusCode, value: &Value) -> Response<Body> {
    of_type(status, "application/json", value.to_string())
}

pub fn of_type(
    status: StatusCode,
    media_type: &'static str,
    bytes: impl Into<Bytes>,
) -> Response<Body> {
    let mut response = Response::new(body::whole(bytes.into()));
    *response.status_mut() = status;
    let headers = [
        (CONTENT_TYPE, media_type),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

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
