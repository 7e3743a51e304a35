//! Where a redirect leads.

use ureq::http::Uri;

/// The URL that a `Location` header means in an answer from `base`.
pub fn resolve(base: &Uri, location: &str) -> String {
    let scheme = base.scheme_str().unwrap_or_default();
    let host = base.authority().map_or("", |authority| authority.as_str());
    if location.starts_with("http://") || location.starts_with("https://") {
        return location.into();
    }
    if location.starts_with("//") {
        return format!("{scheme}:{location}");
    }
    let (path, query) = location.split_at(location.find(['?', '#']).unwrap_or(location.len()));
    let path = if path.is_empty() {
        base.path().into()
    } else if path.starts_with('/') {
        path.into()
    } else {
        let (folder, _) = base.path().rsplit_once('/').unwrap_or_default();
        format!("{folder}/{path}")
    };
    format!("{scheme}://{host}{}{query}", without_dots(&path))
}

/// An absolute path with its steps `.` and `..` taken.
fn without_dots(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split('/').skip(1) {
        match step {
            "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        steps.push("");
    }
    format!("/{}", steps.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_read_against_the_url_that_was_asked() {
        let base = Uri::from_static("https://example.com/a/b/c?q");
        for (location, path) in [
            ("d", "/a/b/d"),
            ("./d/", "/a/b/d/"),
            ("../d?to=/../e", "/a/d?to=/../e"),
            ("../../../d", "/d"),
            ("..", "/a/"),
            ("/d/../e", "/e"),
            ("?r", "/a/b/c?r"),
            ("//example.com/d", "/d"),
        ] {
            assert_eq!(
                resolve(&base, location),
                format!("https://example.com{path}")
            );
        }
    }
}
