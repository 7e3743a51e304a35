//! Patterns that users wrote for other tools, in Rust's or JavaScript's dialect. Their syntax is checked
//! at once, and they are compiled when first needed.

use super::last_line;
use std::{borrow::Cow, ops::Range, sync::OnceLock};

/// Matching was given up, because the pattern backtracks too much.
#[derive(Debug)]
pub struct TooSlow;

pub struct UserRegex {
    source: String,
    javascript: bool,
    compiled: OnceLock<Option<Compiled>>,
}

enum Compiled {
    Linear(regex::Regex),
    Backtracking(Box<fancy_regex::Regex>),
}

impl UserRegex {
    pub fn rust(source: &str) -> Result<Self, String> {
        regex_automata::util::syntax::parse(source)
            .map_err(|error| last_line(&error.to_string()))?;
        Ok(Self {
            source: source.into(),
            javascript: false,
            compiled: OnceLock::new(),
        })
    }

    /// Of `flags`, only `i`, `m` and `s` matter here.
    pub fn javascript(source: &str, flags: &str) -> Result<Self, String> {
        let flags: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
        let source = if flags.is_empty() {
            translate(source)
        } else {
            format!("(?{flags}){}", translate(source))
        };
        fancy_regex::Expr::parse_tree(&with_lookaround_boundaries(&source)).map_err(|error| {
            let error = error.to_string();
            error
                .split_once(": ")
                .map_or(error.clone(), |(_, cause)| cause.into())
        })?;
        Ok(Self {
            source,
            javascript: true,
            compiled: OnceLock::new(),
        })
    }

    pub fn is_match(&self, text: &str) -> Result<bool, TooSlow> {
        match self.compiled()? {
            Compiled::Linear(regex) => Ok(regex.is_match(text)),
            Compiled::Backtracking(regex) => regex.is_match(text).map_err(|_| TooSlow),
        }
    }

    /// Replaces every match. `template` is in the pattern's own dialect.
    pub fn replace_all<'t>(&self, text: &'t str, template: &str) -> Result<Cow<'t, str>, TooSlow> {
        let template = if self.javascript {
            translate_template(template).into()
        } else {
            Cow::Borrowed(template)
        };
        match self.compiled()? {
            Compiled::Linear(regex) => Ok(regex.replace_all(text, &*template)),
            Compiled::Backtracking(regex) => {
                regex.try_replacen(text, 0, &*template).map_err(|_| TooSlow)
            }
        }
    }

    /// Each match of a JavaScript pattern, with `template` expanded for it.
    pub fn replacements(
        &self,
        text: &str,
        template: &str,
    ) -> Result<Vec<(Range<usize>, String)>, TooSlow> {
        let template = translate_template(template);
        macro_rules! expand {
            ($captures:expr) => {{
                let (captures, mut expanded) = ($captures, String::new());
                captures.expand(&template, &mut expanded);
                Ok((
                    captures.get(0).map_or(0..0, |found| found.range()),
                    expanded,
                ))
            }};
        }
        match self.compiled()? {
            Compiled::Linear(regex) => regex
                .captures_iter(text)
                .map(|found| expand!(found))
                .collect(),
            Compiled::Backtracking(regex) => regex
                .captures_iter(text)
                .map(|found| expand!(found.map_err(|_| TooSlow)?))
                .collect(),
        }
    }

    fn compiled(&self) -> Result<&Compiled, TooSlow> {
        let backtracking = || {
            fancy_regex::Regex::new(&with_lookaround_boundaries(&self.source))
                .ok()
                .map(Box::new)
        };
        let compile = || {
            regex::Regex::new(&self.source)
                .ok()
                .map(Compiled::Linear)
                .or_else(|| backtracking().map(Compiled::Backtracking))
        };
        self.compiled.get_or_init(compile).as_ref().ok_or(TooSlow)
    }
}

const WORD: &str = "[0-9A-Za-z_]";

/// A JavaScript pattern in Rust's syntax, with its ASCII classes and its literal braces and brackets.
fn translate(source: &str) -> String {
    let (mut out, mut rest, mut in_class) = (String::new(), source, false);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '\\' => {
                let escaped = rest.chars().next().unwrap_or('\0');
                rest = rest.get(escaped.len_utf8()..).unwrap_or_default();
                match escaped {
                    'd' => out += "[0-9]",
                    'D' => out += "[^0-9]",
                    'w' => out += WORD,
                    'W' => out += "[^0-9A-Za-z_]",
                    'b' if in_class => out += r"\x08",
                    'b' | 'B' => out += &format!(r"(?-u:\{escaped})"),
                    '0' => out += r"\x00",
                    '\0' => out.push('\\'),
                    's'
                    | 'S'
                    | 'n'
                    | 'r'
                    | 't'
                    | 'f'
                    | 'v'
                    | 'x'
                    | 'u'
                    | 'p'
                    | 'P'
                    | 'k'
                    | '1'..='9' => {
                        let braced = if "upP".contains(escaped) && rest.starts_with('{') {
                            rest.find('}').map_or(0, |end| end + 1)
                        } else {
                            0
                        };
                        out += &format!(r"\{escaped}{}", &rest[..braced]);
                        rest = &rest[braced..];
                    }
                    _ => out += &regex::escape(escaped.encode_utf8(&mut [0; 4])),
                }
                // After a class such as `\w`, a hyphen starts no range.
                if in_class && "dDwWsS".contains(escaped) && rest.starts_with('-') {
                    out.push('\\');
                    out.push('-');
                    rest = &rest[1..];
                }
            }
            '[' if !in_class && rest.starts_with("^]") => {
                (out, rest) = (out + r"[\s\S]", &rest[2..]);
            }
            '[' | '&' | '~' if in_class => out.extend(['\\', character]),
            '{' if !in_class => {
                let bounds = rest.split_once('}').map_or("", |(bounds, _)| bounds);
                let is_count = bounds.starts_with(|c: char| c.is_ascii_digit())
                    && bounds.chars().all(|c| c.is_ascii_digit() || c == ',');
                out += if is_count { "{" } else { r"\{" };
            }
            _ => {
                in_class = character == '[' || (in_class && character != ']');
                out.push(character);
            }
        }
    }
    out
}

/// The backtracking engine has no ASCII word boundary of its own.
fn with_lookaround_boundaries(source: &str) -> String {
    source
        .replace(
            r"(?-u:\b)",
            &format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        )
        .replace(
            r"(?-u:\B)",
            &format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
        )
}

fn translate_template(template: &str) -> String {
    let (mut out, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('$') {
        let named = after
            .strip_prefix('<')
            .and_then(|name| name.split_once('>'));
        let (group, length) = match (after.bytes().next(), named) {
            (Some(b'&'), _) => ("0", 1),
            (Some(b'1'..=b'9'), _) => (&after[..1], 1),
            (_, Some((name, _))) => (name, name.len() + 2),
            (next, _) => ("", usize::from(next == Some(b'$'))),
        };
        out += &if group.is_empty() {
            format!("{before}$$")
        } else {
            format!("{before}${{{group}}}")
        };
        rest = &after[length..];
    }
    out + rest
}

#[cfg(test)]
mod tests {
    use super::UserRegex;

    #[test]
    fn javascript_patterns_keep_their_meaning() {
        for (pattern, template, text, replaced) in [
            (r"\bcaf\b", "X", "café caf cafe", "Xé X cafe"),
            (r"(?<=v)\d+(?!\w)", "[$&]", "v12 v3x v٣", "v[12] v3x v٣"),
            (r"(\w)\1", "$1x$$ $", "aab", "ax$ $b"),
            (r"{a}\/[[\w-.]+", "", "{a}/[b-.c!", "!"),
            (r"(?<n>a)[^]b{2}", "$<n>", "a\nbb", "a"),
        ] {
            assert_eq!(
                UserRegex::javascript(pattern, "g")
                    .unwrap()
                    .replace_all(text, template)
                    .unwrap(),
                replaced,
                "{pattern}"
            );
        }
    }

    #[test]
    fn a_pathological_pattern_gives_up() {
        let regex = UserRegex::javascript(r"^(a|aa|a(?=a))*\1(?=b)", "").unwrap();
        assert!(regex.is_match(&"a".repeat(200)).is_err());
    }
}
