//! The library, as a Rust program uses it.

use omnicompress::{
    Choice, Compressor, Error, Input, NameKind, Options, Retention, Settings, Stream,
};

const FILTER: &str = r#"
omnicompress = 1
[filters.deploy]
commands = ['^deploy\b']
rules = [{ drop = '^waiting ' }]
"#;

fn output_of(command: &str) -> Options {
    Options {
        command: Some(command.into()),
        ..Options::default()
    }
}

fn long_output() -> String {
    (0..3000)
        .map(|n| {
            format!(
                "{} {n:x}\n",
                ["north", "south gate", "east wing door"][n % 3]
            )
        })
        .collect()
}

#[test]
fn settings_come_from_text_and_from_calls() {
    let mut settings = Settings::from_toml("\u{feff}defaultMode = 'lite'\r\n").unwrap();
    let mode = |settings: &Settings| {
        Compressor::new(settings.clone())
            .compress(b"hello", &Options::default())
            .unwrap()
            .stats
            .mode
    };
    assert_eq!(mode(&settings), "lite");
    settings.set("defaultMode", "safe").unwrap();
    assert!(settings.set("defaultMode", "saef").is_err());
    assert_eq!(mode(&settings), "safe");
}

#[test]
fn a_wrong_setting_names_its_line_wherever_it_stands() {
    let cases = [
        (
            "enabled = true\ndefaultmode = 'x'",
            "2: unknown key \"defaultmode\"; did you mean \"defaultMode\"?",
        ),
        ("\n\nenabled = 'yes'", "3: invalid type"),
        (
            "[rtk]\n\nfoldLog = true",
            "3: unknown key \"foldLog\"; did you mean \"foldLogs\"?",
        ),
        (
            "enabled = true\n[output]\n\nmaxBytes = -1",
            "4: invalid value",
        ),
        ("\n[profiles.a]\npipelin = []", "3: unknown key \"pipelin\""),
    ];
    for (text, expected) in cases {
        let Err(Error::Settings(message)) = Settings::from_toml(text) else {
            panic!("{text} was accepted");
        };
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_limit_holds_for_one_call_and_the_cut_can_be_fetched() {
    let folder = tempfile::tempdir().unwrap();
    let compressor = Compressor::default().with_store(folder.path());
    let input = long_output();
    let limited = |max_bytes, retention| {
        let options = Options {
            max_bytes,
            retention,
            no_fold: true,
            ..output_of("./survey")
        };
        compressor.compress(input.as_bytes(), &options).unwrap()
    };
    let cut = limited(Some(2000), None);
    assert!(cut.output.len() <= 2000);
    assert!(limited(None, None).output.len() > 20_000);
    assert_eq!(
        limited(Some(2000), Some(Retention::Never)).output,
        input.as_bytes()
    );

    let id = &cut.stats.rtk_raw_output_pointers[0].id;
    assert_eq!(compressor.fetch(id, None).unwrap(), input.as_bytes());
    assert_eq!(
        compressor.fetch(id, Some(2..=2)).unwrap(),
        b"south gate 1\n"
    );
}

#[test]
fn a_stream_writes_what_is_certain_before_it_ends() {
    let compressor = Compressor::default();
    let mut out = Vec::new();
    let mut stream = Stream::new(&compressor, output_of("./serve"), &mut out).unwrap();
    stream.push(b"listening on 8080\nhalf a li").unwrap();
    stream.release_lines().unwrap();
    drop(stream);
    assert_eq!(out, b"listening on 8080\n");
}

#[test]
fn filters_come_from_text() {
    let compressor = Compressor::default()
        .with_filters("deploy.toml", FILTER)
        .unwrap();
    let input = "waiting for the first machine\nwaiting for the second machine\nall up\n";
    assert_eq!(
        *compressor
            .compress(input.as_bytes(), &output_of("deploy"))
            .unwrap()
            .output,
        *b"all up\n"
    );
    let broken =
        Compressor::default().with_filters("deploy.toml", &FILTER.replace("^waiting", "("));
    assert!(
        matches!(broken, Err(Error::Settings(message)) if message.starts_with("deploy.toml:5:"))
    );
}

#[test]
fn errors_can_be_told_apart() {
    let compressor = Compressor::default();
    let wrong_mode = Options {
        choice: Choice::Mode("atuo".into()),
        ..Options::default()
    };
    assert!(matches!(
        compressor.compress(b"", &wrong_mode),
        Err(Error::UnknownName {
            kind: NameKind::Mode,
            ..
        })
    ));
    let payload = Options {
        input: Input::Payload,
        ..Options::default()
    };
    assert!(matches!(
        compressor.compress(b"{", &payload),
        Err(Error::Payload(_))
    ));
    assert!(matches!(
        compressor.fetch("0123abcd", None),
        Err(Error::NoStore)
    ));
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(
        compressor.with_store(folder.path()).fetch("0123abcd", None),
        Err(Error::NoOriginal(_))
    ));
}

#[test]
fn a_dry_run_of_a_long_stream_saves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let compressor = Compressor::default().with_store(folder.path());
    let options = Options {
        dry_run: true,
        ..output_of("./count")
    };
    let mut stream = Stream::new(&compressor, options, Vec::new()).unwrap();
    stream.push(long_output().repeat(30).as_bytes()).unwrap();
    let id = &stream.finish().unwrap().rtk_raw_output_pointers[0].id;
    assert!(matches!(
        compressor.fetch(id, None),
        Err(Error::NoOriginal(_))
    ));
}

#[test]
fn a_limit_that_cannot_be_met_without_a_store_is_noted() {
    let options = Options {
        max_bytes: Some(900),
        ..output_of("./survey")
    };
    let stats = Compressor::default()
        .compress(long_output().as_bytes(), &options)
        .unwrap()
        .stats;
    assert_eq!(
        stats.notes,
        ["nothing was cut, because there is no store for the original"]
    );
}

#[test]
fn a_chosen_size_holds_under_a_reader_s_limit_however_it_was_given() {
    let folder = tempfile::tempdir().unwrap();
    let settings = serde_json::from_str(r#"{ "output": { "maxBytes": 1000 } }"#).unwrap();
    let compressor = Compressor::new(settings).with_store(folder.path());
    for limit in [0, 9000] {
        let options = Options {
            reader_limit: Some(limit),
            no_fold: true,
            ..output_of("./survey")
        };
        assert!(
            compressor
                .compress(long_output().as_bytes(), &options)
                .unwrap()
                .output
                .len()
                <= 1000
        );
    }
}

#[test]
fn a_newer_version_cannot_be_set() {
    assert!(Settings::default().set("version", 2).is_err());
}
