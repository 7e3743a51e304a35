//! Fenced blocks in a message.

/// `text` with the inside of each closed block passed, with its label, through `change`; `None` if nothing changed.
pub fn replace(text: &str, change: impl Fn(&str, &str) -> Option<String>) -> Option<String> {
    let (mut out, mut copied, mut at) = (String::new(), 0, 0);
    let mut open: Option<(&str, &str, usize)> = None;
    for line in text.split_inclusive('\n') {
        let (ticks, label) = line.split_at(line.len() - line.trim_start_matches('`').len());
        match open {
            None if ticks.len() >= 3 && !label.contains('`') => {
                open = Some((ticks, label.trim(), at + line.len()));
            }
            Some((opening, name, start))
                if ticks.len() >= opening.len() && label.trim().is_empty() =>
            {
                if let Some(changed) = change(name, &text[start..at]) {
                    out.extend([&text[copied..start], &changed]);
                    copied = at;
                }
                open = None;
            }
            _ => {}
        }
        at += line.len();
    }
    (copied > 0).then(|| out + &text[copied..])
}
