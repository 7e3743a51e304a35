//! Small operations on text that several shapes need.

/// The digits at the start of `text`, if there are any, and the rest.
pub fn split_number(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| text.split_at(digits))
}

/// `text` with each run of white space as one space, and none at the ends.
pub fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// The length of the folders, with their final slash, that all of `paths` begin with.
pub fn common_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> usize {
    let first = paths.next().unwrap_or_default().as_bytes();
    // Each path keeps at least one byte of its own.
    let mut length = first.len().saturating_sub(1);
    for path in paths {
        let shared = first
            .iter()
            .zip(path.bytes())
            .take_while(|(a, b)| *a == b)
            .count();
        length = length.min(shared).min(path.len().saturating_sub(1));
    }
    first[..length]
        .iter()
        .rposition(|&byte| byte == b'/')
        .map_or(0, |slash| slash + 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_common_folder_is_whole_and_leaves_each_path_a_name() {
        let length = |paths: [&str; 2]| super::common_folder(paths.into_iter());
        assert_eq!(length(["src/cart.rs", "src/card.rs"]), "src/".len());
        assert_eq!(length(["src/shop/", "src/shop/tax.rs"]), "src/".len());
        assert_eq!(length(["src/a", "srv/a"]), 0);
    }
}
