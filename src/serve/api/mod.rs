//! The routes of the management API. They are OmniRoute's, and `compat` has their shapes.

mod catalogs;
mod settings;

use super::{
    State,
    body::{self, Body, Paced},
    reply::{self, Refusal},
    request::{parameter, unescape},
};
use crate::{
    Compressor,
    compat::{self, combos, preview, reports, settings::Section},
    session::{Usage, current::Current},
    store::{excerpt::Selection, ledger::summary},
    text::{encoding, mistakes},
};
use hyper::{Response, StatusCode, http::request::Parts};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::Arc;

type Answer = Result<Value, Refusal>;

pub async fn answer(
    state: Arc<State>,
    head: Parts,
    body: Paced,
) -> Result<Response<Body>, Refusal> {
    let bytes = body.read(state.max_body).await?;
    tokio::task::spawn_blocking(move || {
        let Some(plain) = body::decode(&head.headers, &bytes, state.max_body)? else {
            return Err(Refusal::bad_request("cannot decode the body"));
        };
        route(&state.current, &head, &plain)
    })
    .await?
}

fn route(current: &Current, head: &Parts, body: &[u8]) -> Result<Response<Body>, Refusal> {
    let path = head.uri.path().trim_end_matches('/');
    let below_api = path.strip_prefix("/api/").unwrap_or_default();
    let steps: Vec<String> = below_api.split('/').map(unescape).collect();
    let steps: Vec<&str> = steps.iter().map(String::as_str).collect();
    let loaded = current.get();
    let compressor = &loaded.compressor;
    let in_force = loaded.settings();
    let mut status = StatusCode::OK;
    let value =
        match (head.method.as_str(), &steps[..]) {
            ("GET", steps) if let Some(section) = section_at(steps) => {
                compat::settings::view(in_force, section)
            }
            ("PUT" | "PATCH", steps) if let Some(section) = section_at(steps) => {
                settings::update(current, section, parse(body)?)?
            }
            ("POST", ["compression", "preview"]) => parse::<preview::Messages>(body)?
                .answer(current.fresh().compressor, &loaded.options)?,
            ("POST", ["context", "rtk", "test"]) => parse::<preview::Output>(body)?
                .answer(current.fresh().compressor, &loaded.options)?,
            ("GET", ["compression", "language-packs"]) => catalogs::language_packs(compressor),
            ("GET", ["compression", "choices"]) => catalogs::choices(),
            ("GET", ["context", "rtk", "filters"]) => catalogs::filters(compressor)?,
            ("GET", ["context", "rtk", "filters", name]) => {
                catalogs::filter(compressor, name, parameter(&head.uri, "path").as_deref())?
            }
            ("GET", ["context", "rtk", "raw-output", id]) => return original(compressor, id),
            ("GET", ["context", "analytics"]) => analytics(compressor, head)?,
            ("GET", ["context", "combos"]) => combos::list(in_force),
            ("POST", ["context", "combos"]) => {
                status = StatusCode::CREATED;
                settings::create_combo(current, parse(body)?)?
            }
            ("GET", ["context", "combos", id]) => combos::show(in_force, id)?,
            ("PUT" | "PATCH", ["context", "combos", id]) => {
                settings::update_combo(current, id, parse(body)?)?
            }
            ("DELETE", ["context", "combos", id]) => settings::delete_combo(current, id)?,
            ("GET", ["context", "combos", id, "assignments"]) => combos::assignments(in_force, id)?,
            ("PUT", ["context", "combos", id, "assignments"]) => {
                settings::assign_combo(current, id, &parse(body)?)?
            }
            (method, _) => {
                let message = format!("there is no route {method} {}", head.uri.path());
                return Err(Refusal::not_found(message));
            }
        };
    Ok(reply::json(status, &value))
}

fn section_at(steps: &[&str]) -> Option<Section> {
    match steps {
        ["settings", "compression"] | ["context", "caveman", "config"] => Some(Section::All),
        ["context", "rtk", "config"] => Some(Section::Rtk),
        _ => None,
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_str(&encoding::text_of(body)).map_err(|error| {
        let cause = mistakes::explain(&error.to_string());
        Refusal::bad_request(format_args!("invalid body: {cause}"))
    })
}

fn original(compressor: &Compressor, id: &str) -> Result<Response<Body>, Refusal> {
    let mut original = compressor
        .originals()?
        .open(id)
        .map_err(Refusal::not_found)?;
    let mut text = Vec::new();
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
    let since = parameter(&head.uri, "since");
    let since = summary::since(since.as_deref().unwrap_or("all")).map_err(Refusal::bad_request)?;
    let profile = parameter(&head.uri, "comboId");
    let ledger = Usage::of(compressor).ledger()?;
    let summary = ledger.summary(since, |call| profile.is_none() || call.profile == profile)?;
    Ok(reports::analytics(&summary))
}
