//! Translates JavaScript's patterns and replacement templates into Rust's syntax.

const WORD: &str = "[0-9A-Za-z_]";
/// The escapes that both dialects spell alike.
const SHARED_ESCAPES: &str = "sSnrtfvxupPk123456789";

/// Keeps JavaScript's ASCII classes and its literal braces and brackets.
pub fn pattern(source: &str) -> String {
    let mut translator = Translator {
        rest: source,
        out: String::new(),
        is_in_class: false,
    };
    while let Some(character) = translator.take_character() {
        translator.translate(character);
    }
    translator.out
}

struct Translator<'s> {
    rest: &'s str,
    out: String,
    is_in_class: bool,
}

impl Translator<'_> {
    fn take_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let first = characters.next();
        self.rest = characters.as_str();
        first
    }

    /// Takes `prefix` if it comes next, and says whether it did.
    fn take(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn translate(&mut self, character: char) {
        match character {
            '\\' => self.translate_escape(),
            '[' | '&' | '~' if self.is_in_class => self.out.extend(['\\', character]),
            '[' => {
                if self.take("^]") {
                    self.out += r"[\s\S]";
                } else {
                    self.is_in_class = true;
                    self.out.push('[');
                }
            }
            ']' => {
                self.is_in_class = false;
                self.out.push(']');
            }
            '{' if !self.is_in_class && !starts_with_count(self.rest) => self.out += r"\{",
            _ => self.out.push(character),
        }
    }

    fn translate_escape(&mut self) {
        let escaped = match self.take_character() {
            None | Some('\0') => return self.out.push('\\'),
            Some(escaped) => escaped,
        };
        match escaped {
            'd' => self.out += "[0-9]",
            'D' => self.out += "[^0-9]",
            'w' => self.out += WORD,
            'W' => self.out += "[^0-9A-Za-z_]",
            'b' if self.is_in_class => self.out += r"\x08",
            'b' | 'B' => self.out += &format!(r"(?-u:\{escaped})"),
            '0' => self.out += r"\x00",
            _ if SHARED_ESCAPES.contains(escaped) => self.out.extend(['\\', escaped]),
            _ => self.out += &regex::escape(&escaped.to_string()),
        }
        // The braces of `\u{…}` and `\p{…}` are no count and no literal.
        if "upP".contains(escaped)
            && self.rest.starts_with('{')
            && let Some(end) = self.rest.find('}')
        {
            self.out += &self.rest[..=end];
            self.rest = &self.rest[end + 1..];
        }
        // After a class such as `\w`, a hyphen starts no range.
        if self.is_in_class && "dDwWsS".contains(escaped) && self.take("-") {
            self.out += r"\-";
        }
    }
}

/// Whether what follows a `{` is the rest of a count such as `{2,3}`.
fn starts_with_count(rest: &str) -> bool {
    let Some((bounds, _)) = rest.split_once('}') else {
        return false;
    };
    bounds.starts_with(|c: char| c.is_ascii_digit())
        && bounds.chars().all(|c| c.is_ascii_digit() || c == ',')
}

/// The backtracking engine has no ASCII word boundary of its own.
pub fn with_lookaround_boundaries(source: &str) -> String {
    let boundary = format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))");
    let no_boundary = format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))");
    source
        .replace(r"(?-u:\b)", &boundary)
        .replace(r"(?-u:\B)", &no_boundary)
}

pub fn template(source: &str) -> String {
    let mut out = String::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once('$') {
        out += before;
        let (group, after_group) = split_group(after);
        match group {
            "" => out += "$$",
            group => out += &format!("${{{group}}}"),
        }
        rest = after_group;
    }
    out + rest
}

/// Splits what follows a `$` into the group that it names, which is empty for a literal `$`, and the rest.
fn split_group(text: &str) -> (&str, &str) {
    if let Some(rest) = text.strip_prefix('&') {
        return ("0", rest);
    }
    if text.starts_with(|first| matches!(first, '1'..='9')) {
        return text.split_at(1);
    }
    if let Some(named) = text.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        return named;
    }
    ("", text.strip_prefix('$').unwrap_or(text))
}
