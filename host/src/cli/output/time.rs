//! Shows times to people.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::escape;

/// Gives an RFC 3339 timestamp in the local time zone. Any other text is only escaped.
pub fn local_time(timestamp: &str) -> String {
    match timestamp.parse::<Timestamp>() {
        Ok(time) => time.to_zoned(TimeZone::system()).strftime("%F %T").to_string(),
        Err(_) => escape::line(timestamp),
    }
}
