//! The exit statuses that scripts rely on, besides 0 and 1.

use std::process::ExitCode;

/// Wrong usage, or any other error of this program's own.
pub const ERROR: u8 = 2;
pub const OVER_BUDGET: u8 = 3;

// These three are a shell's.
pub const NOT_EXECUTABLE: u8 = 126;
pub const NOT_FOUND: u8 = 127;
/// A process that a signal ends has this status plus the signal's number.
#[cfg(unix)]
pub const SIGNAL_BASE: u8 = 128;

/// The status of a command that runs checks or tests.
pub fn after_failures(count: usize) -> ExitCode {
    if count == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
