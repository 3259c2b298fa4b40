//! Calling the component.

use super::Rooms;

/// One call of an export. It is a macro because each export is a method with its own signature.
macro_rules! call {
    ($rooms:ident, $interface:ident.$export:ident($($argument:ident),*)) => {{
        // The pieces of an import are the only calls that continue others.
        let (lease, mut instance) = $rooms.sandbox.enter(stringify!($export).contains("import_lines")).await?;
        let outcome = instance.exports.$interface().$export(&mut instance.store, $($argument),*).await;
        lease.finish(instance, outcome)
    }};
}

/// Repeats a call while the guest answers `busy`, letting other calls in between.
macro_rules! call_to_end {
    ($rooms:ident, $($call:tt)*) => {
        loop {
            match call!($rooms, $($call)*)? {
                Err(error) if error.kind == crate::ErrorKind::Busy => {
                    $rooms.options().on_progress.inspect(|report| report(&error.message));
                    $rooms.give_way().await;
                }
                result => break Ok(result?),
            }
        }
    };
}

pub(super) use {call, call_to_end};

impl Rooms {
    /// Lets all other work go first. Those who give way go on one at a time, so that a short call waits for one
    /// step of one of them, however many searches run or waiters wake.
    pub(super) async fn give_way(&self) {
        let _next_to_go = self.shared.slow_lane.lock().await;
        tokio::task::yield_now().await;
    }
}
