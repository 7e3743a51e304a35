//! Secrets in URLs, headers and curl's arguments. Each function is given the end of its clue.

use super::{
    look::{Look, look_of},
    value::{bare, ends_with_ignoring_case, is_name_byte, is_word_byte, quoted, run},
};
use std::ops::Range;

/// A shorter word after `Bearer` is prose.
const SHORTEST_BEARER: usize = 12;
/// A shorter user name with a digit is a person's.
const SHORTEST_USER_TOKEN: usize = 12;

pub fn webhook(line: &str, at: usize) -> Option<Range<usize>> {
    let path = run(line, at, |byte| is_word_byte(byte) || byte == b'/');
    at_least(Look::Word, line, path)
}

pub fn bearer(line: &str, at: usize) -> Option<Range<usize>> {
    let start = run(line, at, |byte| byte == b' ').end;
    let token = run(line, start, is_token_byte);
    // A server's challenge has parameters here: `Bearer realm="api"`.
    let is_parameter = line[token.clone()]
        .split_once('=')
        .is_some_and(|(name, _)| is_lower_case_name(name));
    if token.len() < SHORTEST_BEARER || is_parameter {
        return None;
    }
    at_least(Look::Mixed, line, token)
}

/// What follows the scheme of an `Authorization` header.
pub fn credentials(line: &str, at: usize) -> Option<Range<usize>> {
    let token = run(line, at, is_token_byte);
    // Prose goes on after a word.
    if is_lower_case_name(&line[token.clone()]) && line[token.end..].starts_with(' ') {
        return None;
    }
    at_least(Look::Word, line, token)
}

pub fn signature(line: &str, at: usize) -> Option<Range<usize>> {
    let value = run(line, at, |byte| is_token_byte(byte) || byte == b'%');
    // Outside a URL's query, this may be an argument in code.
    if line[..at].ends_with(" Signature=") {
        return at_least(Look::Mixed, line, value);
    }
    at_least(Look::Word, line, value)
}

pub fn url_user(line: &str, at: usize) -> Option<Range<usize>> {
    let start = line[..at].rfind("://")? + "://".len();
    // A password may hold an `@` of its own.
    let host = run(line, at, |byte| {
        byte > b' ' && !matches!(byte, b'/' | b'"' | b'\'' | b',' | b'?')
    });
    let end = at - 1 + line[at - 1..host.end].rfind('@')?;
    // A regular expression for URLs has groups here.
    if line[start..].starts_with('(') {
        return None;
    }
    user_secret(line, start..end)
}

pub fn curl_user(line: &str, at: usize) -> Option<Range<usize>> {
    let start = run(line, at, |byte| matches!(byte, b' ' | b'=')).end;
    // `--user-agent` is another option.
    if line[start..].starts_with('-') {
        return None;
    }
    let user = quoted(line, start).unwrap_or_else(|| start..start + bare(&line[start..]).len());
    // Numbers are the user and group of another command of the pipeline.
    if line[user.clone()]
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b':')
    {
        return None;
    }
    user_secret(line, user)
}

/// The secret of `user:password`, or of a token that is given as the user.
fn user_secret(line: &str, range: Range<usize>) -> Option<Range<usize>> {
    let text = &line[range.clone()];
    let (user, password) = text.split_once(':').unwrap_or((text, ""));
    if matches!(password, "" | "x-oauth-basic") {
        let least = if user.len() < SHORTEST_USER_TOKEN {
            Look::Random
        } else {
            Look::Mixed
        };
        return at_least(least, line, range.start..range.start + user.len());
    }
    if is_example(user, password) {
        return None;
    }
    at_least(Look::Word, line, range.end - password.len()..range.end)
}

/// Manuals spell out the form as `[user[:password]]`.
fn is_example(user: &str, password: &str) -> bool {
    let user = user.trim_start_matches('[');
    let password = password.trim_end_matches(']');
    matches!(user, "user" | "username" | "user[" | "username[")
        && matches!(password, "pass" | "passwd" | "password")
}

/// Every value of a `Cookie` header, and the first of a `Set-Cookie`: the rest of those are attributes.
pub fn cookies(line: &str, at: usize, found: &mut Vec<Range<usize>>) {
    let header = line[..at].trim_end_matches([':', '"', '\'', '\\']);
    let is_set_cookie = ends_with_ignoring_case(header, "set-cookie");
    let is_opening = |byte| matches!(byte, b' ' | b'[' | b'\\' | b'"' | b'\'');
    let mut next = run(line, at, is_opening).end;
    loop {
        let name = run(line, next, is_name_byte);
        if name.is_empty() || !line[name.end..].starts_with('=') {
            return;
        }
        let value = cookie_value(line, name.end + 1);
        next = run(line, value.end, |byte| byte == b'"').end;
        found.extend(at_least(Look::Word, line, value));
        if is_set_cookie || !line[next..].starts_with(';') {
            return;
        }
        next = run(line, next + 1, |byte| byte == b' ').end;
    }
}

fn cookie_value(line: &str, start: usize) -> Range<usize> {
    quoted(line, start).unwrap_or_else(|| {
        run(line, start, |byte| {
            byte > b' ' && !matches!(byte, b';' | b',' | b'"' | b'\'' | b'\\' | b'`' | b')')
        })
    })
}

fn is_lower_case_name(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

fn is_token_byte(byte: u8) -> bool {
    is_word_byte(byte) || matches!(byte, b'.' | b'~' | b'+' | b'/' | b'=' | b'-')
}

fn at_least(least: Look, line: &str, value: Range<usize>) -> Option<Range<usize>> {
    if look_of(&line[value.clone()]) < least {
        return None;
    }
    Some(value)
}
