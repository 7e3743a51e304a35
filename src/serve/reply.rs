//! Answers that are our own.

use super::body::{self, Body};
use crate::compat::Rejection;
use hyper::{
    Response, StatusCode,
    body::Bytes,
    header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, X_CONTENT_TYPE_OPTIONS},
};
use serde_json::{Value, json};

#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    pub message: String,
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

impl From<Rejection> for Refusal {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Invalid(message) => Self::new(StatusCode::BAD_REQUEST, message),
            Rejection::NotFound(message) => Self::new(StatusCode::NOT_FOUND, message),
            Rejection::Conflict(message) => Self::new(StatusCode::CONFLICT, message),
        }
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
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
