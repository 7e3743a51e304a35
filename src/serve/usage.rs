//! Finds the usage and the dropped thinking that a provider reports, in JSON or in a stream of events, without keeping the response.

use super::{request::header, thinking::Dropped};
use crate::store::ledger::ProviderUsage;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use hyper::HeaderMap;
use serde_json::Value;
use std::io::{self, Write};

const KEYS: [&[u8]; 2] = [b"usage", b"usageMetadata"];
/// Anthropic's list of what it changed in a request.
const CHANGES_KEY: &[u8] = b"input_transformations";
/// Usage is a member of the response, or of an event's `message` or `response`. Deeper lie a tool call's arguments.
const DEEPEST: usize = 2;
/// Longer than each of those keys, so that the start of a longer string never equals one.
const LONGEST_KEY: usize = 24;
/// A report is a few numbers. A longer one is cut, and so is not read.
const LONGEST_REPORT: usize = 16 << 10;
const READABLE_ENCODINGS: [&str; 4] = ["", "gzip", "deflate", "identity"];

/// An `Accept-Encoding` without the encodings that cannot be read here; `None` if it has none of those.
pub fn readable_encodings(accepted: &str) -> Option<String> {
    let is_readable = |item: &&str| {
        let name = item.split(';').next().unwrap_or_default().trim();
        READABLE_ENCODINGS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name))
    };
    let (readable, others): (Vec<&str>, Vec<&str>) =
        accepted.split(',').map(str::trim).partition(is_readable);
    if others.is_empty() {
        return None;
    }
    if readable.is_empty() {
        return Some("identity".into());
    }
    Some(readable.join(", "))
}

#[derive(Clone, Copy, Default)]
pub struct Reported {
    pub usage: Option<ProviderUsage>,
    pub dropped: Dropped,
}

pub enum UsageReader {
    Plain(Scanner),
    Gzip(Box<MultiGzDecoder<Scanner>>),
    Deflate(Box<ZlibDecoder<Scanner>>),
    Unreadable,
}

impl UsageReader {
    pub fn new(headers: &HeaderMap) -> Self {
        let mut scanner = Scanner::default();
        if header(headers, "content-type").contains("event-stream") {
            scanner.framing = Framing::Events;
        }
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

    pub fn finish(self) -> Reported {
        let found = match self {
            Self::Plain(scanner) => scanner.found,
            Self::Gzip(decoder) => decoder.get_ref().found,
            Self::Deflate(decoder) => decoder.get_ref().found,
            Self::Unreadable => return Reported::default(),
        };
        let usage = sum(found.usage, found.compaction);
        Reported {
            usage: (usage != ProviderUsage::default()).then_some(usage),
            dropped: found.dropped,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Framing {
    #[default]
    Json,
    /// Server-sent events, with one JSON value a line.
    Events,
}

#[derive(Default)]
pub struct Scanner {
    framing: Framing,
    /// How many objects are open.
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The start of the last string, until something other than a colon follows it.
    key: Vec<u8>,
    report: Option<OpenReport>,
    /// Inside the list of changes, whose entries are read one by one since there may be many.
    in_changes: bool,
    found: Found,
}

#[derive(Clone, Copy, Default)]
struct Found {
    usage: ProviderUsage,
    /// What the provider's own compaction took, which its totals leave out.
    compaction: ProviderUsage,
    dropped: Dropped,
}

/// A usage object or a change that has begun.
struct OpenReport {
    json: Vec<u8>,
    /// The depth at which it ends.
    depth: usize,
}

impl Scanner {
    fn step(&mut self, byte: u8) {
        if let Some(report) = &mut self.report
            && report.json.len() < LONGEST_REPORT
        {
            report.json.push(byte);
        }
        match byte {
            // An event's name or a comment is no JSON, and must not spoil the next line.
            b'\n' if self.framing == Framing::Events => {
                *self = Self {
                    framing: self.framing,
                    found: self.found,
                    ..Self::default()
                }
            }
            _ if self.is_escaped => self.is_escaped = false,
            b'"' if self.in_string => self.in_string = false,
            _ if self.in_string => {
                self.is_escaped = byte == b'\\';
                if self.key.len() < LONGEST_KEY {
                    self.key.push(byte);
                }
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
            b'[' if self.depth <= DEEPEST && self.key == CHANGES_KEY => {
                self.in_changes = true;
                // A later list replaces an earlier one.
                self.found.dropped = Dropped::default();
            }
            b']' if self.report.is_none() => self.in_changes = false,
            b'{' => {
                let is_usage = self.depth <= DEEPEST && KEYS.contains(&&self.key[..]);
                if self.report.is_none() && (is_usage || self.in_changes) {
                    self.report = Some(OpenReport {
                        json: vec![byte],
                        depth: self.depth,
                    });
                }
                self.depth += 1;
            }
            b'}' => {
                self.depth = self.depth.saturating_sub(1);
                if let Some(report) = self.report.take_if(|report| report.depth == self.depth)
                    && let Ok(report) = serde_json::from_slice(&report.json)
                {
                    if self.in_changes {
                        self.found.dropped.note(&report);
                    } else {
                        self.found.note_usage(&report);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Write for Scanner {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for &byte in bytes {
            self.step(byte);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Found {
    fn note_usage(&mut self, report: &Value) {
        self.usage = updated(self.usage, report);
        let Some(iterations) = report["iterations"].as_array() else {
            return;
        };
        self.compaction = ProviderUsage::default();
        for iteration in iterations {
            if iteration["type"] == "compaction" {
                let own = updated(ProviderUsage::default(), iteration);
                self.compaction = sum(self.compaction, own);
            }
        }
    }
}

fn sum(one: ProviderUsage, other: ProviderUsage) -> ProviderUsage {
    let add = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
    ProviderUsage {
        input: add(one.input, other.input),
        cache_read: add(one.cache_read, other.cache_read),
        cache_write: add(one.cache_write, other.cache_write),
        output: add(one.output, other.output),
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
    let read_in_input =
        detail("cached_tokens").or(first(&["cachedContentTokenCount", "total_cached_tokens"]));
    let written_in_input = detail("cache_write_tokens");
    let input = first(&[
        "input_tokens",
        "prompt_tokens",
        "promptTokenCount",
        "total_input_tokens",
    ])
    .map(|input| {
        input
            .saturating_sub(read_in_input.unwrap_or(0))
            .saturating_sub(written_in_input.unwrap_or(0))
    });
    let cache_read = read_in_input.or(first(&["cache_read_input_tokens"]));
    let cache_write = written_in_input.or(first(&["cache_creation_input_tokens"]));
    let mut output = first(&[
        "output_tokens",
        "completion_tokens",
        "candidatesTokenCount",
        "total_output_tokens",
    ]);
    // Gemini counts thinking beside the output.
    if let Some(thoughts) = first(&["thoughtsTokenCount", "total_thought_tokens"]) {
        output = Some(output.unwrap_or(0).saturating_add(thoughts));
    }
    ProviderUsage {
        input: input.or(known.input),
        cache_read: cache_read.or(known.cache_read),
        cache_write: cache_write.or(known.cache_write),
        output: output.or(known.output),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Input, cache read, cache write and output, with the response coming a byte at a time.
    fn figures(framing: Framing, response: &str) -> Option<[Option<u64>; 4]> {
        let mut reader = UsageReader::Plain(Scanner {
            framing,
            ..Scanner::default()
        });
        for byte in response.bytes() {
            reader.read(&[byte]);
        }
        reader.finish().usage.map(|usage| {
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
            figures(Framing::Events, anthropic),
            Some([Some(5), Some(90), Some(7), Some(12)])
        );
        let chat = r#"{"usage": {"prompt_tokens":100,"completion_tokens":3,"prompt_tokens_details":{"cached_tokens":60}}}"#;
        assert_eq!(
            figures(Framing::Json, chat),
            Some([Some(40), Some(60), None, Some(3)])
        );
        let responses = r#"data: {"response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},"output_tokens":4}}}"#;
        assert_eq!(
            figures(Framing::Events, responses),
            Some([Some(10), Some(60), Some(30), Some(4)])
        );
        let gemini = "[{\"usageMetadata\":{\"promptTokenCount\":9}},\n{\"usageMetadata\":\n{\"promptTokenCount\":9,\
            \"cachedContentTokenCount\":4,\"candidatesTokenCount\":2,\"thoughtsTokenCount\":6}}]";
        assert_eq!(
            figures(Framing::Json, gemini),
            Some([Some(5), Some(4), None, Some(8)])
        );
    }

    #[test]
    fn reads_an_interactions_report() {
        let event = r#"data: {"interaction":{"usage":{"total_input_tokens":9,"total_cached_tokens":4,"total_output_tokens":2,"total_thought_tokens":6}}}"#;
        assert_eq!(
            figures(Framing::Events, event),
            Some([Some(5), Some(4), None, Some(8)])
        );
    }

    #[test]
    fn a_report_is_read_up_to_its_greatest_depth_and_length() {
        let is_read = |depth: usize, length: usize| {
            let report = format!("{:1$}}}", r#"{"input_tokens":1"#, length - 1);
            let response = format!(r#"{}{{"usage":{report}"#, r#"{"a":"#.repeat(depth - 1));
            figures(Framing::Json, &response).is_some()
        };
        assert!(is_read(DEEPEST, LONGEST_REPORT));
        assert!(!is_read(DEEPEST + 1, LONGEST_REPORT));
        assert!(!is_read(DEEPEST, LONGEST_REPORT + 1));
    }

    #[test]
    fn what_the_model_wrote_is_no_report() {
        let response = r#"{"content":[{"text":"\"usage\":{\"input_tokens\":1}\\"},{"input":{"usage":{"input_tokens":2}}}],"usage":null}"#;
        assert_eq!(figures(Framing::Json, response), None);
    }
}
