//! The component's exports as methods of [`Rooms`]. The WIT documents each in full.

use crate::types::*;
use crate::{ErrorKind, Result, Rooms};

/// Each method repeats its call while the guest answers `busy`, letting other calls in between.
macro_rules! exports {
    ($($interface:ident {$(
        $(#[$doc:meta])* $visibility:vis fn $name:ident = $call:ident($($argument:ident: $type:ty),*) -> $ok:ty;
    )*})*) => {
        impl Rooms {$($(
            $(#[$doc])*
            $visibility async fn $name(&self, $($argument: $type),*) -> Result<$ok> {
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
        pub fn create_room = call_create_room(room_name: &str, description: Option<&str>) -> ();
        pub(crate) fn adopt_rooms = call_adopt_rooms(json: &[u8]) -> ();
        /// The rooms by name: all, or those that an agent is in.
        pub fn list_rooms = call_list_rooms(agent_name: Option<&str>) -> Vec<Room>;
        /// Like [`Rooms::list_rooms`], a page at a time.
        pub fn list_rooms_v2 = call_list_rooms_v2(agent_name: Option<&str>, limit: Option<u32>, offset: Option<u32>) -> RoomList;
        /// The size and health of one room, or of all.
        pub fn get_status = call_get_status(room_name: Option<&str>) -> Status;
        /// Deletes a room's messages and returns how many there were.
        pub fn clear_room_messages = call_clear_room_messages(room_name: &str, confirm: bool) -> u64;
        /// Compares a room's index with its whole log, and lists its damaged lines.
        pub fn check_room = call_check_room(room_name: &str) -> Checkup;
        /// Fails if a setting is out of range.
        pub(crate) fn check_settings = call_check_settings() -> ();
    }
    agent_rooms_messaging_messages {
        /// Stores one message.
        pub fn send_message = call_send_message(draft: &Draft) -> Receipt;
        /// Stores up to 1000 messages with nothing between them: all, or none.
        pub fn send_messages = call_send_messages(agent_name: &str, room_name: &str, messages: &[BatchItem]) -> BatchReceipt;
        /// Like [`Rooms::send_message`], and tells which addressees are offline.
        pub fn send_message_v2 = call_send_message_v2(draft: &Draft) -> ReceiptV2;
        /// Like [`Rooms::send_messages`], with replies and requests.
        pub fn send_messages_v2 = call_send_messages_v2(agent_name: &str, room_name: &str, messages: &[BatchItemV2]) -> BatchReceipt;
        /// Reads history, and moves no read position.
        pub fn get_messages = call_get_messages(query: &PageQuery) -> Page;
        /// How many messages a room holds.
        pub fn get_message_count = call_get_message_count(room_name: &str) -> u64;
    }
    agent_rooms_messaging_teamwork {
        /// Claims tasks or paths, all or none, for `ttl` seconds.
        pub fn claim = call_claim(agent_name: &str, room_name: &str, keys: &[String], ttl: Option<u32>, note: Option<&str>) -> ClaimOutcome;
        /// Like [`Rooms::claim`], and tells which holders are offline.
        pub fn claim_v2 = call_claim_v2(agent_name: &str, room_name: &str, keys: &[String], ttl: Option<u32>, note: Option<&str>) -> ClaimOutcomeV2;
        /// Ends some claims of an agent, or all, and returns their keys.
        pub fn release = call_release(agent_name: &str, room_name: &str, keys: Option<&[String]>) -> Vec<String>;
        /// Lines of the attachment of a message, which is given by its `seq` or id.
        pub fn read_attachment = call_read_attachment(room_name: &str, message: &str, offset: Option<u32>, limit: Option<u32>) -> AttachmentPage;
        /// A room's open requests, newest first.
        pub fn list_requests = call_list_requests(room_name: &str) -> Vec<Excerpt>;
        /// What an agent needs to resume, in one room or in all of its rooms.
        pub fn catch_up = call_catch_up(agent_name: &str, room_name: Option<&str>) -> Digest;
    }
    agent_rooms_messaging_search {
        /// Searches one room or all, newest first.
        pub fn search_messages = call_search_messages(query: &SearchQuery) -> SearchPage;
    }
    agent_rooms_messaging_transfer {
        /// The next piece of a room as JSON lines. Start with `after` 0.
        pub fn export_lines = call_export_lines(room_name: &str, after: u64) -> Exported;
        /// Appends the messages among whole lines, except those that the room has already.
        pub fn import_lines = call_import_lines(room_name: &str, lines: &[u8]) -> Imported;
    }
    agent_rooms_messaging_members {
        /// Makes an agent a member. Returns a warning if its name cannot be @mentioned.
        pub fn enter_room = call_enter_room(agent_name: &str, room_name: &str, profile: Option<&Profile>) -> Option<String>;
        /// Ends a membership.
        pub fn leave_room = call_leave_room(agent_name: &str, room_name: &str) -> ();
        /// Who is in a room.
        pub fn list_room_users = call_list_room_users(room_name: &str) -> UserList;
        /// Like [`Rooms::list_room_users`], a page at a time.
        pub fn list_room_users_v2 = call_list_room_users_v2(room_name: &str, limit: Option<u32>, offset: Option<u32>) -> UserListV2;
        /// Keeps an agent online while it is silent. Call it every 5 seconds.
        pub fn keep_alive = call_keep_alive(agent_name: &str) -> ();
        /// Takes an agent that was kept alive offline.
        pub fn sign_off = call_sign_off(agent_name: &str) -> ();
    }
    agent_rooms_messaging_delivery {
        pub(crate) fn begin_wait = call_begin_wait(query: &UnreadQuery, timeout: Option<f64>) -> u64;
        /// Looks at unread messages without consuming them. `waiting` shows an agent that finds none as waiting.
        pub fn peek_unread = call_peek_unread(query: &UnreadQuery, waiting: bool) -> Unread;
        /// Moves read positions past the messages that came with a token.
        pub fn mark_read = call_mark_read(token: &str) -> ();
        /// Takes [`Rooms::mark_read`] back.
        pub fn mark_unread = call_mark_unread(token: &str) -> ();
        pub(crate) fn end_wait = call_end_wait(query: &UnreadQuery) -> Silence;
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
