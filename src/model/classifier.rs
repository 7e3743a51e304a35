//! A loaded model: its tokenizer and its ONNX Runtime session.

use super::{
    Fault, install,
    location::Location,
    runtime,
    windows::{self, Batching, Token},
};
use crate::{
    prose::scored::{CONFIG, Scores},
    text::encoding::text_of,
};
use anyhow::{Result, anyhow, bail, ensure};
use ort::{environment::Environment, session::Session, value::Tensor};
use std::{fs, path::Path, thread};
use tokenizers::Tokenizer;

/// The longest input that LLMLingua-2's models were trained on.
const MOST_POSITIONS: usize = 512;
/// One token opens a window and one closes it.
const FRAME_TOKENS: usize = 2;
/// Unless the settings ask for more, the other cores are left to the user's work.
const MOST_THREADS: usize = 8;

pub struct Classifier {
    tokenizer: Tokenizer,
    session: Session,
    frame: Frame,
    /// The most tokens of a text that the model takes at once.
    window_tokens: usize,
    batching: Batching,
}

/// The tokens around each window.
struct Frame {
    open: u32,
    close: u32,
}

struct TokenWindow<'t> {
    /// The index of the text that it is part of.
    text: usize,
    tokens: &'t [Token],
}

impl Classifier {
    pub fn load(location: &Location, data: Option<&Path>, threads: usize) -> Result<Self> {
        let runtime = runtime::load(data)?;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = thread_count(threads, cores);
        let unusable = |path: &Path, cause: &str| {
            Fault::error(
                format!("cannot load {}: {cause}", path.display()),
                &location.fix,
            )
        };
        // Both are slow to load, so they load side by side.
        let (tokenizer, session) = thread::scope(|scope| {
            let loading = scope.spawn(|| load_tokenizer(&location.tokenizer));
            let session = load_session(&runtime.environment, &location.graph, threads);
            (loading.join(), session)
        });
        let (tokenizer, frame) = tokenizer
            .unwrap_or_else(|_| Err("it is malformed".into()))
            .map_err(|error| unusable(&location.tokenizer, &error.to_string()))?;
        let session = session.map_err(|error| unusable(&location.graph, error.message().trim()))?;
        let batching = batching_of(&session);
        let window_tokens = window_tokens(positions_of(&location.folder));
        log::debug!(
            "model: {threads} threads, windows of {window_tokens} tokens, batching {batching:?}"
        );
        Ok(Self {
            tokenizer,
            session,
            frame,
            window_tokens,
            batching,
        })
    }

    /// Scores `texts`. `check_time` is called before each batch, and its error ends the work.
    pub fn score(
        &mut self,
        texts: &[&str],
        check_time: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<Scores>> {
        let mut tokens = Vec::new();
        for text in texts {
            tokens.push(self.tokens(text)?);
        }
        let mut all_windows = Vec::new();
        for (text, tokens) in tokens.iter().enumerate() {
            for tokens in windows::split(texts[text], tokens, self.window_tokens) {
                all_windows.push(TokenWindow { text, tokens });
            }
        }
        let lengths: Vec<usize> = all_windows
            .iter()
            .map(|window| window.tokens.len())
            .collect();
        let mut words = vec![Vec::new(); all_windows.len()];
        for batch in windows::batches(&lengths, self.batching) {
            check_time()?;
            let inputs: Vec<&[Token]> = batch.iter().map(|&at| all_windows[at].tokens).collect();
            let scores = self.classify(&inputs)?;
            for (&at, scores) in batch.iter().zip(scores.chunks(scores.len() / batch.len())) {
                let window = &all_windows[at];
                // The first score is that of the opening token.
                words[at] = windows::words(texts[window.text], window.tokens, &scores[1..]);
            }
        }
        let mut scores = vec![Scores::new(); texts.len()];
        for (window, words) in all_windows.iter().zip(words) {
            scores[window.text].push(words);
        }
        Ok(scores)
    }

    fn tokens(&self, text: &str) -> Result<Vec<Token>> {
        let encoding = self
            .tokenizer
            .encode(text, false)
            .map_err(|error| anyhow!("the tokenizer failed: {error}"))?;
        let words = encoding.get_word_ids();
        let offsets = encoding.get_offsets();
        let mut tokens = Vec::with_capacity(encoding.len());
        for (at, &id) in encoding.get_ids().iter().enumerate() {
            let (start, end) = offsets[at];
            tokens.push(Token {
                id,
                range: start..end,
                starts_word: at == 0 || words[at] != words[at - 1],
            });
        }
        Ok(tokens)
    }

    /// For windows of one length, the probability that each token should stay, those of the frame included.
    fn classify(&mut self, windows: &[&[Token]]) -> Result<Vec<f32>> {
        let mut ids = Vec::new();
        for window in windows {
            ids.push(i64::from(self.frame.open));
            ids.extend(window.iter().map(|token| i64::from(token.id)));
            ids.push(i64::from(self.frame.close));
        }
        let shape = [windows.len(), ids.len() / windows.len()];
        let mut inputs = Vec::new();
        for input in self.session.inputs() {
            let values = match input.name() {
                "input_ids" => ids.clone(),
                "attention_mask" => vec![1; ids.len()],
                "token_type_ids" => vec![0; ids.len()],
                other => bail!("the model is no token classifier: it asks for \"{other}\""),
            };
            let tensor = Tensor::from_array((shape, values))?;
            inputs.push((input.name().to_string(), tensor));
        }
        let outputs = self
            .session
            .run(inputs)
            .map_err(|error| anyhow!("the model failed: {}", error.message().trim()))?;
        let (found, logits) = outputs
            .get("logits")
            .unwrap_or(&outputs[0])
            .try_extract_tensor::<f32>()?;
        ensure!(
            logits.len() == 2 * ids.len(),
            "the model is no LLMLingua-2 classifier: its output has the shape {found}"
        );
        ensure!(
            logits.iter().all(|logit| logit.is_finite()),
            "the model is damaged: its scores are not numbers"
        );
        let (pairs, _) = logits.as_chunks();
        Ok(pairs.iter().map(keep_probability).collect())
    }
}

/// The softmax of a token's two logits.
fn keep_probability([drop, keep]: &[f32; 2]) -> f32 {
    1.0 / (1.0 + (drop - keep).exp())
}

fn load_tokenizer(path: &Path) -> tokenizers::Result<(Tokenizer, Frame)> {
    let mut tokenizer: Tokenizer = text_of(&fs::read(path)?).parse()?;
    tokenizer.with_padding(None).with_truncation(None)?;
    // A "[SEP]" in someone's text is text.
    tokenizer.set_encode_special_tokens(true);
    let &[open, close] = tokenizer.encode("", true)?.get_ids() else {
        return Err("it does not put one token before a text and one after".into());
    };
    Ok((tokenizer, Frame { open, close }))
}

fn load_session(environment: &Environment, graph: &Path, threads: usize) -> ort::Result<Session> {
    // Threads that spin would take the cores from the build or the tests that run beside us.
    Session::builder(environment)?
        .with_intra_threads(threads)?
        .with_intra_op_spinning(false)?
        .commit_from_file(graph)
}

/// `wanted` is 0 where the settings leave it open.
fn thread_count(wanted: usize, cores: usize) -> usize {
    if wanted == 0 {
        cores.min(MOST_THREADS)
    } else {
        wanted.min(cores)
    }
}

/// Another exporter's graph may quantise a batch as a whole, so that one text would change another's scores.
fn batching_of(session: &Session) -> Batching {
    if let Ok(metadata) = session.metadata()
        && metadata.producer().as_deref() == Some(install::PRODUCER)
    {
        return Batching::Shared;
    }
    Batching::Single
}

/// The longest input that the model's configuration allows.
fn positions_of(folder: &Path) -> usize {
    let bytes = fs::read(folder.join(CONFIG)).unwrap_or_default();
    let config: serde_json::Value = serde_json::from_str(&text_of(&bytes)).unwrap_or_default();
    let positions = config["max_position_embeddings"].as_u64();
    positions.map_or(MOST_POSITIONS, |positions| positions as usize)
}

fn window_tokens(positions: usize) -> usize {
    positions.clamp(FRAME_TOKENS + 1, MOST_POSITIONS) - FRAME_TOKENS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_leaves_room_for_its_frame() {
        assert_eq!(
            [0, 3, 511, 512, 513].map(window_tokens),
            [1, 1, 509, 510, 510]
        );
    }

    #[test]
    fn only_the_settings_can_ask_for_many_threads() {
        assert_eq!(thread_count(0, MOST_THREADS - 1), MOST_THREADS - 1);
        assert_eq!(thread_count(0, MOST_THREADS + 1), MOST_THREADS);
        assert_eq!(thread_count(64, MOST_THREADS + 1), MOST_THREADS + 1);
    }
}
