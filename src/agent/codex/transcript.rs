//! Codex's transcript, which has one JSON record a line.

use serde_json::Value;
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    time::{Duration, Instant},
};

/// The record is near the end, and holds up to 64 KiB of output. The longer tail allows for escapes and other calls.
const TAIL_BYTES: [u64; 2] = [96 << 10, 4 << 20];
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The record of a command that has ended.
pub struct Execution {
    pub exit_code: i32,
    pub output: Option<String>,
}

/// Waits up to `patience` for the record of the call `id`.
pub fn execution(path: &str, id: &str, patience: Duration) -> Option<Execution> {
    let mut file = File::open(path).ok()?;
    let started = Instant::now();
    loop {
        for length in TAIL_BYTES {
            if let Some(lines) = tail(&mut file, length)
                && let Some(execution) = find_execution(&lines, id)
            {
                return Some(execution);
            }
        }
        if started.elapsed() >= patience {
            log::debug!("the transcript has no exit status for the call");
            return None;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn tail(file: &mut File, length: u64) -> Option<Vec<u8>> {
    let size = file.metadata().ok()?.len();
    let mut bytes = Vec::with_capacity(size.min(length) as usize);
    file.seek(SeekFrom::Start(size.saturating_sub(length)))
        .ok()?;
    file.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn find_execution(lines: &[u8], id: &str) -> Option<Execution> {
    memchr::memmem::rfind_iter(lines, &format!("\"{id}\"")).find_map(|at| {
        let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1);
        let mut records = serde_json::Deserializer::from_slice(&lines[start..]).into_iter();
        let record: Value = records.next()?.ok()?;
        let item = &record["payload"]["item"];
        if item["id"] != id {
            return None;
        }
        Some(Execution {
            exit_code: item["exit_code"].as_i64()?.try_into().ok()?,
            output: item["aggregated_output"].as_str().map(String::from),
        })
    })
}
