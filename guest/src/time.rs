//! Timestamps as text.

use jiff::Timestamp;

/// Like `2024-01-01T10:00:00.000Z`.
pub fn format(ms: u64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(ms as i64).unwrap_or(Timestamp::MAX))
}
