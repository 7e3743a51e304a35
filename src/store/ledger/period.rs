//! Reads the period that a summary covers.

use anyhow::{Result, anyhow};
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime};

const ADVICE: &str = "give a span such as 24h or 7d, a date such as 2025-03-01, today or all";

/// The start of a period given as a span (`24h`, `7d`), a local date or time, or `today`. `None` for `all`.
pub fn since(text: &str) -> Result<Option<Timestamp>> {
    let text = text.trim().to_ascii_lowercase();
    if text == "all" {
        return Ok(None);
    }
    match start_of(&text, &ZonedDateTime::now()) {
        Ok(start) => Ok(Some(start)),
        Err(_) => Err(anyhow!("\"{text}\" is no time: {ADVICE}")),
    }
}

fn start_of(text: &str, now: &ZonedDateTime) -> Result<Timestamp, jiff::Error> {
    if text == "today" {
        return Ok(now.start_of_day()?.timestamp());
    }
    if let Ok(span) = text.parse::<Span>() {
        return Ok(now.checked_sub(span.abs())?.timestamp());
    }
    if let Ok(instant) = text.parse() {
        return Ok(instant);
    }
    let local: DateTime = text.parse()?;
    Ok(local
        .to_zoned_datetime(now.time_zone().clone())?
        .timestamp())
}
