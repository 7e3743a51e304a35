//! Compresses a request's body under the plan that it asks for, unless its conversation is to be left alone.

use super::{
    State, body,
    conversations::{Conversations, Opening},
    reply::Refusal,
    request::header,
    route::{Chat, Purpose},
    usage::Reported,
};
use crate::{
    Compressor, Options, Stats,
    compat::header::{self as plan_header, Chooser},
    session::{Usage, current::Loaded},
    store::ledger::{Delivery, Via},
};
use hyper::{HeaderMap, body::Bytes};
use std::{
    borrow::Cow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

/// Headers that vouch for the body's bytes.
const DIGESTS: [&str; 5] = [
    "content-digest",
    "content-md5",
    "digest",
    "repr-digest",
    "x-amz-content-sha256",
];

pub struct Prepared {
    /// `None` where the original is to be sent.
    pub rewritten: Option<Bytes>,
    /// What the response's header says of the plan.
    pub label: String,
    /// `None` where no model reads the body.
    pub receipt: Option<Receipt>,
    opening: Opening,
}

/// What goes into the ledger once a model has answered.
pub struct Receipt {
    state: Arc<State>,
    loaded: Arc<Loaded>,
    pub stats: Stats,
    opening: Opening,
}

#[derive(Default)]
struct Examined {
    rewritten: Option<Bytes>,
    stats: Stats,
    opening: Opening,
}

/// `asked` is the value of the request's header for a plan.
pub fn prepare(
    state: &Arc<State>,
    chat: &Chat,
    asked: &str,
    headers: &HeaderMap,
    bytes: &Bytes,
) -> Result<Prepared, Refusal> {
    let loaded = state.current.get();
    let mut options = Options {
        input: chat.input,
        model: chat.model.clone(),
        may_lose_history: chat.purpose == Purpose::HandBack,
        ..loaded.options.clone()
    };
    let mut chooser = Chooser::Operator;
    if !state.is_bypassed
        && let Some(choice) = plan_header::choice(asked, loaded.settings())
    {
        options.choice = choice;
        chooser = Chooser::Request;
    }
    let examined = match body::decode(headers, bytes, state.max_body)? {
        Some(plain) if !is_signed(headers) => examine(&loaded.compressor, &plain, &options),
        _ => None,
    };
    let why_left_alone = match &examined {
        None => Some("its body is signed or cannot be read"),
        Some(Examined { opening, .. }) if state.left_alone.holds(opening) => {
            Some("the provider refused an earlier change to its conversation")
        }
        Some(_) => None,
    };
    let Examined {
        rewritten,
        stats,
        opening,
    } = examined.unwrap_or_default();
    let mut prepared = Prepared {
        rewritten,
        label: plan_header::label(&stats, chooser),
        receipt: match chat.purpose {
            Purpose::Generate | Purpose::HandBack => Some(Receipt {
                state: state.clone(),
                loaded,
                stats,
                opening,
            }),
            Purpose::CountTokens => None,
        },
        opening,
    };
    if let Some(why) = why_left_alone {
        log::debug!("the request goes on as it came, because {why}");
        prepared.fall_back();
    }
    Ok(prepared)
}

fn is_signed(headers: &HeaderMap) -> bool {
    DIGESTS.iter().any(|name| headers.contains_key(*name))
        || header(headers, "authorization").starts_with("AWS4-")
}

/// `None` if the body is no payload, or compression panics.
fn examine(compressor: &Compressor, plain: &[u8], options: &Options) -> Option<Examined> {
    let work = AssertUnwindSafe(|| compressor.examine(plain, options, Opening::of));
    let (compressed, opening) = catch_unwind(work).ok()?.ok()?;
    let rewritten = match compressed.output {
        Cow::Owned(output) if output != plain => Some(output.into()),
        _ => None,
    };
    Some(Examined {
        rewritten,
        stats: compressed.stats,
        opening,
    })
}

impl Prepared {
    /// Notes that the original was sent, and is to be sent for the rest of the conversation.
    pub fn leave_alone(&mut self, left_alone: &Conversations) {
        self.fall_back();
        left_alone.add(&self.opening);
    }

    /// Notes that the original was sent.
    pub fn fall_back(&mut self) {
        self.rewritten = None;
        self.label = plan_header::FALLBACK.into();
        if let Some(Receipt { stats, .. }) = &mut self.receipt {
            *stats = Stats {
                original_tokens: stats.original_tokens,
                compressed_tokens: stats.original_tokens,
                duration_ms: stats.duration_ms,
                mode: "off".into(),
                is_payload: true,
                ..Stats::default()
            };
        }
    }
}

impl Receipt {
    pub fn record(self, reported: Reported) {
        reported
            .dropped
            .tell(&self.state.lost_thinking, &self.opening);
        let delivery = Delivery {
            provider: reported.usage,
            ..Via::Proxy.into()
        };
        Usage::of(&self.loaded.compressor).record(&self.loaded.options, &self.stats, delivery);
    }
}
