//! Turning Ctrl-C into an orderly stop.

use tokio_util::sync::CancellationToken;

use crate::minor_failures::tolerate;
use crate::platform;

/// Runs `work` to its end, and cancels `stop` if the process is asked to end meanwhile.
pub async fn stopping<T>(stop: &CancellationToken, work: impl Future<Output = T>) -> T {
    let stop_on_signal = async {
        // If no handler can be installed, a signal still ends this process, and the keepers then end their clients.
        if tolerate("listen for signals", platform::termination().await).is_some() {
            stop.cancel();
        }
        std::future::pending().await
    };
    tokio::select! { biased; never = stop_on_signal => never, outcome = work => outcome }
}
