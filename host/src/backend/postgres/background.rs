//! Statements that nobody waits for: leases on their way back, and notices that were held back.

use std::sync::LazyLock;
use std::time::Duration;

use tokio_util::task::TaskTracker;

const SETTLE_WITHIN: Duration = Duration::from_millis(200);

static UNDER_WAY: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);

pub fn spawn(work: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        UNDER_WAY.spawn_on(work, &runtime);
    }
}

/// Before a process ends, or others would wait for its leases to run out, or for their next look.
pub async fn settle() {
    UNDER_WAY.close();
    if !UNDER_WAY.is_empty() {
        let _ = tokio::time::timeout(SETTLE_WITHIN, UNDER_WAY.wait()).await;
    }
}
