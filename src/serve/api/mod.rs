//! The management API: OmniRoute's routes and shapes, over what the commands do.

mod catalogs;
mod combos;
mod preview;
mod settings;

use super::{
    State,
    body::{self, Body, Paced},
    reply::{self, Refusal, parameter, unescape},
};
use crate::{
    Compressor,
    session::Usage,
    store::{excerpt::Selection, ledger::summary},
};
use hyper::{Response, StatusCode, http::request::Parts};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;

type Answer = Result<Value, Refusal>;

pub async fn answer(
    state: Arc<State>,
    head: Parts,
    body: Paced,
) -> Result<Response<Body>, Refusal> {
    let bytes = body.read(state.max_body).await?;
    tokio::task::spawn_blocking(move || {
        let plain = body::decode(&head.headers, &bytes, state.max_body)?;
        route(
            &state,
            &head,
            &plain.ok_or_else(|| Refusal::bad_request("cannot decode the body"))?,
        )
    })
    .await?
}

fn route(state: &State, head: &Parts, body: &[u8]) -> Result<Response<Body>, Refusal> {
    let steps: Vec<String> = head
        .uri
        .path()
        .trim_end_matches('/')
        .split('/')
        .skip(2)
        .map(unescape)
        .collect();
    let steps: Vec<&str> = steps.iter().map(String::as_str).collect();
    let (current, loaded) = (&state.current, state.current.get());
    let (compressor, own) = (&loaded.compressor, loaded.compressor.settings());
    let section = match steps[..] {
        ["settings", "compression"] | ["context", "caveman", "config"] => Some(""),
        ["context", "rtk", "config"] => Some("/rtkConfig"),
        _ => None,
    };
    let value = match (head.method.as_str(), &steps[..], section) {
        ("GET", _, Some(section)) => settings::show(own, section)?,
        ("PUT" | "PATCH", _, Some(section)) => settings::update(current, section, parse(body)?)?,
        ("POST", ["compression", "preview"], _) => preview::of_messages(current, parse(body)?)?,
        ("POST", ["context", "rtk", "test"], _) => preview::of_output(current, parse(body)?)?,
        ("GET", ["compression", "language-packs"], _) => catalogs::language_packs(compressor),
        ("GET", ["compression", "choices"], _) => catalogs::choices(),
        ("GET", ["context", "rtk", "filters"], _) => catalogs::filters(compressor)?,
        ("GET", ["context", "rtk", "filters", name], _) => {
            catalogs::filter(compressor, name, parameter(&head.uri, "path"))?
        }
        ("GET", ["context", "rtk", "raw-output", id], _) => return original(compressor, id),
        ("GET", ["context", "analytics"], _) => analytics(compressor, head)?,
        ("GET", ["context", "combos"], _) => combos::list(own),
        ("POST", ["context", "combos"], _) => {
            return Ok(reply::json(
                StatusCode::CREATED,
                &combos::create(current, parse(body)?)?,
            ));
        }
        ("GET", ["context", "combos", id], _) => combos::show(own, id)?,
        ("PUT" | "PATCH", ["context", "combos", id], _) => {
            combos::update(current, id, parse(body)?)?
        }
        ("DELETE", ["context", "combos", id], _) => combos::delete(current, id)?,
        ("GET", ["context", "combos", id, "assignments"], _) => combos::assignments(own, id)?,
        ("PUT", ["context", "combos", id, "assignments"], _) => {
            combos::assign(current, id, parse(body)?)?
        }
        (method, ..) => {
            return Err(Refusal::not_found(format_args!(
                "there is no route {method} {}",
                head.uri.path()
            )));
        }
    };
    Ok(reply::json(StatusCode::OK, &value))
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_str(&crate::text::encoding::text_of(body)).map_err(|error| {
        Refusal::bad_request(format_args!(
            "invalid body: {}",
            crate::text::mistakes::explain(&error.to_string())
        ))
    })
}

/// `base` with the members of `more`.
fn joined(mut base: Value, more: Value) -> Value {
    crate::text::keys::merge(&mut base, more);
    base
}

fn original(compressor: &Compressor, id: &str) -> Result<Response<Body>, Refusal> {
    let mut text = Vec::new();
    let mut original = compressor
        .originals()?
        .open(id)
        .map_err(Refusal::not_found)?;
    Usage::of(compressor)
        .fetch(&mut original, &Selection::default(), Some(0), &mut text)
        .map_err(Refusal::not_found)?;
    Ok(reply::of_type(
        StatusCode::OK,
        "text/plain; charset=utf-8",
        text,
    ))
}

fn analytics(compressor: &Compressor, head: &Parts) -> Answer {
    let since = summary::since(parameter(&head.uri, "since").as_deref().unwrap_or("all"))
        .map_err(Refusal::bad_request)?;
    let profile = parameter(&head.uri, "comboId");
    let summary = Usage::of(compressor)
        .ledger()?
        .summary(since, |entry| profile.is_none() || entry.profile == profile)?;
    let theirs = json!({
        "totalRequests": summary.total.calls,
        "totalTokensSaved": summary.total.saved_tokens,
        "avgSavingsPct": summary.total.savings_percent,
        "avgDurationMs": summary.average_duration_ms,
    });
    Ok(joined(theirs, serde_json::to_value(summary)?))
}
