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

/// Milliseconds since 1970, from a date or time in UTC unless it has an offset.
pub fn parse_iso(text: &str) -> Option<i64> {
    let time = text.parse::<Timestamp>().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
    time.ok().map(Timestamp::as_millisecond)
}

/// Also takes a Unix time, as other programs may have stored.
pub fn parse(text: &str) -> Option<i64> {
    let unix = || text.parse::<f64>().ok().map(|n| if n < FIRST_MILLISECOND_TIME { n * 1000.0 } else { n } as i64);
    parse_iso(text).or_else(unix)
}
