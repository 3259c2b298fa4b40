//! What a wait needs to know of the client that called it.

use futures::future::BoxFuture;

use crate::Rooms;
use crate::api::wait::Delivery;

pub trait Peer: Send + Sync {
    /// Seconds after which it ends a call, whatever we ask.
    fn longest_wait(&self) -> Option<f64>;

    fn begin_handover<'a>(&'a self, rooms: &'a Rooms) -> BoxFuture<'a, Box<dyn Handover>>;
}

/// One wait, from its start until its reply.
pub trait Handover: Send + Sync {
    /// Returns once the client is known to listen no more.
    fn abandoned(&self) -> BoxFuture<'_, ()>;

    /// Says what the transport is to do with `delivery` once it has written the reply.
    fn offer(&self, delivery: Delivery) -> Delivery;
}
