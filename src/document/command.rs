//! What a command line says about its output: which programs print, and whether they print files.

use super::{
    shell::{self, Stage},
    words::{reader_in, script_in, spell, without_wrappers},
};
use crate::pattern::sets;

/// A script inside a script is read to this depth, which bounds the recursion.
const DEEPEST_SHELL: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// The programs that print, without their wrappers, each as `name arguments…`.
    pub programs: Vec<String>,
    /// The arguments of the programs that print files. Empty for one whose files are not known.
    pub reads: Vec<Vec<String>>,
    /// Every simple command as it was typed, and without its wrappers, for users' filters to match.
    pub spellings: Vec<String>,
    /// The programs whose every line was asked for: by their nature, by an option, or through a filter such as `grep`.
    pub selected: Vec<String>,
    /// The programs whose output goes through `head` or `tail`.
    pub trimmed: Vec<String>,
    /// A file is read from one line to another, which is how a reader zooms in.
    pub reads_range: bool,
    /// It runs with this program switched off, as a reader does to see output whole.
    pub is_bypassed: bool,
}

impl Command {
    pub fn parse(line: &str) -> Self {
        let mut command = Self::default();
        command.read(line, 0);
        command.is_bypassed = sets::BYPASS.is_match(line);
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
        self.reads
            .iter()
            .flatten()
            .map(String::as_str)
            .filter(|word| is_file_name(word))
    }

    fn read(&mut self, line: &str, depth: usize) {
        for pipeline in shell::pipelines(line) {
            if pipeline.last().is_some_and(|stage| !stage.redirected) {
                self.read_pipeline(&pipeline, depth);
            }
        }
    }

    /// Each stage passes on what the one before it printed, or prints something else in its place.
    fn read_pipeline(&mut self, pipeline: &[Stage], depth: usize) {
        let mut printed = Self::default();
        for (position, stage) in pipeline.iter().enumerate() {
            let words = without_wrappers(&stage.words);
            let wrappers = &stage.words[..stage.words.len() - words.len()];
            let program = spell(words);
            self.spellings
                .extend([spell(&stage.words), program.clone()]);
            // Behind `xargs`, a program gets names and not the text.
            let is_fed_names = wrappers.iter().any(|word| word == "xargs");
            let is_fed_text = position > 0 && !is_fed_names;

            if depth < DEEPEST_SHELL
                && let Some(script) = script_in(&program, words)
            {
                printed = Self::default();
                printed.read(script, depth + 1);
            } else if is_fed_text && sets::LINE_SELECTOR.is_match(&program) {
                printed.pass_through(&program);
            } else if is_fed_text && !printed.reads.is_empty() && sets::REPRINTER.is_match(&program)
            {
                // The same file, laid out afresh.
            } else if let Some(reader) = reader_in(&program, words) {
                let mut arguments = Vec::new();
                if !is_fed_names {
                    arguments.extend(reader[1..].iter().chain(&stage.input).cloned());
                }
                printed = Self::of_reader(reader, arguments);
            } else if !words.is_empty() && !sets::SILENT.is_match(&program) {
                printed = Self::of_program(program, stage);
            }
        }
        self.append(printed);
    }

    fn of_reader(reader: &[String], arguments: Vec<String>) -> Self {
        Self {
            reads: vec![arguments],
            reads_range: sets::RANGE_READER.is_match(&spell(reader)),
            ..Self::default()
        }
    }

    fn of_program(program: String, stage: &Stage) -> Self {
        let mut command = Self::default();
        let is_verbose = stage
            .words
            .iter()
            .any(|word| sets::VERBOSE_SETTING.is_match(word));
        if is_verbose
            || sets::ANSWERING_COMMAND.is_match(&program)
            || sets::ASKS_FOR_DETAIL.is_match(&program)
        {
            command.selected.push(program.clone());
        }
        command.programs.push(program);
        command
    }

    fn append(&mut self, other: Self) {
        self.programs.extend(other.programs);
        self.reads.extend(other.reads);
        self.spellings.extend(other.spellings);
        self.selected.extend(other.selected);
        self.trimmed.extend(other.trimmed);
        self.reads_range |= other.reads_range;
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

/// Whether a reader's argument is no option, no count, and no script for `sed` or `awk`.
fn is_file_name(word: &str) -> bool {
    let is_script = word.contains([',', ';', '{', '$', '=']);
    let is_number = word.trim_end_matches('p').parse::<i64>().is_ok();
    !word.starts_with('-') && !is_script && !is_number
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

    #[test]
    fn scripts_are_read_to_a_depth() {
        let nested = |depth: usize| {
            let mut line = String::from("cargo test");
            for _ in 0..depth {
                line = shlex::try_join(["sh", "-c", &line]).unwrap();
            }
            Command::parse(&line).programs
        };
        assert_eq!(nested(DEEPEST_SHELL), ["cargo test"]);
        assert_eq!(nested(DEEPEST_SHELL + 1), ["sh -c cargo test"]);
    }
}
