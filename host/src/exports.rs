//! The component's exports as methods of [`Rooms`]. The WIT documents each in full.

use crate::types::*;
use crate::{ErrorKind, Result, Rooms};

/// Each method repeats its call while the guest answers `busy`, letting other calls in between.
macro_rules! exports {
    ($($interface:ident {$(
        $(#[$doc:meta])* fn $name:ident = $call:ident($($argument:ident: $type:ty),*) -> $ok:ty;
    )*})*) => {
        impl Rooms {$($(
            $(#[$doc])*
            pub async fn $name(&self, $($argument: $type),*) -> Result<$ok> {
                loop {
                    let (turn, mut instance) = self.0.sandbox.enter().await?;
                    let outcome = instance.exports.$interface().$call(&mut instance.store, $($argument),*).await;
                    match turn.finish(instance, outcome)? {
                        Err(error) if error.kind == ErrorKind::Busy => self.pause(&error.message).await,
                        result => return Ok(result?),
                    }
                }
            }
        )*)*}
    };
}

exports! {
    agent_rooms_messaging_rooms {
        /// Makes a room. Of racing callers one wins.
        fn create_room = call_create_room(room_name: &str, description: Option<&str>) -> ();
        /// The rooms, by name.
        fn list_rooms = call_list_rooms() -> Vec<Room>;
        /// The size and health of one room, or of all.
        fn get_status = call_get_status(room_name: Option<&str>) -> Status;
        /// Deletes a room's messages and returns how many there were.
        fn clear_room_messages = call_clear_room_messages(room_name: &str, confirm: bool) -> u64;
        /// Fails if a setting is out of range.
        fn check_settings = call_check_settings() -> ();
    }
    agent_rooms_messaging_messages {
        /// Stores one message.
        fn send_message = call_send_message(draft: &Draft) -> Receipt;
        /// Reads history, and moves no read position.
        fn get_messages = call_get_messages(query: &PageQuery) -> Page;
        /// How many messages a room holds.
        fn get_message_count = call_get_message_count(room_name: &str) -> u64;
    }
}

impl Rooms {
    /// The names after `@`, in order, without repeats.
    pub async fn extract_mentions(&self, text: &str) -> Result<Vec<String>> {
        let (turn, mut instance) = self.0.sandbox.enter().await?;
        let messages = instance.exports.agent_rooms_messaging_messages();
        let outcome = messages.call_extract_mentions(&mut instance.store, text).await;
        turn.finish(instance, outcome)
    }

    async fn pause(&self, progress: &str) {
        if let Some(report) = self.0.options.on_progress {
            report(progress);
        }
        tokio::task::yield_now().await;
    }
}
