//! The `omnicompress` command.

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread exists yet.
    unsafe { omnicompress::cli::forbid_telemetry() };
    omnicompress::cli::main()
}
