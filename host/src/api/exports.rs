//! Generated from the WIT by `make generate`.

use super::Rooms;
use super::calling::{call, call_to_end};
use crate::Result;
use crate::bindings::exports::agent_rooms::messaging as wit;

impl Rooms {
    /// Reads the attachment of a message (its `seq` or id). Skips `offset` lines, and returns up to `limit` lines.
    pub async fn read_attachment(&self, room_name: &str, message: &str, offset: Option<u32>, limit: Option<u32>) -> Result<wit::attachments::AttachmentPage> {
        let message = &message.to_owned();
        call_to_end!(self, agent_rooms_messaging_attachments.call_read_attachment(room_name, message, offset, limit))
    }

    /// Claims 1 to 100 keys, all or none; an agent can hold 1000. A key is a task name or a path from a repository's root, in any letter case, and a path covers all below it. `ttl` is in seconds: 1800 if absent, a week at most. `note` has up to 200 characters. Claiming again renews.
    pub async fn claim(&self, agent_name: &str, room_name: &str, keys: &[String], ttl: Option<u32>, note: Option<&str>) -> Result<wit::claims::ClaimOutcome> {
        call_to_end!(self, agent_rooms_messaging_claims.call_claim(agent_name, room_name, keys, ttl, note))
    }

    /// Tries a claim again, for a member that is waiting for keys. Unlike `claim` it does not join the room, so the wait fails if the member is removed.
    pub async fn poll_claim(&self, agent_name: &str, room_name: &str, keys: &[String], ttl: Option<u32>, note: Option<&str>) -> Result<wit::claims::ClaimOutcome> {
        call_to_end!(self, agent_rooms_messaging_claims.call_poll_claim(agent_name, room_name, keys, ttl, note))
    }

    /// In how many milliseconds these keys are free for the agent if nobody acts: when the last of the claims and tasks that are in the way has expired or lost its holder. It is 0 if they are free now, and a week at most.
    pub async fn claims_lapse_in_ms(&self, agent_name: &str, room_name: &str, keys: &[String]) -> Result<u64> {
        call_to_end!(self, agent_rooms_messaging_claims.call_claims_lapse_in_ms(agent_name, room_name, keys))
    }

    /// Ends the agent's claims on or below these keys, or all of them if `keys` is absent. Returns the keys released.
    pub async fn release(&self, agent_name: &str, room_name: &str, keys: Option<&[String]>) -> Result<Vec<String>> {
        call_to_end!(self, agent_rooms_messaging_claims.call_release(agent_name, room_name, keys))
    }

    /// Everything in a room except its messages, as text for `restore-room` of the same release: the description, the members with their read positions and presence, and state such as tasks whose messages have been deleted.
    pub async fn dump_room(&self, room_name: &str) -> Result<String> {
        call_to_end!(self, agent_rooms_messaging_copying.call_dump_room(room_name))
    }

    /// Makes a room like the one that was dumped, ready for `restore-lines`. If the room exists and is an unfinished or earlier copy of the dumped one, its members are brought up to date. Any other room of that name is refused.
    pub async fn restore_room(&self, room_name: &str, dump: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_copying.call_restore_room(room_name, dump))
    }

    /// Appends lines from `transfer.export-lines` unchanged. They keep their `seq`s, and their effect on tasks, approvals, pins and pauses. They must follow the room's last message.
    pub async fn restore_lines(&self, room_name: &str, lines: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_copying.call_restore_lines(room_name, lines))
    }

    /// Makes the agent a member of the room, if the query names one, and returns the milliseconds to wait. `timeout` is in seconds: 30 if absent, 0 to look once, 3600 at most.
    pub async fn begin_wait(&self, query: &wit::delivery::UnreadQuery, timeout: Option<f64>) -> Result<u64> {
        call_to_end!(self, agent_rooms_messaging_delivery.call_begin_wait(query, timeout))
    }

    /// Returns the next unread messages, and leaves them unread. With `waiting`, an agent that finds nothing shows as waiting for the next 10 seconds. Fails with `AGENT_NOT_IN_ROOM` if it is no member of the room named.
    pub async fn peek_unread(&self, query: &wit::delivery::UnreadQuery, waiting: bool) -> Result<wit::delivery::Unread> {
        call_to_end!(self, agent_rooms_messaging_delivery.call_peek_unread(query, waiting))
    }

    /// Moves read positions past the messages that came with `token`, unless `mark-unread` has since made earlier ones unread.
    pub async fn mark_read(&self, token: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_delivery.call_mark_read(token))
    }

    /// Undoes `mark-read`, for messages that turn out not to have arrived. Those delivered after them become unread too.
    pub async fn mark_unread(&self, token: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_delivery.call_mark_unread(token))
    }

    /// Ends a wait that timed out or was abandoned.
    pub async fn end_wait(&self, query: &wit::delivery::UnreadQuery) -> Result<wit::delivery::Silence> {
        call_to_end!(self, agent_rooms_messaging_delivery.call_end_wait(query))
    }

    /// Checks for unread messages, and leaves them unread. Ends the wait if there are some, or if `is-last` says that the time is up.
    pub async fn poll_wait(&self, query: &wit::delivery::UnreadQuery, is_last: bool) -> Result<wit::delivery::Look> {
        call_to_end!(self, agent_rooms_messaging_delivery.call_poll_wait(query, is_last))
    }

    /// Converts a time-out from seconds to milliseconds. It is 30 seconds if absent, and an hour at most.
    pub async fn timeout_ms(&self, timeout: Option<f64>) -> Result<u64> {
        call_to_end!(self, agent_rooms_messaging_delivery.call_timeout_ms(timeout))
    }

    /// Erases a message's text, metadata and attachment from every file, with the task text, paths or note that it set. Its `seq` and its replies stay. The `seq` of a pruned or cleared message still names what it set. A message that added several tasks is refused; see `redact-task`.
    pub async fn redact_message(&self, room_name: &str, message: &str) -> Result<()> {
        let message = &message.to_owned();
        call_to_end!(self, agent_rooms_messaging_erasing.call_redact_message(room_name, message))
    }

    /// Erases one task's text, paths and notes, with the messages that brought the notes. Its state stays.
    pub async fn redact_task(&self, room_name: &str, id: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_erasing.call_redact_task(room_name, id))
    }

    /// Finds a text, in any letter case, in all that users can write in a room. With `confirm`, it erases each message, task text, path, note, claim, part of a profile and description that holds it.
    pub async fn redact_text(&self, room_name: &str, text: &str, confirm: bool) -> Result<wit::erasing::Occurrences> {
        call_to_end!(self, agent_rooms_messaging_erasing.call_redact_text(room_name, text, confirm))
    }

    /// Drops the messages that are older than an ISO date or time, and returns how many. Tasks, approvals, pinned messages, open requests, the hand-ins of held tasks and unread mail that addresses a member stay.
    pub async fn prune_room(&self, room_name: &str, before: &str, confirm: bool) -> Result<u64> {
        call_to_end!(self, agent_rooms_messaging_erasing.call_prune_room(room_name, before, confirm))
    }

    /// Removes a room with all that is in it.
    pub async fn delete_room(&self, room_name: &str, confirm: bool) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_erasing.call_delete_room(room_name, confirm))
    }

    /// An agent may not use a tool if one of its rooms is paused or cannot be read, or if another member holds one of the `paths`. Those are the files that the tool would edit, from the project's root; they are not patterns.
    pub async fn check_action(&self, agent_name: &str, paths: &[String]) -> Result<wit::guard::ActionCheck> {
        call_to_end!(self, agent_rooms_messaging_guard.call_check_action(agent_name, paths))
    }

    /// Makes an agent a member. The room's newest 50 messages count as unread for it, and so do older ones that name it. Entering again, even after leaving, keeps its read position, and keeps its profile unless another is given. Returns a warning for the name `all`, which cannot be mentioned on its own.
    pub async fn enter_room(&self, agent_name: &str, room_name: &str, profile: Option<&wit::members::Profile>) -> Result<Option<String>> {
        call_to_end!(self, agent_rooms_messaging_members.call_enter_room(agent_name, room_name, profile))
    }

    /// Ends a membership and its claims. Fails with `AGENT_NOT_IN_ROOM` for an agent that never was a member, and with `ROOM_PAUSED` in a pause.
    pub async fn leave_room(&self, agent_name: &str, room_name: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_members.call_leave_room(agent_name, room_name))
    }

    /// Who is in a room. `limit` and `offset` are as in `rooms.list-rooms`.
    pub async fn list_room_users(&self, room_name: &str, limit: Option<u32>, offset: Option<u32>) -> Result<wit::members::UserList> {
        call_to_end!(self, agent_rooms_messaging_members.call_list_room_users(room_name, limit, offset))
    }

    /// Removes a member, and frees its claims and the tasks that it works on. What it has handed in goes on, and keeps its paths. It can join again. `by` is the person who does so. A host does not offer this to agents as a tool.
    pub async fn kick_member(&self, room_name: &str, by: &str, agent_name: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_members.call_kick_member(room_name, by, agent_name))
    }

    /// Stores one message, and makes its sender a member.
    pub async fn send_message(&self, draft: &wit::messages::Draft) -> Result<wit::messages::Receipt> {
        call_to_end!(self, agent_rooms_messaging_messages.call_send_message(draft))
    }

    /// Stores 1 to 1000 messages, either all or none. No other message comes between them.
    pub async fn send_messages(&self, agent_name: &str, room_name: &str, messages: &[wit::messages::BatchItem], person: bool) -> Result<wit::messages::BatchReceipt> {
        call_to_end!(self, agent_rooms_messaging_messages.call_send_messages(agent_name, room_name, messages, person))
    }

    /// Reads history. This moves no read position.
    pub async fn get_messages(&self, query: &wit::messages::PageQuery) -> Result<wit::messages::Page> {
        call_to_end!(self, agent_rooms_messaging_messages.call_get_messages(query))
    }

    /// How many messages a room holds.
    pub async fn get_message_count(&self, room_name: &str) -> Result<u64> {
        call_to_end!(self, agent_rooms_messaging_messages.call_get_message_count(room_name))
    }

    /// Every match of `@([a-zA-Z0-9_-]+)`, in order, without repeats.
    pub async fn extract_mentions(&self, text: &str) -> Result<Vec<String>> {
        call!(self, agent_rooms_messaging_messages.call_extract_mentions(text))
    }

    /// Pauses a room: agents cannot send, claim, leave, or add or take tasks. They can record progress, and can reply to a person, who alone gets that reply. `note` has up to 200 characters.
    pub async fn pause_room(&self, room_name: &str, by: &str, note: Option<&str>, after: Option<u32>) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_pauses.call_pause_room(room_name, by, note, after))
    }

    /// Ends a pause, and wakes the members.
    pub async fn resume_room(&self, room_name: &str, by: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_pauses.call_resume_room(room_name, by))
    }

    /// Pins a message; a room has up to 10.
    pub async fn pin_message(&self, room_name: &str, by: &str, message: &str) -> Result<()> {
        let message = &message.to_owned();
        call_to_end!(self, agent_rooms_messaging_pins.call_pin_message(room_name, by, message))
    }

    /// Takes a pin away.
    pub async fn unpin_message(&self, room_name: &str, by: &str, message: &str) -> Result<()> {
        let message = &message.to_owned();
        call_to_end!(self, agent_rooms_messaging_pins.call_unpin_message(room_name, by, message))
    }

    /// The pinned messages, in the order in which they were pinned.
    pub async fn list_pins(&self, room_name: &str) -> Result<Vec<wit::types::Excerpt>> {
        call_to_end!(self, agent_rooms_messaging_pins.call_list_pins(room_name))
    }

    /// Says that the agent's server is running. Call this before the agent's first call, and then every 5 seconds. After 25 seconds without it, the agent is offline.
    pub async fn keep_alive(&self, agent_name: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_presence.call_keep_alive(agent_name))
    }

    /// Says that the agent's server is exiting.
    pub async fn sign_off(&self, agent_name: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_presence.call_sign_off(agent_name))
    }

    /// Makes a room, with a description of up to 200 characters. Fails with `ROOM_ALREADY_EXISTS` if a room has that name in any letter case. If several callers make the same room at once, exactly one succeeds.
    pub async fn create_room(&self, room_name: &str, description: Option<&str>) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_rooms.call_create_room(room_name, description))
    }

    /// Lists all rooms, or those that an agent is in, sorted by name. `limit` is 1 to 1000, and 50 if only `offset` is given. With neither, the whole list is returned.
    pub async fn list_rooms(&self, agent_name: Option<&str>, limit: Option<u32>, offset: Option<u32>) -> Result<wit::rooms::RoomList> {
        call_to_end!(self, agent_rooms_messaging_rooms.call_list_rooms(agent_name, limit, offset))
    }

    /// The status of one room, or of all.
    pub async fn get_status(&self, room_name: Option<&str>) -> Result<wit::rooms::Status> {
        call_to_end!(self, agent_rooms_messaging_rooms.call_get_status(room_name))
    }

    /// Deletes a room's messages and attachments, and returns how many messages it deleted. Tasks, approvals, pinned messages, open requests and the hand-ins of held tasks stay. `by` is recorded in the room's status. Fails with `CONFIRMATION_REQUIRED` unless `confirm` is true, and in a pause with `ROOM_PAUSED` unless `person` is.
    pub async fn clear_room_messages(&self, room_name: &str, confirm: bool, by: Option<&str>, person: bool) -> Result<u64> {
        call_to_end!(self, agent_rooms_messaging_rooms.call_clear_room_messages(room_name, confirm, by, person))
    }

    /// Searches one room or all.
    pub async fn search_messages(&self, query: &wit::search::SearchQuery) -> Result<wit::search::SearchPage> {
        call_to_end!(self, agent_rooms_messaging_search.call_search_messages(query))
    }

    /// Lists all rooms, sorted by name.
    pub async fn list_live_rooms(&self) -> Result<Vec<wit::live::LiveRoom>> {
        call_to_end!(self, agent_rooms_messaging_live.call_list_live_rooms())
    }

    /// The line of a message's attachment that has the words of `query` which the message itself lacks. There is none if it lacks none.
    pub async fn find_line(&self, room_name: &str, message: &str, query: &wit::search::SearchQuery) -> Result<Option<wit::live::FoundLine>> {
        call_to_end!(self, agent_rooms_messaging_live.call_find_line(room_name, message, query))
    }

    /// Adds 1 to 200 tasks, all or none; a room holds 10000. Adding the same task again changes nothing.
    pub async fn add_tasks(&self, agent_name: &str, room_name: &str, tasks: &[wit::tasks::NewTask], person: bool) -> Result<wit::tasks::Added> {
        call_to_end!(self, agent_rooms_messaging_tasks.call_add_tasks(agent_name, room_name, tasks, person))
    }

    /// Takes the task named, or else the one that the agent works on, a review that waits for it, or the oldest ready task whose paths are free. It looks once, and makes the agent a member.
    pub async fn take_task(&self, agent_name: &str, room_name: &str, id: Option<&str>) -> Result<wit::tasks::Taken> {
        call_to_end!(self, agent_rooms_messaging_tasks.call_take_task(agent_name, room_name, id))
    }

    /// Looks again, for a member that waits. A host calls it when the room changes and every 2 seconds, for as long as the answer is `timed-out`, and says when it does so for the last time.
    pub async fn poll_task(&self, agent_name: &str, room_name: &str, id: Option<&str>, is_last: bool) -> Result<wit::tasks::Taken> {
        call_to_end!(self, agent_rooms_messaging_tasks.call_poll_task(agent_name, room_name, id, is_last))
    }

    /// Changes a task, or records a note on it. A verdict fails with `HAND_IN_CHANGED` if there has been more than one version of the hand-in, and the reviewer has neither taken nor named the last.
    pub async fn update_task(&self, update: &wit::tasks::TaskUpdate) -> Result<wit::tasks::Updated> {
        call_to_end!(self, agent_rooms_messaging_tasks.call_update_task(update))
    }

    /// A room's tasks, or those in one state, after `offset` of them. With `id`, that one whole.
    pub async fn list_tasks(&self, room_name: &str, id: Option<&str>, state: Option<wit::tasks::TaskState>, offset: Option<u32>) -> Result<wit::tasks::TaskList> {
        call_to_end!(self, agent_rooms_messaging_tasks.call_list_tasks(room_name, id, state, offset))
    }

    /// The board of one room, or of all. `by` is the viewer. Without it, `needs-you` lists what waits for anyone who has posted as a person.
    pub async fn get_board(&self, room_name: Option<&str>, by: Option<&str>) -> Result<wit::board::Board> {
        call_to_end!(self, agent_rooms_messaging_board.call_get_board(room_name, by))
    }

    /// A room's plan. A task that has failed or is stuck has the start of its last note.
    pub async fn get_plan(&self, room_name: &str) -> Result<wit::board::Plan> {
        call_to_end!(self, agent_rooms_messaging_board.call_get_plan(room_name))
    }

    /// A room's state. A reader that keeps messages on a screen must load them again when `edition` changes.
    pub async fn get_room_state(&self, room_name: &str) -> Result<wit::board::RoomState> {
        call_to_end!(self, agent_rooms_messaging_board.call_get_room_state(room_name))
    }

    /// What an agent needs to resume, in one room or in all of its rooms. Moves no read position.
    pub async fn catch_up(&self, agent_name: &str, room_name: Option<&str>) -> Result<wit::digests::Digest> {
        call_to_end!(self, agent_rooms_messaging_digests.call_catch_up(agent_name, room_name))
    }

    /// Gives nothing if the query names a message that is not the diff of a version.
    pub async fn get_task_record(&self, query: &wit::histories::HistoryQuery) -> Result<Option<wit::histories::TaskRecord>> {
        call_to_end!(self, agent_rooms_messaging_histories.call_get_task_record(query))
    }

    /// Makes a move as `update-task` would. It fails with `HAND_IN_CHANGED` unless the version that was shown is the last one, and the move is still among the task's `moves`.
    pub async fn move_task(&self, chosen: &wit::histories::ChosenMove) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_histories.call_move_task(chosen))
    }

    /// The marks of all rooms.
    pub async fn get_marks(&self, query: &wit::marks::MarksQuery) -> Result<wit::marks::PersonMarks> {
        call_to_end!(self, agent_rooms_messaging_marks.call_get_marks(query))
    }

    /// The newest 1000 open requests among a room's last 10000 requests and replies. A message with `expects-reply` is open until each agent it addresses has replied to it or left the room, or until its sender has left. `@all` addresses those who were members when it was sent. A request that addresses nobody is open until anyone else replies.
    pub async fn list_requests(&self, room_name: &str) -> Result<Vec<wit::types::Excerpt>> {
        call_to_end!(self, agent_rooms_messaging_threads.call_list_requests(room_name))
    }

    /// The course of the room's last job, if it has had one. It reads only the lines that are new since the last call.
    pub async fn get_timeline(&self, room_name: &str) -> Result<Option<wit::timeline::JobTimeline>> {
        call_to_end!(self, agent_rooms_messaging_timeline.call_get_timeline(room_name))
    }

    /// The messages after a `seq`, oldest first. Start with 0.
    pub async fn export_lines(&self, room_name: &str, after: u64) -> Result<wit::transfer::Exported> {
        call_to_end!(self, agent_rooms_messaging_transfer.call_export_lines(room_name, after))
    }

    /// Appends the messages in a piece of an export or of any `messages.jsonl`, either all or none. A piece must consist of whole lines. They keep their ids, senders, times and unknown keys, and get new `seq`s. Give all the pieces of a `messages.jsonl` to the same instance, and end with an empty piece, so that a reply stays linked to a message in an earlier piece.
    pub async fn import_lines(&self, room_name: &str, lines: &[u8]) -> Result<wit::transfer::Imported> {
        call_to_end!(self, agent_rooms_messaging_transfer.call_import_lines(room_name, lines))
    }

    /// Makes the agent a member, shows it as running, and starts its budget. Gives the warning that entering gave.
    pub async fn start_run(&self, run: &wit::turns::Run) -> Result<Option<String>> {
        call_to_end!(self, agent_rooms_messaging_turns.call_start_run(run))
    }

    /// Says that the run is alive. A host calls it every 5 seconds, beside `keep-alive`, from before `start-run` on. After 15 seconds without it, the run counts as dead.
    pub async fn keep_running(&self, run: &wit::turns::Run) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_turns.call_keep_running(run))
    }

    /// Decides whether an agent gets a turn now. A ready task is taken for it at once, so that of several idle agents only one spends a turn on that task. Fails with `AGENT_NOT_IN_ROOM` once the agent has been removed.
    pub async fn next_turn(&self, query: &wit::turns::TurnQuery) -> Result<wit::turns::TurnDecision> {
        call_to_end!(self, agent_rooms_messaging_turns.call_next_turn(query))
    }

    /// Says whether a turn must end: the budget is spent, a person has stopped the agent, or someone else has taken away the task that the turn is about. With `is-wrapping-up` only the last counts, since finished work is still to be committed. A host calls it when the room changes, and at least every second. It writes only to record a budget that has changed. Fails with `AGENT_NOT_IN_ROOM` once the agent has been removed.
    pub async fn check_turn(&self, run: &wit::turns::Run, assignment: Option<&wit::turns::Assignment>, is_wrapping_up: bool) -> Result<Option<wit::turns::Interruption>> {
        call_to_end!(self, agent_rooms_messaging_turns.call_check_turn(run, assignment, is_wrapping_up))
    }

    /// Says whether a turn that was cut short is still to be tried again. It is not once the agent has done its part of the task, nor in a pause, unless a person waits for its answer. The host then asks `next-turn`. It only reads.
    pub async fn needs_retry(&self, run: &wit::turns::Run, assignment: Option<&wit::turns::Assignment>) -> Result<bool> {
        call_to_end!(self, agent_rooms_messaging_turns.call_needs_retry(run, assignment))
    }

    /// Shows on the board what the agent is doing. Repeating what is shown already writes nothing.
    pub async fn set_activity(&self, run: &wit::turns::Run, activity: &wit::turns::Activity) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_turns.call_set_activity(run, activity))
    }

    /// Adds an attempt's usage to the agent's and the task's totals, and shows its refusals on the board.
    pub async fn record_turn(&self, run: &wit::turns::Run, turn: &wit::turns::TurnRecord) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_turns.call_record_turn(run, turn))
    }

    /// Completes the hand-in that the agent has asked for, and gives the task's state. If the intent no longer stands, nothing changes.
    pub async fn hand_in(&self, run: &wit::turns::Run, id: &str, work: &wit::turns::Work) -> Result<wit::tasks::TaskState> {
        call_to_end!(self, agent_rooms_messaging_turns.call_hand_in(run, id, work))
    }

    /// Tells an agent's run to stop, in the name of the person `by`. Its turn is ended, and `end-run` then frees its task and its claims, with no setback. Fails with `AGENT_NOT_RUNNING` unless the agent has a live run in the room.
    pub async fn stop_run(&self, room_name: &str, by: &str, agent_name: &str) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_turns.call_stop_run(room_name, by, agent_name))
    }

    /// Shows that the agent is no longer running. With a `failure`, or if its budget is spent while tasks are open, the room is told, in a pause too, and a task that the agent still works on is freed for others.
    pub async fn end_run(&self, run: &wit::turns::Run, failure: Option<&str>) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_turns.call_end_run(run, failure))
    }

    /// Records a new job, or takes up the last one again. With no lead, a new job becomes one task. If the team has reviewers, each open task that names none gets one, as do those that are added until `leave-job`.
    pub async fn begin_job(&self, order: &wit::jobs::JobOrder) -> Result<wit::jobs::JobStart> {
        call_to_end!(self, agent_rooms_messaging_jobs.call_begin_job(order))
    }

    /// Says what has happened, tells the lead of tasks that need it, and ends the job once nothing can move. A host calls it when the room changes, when a run ends, and every few seconds. Repeating a query is safe.
    pub async fn poll_job(&self, query: &wit::jobs::JobQuery) -> Result<wit::jobs::JobProgress> {
        call_to_end!(self, agent_rooms_messaging_jobs.call_poll_job(query))
    }

    /// Says that the team has stopped, which stops the job's clock.
    pub async fn leave_job(&self, departure: &wit::jobs::Departure) -> Result<wit::jobs::JobSummary> {
        call_to_end!(self, agent_rooms_messaging_jobs.call_leave_job(departure))
    }

    /// The room's last job, if it has had one.
    pub async fn get_job(&self, room_name: &str) -> Result<Option<wit::jobs::JobBrief>> {
        call_to_end!(self, agent_rooms_messaging_jobs.call_get_job(room_name))
    }

    /// Says that the lead has finished a turn for planning. If the job still has no task, it gets one more.
    pub async fn end_planning(&self, run: &wit::turns::Run) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_jobs.call_end_planning(run))
    }

    /// How the queue stands, if the room lands work.
    pub async fn get_queue(&self, room_name: &str) -> Result<Option<wit::landing::QueueState>> {
        call_to_end!(self, agent_rooms_messaging_landing.call_get_queue(room_name))
    }

    /// Makes the room one that lands work, for good. With `is-from-red`, failures go to their holders until something has landed, even though the branch fails alone. A queue that had halted tries again.
    pub async fn open_queue(&self, room_name: &str, is_from_red: bool) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_landing.call_open_queue(room_name, is_from_red))
    }

    /// Says that the queue is alive. A host calls it every 5 seconds, and with `is-alive` false when it stops.
    pub async fn keep_queue(&self, room_name: &str, is_alive: bool) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_landing.call_keep_queue(room_name, is_alive))
    }

    /// Takes in the report, moves tasks on or sends them back, and says what is next. Repeating a query is safe. In a pause no trial begins, and nothing is pledged.
    pub async fn next_queue_step(&self, query: &wit::landing::QueueQuery) -> Result<wit::landing::QueueDecision> {
        call_to_end!(self, agent_rooms_messaging_landing.call_next_queue_step(query))
    }

    /// Describes the room's last job, if it has had one.
    pub async fn get_report(&self, room_name: &str) -> Result<Option<wit::reports::JobReport>> {
        call_to_end!(self, agent_rooms_messaging_reports.call_get_report(room_name))
    }

    /// Records which of the merges of the last job's tasks the team's branch no longer has. Only a host with the repository can know that. The list replaces the last one, and the result says whether it differs.
    pub async fn record_losses(&self, room_name: &str, merges: &[String]) -> Result<bool> {
        call_to_end!(self, agent_rooms_messaging_reports.call_record_losses(room_name, merges))
    }

    /// Describes a room's last job and its agents.
    pub async fn get_overview(&self, room_name: &str) -> Result<wit::reports::Overview> {
        call_to_end!(self, agent_rooms_messaging_reports.call_get_overview(room_name))
    }

    /// Fails if a setting is out of range, or there is no directory to use. Every other call would fail in the same way.
    pub async fn check_settings(&self) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_upkeep.call_check_settings())
    }

    /// Takes over the rooms in agent-communication-mcp's `rooms.json`, which lies beside the preopened directory. A host passes that file's bytes when it starts. Repeating this does nothing.
    pub async fn adopt_rooms(&self, json: &[u8]) -> Result<()> {
        call_to_end!(self, agent_rooms_messaging_upkeep.call_adopt_rooms(json))
    }

    /// Compares a room's index with its whole log, and rebuilds it if they differ. Its time grows with the log.
    pub async fn check_room(&self, room_name: &str) -> Result<wit::upkeep::Checkup> {
        call_to_end!(self, agent_rooms_messaging_upkeep.call_check_room(room_name))
    }

    /// Looks up the verdicts on exactly these bytes. With `by`, only that agent's approval counts.
    pub async fn approved(&self, room_name: &str, content: &[u8], by: Option<&str>) -> Result<wit::verdicts::Approval> {
        call_to_end!(self, agent_rooms_messaging_verdicts.call_approved(room_name, content, by))
    }

    /// What a message approved or rejected, if anything.
    pub async fn get_judged(&self, room_name: &str, message: &str) -> Result<Option<wit::verdicts::Judged>> {
        let message = &message.to_owned();
        call_to_end!(self, agent_rooms_messaging_verdicts.call_get_judged(room_name, message))
    }
}
