fn main() -> std::process::ExitCode {
    omnicompress::cli::main()
}
