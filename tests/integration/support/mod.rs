//! Drives the binary in a home and a project of its own.

pub mod payloads;

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_omnicompress");

pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
    pub code: Option<i32>,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(sandbox.path("project/.git")).unwrap();
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path.to_string_lossy().into()
    }

    /// `program` with a cleared environment, in which the binary is on the path.
    pub fn program(&self, program: &str) -> Command {
        let folders = std::env::var_os("PATH").unwrap();
        let folders = [PathBuf::from(BINARY).parent().unwrap().into()]
            .into_iter()
            .chain(std::env::split_paths(&folders));
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::join_paths(folders).unwrap())
            .current_dir(self.path("project"));
        command
            .env("HOME", self.path("user"))
            .env("OMNICOMPRESS_HOME", self.path("home"));
        command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        // Under `nohup`, or in the background, a child would inherit ignored signals.
        #[cfg(unix)]
        // SAFETY: `signal` is async-signal-safe.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                Ok(())
            });
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        finish(self.program(BINARY).args(args), input)
    }

    pub fn shell(&self, script: &str) -> Ran {
        finish(self.program("bash").args(["-c", script]), "")
    }
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let (mut child, input) = (command.spawn().unwrap(), input.as_ref());
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        bytes: output.stdout,
        code: output.status.code(),
    }
}

impl Ran {
    pub fn stats(&self) -> serde_json::Value {
        serde_json::from_str(self.stderr.lines().last().unwrap()).unwrap()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    /// The ID in the footer.
    pub fn id(&self) -> &str {
        &self.stdout.rsplit_once("omnicompress show ").unwrap().1[..8]
    }
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// A failing `cargo test` run.
pub fn test_report() -> String {
    let passing: String = (0..40)
        .map(|n| format!("test cart::adds_item_{n} ... ok\n"))
        .collect();
    format!(
        "running 41 tests\n{passing}test cart::rounds_tax ... FAILED\n\nfailures:\n\n---- cart::rounds_tax stdout ----\n\
         thread 'cart::rounds_tax' panicked at src/cart.rs:88:9:\nassertion `left == right` failed\n  left: 107\n right: 108\n\n\
         failures:\n    cart::rounds_tax\n\ntest result: FAILED. 40 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s\n"
    )
}

/// A service's log with one error in the middle.
pub fn log(lines: usize) -> String {
    let line = |n: usize| {
        if n == lines / 2 {
            return "2025-03-01 10:30:00 ERROR cannot write /srv/data/orders.db: disk full\n"
                .into();
        }
        format!(
            "2025-03-01 10:{:02}:{:02} INFO served order {n} in {} ms\n",
            n / 60 % 60,
            n % 60,
            n % 97
        )
    };
    (0..lines).map(line).collect()
}
