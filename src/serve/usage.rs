//! Finds the usage that a provider reports, in JSON or in a stream of events, without keeping the response.

use super::reply::header;
use crate::store::ledger::ProviderUsage;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use hyper::HeaderMap;
use serde_json::Value;
use std::io::{self, Write};

const KEYS: [&[u8]; 2] = [b"usage", b"usageMetadata"];
/// Usage is a member of the response, or of an event's `message` or `response`. Deeper lie a tool call's arguments.
const DEEPEST: usize = 2;
const LONGEST_KEY: usize = 16;
const LONGEST_REPORT: usize = 16 << 10;

/// An `Accept-Encoding` without the encodings that cannot be read here; `None` if it has none of those.
pub fn readable_encodings(accepted: &str) -> Option<String> {
    let (readable, others): (Vec<&str>, Vec<&str>) =
        accepted.split(',').map(str::trim).partition(|item| {
            let name = item.split(';').next().unwrap_or_default().trim();
            ["", "gzip", "deflate", "identity"]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        });
    (!others.is_empty()).then(|| {
        if readable.is_empty() {
            "identity".into()
        } else {
            readable.join(", ")
        }
    })
}

pub enum Reader {
    Plain(Scanner),
    Gzip(Box<MultiGzDecoder<Scanner>>),
    Deflate(Box<ZlibDecoder<Scanner>>),
    Unreadable,
}

impl Reader {
    pub fn new(headers: &HeaderMap) -> Self {
        let scanner = Scanner {
            is_events: header(headers, "content-type").contains("event-stream"),
            ..Scanner::default()
        };
        match &*header(headers, "content-encoding").to_ascii_lowercase() {
            "" | "identity" => Self::Plain(scanner),
            "gzip" => Self::Gzip(MultiGzDecoder::new(scanner).into()),
            "deflate" => Self::Deflate(ZlibDecoder::new(scanner).into()),
            _ => Self::Unreadable,
        }
    }

    pub fn read(&mut self, bytes: &[u8]) {
        let sink: &mut dyn Write = match self {
            Self::Plain(scanner) => scanner,
            Self::Gzip(decoder) => decoder,
            Self::Deflate(decoder) => decoder,
            Self::Unreadable => return,
        };
        if sink.write_all(bytes).and_then(|()| sink.flush()).is_err() {
            *self = Self::Unreadable;
        }
    }

    pub fn finish(self) -> Option<ProviderUsage> {
        let usage = match self {
            Self::Plain(scanner) => scanner.usage,
            Self::Gzip(decoder) => decoder.get_ref().usage,
            Self::Deflate(decoder) => decoder.get_ref().usage,
            Self::Unreadable => return None,
        };
        (usage != ProviderUsage::default()).then_some(usage)
    }
}

#[derive(Default)]
pub struct Scanner {
    is_events: bool,
    /// How many objects are open.
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The start of the last string, until something other than a colon follows it.
    key: Vec<u8>,
    /// The usage object so far, and the depth at which it ends.
    report: Option<(Vec<u8>, usize)>,
    usage: ProviderUsage,
}

impl Scanner {
    fn step(&mut self, byte: u8) {
        if let Some((report, _)) = self
            .report
            .as_mut()
            .filter(|(report, _)| report.len() < LONGEST_REPORT)
        {
            report.push(byte);
        }
        match byte {
            // An event's name or a comment is no JSON, and must not spoil the next line.
            b'\n' if self.is_events => {
                *self = Self {
                    is_events: true,
                    usage: self.usage,
                    ..Self::default()
                }
            }
            _ if self.is_escaped => self.is_escaped = false,
            b'"' if self.in_string => self.in_string = false,
            _ if self.in_string => {
                self.is_escaped = byte == b'\\';
                self.key
                    .extend((self.key.len() < LONGEST_KEY).then_some(byte));
            }
            b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
            _ => {
                self.structure(byte);
                self.key.clear();
            }
        }
    }

    fn structure(&mut self, byte: u8) {
        match byte {
            b'"' => self.in_string = true,
            b'{' => {
                if self.report.is_none() && self.depth <= DEEPEST && KEYS.contains(&&self.key[..]) {
                    self.report = Some((vec![byte], self.depth));
                }
                self.depth += 1;
            }
            b'}' => {
                self.depth = self.depth.saturating_sub(1);
                if let Some((report, _)) = self.report.take_if(|(_, depth)| *depth == self.depth) {
                    self.usage = updated(
                        self.usage,
                        &serde_json::from_slice(&report).unwrap_or_default(),
                    );
                }
            }
            _ => {}
        }
    }
}

impl Write for Scanner {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.iter().for_each(|&byte| self.step(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A stream's reports are running totals, and a later one may leave figures out.
fn updated(known: ProviderUsage, report: &Value) -> ProviderUsage {
    let first = |keys: &[&str]| keys.iter().find_map(|key| report[key].as_u64());
    let detail = |key: &str| {
        ["prompt_tokens_details", "input_tokens_details"]
            .iter()
            .find_map(|of| report[of][key].as_u64())
    };
    // Anthropic counts the cache beside the input; the others count it as part of it.
    let (read, written) = (
        detail("cached_tokens").or(first(&["cachedContentTokenCount"])),
        detail("cache_write_tokens"),
    );
    let input = first(&["input_tokens", "prompt_tokens", "promptTokenCount"]);
    let output = first(&["output_tokens", "completion_tokens", "candidatesTokenCount"]);
    ProviderUsage {
        input: input
            .map(|input| {
                read.into_iter()
                    .chain(written)
                    .fold(input, u64::saturating_sub)
            })
            .or(known.input),
        cache_read: read
            .or(first(&["cache_read_input_tokens"]))
            .or(known.cache_read),
        cache_write: written
            .or(first(&["cache_creation_input_tokens"]))
            .or(known.cache_write),
        output: output
            .into_iter()
            .chain(first(&["thoughtsTokenCount"]))
            .reduce(u64::saturating_add)
            .or(known.output),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Input, cache read, cache write and output, with the response coming a byte at a time.
    fn figures(is_events: bool, response: &str) -> Option<[Option<u64>; 4]> {
        let mut reader = Reader::Plain(Scanner {
            is_events,
            ..Scanner::default()
        });
        response
            .as_bytes()
            .chunks(1)
            .for_each(|byte| reader.read(byte));
        reader.finish().map(|usage| {
            [
                usage.input,
                usage.cache_read,
                usage.cache_write,
                usage.output,
            ]
        })
    }

    #[test]
    fn reads_each_providers_report() {
        let anthropic = concat!(
            ": a \"comment {\n\n",
            r#"data: {"message":{"usage":{"input_tokens":5,"cache_read_input_tokens":90,"cache_creation_input_tokens":7,"output_tokens":1}}}"#,
            "\r\n\r\n",
            r#"data: {"usage":{"input_tokens":null,"output_tokens":12}}"#,
        );
        assert_eq!(
            figures(true, anthropic),
            Some([Some(5), Some(90), Some(7), Some(12)])
        );
        let chat = r#"{"usage": {"prompt_tokens":100,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":60}}}"#;
        assert_eq!(
            figures(false, chat),
            Some([Some(40), Some(60), None, Some(3)])
        );
        let responses = r#"data: {"response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},"output_tokens":4}}}"#;
        assert_eq!(
            figures(true, responses),
            Some([Some(10), Some(60), Some(30), Some(4)])
        );
        let gemini = "[{\"usageMetadata\":{\"promptTokenCount\":9}},\n{\"usageMetadata\":\n{\"promptTokenCount\":9,\
            \"cachedContentTokenCount\":4,\"candidatesTokenCount\":2,\"thoughtsTokenCount\":6}}]";
        assert_eq!(
            figures(false, gemini),
            Some([Some(5), Some(4), None, Some(8)])
        );
    }

    #[test]
    fn what_the_model_wrote_is_no_report() {
        let response = r#"{"content":[{"text":"\"usage\":{\"input_tokens\":1}\\"},{"input":{"usage":{"input_tokens":2}}}],"usage":null}"#;
        assert_eq!(figures(false, response), None);
    }
}
