//! `.env` files, read as the npm package `dotenv` reads them.

use regex::Regex;
use std::collections::HashMap;

/// `NAME=VALUE` or `NAME: VALUE`. A value in quotes may hold `#` and span lines.
const ENTRY: &str = r#"(?mx)
    ^\s* (?:export\s+)? ([A-Za-z0-9_.-]+) (?:\s*=\s*? | :\s+?)
    ( \s*'(?:\\'|[^'])*' | \s*"(?:\\"|[^"])*" | \s*`(?:\\`|[^`])*` | [^\#\n]+ )?
    \s* (?:\#.*)? $"#;

/// Of two entries with one name, the later counts. Escapes stay as they are written.
pub fn parse(bytes: &[u8]) -> HashMap<String, String> {
    // To JavaScript a byte-order mark is white space.
    let text = String::from_utf8_lossy(bytes)
        .replace('\u{feff}', " ")
        .replace('\r', "\n");
    let pattern = Regex::new(ENTRY).expect("the pattern is valid");
    let mut entries = HashMap::new();
    for entry in pattern.captures_iter(&text) {
        let value = entry.get(2).map_or("", |value| value.as_str());
        entries.insert(entry[1].into(), unquote(value.trim()).into());
    }
    entries
}

fn unquote(value: &str) -> &str {
    for quote in ['\'', '"', '`'] {
        if let Some(rest) = value.strip_prefix(quote)
            && let Some(inside) = rest.strip_suffix(quote)
        {
            return inside;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_those_that_dotenv_gives() {
        for (bytes, expected) in [
            (&b"\xef\xbb\xbfA=one\r\nB=two\r\n"[..], Some("one")),
            (b"\xef\xbb\xbfexport\tA = 'one' # mine", Some("one")),
            (b"B=two\rA=one\r", Some("one")),
            (b"# caf\xe9\nA=one#mine", Some("one")),
            (b"A: one", Some("one")),
            (b"A=\"#one\"", Some("#one")),
            (b"A=`one`", Some("one")),
            (b"A=one\nA=\nB=two", Some("")),
            (b"B=\"two\nA=one\n\"", None),
            (b"# A=one", None),
        ] {
            let entries = parse(bytes);
            let found = entries.get("A").map(String::as_str);
            assert_eq!(found, expected, "{}", bytes.escape_ascii());
        }
    }
}
