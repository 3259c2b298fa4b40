//! Generated from the WIT by `make generate`.

use super::{Component, with_context};
use crate::types::Error;
use crate::{rules, wit};

impl wit::attachments::Guest for Component {
    fn read_attachment(room_name: String, message: String, offset: Option<u32>, limit: Option<u32>) -> Result<wit::attachments::AttachmentPage, Error> {
        with_context(|cx| rules::attachments::read_attachment(cx, room_name, message, offset, limit))
    }
}

impl wit::claims::Guest for Component {
    fn claim(agent_name: String, room_name: String, keys: Vec<String>, ttl: Option<u32>, note: Option<String>) -> Result<wit::claims::ClaimOutcome, Error> {
        with_context(|cx| rules::claims::claim(cx, agent_name, room_name, keys, ttl, note))
    }

    fn poll_claim(agent_name: String, room_name: String, keys: Vec<String>, ttl: Option<u32>, note: Option<String>) -> Result<wit::claims::ClaimOutcome, Error> {
        with_context(|cx| rules::claims::poll_claim(cx, agent_name, room_name, keys, ttl, note))
    }

    fn claims_lapse_in_ms(agent_name: String, room_name: String, keys: Vec<String>) -> Result<u64, Error> {
        with_context(|cx| rules::claims::claims_lapse_in_ms(cx, agent_name, room_name, keys))
    }

    fn release(agent_name: String, room_name: String, keys: Option<Vec<String>>) -> Result<Vec<String>, Error> {
        with_context(|cx| rules::claims::release(cx, agent_name, room_name, keys))
    }
}

impl wit::copying::Guest for Component {
    fn dump_room(room_name: String) -> Result<String, Error> {
        with_context(|cx| rules::copying::dump_room(cx, room_name))
    }

    fn restore_room(room_name: String, dump: String) -> Result<(), Error> {
        with_context(|cx| rules::copying::restore_room(cx, room_name, dump))
    }

    fn restore_lines(room_name: String, lines: String) -> Result<(), Error> {
        with_context(|cx| rules::copying::restore_lines(cx, room_name, lines))
    }
}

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

    fn timeout_ms(timeout: Option<f64>) -> Result<u64, Error> {
        with_context(|cx| rules::delivery::timeout_ms(cx, timeout))
    }
}

impl wit::erasing::Guest for Component {
    fn redact_message(room_name: String, message: String) -> Result<(), Error> {
        with_context(|cx| rules::erasing::redact_message(cx, room_name, message))
    }

    fn redact_task(room_name: String, id: String) -> Result<(), Error> {
        with_context(|cx| rules::erasing::redact_task(cx, room_name, id))
    }

    fn redact_text(room_name: String, text: String, confirm: bool) -> Result<wit::erasing::Occurrences, Error> {
        with_context(|cx| rules::erasing::redact_text(cx, room_name, text, confirm))
    }

    fn prune_room(room_name: String, before: String, confirm: bool) -> Result<u64, Error> {
        with_context(|cx| rules::erasing::prune_room(cx, room_name, before, confirm))
    }

    fn delete_room(room_name: String, confirm: bool) -> Result<(), Error> {
        with_context(|cx| rules::erasing::delete_room(cx, room_name, confirm))
    }
}

impl wit::guard::Guest for Component {
    fn check_action(agent_name: String, paths: Vec<String>) -> Result<wit::guard::ActionCheck, Error> {
        with_context(|cx| rules::guard::check_action(cx, agent_name, paths))
    }
}

impl wit::members::Guest for Component {
    fn enter_room(agent_name: String, room_name: String, profile: Option<wit::members::Profile>) -> Result<Option<String>, Error> {
        with_context(|cx| rules::members::enter_room(cx, agent_name, room_name, profile))
    }

    fn leave_room(agent_name: String, room_name: String) -> Result<(), Error> {
        with_context(|cx| rules::members::leave_room(cx, agent_name, room_name))
    }

    fn list_room_users(room_name: String, limit: Option<u32>, offset: Option<u32>) -> Result<wit::members::UserList, Error> {
        with_context(|cx| rules::members::list_room_users(cx, room_name, limit, offset))
    }

    fn kick_member(room_name: String, by: String, agent_name: String) -> Result<(), Error> {
        with_context(|cx| rules::members::kick_member(cx, room_name, by, agent_name))
    }
}

impl wit::messages::Guest for Component {
    fn send_message(draft: wit::messages::Draft) -> Result<wit::messages::Receipt, Error> {
        with_context(|cx| rules::messages::send_message(cx, draft))
    }

    fn send_messages(agent_name: String, room_name: String, messages: Vec<wit::messages::BatchItem>, person: bool) -> Result<wit::messages::BatchReceipt, Error> {
        with_context(|cx| rules::messages::send_messages(cx, agent_name, room_name, messages, person))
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
}

impl wit::pauses::Guest for Component {
    fn pause_room(room_name: String, by: String, note: Option<String>, after: Option<u32>) -> Result<(), Error> {
        with_context(|cx| rules::pauses::pause_room(cx, room_name, by, note, after))
    }

    fn resume_room(room_name: String, by: String) -> Result<(), Error> {
        with_context(|cx| rules::pauses::resume_room(cx, room_name, by))
    }
}

impl wit::pins::Guest for Component {
    fn pin_message(room_name: String, by: String, message: String) -> Result<(), Error> {
        with_context(|cx| rules::pins::pin_message(cx, room_name, by, message))
    }

    fn unpin_message(room_name: String, by: String, message: String) -> Result<(), Error> {
        with_context(|cx| rules::pins::unpin_message(cx, room_name, by, message))
    }

    fn list_pins(room_name: String) -> Result<Vec<wit::types::Excerpt>, Error> {
        with_context(|cx| rules::pins::list_pins(cx, room_name))
    }
}

impl wit::presence::Guest for Component {
    fn keep_alive(agent_name: String) -> Result<(), Error> {
        with_context(|cx| rules::presence::keep_alive(cx, agent_name))
    }

    fn sign_off(agent_name: String) -> Result<(), Error> {
        with_context(|cx| rules::presence::sign_off(cx, agent_name))
    }
}

impl wit::rooms::Guest for Component {
    fn create_room(room_name: String, description: Option<String>) -> Result<(), Error> {
        with_context(|cx| rules::rooms::create_room(cx, room_name, description))
    }

    fn list_rooms(agent_name: Option<String>, limit: Option<u32>, offset: Option<u32>) -> Result<wit::rooms::RoomList, Error> {
        with_context(|cx| rules::rooms::list_rooms(cx, agent_name, limit, offset))
    }

    fn get_status(room_name: Option<String>) -> Result<wit::rooms::Status, Error> {
        with_context(|cx| rules::rooms::get_status(cx, room_name))
    }

    fn clear_room_messages(room_name: String, confirm: bool, by: Option<String>, person: bool) -> Result<u64, Error> {
        with_context(|cx| rules::rooms::clear_room_messages(cx, room_name, confirm, by, person))
    }
}

impl wit::search::Guest for Component {
    fn search_messages(query: wit::search::SearchQuery) -> Result<wit::search::SearchPage, Error> {
        with_context(|cx| rules::search::search_messages(cx, query))
    }
}

impl wit::live::Guest for Component {
    fn list_live_rooms() -> Result<Vec<wit::live::LiveRoom>, Error> {
        with_context(rules::live::list_live_rooms)
    }

    fn find_line(room_name: String, message: String, query: wit::search::SearchQuery) -> Result<Option<wit::live::FoundLine>, Error> {
        with_context(|cx| rules::live::find_line(cx, room_name, message, query))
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

    fn list_tasks(room_name: String, id: Option<String>, state: Option<wit::tasks::TaskState>, offset: Option<u32>) -> Result<wit::tasks::TaskList, Error> {
        with_context(|cx| rules::tasks::list_tasks(cx, room_name, id, state, offset))
    }
}

impl wit::board::Guest for Component {
    fn get_board(room_name: Option<String>, by: Option<String>) -> Result<wit::board::Board, Error> {
        with_context(|cx| rules::board::get_board(cx, room_name, by))
    }

    fn get_plan(room_name: String) -> Result<wit::board::Plan, Error> {
        with_context(|cx| rules::board::get_plan(cx, room_name))
    }

    fn get_room_state(room_name: String) -> Result<wit::board::RoomState, Error> {
        with_context(|cx| rules::board::get_room_state(cx, room_name))
    }
}

impl wit::digests::Guest for Component {
    fn catch_up(agent_name: String, room_name: Option<String>) -> Result<wit::digests::Digest, Error> {
        with_context(|cx| rules::digests::catch_up(cx, agent_name, room_name))
    }
}

impl wit::histories::Guest for Component {
    fn get_task_record(query: wit::histories::HistoryQuery) -> Result<Option<wit::histories::TaskRecord>, Error> {
        with_context(|cx| rules::histories::get_task_record(cx, query))
    }

    fn move_task(chosen: wit::histories::ChosenMove) -> Result<(), Error> {
        with_context(|cx| rules::histories::move_task(cx, chosen))
    }
}

impl wit::marks::Guest for Component {
    fn get_marks(query: wit::marks::MarksQuery) -> Result<wit::marks::PersonMarks, Error> {
        with_context(|cx| rules::marks::get_marks(cx, query))
    }
}

impl wit::threads::Guest for Component {
    fn list_requests(room_name: String) -> Result<Vec<wit::types::Excerpt>, Error> {
        with_context(|cx| rules::threads::list_requests(cx, room_name))
    }
}

impl wit::timeline::Guest for Component {
    fn get_timeline(room_name: String) -> Result<Option<wit::timeline::JobTimeline>, Error> {
        with_context(|cx| rules::timeline::get_timeline(cx, room_name))
    }
}

impl wit::transfer::Guest for Component {
    fn export_lines(room_name: String, after: u64) -> Result<wit::transfer::Exported, Error> {
        with_context(|cx| rules::transfer::export_lines(cx, room_name, after))
    }

    fn import_lines(room_name: String, lines: Vec<u8>) -> Result<wit::transfer::Imported, Error> {
        with_context(|cx| rules::transfer::import_lines(cx, room_name, lines))
    }
}

impl wit::turns::Guest for Component {
    fn start_run(run: wit::turns::Run) -> Result<Option<String>, Error> {
        with_context(|cx| rules::turns::start_run(cx, run))
    }

    fn keep_running(run: wit::turns::Run) -> Result<(), Error> {
        with_context(|cx| rules::turns::keep_running(cx, run))
    }

    fn next_turn(query: wit::turns::TurnQuery) -> Result<wit::turns::TurnDecision, Error> {
        with_context(|cx| rules::turns::next_turn(cx, query))
    }

    fn check_turn(run: wit::turns::Run, assignment: Option<wit::turns::Assignment>, is_wrapping_up: bool) -> Result<Option<wit::turns::Interruption>, Error> {
        with_context(|cx| rules::turns::check_turn(cx, run, assignment, is_wrapping_up))
    }

    fn needs_retry(run: wit::turns::Run, assignment: Option<wit::turns::Assignment>) -> Result<bool, Error> {
        with_context(|cx| rules::turns::needs_retry(cx, run, assignment))
    }

    fn set_activity(run: wit::turns::Run, activity: wit::turns::Activity) -> Result<(), Error> {
        with_context(|cx| rules::turns::set_activity(cx, run, activity))
    }

    fn record_turn(run: wit::turns::Run, turn: wit::turns::TurnRecord) -> Result<(), Error> {
        with_context(|cx| rules::turns::record_turn(cx, run, turn))
    }

    fn hand_in(run: wit::turns::Run, id: String, work: wit::turns::Work) -> Result<wit::tasks::TaskState, Error> {
        with_context(|cx| rules::turns::hand_in(cx, run, id, work))
    }

    fn stop_run(room_name: String, by: String, agent_name: String) -> Result<(), Error> {
        with_context(|cx| rules::turns::stop_run(cx, room_name, by, agent_name))
    }

    fn end_run(run: wit::turns::Run, failure: Option<String>) -> Result<(), Error> {
        with_context(|cx| rules::turns::end_run(cx, run, failure))
    }
}

impl wit::jobs::Guest for Component {
    fn begin_job(order: wit::jobs::JobOrder) -> Result<wit::jobs::JobStart, Error> {
        with_context(|cx| rules::jobs::begin_job(cx, order))
    }

    fn poll_job(query: wit::jobs::JobQuery) -> Result<wit::jobs::JobProgress, Error> {
        with_context(|cx| rules::jobs::poll_job(cx, query))
    }

    fn leave_job(departure: wit::jobs::Departure) -> Result<wit::jobs::JobSummary, Error> {
        with_context(|cx| rules::jobs::leave_job(cx, departure))
    }

    fn get_job(room_name: String) -> Result<Option<wit::jobs::JobBrief>, Error> {
        with_context(|cx| rules::jobs::get_job(cx, room_name))
    }

    fn end_planning(run: wit::turns::Run) -> Result<(), Error> {
        with_context(|cx| rules::jobs::end_planning(cx, run))
    }
}

impl wit::landing::Guest for Component {
    fn get_queue(room_name: String) -> Result<Option<wit::landing::QueueState>, Error> {
        with_context(|cx| rules::landing::get_queue(cx, room_name))
    }

    fn open_queue(room_name: String, is_from_red: bool) -> Result<(), Error> {
        with_context(|cx| rules::landing::open_queue(cx, room_name, is_from_red))
    }

    fn keep_queue(room_name: String, is_alive: bool) -> Result<(), Error> {
        with_context(|cx| rules::landing::keep_queue(cx, room_name, is_alive))
    }

    fn next_queue_step(query: wit::landing::QueueQuery) -> Result<wit::landing::QueueDecision, Error> {
        with_context(|cx| rules::landing::next_queue_step(cx, query))
    }
}

impl wit::reports::Guest for Component {
    fn get_report(room_name: String) -> Result<Option<wit::reports::JobReport>, Error> {
        with_context(|cx| rules::reports::get_report(cx, room_name))
    }

    fn record_losses(room_name: String, merges: Vec<String>) -> Result<bool, Error> {
        with_context(|cx| rules::reports::record_losses(cx, room_name, merges))
    }

    fn get_overview(room_name: String) -> Result<wit::reports::Overview, Error> {
        with_context(|cx| rules::reports::get_overview(cx, room_name))
    }
}

impl wit::upkeep::Guest for Component {
    fn check_settings() -> Result<(), Error> {
        with_context(rules::upkeep::check_settings)
    }

    fn adopt_rooms(json: Vec<u8>) -> Result<(), Error> {
        with_context(|cx| rules::upkeep::adopt_rooms(cx, json))
    }

    fn check_room(room_name: String) -> Result<wit::upkeep::Checkup, Error> {
        with_context(|cx| rules::upkeep::check_room(cx, room_name))
    }
}

impl wit::verdicts::Guest for Component {
    fn approved(room_name: String, content: Vec<u8>, by: Option<String>) -> Result<wit::verdicts::Approval, Error> {
        with_context(|cx| rules::verdicts::approved(cx, room_name, content, by))
    }

    fn get_judged(room_name: String, message: String) -> Result<Option<wit::verdicts::Judged>, Error> {
        with_context(|cx| rules::verdicts::get_judged(cx, room_name, message))
    }
}
