//! Runs the statements that no caller waits for: those that give back a lease, and those that send deferred notices.

use std::sync::LazyLock;
use std::time::Duration;

use tokio_util::task::TaskTracker;

const SETTLE_WITHIN: Duration = Duration::from_millis(200);

static UNDER_WAY: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);

/// Does nothing outside a runtime, as when a lease is dropped after its runtime. The lease then expires by itself.
pub fn spawn(work: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        UNDER_WAY.spawn_on(work, &runtime);
    }
}

/// Gives those statements a moment to finish. Call it before the process ends, or other processes have to wait until
/// its leases expire, and learn of its last writes only when they next poll.
pub async fn settle() {
    UNDER_WAY.close();
    if !UNDER_WAY.is_empty() {
        let _ = tokio::time::timeout(SETTLE_WITHIN, UNDER_WAY.wait()).await;
    }
}
