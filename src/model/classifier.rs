//! A loaded model: its tokenizer and its ONNX Runtime session.

use super::{
    Fault, install,
    location::Location,
    runtime,
    windows::{self, Token},
};
use crate::{prose::scored::Scores, text::encoding::text_of};
use anyhow::{Result, anyhow, bail, ensure};
use ort::{environment::Environment, session::Session, value::Tensor};
use std::{fs, path::Path};
use tokenizers::Tokenizer;

/// The longest input that LLMLingua-2's models were trained on.
const POSITIONS: usize = 512;
const MOST_THREADS: usize = 8;

pub struct Classifier {
    tokenizer: Tokenizer,
    session: Session,
    /// The tokens that open and close a window.
    frame: [u32; 2],
    window: usize,
    /// Another exporter's graph may quantise a batch as a whole, so that one text would change another's scores.
    may_batch: bool,
}

impl Classifier {
    pub fn load(location: &Location, data: Option<&Path>, threads: usize) -> Result<Self> {
        let runtime = runtime::load(data)?;
        let (tokenizer, session) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| tokenizer(&location.tokenizer));
            let session = session(&runtime.environment, &location.graph, threads)
                .map_err(|error| anyhow!("{}", error.message().trim()));
            (
                tokenizer
                    .join()
                    .unwrap_or_else(|_| Err(anyhow!("it is malformed"))),
                session,
            )
        });
        let unusable = |path: &Path, error| {
            Fault::error(
                format!("cannot load {}: {error}", path.display()),
                &location.fix,
            )
        };
        let (tokenizer, frame) = tokenizer.map_err(|error| unusable(&location.tokenizer, error))?;
        let session = session.map_err(|error| unusable(&location.graph, error))?;
        let config =
            fs::read(location.folder.join(crate::prose::scored::CONFIG)).unwrap_or_default();
        let config: serde_json::Value = serde_json::from_str(&text_of(&config)).unwrap_or_default();
        let positions = config["max_position_embeddings"]
            .as_u64()
            .map_or(POSITIONS, |own| own as usize);
        let may_batch = session
            .metadata()
            .is_ok_and(|own| own.producer().as_deref() == Some(install::PRODUCER));
        Ok(Self {
            tokenizer,
            session,
            frame,
            window: positions.clamp(3, POSITIONS) - frame.len(),
            may_batch,
        })
    }

    /// Scores `texts`. `in_time` is asked before each batch.
    pub fn score(
        &mut self,
        texts: &[&str],
        in_time: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<Scores>> {
        let tokens: Vec<Vec<Token>> = texts
            .iter()
            .map(|text| self.tokens(text))
            .collect::<Result<_>>()?;
        let split = |at: usize| {
            windows::split(texts[at], &tokens[at], self.window)
                .into_iter()
                .map(move |own| (at, own))
        };
        let windows: Vec<(usize, &[Token])> = (0..texts.len()).flat_map(split).collect();
        let lengths: Vec<usize> = windows.iter().map(|(_, window)| window.len()).collect();
        let mut words = vec![Vec::new(); windows.len()];
        for batch in windows::batches(&lengths, self.may_batch) {
            in_time()?;
            let scores =
                self.classify(&batch.iter().map(|&at| windows[at].1).collect::<Vec<_>>())?;
            for (&at, scores) in batch.iter().zip(scores.chunks(scores.len() / batch.len())) {
                words[at] = windows::words(texts[windows[at].0], windows[at].1, &scores[1..]);
            }
        }
        let mut scores = vec![Scores::new(); texts.len()];
        windows
            .iter()
            .zip(words)
            .for_each(|(&(text, _), words)| scores[text].push(words));
        Ok(scores)
    }

    fn tokens(&self, text: &str) -> Result<Vec<Token>> {
        let encoding = self
            .tokenizer
            .encode(text, false)
            .map_err(|error| anyhow!("the tokenizer failed: {error}"))?;
        let words = encoding.get_word_ids();
        let tokens = encoding
            .get_ids()
            .iter()
            .zip(encoding.get_offsets())
            .enumerate();
        let tokens = tokens.map(|(at, (&id, &(start, end)))| Token {
            id,
            range: start..end,
            starts_word: at == 0 || words[at] != words[at - 1],
        });
        Ok(tokens.collect())
    }

    /// For windows of one length, the probability that each token should stay, those of the frame included.
    fn classify(&mut self, windows: &[&[Token]]) -> Result<Vec<f32>> {
        let [open, close] = self.frame;
        let framed = windows.iter().flat_map(|own| {
            [open]
                .into_iter()
                .chain(own.iter().map(|token| token.id))
                .chain([close])
        });
        let ids: Vec<i64> = framed.map(i64::from).collect();
        let shape = [windows.len(), ids.len() / windows.len()];
        let inputs = self.session.inputs().iter().map(|input| {
            let values = match input.name() {
                "input_ids" => ids.clone(),
                "attention_mask" => vec![1; ids.len()],
                "token_type_ids" => vec![0; ids.len()],
                other => bail!("the model is no token classifier: it asks for \"{other}\""),
            };
            Ok((
                input.name().to_string(),
                Tensor::from_array((shape, values))?,
            ))
        });
        let inputs: Vec<_> = inputs.collect::<Result<_>>()?;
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
        Ok(logits
            .as_chunks()
            .0
            .iter()
            .map(|[drop, keep]| 1.0 / (1.0 + (drop - keep).exp()))
            .collect())
    }
}

fn tokenizer(path: &Path) -> Result<(Tokenizer, [u32; 2])> {
    let load = || -> tokenizers::Result<_> {
        let mut tokenizer: Tokenizer = text_of(&fs::read(path)?).parse()?;
        tokenizer.with_padding(None).with_truncation(None)?;
        // A "[SEP]" in someone's text is text.
        tokenizer.set_encode_special_tokens(true);
        let frame = tokenizer.encode("", true)?.get_ids().try_into();
        Ok((
            tokenizer,
            frame.map_err(|_| "it does not put one token before a text and one after")?,
        ))
    };
    load().map_err(|error| anyhow!(error))
}

fn session(environment: &Environment, graph: &Path, threads: usize) -> ort::Result<Session> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if threads == 0 {
        cores.min(MOST_THREADS)
    } else {
        threads.min(cores)
    };
    // Threads that spin would take the cores from the build or the tests that run beside us.
    Session::builder(environment)?
        .with_intra_threads(threads)?
        .with_intra_op_spinning(false)?
        .commit_from_file(graph)
}
