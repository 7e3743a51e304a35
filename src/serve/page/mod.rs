//! The one page. Its policy lets it run its own script and call its own API, and nothing else.

use super::{
    access::Token,
    body::Body,
    reply::{self, Refusal},
};
use hyper::{
    Method, Response, StatusCode,
    header::{CONTENT_SECURITY_POLICY, HeaderValue, REFERRER_POLICY},
    http::request::Parts,
};

pub fn answer(head: &Parts) -> Result<Response<Body>, Refusal> {
    if ![Method::GET, Method::HEAD].contains(&head.method) {
        return Err(Refusal::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "the page is read with GET",
        ));
    }
    let nonce = Token::random()?;
    let nonce = nonce.as_str();
    let style = include_str!("page.css");
    let script = include_str!("page.js");
    let page = include_str!("page.html")
        .replace(
            "<!-- style -->",
            &format!("<style nonce=\"{nonce}\">{style}</style>"),
        )
        .replace(
            "<!-- script -->",
            &format!("<script type=\"module\" nonce=\"{nonce}\">{script}</script>"),
        );
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    );
    let mut response = reply::of_type(StatusCode::OK, "text/html; charset=utf-8", page);
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::try_from(policy)?);
    headers.insert(REFERRER_POLICY, HeaderValue::from_static("strict-origin"));
    Ok(response)
}
