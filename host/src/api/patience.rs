//! Calling the store from a process that must outlast a database that is down for a while.

use std::time::Duration;

use crate::env::NamedDuration;
use crate::{Error, ErrorKind, Result, Rooms};

const PAUSE: NamedDuration = NamedDuration::new("store-pause", Duration::from_secs(1));
/// A call that fails this often while the store can be read will not come right by itself, as on a full disk.
const MAX_FAILURES_WHILE_READABLE: u32 = 3;

impl Rooms {
    /// Repeats a call for as long as `room` is out of reach, and reports that once. The call must be safe to repeat.
    pub(crate) async fn patiently<T, F: Future<Output = Result<T>>>(
        &self,
        room: &str,
        report_outage: impl Fn(&Error),
        call: impl Fn() -> F,
    ) -> Result<T> {
        let mut failures_while_readable = 0;
        let mut has_reported = false;
        loop {
            let error = match call().await {
                Err(error) if error.kind == ErrorKind::Storage => error,
                outcome => return outcome,
            };
            if self.is_readable(room).await {
                failures_while_readable += 1;
                if failures_while_readable == MAX_FAILURES_WHILE_READABLE {
                    return Err(error);
                }
            } else if !has_reported {
                has_reported = true;
                report_outage(&error);
            }
            tokio::time::sleep(PAUSE.get()).await;
        }
    }

    async fn is_readable(&self, room: &str) -> bool {
        match self.get_message_count(room).await {
            Ok(_) => true,
            Err(error) => error.kind != ErrorKind::Storage,
        }
    }
}
