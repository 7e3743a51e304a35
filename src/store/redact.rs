//! Removes secrets of known shapes from text that is about to be saved. Line numbers stay as they were.

use crate::pattern::sets;
use std::borrow::Cow;

const REDACTED: &str = "[REDACTED]";

/// Remembers, from one window of a stream to the next, whether a private key is open.
#[derive(Default)]
pub struct Redactor {
    in_key: bool,
}

impl Redactor {
    pub fn redact<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let (mut clean, mut copied, mut at) = (String::new(), 0, 0);
        for line in text.split_inclusive('\n') {
            let body = line.trim_end_matches(['\r', '\n']);
            if let Some(redacted) = self.redact_line(body) {
                clean.extend([&text[copied..at], &redacted]);
                copied = at + body.len();
            }
            at += line.len();
        }
        if copied == 0 { text.into() } else { (clean + &text[copied..]).into() }
    }

    fn redact_line(&mut self, line: &str) -> Option<String> {
        if self.in_key {
            self.in_key = sets::KEY_BODY.is_match(line) && !line.contains("-----END");
            if self.in_key {
                return Some(REDACTED.into());
            }
        }
        if !sets::SECRET_CLUE.is_match(line) {
            return None;
        }
        self.in_key = line.contains("-----BEGIN") && line.contains("PRIVATE KEY") && !line.contains("-----END");
        let mut shapes = Vec::new();
        sets::SECRET.each(line, |index| shapes.extend((!shapes.contains(&index)).then_some(index)));
        let template = format!("${{1}}{REDACTED}${{2}}");
        shapes.into_iter().fold(None, |redacted: Option<String>, index| {
            Some(sets::SECRET.replace(index, redacted.as_deref().unwrap_or(line), &template))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Redactor;

    #[test]
    fn removes_known_shapes() {
        let filler = "a1B2".repeat(9);
        for (text, clean) in [
            (format!("key sk-ant-api03-{filler} used"), "key [REDACTED] used"),
            (format!("Authorization: Bearer {filler}"), "Authorization: Bearer [REDACTED]"),
            (format!("ghp_{filler} xoxb-12-{filler}"), "[REDACTED] [REDACTED]"),
            (format!("id AKIA{}", "A2".repeat(8)), "id [REDACTED]"),
            (format!("AWS_SECRET_ACCESS_KEY={filler}"), "AWS_SECRET_ACCESS_KEY=[REDACTED]"),
            ("DB_PASSWORD=hunter2 PORT=1".into(), "DB_PASSWORD=[REDACTED] PORT=1"),
            (r#"{"password": "two words", "a": 1}"#.into(), r#"{"password": "[REDACTED]", "a": 1}"#),
            (
                "'password' => 'a b', password := \"c\", password: str = \"d\"".into(),
                "'password' => '[REDACTED]', password := \"[REDACTED]\", password: str = \"[REDACTED]\"",
            ),
            (
                r#"{\"password\": \"a\"} Uid=me;Pwd=b; http://me:c@d@host/"#.into(),
                r#"{\"password\": \"[REDACTED]\"} Uid=me;Pwd=[REDACTED]; http://me:[REDACTED]@host/"#,
            ),
            ("\x1b[1mDB_PASSWORD\x1b[0m=abc==".into(), "\x1b[1mDB_PASSWORD\x1b[0m=[REDACTED]"),
            ("postgres://app:pw@db/shop".into(), "postgres://app:[REDACTED]@db/shop"),
            (
                format!("-----BEGIN RSA PRIVATE KEY-----\r\n{filler}\r\nab==\r\n-----END RSA PRIVATE KEY-----\r\nnext"),
                "-----BEGIN RSA PRIVATE KEY-----\r\n[REDACTED]\r\n[REDACTED]\r\n-----END RSA PRIVATE KEY-----\r\nnext",
            ),
        ] {
            assert_eq!(Redactor::default().redact(&text), clean);
        }
    }

    #[test]
    fn leaves_harmless_settings() {
        let text = "MAX_TOKENS=4096\ntoken: unexpected\nPWD=/srv\ntask-runner-configuration-default-name\nhttp://host:80/a@b\nPASSWORD_MIN_LENGTH=8\n";
        assert_eq!(Redactor::default().redact(text), text);
    }
}
