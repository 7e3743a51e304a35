//! The line numbers that readers and searches put in front of a file's lines.

pub struct Gutter<'t> {
    /// The spaces before the number.
    pub padding: usize,
    pub number: u32,
    pub separator: &'static str,
    pub body: &'t str,
}

impl<'t> Gutter<'t> {
    /// A number as `cat -n` and agents' readers write it, and not as a search does.
    pub fn of_reader(line: &'t str) -> Option<Self> {
        Self::of(line).filter(|gutter| matches!(gutter.separator, "\t" | "→"))
    }

    pub fn of(line: &'t str) -> Option<Self> {
        let padding = line.bytes().take_while(|&byte| byte == b' ').count();
        let digits = line
            .bytes()
            .skip(padding)
            .take_while(u8::is_ascii_digit)
            .count();
        let number = line[padding..padding + digits].parse().ok()?;
        let rest = &line[padding + digits..];
        let separator = ["\t", "→", ":", "-", "|"]
            .into_iter()
            .find(|separator| rest.starts_with(separator))?;
        Some(Self {
            padding,
            number,
            separator,
            body: &rest[separator.len()..],
        })
    }
}
