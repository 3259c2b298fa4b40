//! What both stores agree on about the lock that lets one process at a time read an agent's mail.

use std::time::Duration;

use crate::env::NamedDuration;

/// How long one reader may keep the lock before others go ahead without it. A paused process must not hold up the
/// mail, and the worst that comes of going ahead is that a message is delivered twice.
pub const MAX_HOLD: NamedDuration = NamedDuration::new("reader-lock", Duration::from_secs(1));
