//! `POST /v1/compress`: compresses a conversation and hands it back, as LiteLLM's `headroom` guardrail expects.

use super::{
    State,
    body::{self, Body, Paced},
    reply::{self, Refusal},
    request::header,
    rewrite,
    route::{Chat, Purpose},
    usage::Reported,
};
use crate::{
    Input, Stats,
    compat::header::NAME as PLAN_HEADER,
    text::json::{self, Node},
};
use hyper::{
    HeaderMap, Method, Response, StatusCode, body::Bytes, header::HeaderValue, http::request::Parts,
};
use std::sync::Arc;

pub const PATH: &str = "/v1/compress";
/// What the caller says to us, which is no part of the provider's request.
const OWN_KEYS: [&str; 2] = ["config", "gateway"];
const CHAT: Chat = Chat {
    input: Input::Payload,
    model: None,
    purpose: Purpose::HandBack,
};

/// What the caller sent, and wants back.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Some of a request's messages, which the caller puts back by their positions.
    Messages,
    /// A whole request in any format.
    Request,
}

pub async fn answer(state: Arc<State>, head: Parts, body: Paced) -> Response<Body> {
    exchange(state, head, body)
        .await
        .unwrap_or_else(Refusal::for_sdk)
}

async fn exchange(state: Arc<State>, head: Parts, body: Paced) -> Result<Response<Body>, Refusal> {
    if head.method != Method::POST {
        let message = format!("{PATH} takes POST");
        return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, message));
    }
    let bytes = body.read(state.max_body).await?;
    tokio::task::spawn_blocking(move || compress(&state, &head.headers, &bytes)).await?
}

fn compress(
    state: &Arc<State>,
    headers: &HeaderMap,
    bytes: &Bytes,
) -> Result<Response<Body>, Refusal> {
    let Some(plain) = body::decode(headers, bytes, state.max_body)? else {
        return Err(Refusal::bad_request("cannot decode the body"));
    };
    let given = parse(&plain)?;
    let form = Form::of(&given)?;
    let asked = header(headers, PLAN_HEADER);
    let mut prepared = rewrite::prepare(state, &CHAT, asked, &HeaderMap::new(), &plain)?;
    let rewritten = prepared.rewritten.take();
    let mut result = parse(rewritten.as_ref().unwrap_or(&plain))?;
    if form == Form::Messages && result.list("messages").len() != given.list("messages").len() {
        log::debug!(
            "the messages go back as they came, because a style or a budget changed their number"
        );
        prepared.fall_back();
        result = given;
    }
    let mut members = vec![form.member(&result)];
    if let Some(receipt) = prepared.receipt {
        members.push(figures(&receipt.stats));
        receipt.record(Reported::default());
    }
    let text = format!("{{{}}}", members.join(","));
    let mut response = reply::of_type(StatusCode::OK, "application/json", text);
    response
        .headers_mut()
        .insert(PLAN_HEADER, HeaderValue::try_from(prepared.label)?);
    Ok(response)
}

fn parse(bytes: &[u8]) -> Result<Node<'_>, Refusal> {
    let text = str::from_utf8(bytes).map_err(Refusal::bad_request)?;
    let text = text.trim_start_matches('\u{feff}');
    json::parse(text).map_err(|error| Refusal::bad_request(format_args!("invalid body: {error}")))
}

impl Form {
    fn of(given: &Node) -> Result<Self, Refusal> {
        let has_list = |key| given.get(key).is_some_and(Node::is_array);
        if given.get("gateway").is_some() && (has_list("messages") || has_list("input")) {
            return Ok(Self::Request);
        }
        if has_list("messages") {
            return Ok(Self::Messages);
        }
        Err(Refusal::bad_request("the body has no list `messages`"))
    }

    /// The member of the answer that holds `result`. Its bytes are copied, so that no number or order changes.
    fn member(self, result: &Node) -> String {
        if self == Self::Messages {
            let messages = result.get("messages").map_or("[]", |list| list.raw);
            return format!(r#""messages":{messages}"#);
        }
        let mut members = Vec::new();
        for (key, value) in result.members() {
            if !OWN_KEYS.contains(key) {
                members.push(format!(r#""{key}":{}"#, value.raw));
            }
        }
        format!(r#""body":{{{}}}"#, members.join(","))
    }
}

/// The members that LiteLLM logs.
fn figures(stats: &Stats) -> String {
    let (before, after) = (stats.original_tokens, stats.compressed_tokens);
    let ratio = if before == 0 {
        1.0
    } else {
        after as f64 / before as f64
    };
    let saved = before.saturating_sub(after);
    format!(
        r#""tokens_before":{before},"tokens_after":{after},"tokens_saved":{saved},"compression_ratio":{ratio:.4}"#
    )
}
