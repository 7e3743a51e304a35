//! The file in which an agent puts output that is too long for it.

use std::{fs::File, io::Read, path::Path};

/// A larger file is left to the agent, rather than held in memory.
const LARGEST_SPILL: u64 = 64 << 20;

pub fn read(path: impl AsRef<Path>) -> Option<Vec<u8>> {
    let metadata = path.as_ref().symlink_metadata().ok()?;
    // Neither a link, which could lead anywhere, nor a pipe, which could block.
    if !metadata.is_file() || metadata.len() > LARGEST_SPILL {
        log::debug!("the agent's file is not read: it is too large, or no plain file");
        return None;
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let mut file = File::open(path).ok()?.take(metadata.len());
    file.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_up_to_the_largest_size() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(LARGEST_SPILL).unwrap();
        assert!(read(file.path()).is_some());
        file.as_file().set_len(LARGEST_SPILL + 1).unwrap();
        assert!(read(file.path()).is_none());
    }
}
