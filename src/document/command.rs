//! What a command line says about its output: which programs print, and whether they print files.

use super::shell::{self, Stage};
use crate::pattern::sets;

const DEEPEST_SHELL: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// The programs that print, without their wrappers, each as `name arguments…`.
    pub programs: Vec<String>,
    /// The arguments of the programs that print files. Empty for one whose files are not known.
    pub reads: Vec<Vec<String>>,
    /// Every simple command as it was typed, and without its wrappers, for users' filters to match.
    pub spellings: Vec<String>,
    /// The programs whose every line was asked for: by their nature, by an option, or through `grep` and its kin.
    pub selected: Vec<String>,
    /// The programs whose output goes through `head` or `tail`.
    pub trimmed: Vec<String>,
    /// A file is read from one line to another, which is how a reader zooms in.
    pub reads_range: bool,
}

impl Command {
    pub fn parse(line: &str) -> Self {
        let mut command = Self::default();
        command.read(line, 0);
        if sets::FILE_READING_CODE.is_match(line) {
            command
                .programs
                .retain(|program| !sets::INLINE_SCRIPT.is_match(program));
            command.reads.push(Vec::new());
        }
        command
    }

    pub fn is_unknown(&self) -> bool {
        self.programs.is_empty() && self.reads.is_empty()
    }

    /// The files that are printed, where the command names them.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let is_file = |word: &&String| {
            let script = word.contains([',', ';', '{', '$', '='])
                || word.trim_end_matches('p').parse::<i64>().is_ok();
            !word.starts_with('-') && !script
        };
        self.reads
            .iter()
            .flat_map(move |arguments| arguments.iter().filter(is_file))
            .map(String::as_str)
    }

    fn read(&mut self, line: &str, depth: usize) {
        for pipeline in shell::pipelines(line) {
            if pipeline.last().is_some_and(|stage| !stage.redirected) {
                self.read_pipeline(&pipeline, depth);
            }
        }
    }

    fn read_pipeline(&mut self, pipeline: &[Stage], depth: usize) {
        let mut printed = Self::default();
        for (position, stage) in pipeline.iter().enumerate() {
            let words = unwrap(&stage.words);
            let program = spell(words);
            self.spellings
                .extend([spell(&stage.words), program.clone()]);
            let fed_names = stage.words[..stage.words.len() - words.len()]
                .iter()
                .any(|word| word == "xargs");
            let is_piped_into = position > 0 && !fed_names;
            if let Some(script) = script_in(&program, words).filter(|_| depth < DEEPEST_SHELL) {
                printed = Self::default();
                printed.read(script, depth + 1);
            } else if is_piped_into && sets::LINE_SELECTOR.is_match(&program) {
                printed.pass_through(&program);
            } else if is_piped_into
                && !printed.reads.is_empty()
                && sets::REPRINTER.is_match(&program)
            {
                // The same file, laid out afresh.
            } else if let Some(reader) = reader_in(&program, words) {
                let arguments = reader[1..].iter().chain(&stage.input).cloned().collect();
                let reads = vec![if fed_names { Vec::new() } else { arguments }];
                printed = Self {
                    reads,
                    reads_range: sets::RANGE_READER.is_match(&spell(reader)),
                    ..Self::default()
                };
            } else if !words.is_empty() && !sets::SILENT.is_match(&program) {
                printed = Self::default();
                let is_verbose = stage
                    .words
                    .iter()
                    .any(|word| sets::VERBOSE_SETTING.is_match(word));
                if is_verbose
                    || sets::ANSWERING_COMMAND.is_match(&program)
                    || sets::ASKS_FOR_DETAIL.is_match(&program)
                {
                    printed.selected.push(program.clone());
                }
                printed.programs.push(program);
            }
        }
        self.programs.append(&mut printed.programs);
        self.reads.append(&mut printed.reads);
        self.spellings.append(&mut printed.spellings);
        self.selected.append(&mut printed.selected);
        self.trimmed.append(&mut printed.trimmed);
        self.reads_range |= printed.reads_range;
    }

    /// Notes that what has been printed goes through `selector`. The lines are still the first program's.
    fn pass_through(&mut self, selector: &str) {
        if sets::PASSES_ALL.is_match(selector) {
            return;
        }
        let is_trim = sets::TRIMS.is_match(selector);
        // `head -90 | tail -30` is a range too.
        let is_trimmed_again = is_trim && (self.programs.is_empty() || !self.trimmed.is_empty());
        self.reads_range |= is_trimmed_again || sets::RANGE_READER.is_match(selector);
        let programs = if is_trim && !is_trimmed_again {
            &mut self.trimmed
        } else {
            &mut self.selected
        };
        programs.extend(self.programs.iter().cloned());
    }
}

/// The words from the program that prints a file, which may stand behind a wrapper that is not known.
fn reader_in<'w>(program: &str, words: &'w [String]) -> Option<&'w [String]> {
    if sets::READER.is_match(program) {
        return Some(words);
    }
    if sets::TAKES_PLAIN_WORDS.is_match(program) {
        return None;
    }
    let start = words
        .iter()
        .position(|word| sets::WRAPPED_READER.is_match(word))?;
    (start + 1 < words.len()).then(|| &words[start..])
}

/// A line that is handed on as one word, as by `sh -c`, `ssh host` or `docker run image sh -c`.
fn script_in<'w>(program: &str, words: &'w [String]) -> Option<&'w str> {
    if let [line] = words
        && line.contains(' ')
        && !line.starts_with(['/', '.', '~'])
    {
        return Some(line);
    }
    if sets::TAKES_PLAIN_WORDS.is_match(program) {
        return None;
    }
    let is_script_flag = |word: &String| {
        ["-command", "/c", "--command"]
            .iter()
            .any(|flag| word.eq_ignore_ascii_case(flag))
            || (word.starts_with('-') && !word.starts_with("--") && word.ends_with('c'))
    };
    if let Some(shell) = words.iter().position(|word| sets::SHELL.is_match(word))
        && let Some(flag) = words[shell..].iter().position(is_script_flag)
        && let Some(script) = words
            .get(shell + flag + 1)
            .filter(|script| script.contains(' ') || shell + flag + 2 == words.len())
    {
        return Some(script);
    }
    // Whatever runs it, a word that is a whole line and begins with a reader prints a file.
    let begins_with_reader = |word: &&String| {
        word.split_once(' ')
            .is_some_and(|(first, _)| sets::WRAPPED_READER.is_match(first))
    };
    words.iter().find(begins_with_reader).map(String::as_str)
}

/// The words as one line, with the program's base name and without the options that precede a subcommand.
fn spell(words: &[String]) -> String {
    let Some((program, mut arguments)) = words.split_first() else {
        return String::new();
    };
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    let name = [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(name);
    while let ("git" | "cargo", [option, rest @ ..]) = (name, arguments)
        && option.starts_with(['-', '+'])
    {
        let takes_value = matches!(option.as_str(), "-C" | "-c" | "--git-dir" | "--work-tree");
        arguments = rest.get(usize::from(takes_value)..).unwrap_or_default();
    }
    arguments
        .iter()
        .fold(name.to_string(), |line, argument| line + " " + argument)
}

/// The words from the program that does the work: past assignments, keywords, `sudo`, `npx` and the like.
fn unwrap(mut words: &[String]) -> &[String] {
    // No wrapper takes more words than this, which keeps a long line of them linear.
    const REACH: usize = 12;
    loop {
        let near: Vec<String> = words
            .iter()
            .take(REACH)
            .map(|word| word.replace(' ', "_"))
            .collect();
        let wrapped = match words.first().and_then(|word| word.split_once('=')) {
            Some((name, _))
                if name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') =>
            {
                1
            }
            _ => {
                let line = spell(&near) + " ";
                sets::WRAPPER.strip(&line).map_or(0, |rest| {
                    line[..line.len() - rest.len()].matches(' ').count()
                })
            }
        };
        match words.get(wrapped..) {
            Some(rest) if wrapped > 0 && (!rest.is_empty() || words[0].contains('=')) => {
                words = rest;
            }
            _ => return words,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_programs_that_print() {
        for (line, programs) in [
            (
                "cd x && FOO=1 sudo -u me npx --yes jest -i 2>&1 | head -5",
                vec!["jest -i"],
            ),
            ("uv run --frozen python3 -m pytest -q", vec!["pytest -q"]),
            (
                "/bin/bash -lc 'git -C a --no-pager diff; echo ---; (cargo +nightly test)'",
                vec!["git diff", "cargo test"],
            ),
            (
                "timeout 30 ./node_modules/.bin/tsc &> /dev/null; ls",
                vec!["ls"],
            ),
            (
                "cat > a.py <<'EOF'\ncat x; it's\nEOF\npython a.py",
                vec!["python a.py"],
            ),
            (
                "find . -name '*.rs' | xargs -n 5 grep -n 'a|b'",
                vec!["grep -n a|b"],
            ),
            (
                "curl -s \"$(cat url | tr a b)\" | jq . # cat x",
                vec!["jq ."],
            ),
            ("grep '>' notes", vec!["grep > notes"]),
            ("", vec![]),
        ] {
            let command = Command::parse(line);
            assert_eq!(command.programs, programs, "{line}");
            assert!(command.reads.is_empty(), "{line}");
        }
    }

    #[test]
    fn finds_a_reader_behind_any_wrapper() {
        for line in [
            "docker compose run --rm web cat a.json",
            "podman run --rm image sh -c 'cat a.json'",
            "vagrant ssh -c 'head -50 a.json'",
            "find . -name a.json -exec cat {} +",
            "cmd /c \"type a.json\"",
            "cat a.json | jq .",
            "grep -n '' a.json",
            "python3 -c \"print(open('a.json').read())\"",
        ] {
            assert!(!Command::parse(line).reads.is_empty(), "{line}");
        }
        for line in [
            "grep -rn cat src",
            "git commit -m 'cat a file'",
            "pytest -k head tests",
            "npm install sed",
        ] {
            assert!(Command::parse(line).reads.is_empty(), "{line}");
        }
    }

    #[test]
    fn tells_what_is_selected_from_what_is_trimmed() {
        for (line, selected, trimmed) in [
            ("go test ./... | awk '/ok/'", vec!["go test ./..."], vec![]),
            (
                "cargo test | tee all.txt | tail -5",
                vec![],
                vec!["cargo test"],
            ),
            (
                "cargo test | head -90 | tail -5",
                vec!["cargo test"],
                vec!["cargo test"],
            ),
            (
                "V=1 make; git diff -U6; git diff",
                vec!["make", "git diff -U6"],
                vec![],
            ),
            ("make V=0 | cat", vec![], vec![]),
        ] {
            let command = Command::parse(line);
            assert!(
                command.selected == selected && command.trimmed == trimmed,
                "{line}: {command:?}"
            );
        }
    }

    #[test]
    fn finds_the_files_that_are_printed() {
        for (line, files) in [
            ("cd src && sed -n '1,40p' a.rs", vec!["a.rs"]),
            (
                "nl -ba a.go | sed -n 5,9p; echo; tail -n 20 b.log",
                vec!["a.go", "b.log"],
            ),
            ("for f in *.py; do cat \"$f\"; done", vec![]),
            ("ls | xargs cat", vec![]),
            (
                "ssh -p 22 box 'cat /etc/a.conf' | tr -d '\\r'; docker exec -it web cat b.py",
                vec!["/etc/a.conf", "b.py"],
            ),
            ("head < x.txt", vec!["x.txt"]),
        ] {
            let command = Command::parse(line);
            assert!(
                command.programs.is_empty() && !command.reads.is_empty(),
                "{line}"
            );
            assert_eq!(command.files().collect::<Vec<_>>(), files, "{line}");
        }
    }
}
