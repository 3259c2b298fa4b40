//! Calling the component.

use super::Rooms;

/// One call of an export. It is a macro because each export is a method with its own signature.
macro_rules! call {
    ($rooms:ident, $interface:ident.$export:ident($($argument:ident),*)) => {{
        // The pieces of an import must reach the same instance. Any other call can use any instance.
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
                    if let Some(report) = $rooms.options().on_progress {
                        report(&error.message);
                    }
                    $rooms.yield_to_others().await;
                }
                result => break Ok(result?),
            }
        }
    };
}

pub(super) use {call, call_to_end};

impl Rooms {
    /// Lets other calls run first. Calls that yield here resume one at a time, so a short call is delayed by at most
    /// one step of one of them, however many searches are running or waits have woken.
    pub(super) async fn yield_to_others(&self) {
        let _next_to_go = self.shared.slow_lane.lock().await;
        tokio::task::yield_now().await;
    }
}
