//! Writes the o200k_base rank tables and the character classes of its splitting pattern.

use crate::{
    Result,
    layout::{self, CLASS_BLOCK, Class},
};
use regex_syntax::hir::{self, HirKind};
use std::{fs, path::Path};

/// Ranks from here on are special tokens, which ordinary text never yields.
const ORDINARY_TOKENS: u32 = 199_998;

pub fn write(out: &Path) -> Result<()> {
    fs::write(out.join("ranks.bin"), ranks()?)?;
    fs::write(out.join("classes.bin"), classes()?)?;
    Ok(())
}

fn ranks() -> Result<Vec<u8>> {
    let encoding = tiktoken_rs::o200k_base()?;
    let mut slots = vec![0u64; layout::SLOTS];
    for rank in 0..ORDINARY_TOKENS {
        let token = encoding.decode_bytes(&[rank])?;
        assert!(token.len() <= layout::LONGEST_TOKEN);
        let key = layout::Key::of(&token);
        let free = (key.slot..layout::SLOTS)
            .find(|&slot| slots[slot] == 0)
            .ok_or("the rank table is full")?;
        assert!(
            slots[key.slot..free]
                .iter()
                .all(|&entry| key.rank_in(entry).is_none()),
            "two tokens have one hash"
        );
        slots[free] = key.entry(rank);
    }
    assert_eq!(slots.last(), Some(&0), "a search must end on an empty slot");
    Ok(slots.iter().flat_map(|entry| entry.to_le_bytes()).collect())
}

/// One byte per block of code points, naming one of the distinct blocks that follow.
fn classes() -> Result<Vec<u8>> {
    let mut classes = vec![Class::OTHER.0; char::MAX as usize + 1];
    for (pattern, class) in [
        (r"[\p{Lu}\p{Lt}]", Class::UPPER),
        (r"\p{Ll}", Class::LOWER),
        (r"[\p{Lm}\p{Lo}]", Class::CASELESS),
        (r"\p{M}", Class::MARK),
        (r"\p{N}", Class::NUMBER),
        (r"\s", Class::SPACE),
        (r"[\r\n]", Class::NEWLINE),
    ] {
        let HirKind::Class(hir::Class::Unicode(set)) = regex_syntax::parse(pattern)?.into_kind()
        else {
            return Err(format!("{pattern} is not a class").into());
        };
        for range in set.iter() {
            classes[range.start() as usize..=range.end() as usize].fill(class.0);
        }
    }
    let mut index = Vec::new();
    let mut blocks: Vec<&[u8]> = Vec::new();
    for block in classes.chunks(CLASS_BLOCK) {
        let known = blocks.iter().position(|&known| known == block);
        index.push(u8::try_from(known.unwrap_or(blocks.len()))?);
        if known.is_none() {
            blocks.push(block);
        }
    }
    Ok([index, blocks.concat()].concat())
}
