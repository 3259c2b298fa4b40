//! Reading the durations and the sums of money that a user gives a runner.

use std::time::Duration;

use jiff::SignedDuration;

/// Nobody means a longer time, and a longer one could overflow a clock.
const LONGEST: SignedDuration = SignedDuration::from_hours(365 * 24);

pub fn duration(text: &str) -> Result<Duration, String> {
    match text.trim().parse::<SignedDuration>() {
        Ok(duration) if duration > LONGEST => Err("it must not be longer than a year".into()),
        Ok(duration) if duration.is_positive() => Ok(duration.unsigned_abs()),
        Ok(_) => Err("it must be longer than 0s".into()),
        Err(_) => Err("write a number with s, m or h after it, such as 90s, 20m or 8h".into()),
    }
}

/// Gives millionths of a dollar.
pub fn micro_dollars(text: &str) -> Result<u64, String> {
    match text.trim().trim_start_matches('$').parse::<f64>() {
        Ok(dollars) if dollars.is_finite() && dollars > 0.0 => Ok((dollars * 1e6).ceil() as u64),
        _ => Err("write a number of dollars above 0, such as 5 or 0.50".into()),
    }
}
