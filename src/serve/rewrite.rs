//! Compresses a request's body under the plan that it asks for, unless its conversation is to be left alone.

use super::{
    State, body,
    reply::{Refusal, header},
    route::Chat,
};
use crate::{
    Choice, Options, Stats,
    document::{Document, Role},
    session::{Usage, current::Loaded},
    store::ledger::{Delivery, ProviderUsage, Via},
};
use hyper::{HeaderMap, body::Bytes};
use indexmap::IndexSet;
use std::{
    borrow::Cow,
    hash::{DefaultHasher, Hash, Hasher},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError},
};

const MOST_CONVERSATIONS: usize = 4096;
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
    /// `MODE; source=SOURCE`.
    pub label: String,
    /// What goes into the ledger once a model has answered.
    pub call: Option<Call>,
    openings: Vec<u64>,
}

pub struct Call {
    loaded: Arc<Loaded>,
    stats: Stats,
}

/// Conversations that the provider accepts only as the client wrote them, each as a hash of how it opens.
#[derive(Default)]
pub struct LeftAlone(Mutex<IndexSet<u64>>);

pub fn prepare(
    state: &State,
    chat: &Chat,
    asked: &str,
    headers: &HeaderMap,
    bytes: &Bytes,
) -> Result<Prepared, Refusal> {
    let loaded = state.current.get();
    let (choice, is_asked) = choose(&loaded, asked);
    let options = Options {
        choice,
        input: chat.input,
        model: chat.model.clone(),
        ..loaded.options.clone()
    };
    let is_signed = DIGESTS.iter().any(|name| headers.contains_key(*name))
        || header(headers, "authorization").starts_with("AWS4-");
    let plain = body::decode(headers, bytes, state.max_body)?.filter(|_| !is_signed);
    let examined = plain.as_ref().and_then(|plain| {
        let examine = AssertUnwindSafe(|| loaded.compressor.examine(plain, &options, openings));
        let (compressed, openings) = catch_unwind(examine).ok()?.ok()?;
        let rewritten = match compressed.output {
            Cow::Owned(output) if output != *plain => Some(output.into()),
            _ => None,
        };
        Some((rewritten, compressed.stats, openings))
    });
    let is_left_alone = examined
        .as_ref()
        .is_none_or(|(.., openings)| state.left_alone.holds(openings));
    let (rewritten, stats, openings) = examined.unwrap_or_default();
    let label = format!("{}; source={}", stats.mode, source(&stats, is_asked));
    let mut prepared = Prepared {
        rewritten,
        label,
        openings,
        call: (!chat.only_counts).then_some(Call { loaded, stats }),
    };
    if is_left_alone {
        prepared.fall_back();
    }
    Ok(prepared)
}

/// The plan, and whether the header chose it. A value that names nothing is ignored.
fn choose(loaded: &Loaded, asked: &str) -> (Choice, bool) {
    let options = Options {
        choice: Choice::Mode(asked.into()),
        ..Options::default()
    };
    // The operator's plan always applies in full, so `allow-lossy` has nothing to add.
    let is_moot =
        asked.is_empty() || loaded.is_bypassed || asked.eq_ignore_ascii_case("allow-lossy");
    match !is_moot && loaded.compressor.check(&options).is_ok() {
        true => (options.choice, true),
        false => (loaded.options.choice.clone(), false),
    }
}

/// Why the plan was chosen, in OmniRoute's words.
fn source(stats: &Stats, is_asked: bool) -> &'static str {
    match stats.source {
        "disabled" | "excluded" => "off",
        _ if is_asked => "request-header",
        "model-profile" => "routing-override",
        "flag" if stats.compression_combo_id.is_some() => "active-profile",
        "flag" => "default",
        other => other,
    }
}

/// Hashes of the conversation before the model first speaks, and before it speaks again.
/// The system prompt and thinking are left out, since clients change them from turn to turn.
fn openings(document: &Document) -> Vec<u64> {
    let messages = document
        .request
        .as_ref()
        .map_or(&[][..], |request| &request.messages);
    let (mut hasher, mut hashes) = (DefaultHasher::new(), [None; 2]);
    for segment in document
        .segments
        .iter()
        .filter(|it| !matches!(it.role, Role::System | Role::Description | Role::Fixed))
    {
        let turn = segment
            .place
            .message
            .and_then(|index| messages.get(index))
            .map_or(0, |message| message.turn);
        let Some(hash) = hashes.get_mut(turn) else {
            break;
        };
        segment.original.hash(&mut hasher);
        *hash = Some(hasher.finish());
    }
    hashes.into_iter().flatten().collect()
}

impl Prepared {
    /// Notes that the original was sent, and is to be sent for the rest of the conversation.
    pub fn leave_alone(&mut self, left_alone: &LeftAlone) {
        self.fall_back();
        let mut known = left_alone.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.extend(self.openings.last());
        if known.len() > MOST_CONVERSATIONS {
            known.shift_remove_index(0);
        }
    }

    fn fall_back(&mut self) {
        (self.rewritten, self.label) = (None, "off; source=fallback".into());
        if let Some(Call { stats, .. }) = &mut self.call {
            let (original_tokens, duration_ms) = (stats.original_tokens, stats.duration_ms);
            let unchanged = Stats {
                original_tokens,
                compressed_tokens: original_tokens,
                duration_ms,
                ..Stats::default()
            };
            *stats = Stats {
                mode: "off".into(),
                is_payload: true,
                ..unchanged
            };
        }
    }
}

impl LeftAlone {
    fn holds(&self, openings: &[u64]) -> bool {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        openings.iter().any(|opening| known.contains(opening))
    }
}

impl Call {
    pub fn record(self, provider: Option<ProviderUsage>) {
        Usage::of(&self.loaded.compressor).record(
            &self.loaded.options,
            &self.stats,
            Delivery {
                via: Via::Proxy,
                limit: None,
                provider,
            },
        );
    }
}
