//! Patterns that users wrote for other tools, in Rust's or JavaScript's dialect. Their syntax is checked
//! at once, and they are compiled when first needed.

use super::{javascript, last_line};
use std::{borrow::Cow, ops::Range, sync::OnceLock};

/// Matching was given up, because the pattern backtracks too much.
#[derive(Debug)]
pub struct TooSlow;

pub struct UserRegex {
    source: String,
    dialect: Dialect,
    compiled: OnceLock<Option<Compiled>>,
}

enum Dialect {
    Rust,
    JavaScript,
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
            dialect: Dialect::Rust,
            compiled: OnceLock::new(),
        })
    }

    /// Of `flags`, only `i`, `m` and `s` matter here.
    pub fn javascript(source: &str, flags: &str) -> Result<Self, String> {
        let flags: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
        let mut source = javascript::pattern(source);
        if !flags.is_empty() {
            source = format!("(?{flags}){source}");
        }
        let for_backtracking = javascript::with_lookaround_boundaries(&source);
        if let Err(error) = fancy_regex::Expr::parse_tree(&for_backtracking) {
            let error = error.to_string();
            // The position that precedes the cause is one in the translation.
            let cause = error.split_once(": ").map_or(&*error, |(_, cause)| cause);
            return Err(cause.into());
        }
        Ok(Self {
            source,
            dialect: Dialect::JavaScript,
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
        let template = match self.dialect {
            Dialect::Rust => Cow::Borrowed(template),
            Dialect::JavaScript => javascript::template(template).into(),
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
        let template = javascript::template(template);
        let mut replacements = Vec::new();
        match self.compiled()? {
            Compiled::Linear(regex) => {
                for captures in regex.captures_iter(text) {
                    let mut expanded = String::new();
                    captures.expand(&template, &mut expanded);
                    replacements.push((captures.get_match().range(), expanded));
                }
            }
            Compiled::Backtracking(regex) => {
                for captures in regex.captures_iter(text) {
                    let captures = captures.map_err(|_| TooSlow)?;
                    let mut expanded = String::new();
                    captures.expand(&template, &mut expanded);
                    let range = captures.get(0).map_or(0..0, |found| found.range());
                    replacements.push((range, expanded));
                }
            }
        }
        Ok(replacements)
    }

    fn compiled(&self) -> Result<&Compiled, TooSlow> {
        self.compiled
            .get_or_init(|| compile(&self.source))
            .as_ref()
            .ok_or(TooSlow)
    }
}

/// Only what the linear engine refuses, such as look-around and back-references, may backtrack.
fn compile(source: &str) -> Option<Compiled> {
    if let Ok(regex) = regex::Regex::new(source) {
        return Some(Compiled::Linear(regex));
    }
    let regex = fancy_regex::Regex::new(&javascript::with_lookaround_boundaries(source)).ok()?;
    Some(Compiled::Backtracking(Box::new(regex)))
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
