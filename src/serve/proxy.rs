//! Forwards a request, with its conversation compressed if it holds one.

use super::{
    State,
    body::{self, Body, Paced},
    relay::{Meter, Relay},
    reply::Refusal,
    request::header,
    rewrite::{self, Prepared, Receipt},
    route::Chat,
    upstream::Upstream,
    usage,
};
use crate::compat::header::NAME as PLAN_HEADER;
use http_body_util::{BodyExt, Limited};
use hyper::{
    HeaderMap, Response, StatusCode, Version,
    body::{Bytes, Incoming},
    header::{
        ACCEPT_ENCODING, CONNECTION, CONTENT_ENCODING, CONTENT_LENGTH, EXPECT, HOST, HeaderValue,
    },
    http::request::Parts,
};
use std::sync::Arc;

/// Headers about one connection, which a proxy must not pass on.
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub async fn forward(state: Arc<State>, head: Parts, body: Paced) -> Response<Body> {
    exchange(&state, head, body)
        .await
        .unwrap_or_else(Refusal::for_sdk)
}

async fn exchange(
    state: &Arc<State>,
    mut head: Parts,
    body: Paced,
) -> Result<Response<Body>, Refusal> {
    if header(&head.headers, "upgrade").eq_ignore_ascii_case("websocket") {
        // The status on which Codex goes over to HTTP.
        return Err(Refusal::new(
            StatusCode::UPGRADE_REQUIRED,
            "WebSockets are not relayed; use HTTP",
        ));
    }
    let chosen = state.upstreams.for_request(&head);
    state.traffic.count(&head, chosen.as_ref().err());
    let upstream = chosen?;
    let asked = header(&head.headers, PLAN_HEADER).to_string();
    remove_hop_by_hop(&mut head.headers);
    for name in [HOST.as_str(), EXPECT.as_str(), PLAN_HEADER] {
        head.headers.remove(name);
    }
    head.version = Version::HTTP_11;
    let Some(chat) = Chat::of(&head) else {
        let response = upstream.send(head, body.boxed_unsync()).await?;
        return Ok(relayed(response, None));
    };

    let original = body.read(state.max_body).await?;
    let prepare = {
        let state = state.clone();
        let headers = head.headers.clone();
        let original = original.clone();
        move || rewrite::prepare(&state, &chat, &asked, &headers, &original)
    };
    let mut prepared = tokio::task::spawn_blocking(prepare).await??;
    if let Some(readable) = usage::readable_encodings(header(&head.headers, "accept-encoding")) {
        head.headers
            .insert(ACCEPT_ENCODING, HeaderValue::try_from(readable)?);
    }
    let mut response = deliver(state, upstream, head, original, &mut prepared).await?;
    response
        .headers_mut()
        .insert(PLAN_HEADER, HeaderValue::try_from(prepared.label)?);
    Ok(response)
}

async fn deliver(
    state: &State,
    upstream: &Upstream,
    head: Parts,
    original: Bytes,
    prepared: &mut Prepared,
) -> Result<Response<Body>, Refusal> {
    let send = |mut head: Parts, bytes: Bytes| {
        head.headers.insert(CONTENT_LENGTH, bytes.len().into());
        upstream.send(head, body::whole(bytes))
    };
    let Some(rewritten) = prepared.rewritten.take() else {
        return Ok(relayed(
            send(head, original).await?,
            prepared.receipt.take(),
        ));
    };
    let mut plain = head.clone();
    plain.headers.remove(CONTENT_ENCODING);
    let first = send(plain, rewritten).await?;
    if first.status() != StatusCode::BAD_REQUEST {
        return Ok(relayed(first, prepared.receipt.take()));
    }

    // The provider may be refusing our changes, as it does where thinking was signed without them.
    let (mut refusal, reason) = first.into_parts();
    let reason = Limited::new(reason, state.max_body).collect().await;
    let reason = reason
        .map_err(|error| upstream.failure(anyhow::Error::from_boxed(error)))?
        .to_bytes();
    let second = send(head, original).await?;
    if second.status().is_success() {
        log::debug!("the provider refused the changed body, and took the original");
        prepared.leave_alone(&state.left_alone);
        return Ok(relayed(second, prepared.receipt.take()));
    }
    // The original may well be accepted, and a client tries again after these, as it never does after a 400.
    if may_pass(second.status()) {
        prepared.fall_back();
        return Ok(relayed(second, None));
    }
    remove_hop_by_hop(&mut refusal.headers);
    Ok(Response::from_parts(refusal, body::whole(reason)))
}

fn may_pass(status: StatusCode) -> bool {
    status.is_server_error()
        || matches!(
            status,
            StatusCode::REQUEST_TIMEOUT | StatusCode::CONFLICT | StatusCode::TOO_MANY_REQUESTS
        )
}

fn relayed(response: Response<Incoming>, receipt: Option<Receipt>) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    remove_hop_by_hop(&mut head.headers);
    // HTTP/1.0 has no chunks, and so no way to tell a broken stream from a whole one.
    head.version = Version::HTTP_11;
    let meter = match receipt {
        Some(receipt) if head.status.is_success() => Some(Meter {
            receipt,
            reader: usage::UsageReader::new(&head.headers),
        }),
        _ => None,
    };
    Response::from_parts(head, Relay::new(body, meter).boxed_unsync())
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let listed = headers
        .get_all(CONNECTION)
        .iter()
        .flat_map(|names| names.to_str().unwrap_or_default().split(','));
    let listed: Vec<String> = listed.map(|name| name.trim().into()).collect();
    for name in listed.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}
