//! Does at build time what would otherwise be start-up time: the vocabulary, and every built-in pattern.

#[path = "build/catalog.rs"]
mod catalog;
#[path = "build/dfa.rs"]
mod dfa;
#[allow(dead_code)]
#[path = "src/tokens/layout.rs"]
mod layout;
#[allow(dead_code)]
#[path = "src/prose/rules/spec/mod.rs"]
mod rule_spec;
#[path = "build/rules.rs"]
mod rules;
#[allow(dead_code)]
#[path = "src/output/filter/spec.rs"]
mod spec;
#[path = "build/vocabulary.rs"]
mod vocabulary;

use std::{env, error::Error, path::PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=filters");
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    std::thread::scope(|scope| {
        let vocabulary = scope.spawn(|| vocabulary::write(&out));
        rules::write(&out)?;
        catalog::write(&out)?;
        vocabulary
            .join()
            .map_err(|_| "building the vocabulary panicked")?
    })
}
