//! Generated from the WIT by `make generate`.

use super::{Component, with_context};
use crate::types::Error;
use crate::{rules, wit};

impl wit::delivery::Guest for Component {
    fn begin_wait(query: wit::delivery::UnreadQuery, timeout: Option<f64>) -> Result<u64, Error> {
        with_context(|cx| rules::delivery::begin_wait(cx, query, timeout))
    }

    fn peek_unread(query: wit::delivery::UnreadQuery, waiting: bool) -> Result<wit::delivery::Unread, Error> {
        with_context(|cx| rules::delivery::peek_unread(cx, query, waiting))
    }

    fn mark_read(token: String) -> Result<(), Error> {
        with_context(|cx| rules::delivery::mark_read(cx, token))
    }

    fn mark_unread(token: String) -> Result<(), Error> {
        with_context(|cx| rules::delivery::mark_unread(cx, token))
    }

    fn end_wait(query: wit::delivery::UnreadQuery) -> Result<wit::delivery::Silence, Error> {
        with_context(|cx| rules::delivery::end_wait(cx, query))
    }

    fn poll_wait(query: wit::delivery::UnreadQuery, is_last: bool) -> Result<wit::delivery::Look, Error> {
        with_context(|cx| rules::delivery::poll_wait(cx, query, is_last))
    }

    fn peek_unread_v2(query: wit::delivery::UnreadQuery, waiting: bool) -> Result<wit::delivery::UnreadV2, Error> {
        with_context(|cx| rules::delivery::peek_unread_v2(cx, query, waiting))
    }

    fn timeout_ms(timeout: Option<f64>) -> Result<u64, Error> {
        with_context(|cx| rules::delivery::timeout_ms(cx, timeout))
    }
}

impl wit::members::Guest for Component {
    fn enter_room(agent_name: String, room_name: String, profile: Option<wit::members::Profile>) -> Result<Option<String>, Error> {
        with_context(|cx| rules::members::enter_room(cx, agent_name, room_name, profile))
    }

    fn leave_room(agent_name: String, room_name: String) -> Result<(), Error> {
        with_context(|cx| rules::members::leave_room(cx, agent_name, room_name))
    }

    fn list_room_users(room_name: String) -> Result<wit::members::UserList, Error> {
        with_context(|cx| rules::members::list_room_users(cx, room_name))
    }

    fn keep_alive(agent_name: String) -> Result<(), Error> {
        with_context(|cx| rules::members::keep_alive(cx, agent_name))
    }

    fn sign_off(agent_name: String) -> Result<(), Error> {
        with_context(|cx| rules::members::sign_off(cx, agent_name))
    }

    fn list_room_users_v2(room_name: String, limit: Option<u32>, offset: Option<u32>) -> Result<wit::members::UserListV2, Error> {
        with_context(|cx| rules::members::list_room_users_v2(cx, room_name, limit, offset))
    }
}

impl wit::messages::Guest for Component {
    fn send_message(draft: wit::messages::Draft) -> Result<wit::messages::Receipt, Error> {
        with_context(|cx| rules::messages::send_message(cx, draft))
    }

    fn send_messages(agent_name: String, room_name: String, messages: Vec<wit::messages::BatchItem>) -> Result<wit::messages::BatchReceipt, Error> {
        with_context(|cx| rules::messages::send_messages(cx, agent_name, room_name, messages))
    }

    fn get_messages(query: wit::messages::PageQuery) -> Result<wit::messages::Page, Error> {
        with_context(|cx| rules::messages::get_messages(cx, query))
    }

    fn get_message_count(room_name: String) -> Result<u64, Error> {
        with_context(|cx| rules::messages::get_message_count(cx, room_name))
    }

    fn extract_mentions(text: String) -> Vec<String> {
        rules::messages::extract_mentions(text)
    }

    fn send_message_v2(draft: wit::messages::DraftV2) -> Result<wit::messages::ReceiptV2, Error> {
        with_context(|cx| rules::messages::send_message_v2(cx, draft))
    }

    fn send_messages_v2(agent_name: String, room_name: String, messages: Vec<wit::messages::BatchItemV2>, person: bool) -> Result<wit::messages::BatchReceipt, Error> {
        with_context(|cx| rules::messages::send_messages_v2(cx, agent_name, room_name, messages, person))
    }

    fn get_messages_v2(query: wit::messages::PageQuery) -> Result<wit::messages::PageV2, Error> {
        with_context(|cx| rules::messages::get_messages_v2(cx, query))
    }
}

impl wit::rooms::Guest for Component {
    fn create_room(room_name: String, description: Option<String>) -> Result<(), Error> {
        with_context(|cx| rules::rooms::create_room(cx, room_name, description))
    }

    fn adopt_rooms(json: Vec<u8>) -> Result<(), Error> {
        with_context(|cx| rules::rooms::adopt_rooms(cx, json))
    }

    fn list_rooms(agent_name: Option<String>) -> Result<Vec<wit::rooms::Room>, Error> {
        with_context(|cx| rules::rooms::list_rooms(cx, agent_name))
    }

    fn get_status(room_name: Option<String>) -> Result<wit::rooms::Status, Error> {
        with_context(|cx| rules::rooms::get_status(cx, room_name))
    }

    fn clear_room_messages(room_name: String, confirm: bool) -> Result<u64, Error> {
        with_context(|cx| rules::rooms::clear_room_messages(cx, room_name, confirm))
    }

    fn check_room(room_name: String) -> Result<wit::rooms::Checkup, Error> {
        with_context(|cx| rules::rooms::check_room(cx, room_name))
    }

    fn check_settings() -> Result<(), Error> {
        with_context(rules::rooms::check_settings)
    }

    fn list_rooms_v2(agent_name: Option<String>, limit: Option<u32>, offset: Option<u32>) -> Result<wit::rooms::RoomList, Error> {
        with_context(|cx| rules::rooms::list_rooms_v2(cx, agent_name, limit, offset))
    }
}

impl wit::search::Guest for Component {
    fn search_messages(query: wit::search::SearchQuery) -> Result<wit::search::SearchPage, Error> {
        with_context(|cx| rules::search::search_messages(cx, query))
    }

    fn search_messages_v2(query: wit::search::SearchQuery) -> Result<wit::search::SearchPageV2, Error> {
        with_context(|cx| rules::search::search_messages_v2(cx, query))
    }

    fn search_with_attachments(query: wit::search::SearchQuery) -> Result<wit::search::SearchPageV2, Error> {
        with_context(|cx| rules::search::search_with_attachments(cx, query))
    }
}

impl wit::tasks::Guest for Component {
    fn add_tasks(agent_name: String, room_name: String, tasks: Vec<wit::tasks::NewTask>, person: bool) -> Result<wit::tasks::Added, Error> {
        with_context(|cx| rules::tasks::add_tasks(cx, agent_name, room_name, tasks, person))
    }

    fn take_task(agent_name: String, room_name: String, id: Option<String>) -> Result<wit::tasks::Taken, Error> {
        with_context(|cx| rules::tasks::take_task(cx, agent_name, room_name, id))
    }

    fn poll_task(agent_name: String, room_name: String, id: Option<String>, is_last: bool) -> Result<wit::tasks::Taken, Error> {
        with_context(|cx| rules::tasks::poll_task(cx, agent_name, room_name, id, is_last))
    }

    fn update_task(update: wit::tasks::TaskUpdate) -> Result<wit::tasks::Updated, Error> {
        with_context(|cx| rules::tasks::update_task(cx, update))
    }

    fn mark_stalled(agent_name: String, room_name: String, id: String) -> Result<(), Error> {
        with_context(|cx| rules::tasks::mark_stalled(cx, agent_name, room_name, id))
    }

    fn list_tasks(room_name: String, id: Option<String>, state: Option<String>, offset: Option<u32>) -> Result<wit::tasks::TaskList, Error> {
        with_context(|cx| rules::tasks::list_tasks(cx, room_name, id, state, offset))
    }
}

impl wit::teamwork::Guest for Component {
    fn claim(agent_name: String, room_name: String, keys: Vec<String>, ttl: Option<u32>, note: Option<String>) -> Result<wit::teamwork::ClaimOutcome, Error> {
        with_context(|cx| rules::teamwork::claim(cx, agent_name, room_name, keys, ttl, note))
    }

    fn release(agent_name: String, room_name: String, keys: Option<Vec<String>>) -> Result<Vec<String>, Error> {
        with_context(|cx| rules::teamwork::release(cx, agent_name, room_name, keys))
    }

    fn read_attachment(room_name: String, message: String, offset: Option<u32>, limit: Option<u32>) -> Result<wit::teamwork::AttachmentPage, Error> {
        with_context(|cx| rules::teamwork::read_attachment(cx, room_name, message, offset, limit))
    }

    fn list_requests(room_name: String) -> Result<Vec<wit::teamwork::Excerpt>, Error> {
        with_context(|cx| rules::teamwork::list_requests(cx, room_name))
    }

    fn catch_up(agent_name: String, room_name: Option<String>) -> Result<wit::teamwork::Digest, Error> {
        with_context(|cx| rules::teamwork::catch_up(cx, agent_name, room_name))
    }

    fn claim_v2(agent_name: String, room_name: String, keys: Vec<String>, ttl: Option<u32>, note: Option<String>) -> Result<wit::teamwork::ClaimOutcomeV2, Error> {
        with_context(|cx| rules::teamwork::claim_v2(cx, agent_name, room_name, keys, ttl, note))
    }

    fn poll_claim(agent_name: String, room_name: String, keys: Vec<String>, ttl: Option<u32>, note: Option<String>) -> Result<wit::teamwork::ClaimOutcomeV2, Error> {
        with_context(|cx| rules::teamwork::poll_claim(cx, agent_name, room_name, keys, ttl, note))
    }

    fn catch_up_v2(agent_name: String, room_name: Option<String>) -> Result<wit::teamwork::DigestV2, Error> {
        with_context(|cx| rules::teamwork::catch_up_v2(cx, agent_name, room_name))
    }

    fn approved(room_name: String, content: Vec<u8>, by: Option<String>) -> Result<wit::teamwork::Approval, Error> {
        with_context(|cx| rules::teamwork::approved(cx, room_name, content, by))
    }
}

impl wit::oversight::Guest for Component {
    fn get_board(room_name: Option<String>, by: Option<String>) -> Result<wit::oversight::Board, Error> {
        with_context(|cx| rules::oversight::get_board(cx, room_name, by))
    }

    fn get_plan(room_name: String, id: Option<String>) -> Result<wit::oversight::Plan, Error> {
        with_context(|cx| rules::oversight::get_plan(cx, room_name, id))
    }

    fn get_room_state(room_name: String) -> Result<wit::oversight::RoomState, Error> {
        with_context(|cx| rules::oversight::get_room_state(cx, room_name))
    }

    fn get_judged(room_name: String, message: String) -> Result<Option<wit::oversight::Judged>, Error> {
        with_context(|cx| rules::oversight::get_judged(cx, room_name, message))
    }

    fn pause_room(room_name: String, by: String, note: Option<String>, after: Option<u32>) -> Result<(), Error> {
        with_context(|cx| rules::oversight::pause_room(cx, room_name, by, note, after))
    }

    fn resume_room(room_name: String, by: String) -> Result<(), Error> {
        with_context(|cx| rules::oversight::resume_room(cx, room_name, by))
    }

    fn check_action(agent_name: String, paths: Vec<String>) -> Result<Option<String>, Error> {
        with_context(|cx| rules::oversight::check_action(cx, agent_name, paths))
    }

    fn pin_message(room_name: String, by: String, message: String) -> Result<(), Error> {
        with_context(|cx| rules::oversight::pin_message(cx, room_name, by, message))
    }

    fn unpin_message(room_name: String, by: String, message: String) -> Result<(), Error> {
        with_context(|cx| rules::oversight::unpin_message(cx, room_name, by, message))
    }

    fn list_pins(room_name: String) -> Result<Vec<wit::teamwork::Excerpt>, Error> {
        with_context(|cx| rules::oversight::list_pins(cx, room_name))
    }

    fn kick_member(room_name: String, by: String, agent_name: String) -> Result<(), Error> {
        with_context(|cx| rules::oversight::kick_member(cx, room_name, by, agent_name))
    }

    fn redact_message(room_name: String, message: String) -> Result<(), Error> {
        with_context(|cx| rules::oversight::redact_message(cx, room_name, message))
    }

    fn prune_room(room_name: String, before: String, confirm: bool) -> Result<u64, Error> {
        with_context(|cx| rules::oversight::prune_room(cx, room_name, before, confirm))
    }

    fn delete_room(room_name: String, confirm: bool) -> Result<(), Error> {
        with_context(|cx| rules::oversight::delete_room(cx, room_name, confirm))
    }
}

impl wit::transfer::Guest for Component {
    fn export_lines(room_name: String, after: u64) -> Result<wit::transfer::Exported, Error> {
        with_context(|cx| rules::transfer::export_lines(cx, room_name, after))
    }

    fn import_lines(room_name: String, lines: Vec<u8>) -> Result<wit::transfer::Imported, Error> {
        with_context(|cx| rules::transfer::import_lines(cx, room_name, lines))
    }

    fn import_lines_v2(room_name: String, lines: Vec<u8>) -> Result<wit::transfer::ImportedV2, Error> {
        with_context(|cx| rules::transfer::import_lines_v2(cx, room_name, lines))
    }

    fn dump_room(room_name: String) -> Result<String, Error> {
        with_context(|cx| rules::transfer::dump_room(cx, room_name))
    }

    fn restore_room(room_name: String, dump: String) -> Result<(), Error> {
        with_context(|cx| rules::transfer::restore_room(cx, room_name, dump))
    }

    fn restore_lines(room_name: String, lines: String) -> Result<(), Error> {
        with_context(|cx| rules::transfer::restore_lines(cx, room_name, lines))
    }
}
