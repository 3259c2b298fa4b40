//! Checks on lengths and ranges, worded the same everywhere.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::model::error::{Error, Result};

const DEFAULT_PAGE: u32 = 50;
const MAX_PAGE: u32 = 1000;

pub fn within<T: PartialOrd + Display>(field: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::validation(format!("{field} must be from {} to {}, not {value}", range.start(), range.end())))
}

/// Counts Unicode scalar values.
pub fn length(field: &str, text: &str, range: RangeInclusive<usize>) -> Result<()> {
    match text.chars().count() {
        count if range.contains(&count) => Ok(()),
        0 => Err(Error::validation(format!("{field} must not be empty"))),
        count => Err(Error::validation(format!("{field} has {count} characters; the limit is {}", range.end()))),
    }
}

pub fn optional_length(field: &str, text: Option<&str>, max_chars: usize) -> Result<()> {
    length(field, text.unwrap_or_default(), 0..=max_chars)
}

/// A short text that is shown on one line.
pub fn label(field: &str, text: &str, max_chars: usize) -> Result<()> {
    length(field, text, 1..=max_chars)?;
    match text.chars().find(|c| c.is_control()) {
        Some(control) => Err(Error::validation(format!("{field} must not contain the control character {control:?}"))),
        None => Ok(()),
    }
}

pub fn page_limit(limit: Option<u32>) -> Result<usize> {
    Ok(within("limit", limit.unwrap_or(DEFAULT_PAGE), 1..=MAX_PAGE)? as usize)
}

/// Bare numbers are refused, because `2024` is no more likely a Unix time than a year.
pub fn instant(field: &str, text: &str) -> Result<i64> {
    super::time::parse_iso(text)
        .ok_or_else(|| Error::validation(format!("{field} must be like 2024-01-31 or 2024-01-31T10:00:00Z")))
}
