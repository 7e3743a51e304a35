//! What a model's name says, however a gateway spells it.

/// A Claude model's major and minor version.
type Version = (u8, u8);

/// The first version of each family that checks its thinking against all that preceded it.
const FIRST_TO_SIGN: [(&str, Version); 5] = [
    ("fable", (5, 1)),
    ("mythos", (5, 1)),
    ("opus", (5, 5)),
    ("sonnet", (5, 5)),
    ("haiku", (5, 5)),
];
/// Other makers' families. None is known to bind its reasoning to earlier text.
const OTHER_FAMILIES: [&str; 19] = [
    "gpt",
    "chatgpt",
    "codex",
    "o",
    "gemini",
    "gemma",
    "deepseek",
    "qwen",
    "kimi",
    "glm",
    "grok",
    "llama",
    "mistral",
    "magistral",
    "devstral",
    "minimax",
    "nova",
    "cohere",
    "jamba",
];

/// The name without a gateway's path, as in `openrouter/anthropic/…`.
pub fn without_path(model: &str) -> &str {
    model.rsplit('/').next().unwrap_or(model)
}

/// The name without Bedrock's region and maker too, as in `us.anthropic.claude-…`.
pub fn own(model: &str) -> &str {
    let mut name = without_path(model);
    while let Some((prefix, rest)) = name.split_once('.')
        && !prefix.contains(|c: char| c.is_ascii_digit())
        && rest.starts_with(|c: char| c.is_ascii_alphabetic())
    {
        name = rest;
    }
    name
}

/// Whether the model binds its thinking to the earlier turns. `None` for a name that does not say, such as an alias.
pub fn signs_history(model: &str) -> Option<bool> {
    let name = without_path(model).to_ascii_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    if let Some(start) = words.iter().position(|word| is_claude(word)) {
        return Some(claude_signs(&words[start..]));
    }
    let is_other =
        |word: &&str| OTHER_FAMILIES.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()));
    words.iter().any(is_other).then_some(false)
}

fn is_claude(word: &str) -> bool {
    word == "claude" || first_to_sign(word).is_some()
}

fn first_to_sign(family: &str) -> Option<Version> {
    let (_, version) = FIRST_TO_SIGN.iter().find(|(own, _)| *own == family)?;
    Some(*version)
}

/// The version stands before the family or after it. A name without one, or of a new family, means a recent model.
fn claude_signs(words: &[&str]) -> bool {
    let mut numbers = words
        .iter()
        .skip_while(|word| is_claude(word))
        .map(|word| word.parse::<u8>().ok());
    let Some(major) = numbers.next().flatten() else {
        return true;
    };
    // A date is too large to be taken for the minor version.
    let minor = numbers.next().flatten().unwrap_or(0);
    let first = words.iter().find_map(|word| first_to_sign(word));
    (major, minor) >= first.unwrap_or((5, 0))
}
