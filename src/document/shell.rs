//! Splits a command line into pipelines of words, as far as a shell's syntax can be read without running it.

#[derive(Default)]
pub struct Stage {
    pub words: Vec<String>,
    /// Standard output goes to a file.
    pub redirected: bool,
    /// The file after `<`.
    pub input: Option<String>,
}

/// The pipelines of `line`, in order. Bodies of here-documents are skipped.
pub fn pipelines(line: &str) -> Vec<Vec<Stage>> {
    let mut pipelines = vec![Vec::new()];
    let (mut rest, mut here_document) = (line, None);
    while !rest.is_empty() {
        let end = end_of_stage(rest);
        let stage = parse_stage(&rest[..end], &mut here_document);
        if let Some(pipeline) = pipelines.last_mut().filter(|_| !stage.words.is_empty()) {
            pipeline.push(stage);
        }
        rest = &rest[end..];
        let operator = ["&&", "||", "|&"]
            .into_iter()
            .find(|operator| rest.starts_with(operator));
        let operator = operator.or(rest.get(..1)).unwrap_or_default();
        rest = &rest[operator.len()..];
        if !matches!(operator, "|" | "|&") {
            pipelines.push(Vec::new());
        }
        if let Some(delimiter) = here_document.take_if(|_| operator == "\n") {
            let mut lines = rest.split_inclusive('\n');
            let body: usize = lines
                .by_ref()
                .take_while(|line| line.trim() != delimiter)
                .map(str::len)
                .sum();
            rest = rest[body..].split_once('\n').map_or("", |(_, after)| after);
        }
    }
    pipelines.retain(|pipeline| !pipeline.is_empty());
    pipelines
}

/// The offset of the first operator outside quotes and substitutions.
fn end_of_stage(text: &str) -> usize {
    let bytes = text.as_bytes();
    let (mut at, mut quote, mut depth) = (0, None, 0);
    while let Some(&byte) = bytes.get(at) {
        let before = at.checked_sub(1).map_or(b' ', |before| bytes[before]);
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => at += 1,
            (Some(open), _) if byte == open => quote = None,
            (Some(_), _) => {}
            (None, b'\'' | b'"' | b'`') => quote = Some(byte),
            (None, b'#') if before.is_ascii_whitespace() => {
                return text[at..]
                    .find('\n')
                    .map_or(text.len(), |length| at + length);
            }
            (None, b'(') if depth > 0 || matches!(before, b'$' | b'<' | b'>') => depth += 1,
            (None, b')') if depth > 0 => depth -= 1,
            (None, b'&') if matches!(before, b'>' | b'<') || bytes.get(at + 1) == Some(&b'>') => {}
            (None, b';' | b'&' | b'|' | b'\n' | b'(' | b')') if depth == 0 => return at,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

fn parse_stage(text: &str, here_document: &mut Option<String>) -> Stage {
    let words =
        shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect());
    let (mut stage, mut words) = (Stage::default(), words.into_iter());
    while let Some(word) = words.next() {
        let redirection = word.trim_start_matches(['1', '2', '&']);
        let quoted = || text.contains(&format!("'{word}")) || text.contains(&format!("\"{word}"));
        if !redirection.starts_with(['<', '>']) || quoted() {
            stage.words.push(word);
            continue;
        }
        let attached = redirection.trim_start_matches(['<', '>', '-']);
        let target = if attached.is_empty() {
            words.next()
        } else {
            Some(attached.into())
        };
        match redirection.as_bytes() {
            [b'<', b'<', b'<', ..] => {}
            [b'<', b'<', ..] => *here_document = target,
            [b'<', ..] => stage.input = target,
            _ => stage.redirected |= !word.starts_with('2') && !attached.starts_with('&'),
        }
    }
    stage
}
