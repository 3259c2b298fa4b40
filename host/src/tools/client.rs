//! What the tools need to know about the client that calls them.

use futures::future::BoxFuture;

use crate::Rooms;
use crate::api::wait::Delivery;

/// The coding client at the other end of a call.
pub trait CallingClient: Send + Sync {
    /// The seconds after which the client gives up on any call, if it has such a limit.
    fn longest_wait(&self) -> Option<f64>;

    /// Whether the client refuses a call whose arguments do not fit the tool's schema.
    fn checks_arguments(&self) -> bool {
        false
    }

    fn observe_wait<'a>(&'a self, rooms: &'a Rooms) -> BoxFuture<'a, Box<dyn WaitObserver>>;
}

/// Follows the client during one wait, from its start until its reply.
pub trait WaitObserver: Send + Sync {
    /// Returns once the client is known to have stopped listening.
    fn abandoned(&self) -> BoxFuture<'_, ()>;

    /// Sets what the transport is to do with `delivery` once it has written the reply.
    fn offer(&self, delivery: Delivery) -> Delivery;
}
