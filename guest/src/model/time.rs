//! Timestamps as text.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Numbers below this are seconds since 1970, and the rest milliseconds.
const FIRST_MILLISECOND_TIME: f64 = 1e11;

/// Like `2024-01-01T10:00:00.000Z`.
pub fn format(ms: u64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(ms as i64).unwrap_or(Timestamp::MAX))
}

/// Like [`parse_iso`], but also accepts a Unix time, which other programs may have stored.
pub fn parse_iso(text: &str) -> Option<i64> {
    let time = text.parse::<Timestamp>().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
    time.ok().map(Timestamp::as_millisecond)
}

/// Also takes a Unix time, as other programs may have stored.
pub fn parse(text: &str) -> Option<i64> {
    if let Some(ms) = parse_iso(text) {
        return Some(ms);
    }
    let number: f64 = text.parse().ok()?;
    let ms = if number < FIRST_MILLISECOND_TIME { number * 1000.0 } else { number };
    Some(ms as i64)
}
