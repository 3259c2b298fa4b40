//! The exports of the world `plugin`. Each passes its arguments to a rule, and shortens the result.

mod conversions;

use std::time::{Duration, Instant};

use bindings::{Briefing, Lines, Mail, Matches, Member, NewState, Page, Room, Sent, TaskPage, TaskState};
use conversions::all_into;

use super::{Component, with_context};
use crate::model::error::Result;
use crate::rules::{self, Context};
use crate::wit::delivery::UnreadQuery;
use crate::wit::messages::{Draft, PageQuery};
use crate::wit::search::SearchQuery;
use crate::wit::tasks::{NewTask, TaskUpdate};

// The generated functions take each string as two arguments, a pointer and a length.
#[allow(clippy::too_many_arguments)]
mod bindings {
    wit_bindgen::generate!({ path: "../wit/plugin" });
}

bindings::export!(Component with_types_in bindings);

/// The length of a page of history or of matches. The comments in the WIT state it.
const PAGE_LENGTH: u32 = 20;
/// WASI cannot watch a file, so a wait looks this often.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

type Answer<T> = std::result::Result<T, String>;

/// Runs a rule, and words its error as the MCP server does.
fn call<T>(rule: impl FnOnce(&Context) -> Result<T>) -> Answer<T> {
    with_context(rule).map_err(|error| format!("{}: {}", error.code, error.message))
}

fn send(agent_name: String, room_name: String, message: String, reply_to: Option<u64>) -> Answer<Sent> {
    let draft = Draft {
        agent_name,
        room_name,
        message,
        reply_to: reply_to.map(|seq| seq.to_string()),
        metadata: None,
        expects_reply: None,
        idempotency_key: None,
        attachment: None,
        attachment_name: None,
        verdict: None,
        person: None,
    };
    call(|cx| rules::messages::send_message(cx, draft)).map(Sent::from)
}

impl bindings::Guest for Component {
    fn list_rooms() -> Answer<Vec<Room>> {
        call(|cx| rules::rooms::list_rooms(cx, None, None, None)).map(|list| all_into(list.rooms))
    }

    fn create_room(room: String, description: Option<String>) -> Answer<()> {
        call(|cx| rules::rooms::create_room(cx, room, description))
    }

    fn list_members(room: String) -> Answer<Vec<Member>> {
        let list = call(|cx| rules::members::list_room_users(cx, room, None, None))?;
        Ok(all_into(list.users.into_iter().filter(|user| !user.has_left)))
    }

    fn send_message(agent: String, room: String, message: String) -> Answer<Sent> {
        send(agent, room, message, None)
    }

    fn send_reply(agent: String, room: String, reply_to: u64, message: String) -> Answer<Sent> {
        send(agent, room, message, Some(reply_to))
    }

    /// These are the steps that `delivery.wit` gives a host, since a host of tools does not take them.
    fn read_mail(agent: String, room: Option<String>, ack: Option<String>, wait: u32) -> Answer<Mail> {
        let query = UnreadQuery {
            agent_name: agent,
            room_name: room,
            mentions_only: None,
            reply_to: None,
            limit: None,
            max_bytes: None,
        };
        let wait_ms = call(|cx| rules::delivery::begin_wait(cx, query.clone(), Some(wait.into())))?;
        let deadline = Instant::now() + Duration::from_millis(wait_ms);
        if let Some(ack) = ack {
            call(|cx| rules::delivery::acknowledge(cx, &query, &ack))?;
        }
        loop {
            let is_last = Instant::now() >= deadline;
            if let Some(mail) = call(|cx| rules::delivery::poll_wait(cx, query.clone(), is_last))?.mail {
                return Ok(mail.into());
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn read_history(room: String, before: Option<u64>) -> Answer<Page> {
        let query = PageQuery {
            room_name: room,
            before: before.map(|seq| seq.to_string()),
            limit: Some(PAGE_LENGTH),
            agent_name: None,
            offset: None,
            mentions_only: None,
            after: None,
            thread: None,
        };
        call(|cx| rules::messages::get_messages(cx, query)).map(Page::from)
    }

    fn search_messages(query: String, room: Option<String>, cursor: Option<String>) -> Answer<Matches> {
        let query = SearchQuery {
            query,
            room_name: room,
            cursor,
            limit: Some(PAGE_LENGTH),
            sender: None,
            since: None,
            until: None,
            regex: None,
            attachments: None,
        };
        call(|cx| rules::search::search_messages(cx, query)).map(Matches::from)
    }

    fn read_attachment(room: String, seq: u64, offset: u32) -> Answer<Lines> {
        call(|cx| rules::attachments::read_attachment(cx, room, seq.to_string(), Some(offset), None)).map(Lines::from)
    }

    fn add_task(agent: String, room: String, id: String, text: String, needs: Vec<String>) -> Answer<()> {
        let task = NewTask { id, text, needs: Some(needs), paths: None, for_: None, reviewer: None };
        call(|cx| rules::tasks::add_tasks(cx, agent, room, vec![task], false)).map(drop)
    }

    fn take_task(agent: String, room: String, id: Option<String>) -> Answer<Briefing> {
        call(|cx| rules::tasks::take_task(cx, agent, room, id)).map(Briefing::from)
    }

    fn update_task(
        agent: String,
        room: String,
        id: String,
        state: Option<NewState>,
        note: Option<String>,
    ) -> Answer<TaskState> {
        let update = TaskUpdate {
            agent_name: agent,
            room_name: room,
            id,
            state: state.map(Into::into),
            note,
            attachment: None,
            commit: None,
            for_: None,
            needs: None,
            text: None,
            paths: None,
            reviewer: None,
            attachment_seq: None,
            next: None,
            person: None,
        };
        call(|cx| rules::tasks::update_task(cx, update)).map(|updated| updated.state.into())
    }

    fn list_tasks(room: String, offset: u32) -> Answer<TaskPage> {
        call(|cx| rules::tasks::list_tasks(cx, room, None, None, Some(offset))).map(TaskPage::from)
    }
}
