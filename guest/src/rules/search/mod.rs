//! Searching rooms. A long search fails as busy after each step, and the same query then continues it.

mod attached;
mod kept;
mod matcher;
mod outline;
mod terms;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

pub use attached::find_line;
use matcher::Matcher;

use super::context::RoomOutcome;
use super::reply_limit::{MAX_REPLY_BYTES, ReplyLimit};
use super::{Context, lookup};
use crate::model::error::{Error, Kind, Result};
use crate::model::names::RoomName;
use crate::model::{time, validate};
use crate::store::Room;
use crate::types::Message;
use crate::wit::search::{SearchPage, SearchQuery, TaskMatch};

/// A search that is not continued within this time was abandoned, and what it found is out of date.
const RESUME_WITHIN_MS: u64 = 5000;
const MAX_TASKS_LISTED: usize = 20;

/// The state of a search, which is kept between its steps.
pub struct Search {
    query: SearchQuery,
    matcher: Matcher,
    reply_limit: ReplyLimit,
    /// For each room, the `seq` of the oldest match that earlier pages have shown.
    cursor: BTreeMap<String, u64>,
    /// The rooms still to search. The last one is the current room.
    rooms_left: Vec<RoomName>,
    /// For each room that the search has entered, the first `seq` that did not yet exist at that time.
    unseen_from: BTreeMap<RoomName, u64>,
    /// What is left to search in the current room.
    seqs: Option<Range<u64>>,
    /// The matches in the current room.
    found_here: Vec<Message>,
    room_limit: ReplyLimit,
    found: Vec<Message>,
    /// The tasks that match in words whose messages are gone.
    tasks: Vec<TaskMatch>,
    warning: Option<String>,
    /// When the search was last paused, or 0 if it never was.
    paused_ms: u64,
}

pub fn search_messages(cx: &Context, query: SearchQuery) -> Result<SearchPage> {
    let mut paused = cx.searches.borrow_mut();
    paused.retain(|search| cx.now_ms().abs_diff(search.paused_ms) < RESUME_WITHIN_MS);
    let mut search = match paused.iter().position(|search| search.query == query) {
        Some(at) => paused.swap_remove(at),
        None => Search::start(cx, query)?,
    };
    match search.run(cx) {
        Ok(()) => Ok(search.into_page()),
        Err(error) => {
            if error.kind == Kind::Busy {
                paused.push(Search { paused_ms: cx.now_ms(), ..search });
            }
            Err(error)
        }
    }
}

impl Search {
    fn start(cx: &Context, query: SearchQuery) -> Result<Self> {
        let cursor = query.cursor.as_deref().unwrap_or_default();
        let reply_limit =
            ReplyLimit::new(validate::page_limit(query.limit)?, MAX_REPLY_BYTES.saturating_sub(cursor.len()));
        let bound =
            |part: &str| part.split_once(':').and_then(|(room, seq)| Some((room.to_owned(), seq.parse().ok()?)));
        let cursor = cursor.split_terminator(',').map(bound).collect::<Option<_>>();
        Ok(Self {
            matcher: Matcher::new(&query)?,
            reply_limit,
            cursor: cursor.ok_or_else(|| Error::validation("cursor is not one that a search gave"))?,
            rooms_left: cx.one_or_all_rooms(query.room_name.as_deref(), None)?,
            unseen_from: BTreeMap::new(),
            seqs: None,
            found_here: Vec::new(),
            room_limit: reply_limit,
            found: Vec::new(),
            tasks: Vec::new(),
            warning: None,
            paused_ms: 0,
            query,
        })
    }

    fn run(&mut self, cx: &Context) -> Result<()> {
        while let Some(name) = self.rooms_left.last().cloned() {
            self.finish_room(cx, &name)?;
            self.rooms_left.pop();
            if !self.rooms_left.is_empty() && cx.runtime.step_is_over() {
                return Err(Error::busy(format!("searching: {} rooms left", self.rooms_left.len())));
            }
        }
        // A paused search may have been started by another caller. This caller must see every message that was
        // acknowledged before its own call, so search what has been added since.
        if self.paused_ms != 0 {
            for name in cx.one_or_all_rooms(self.query.room_name.as_deref(), None)? {
                self.finish_room(cx, &name).inspect_err(|_| self.rooms_left.push(name.clone()))?;
            }
        }
        Ok(())
    }

    /// Searches the part of a room that has not been searched yet, and merges its matches into `found`.
    fn finish_room(&mut self, cx: &Context, name: &RoomName) -> Result<()> {
        let outcome = cx.read(name, |room| self.search_room(room));
        if let RoomOutcome::Unreadable(why) = RoomOutcome::classify(self.query.room_name.as_deref(), outcome)? {
            self.warning = Some(why);
        }
        let found = std::mem::take(&mut self.found);
        let found_here = std::mem::take(&mut self.found_here);
        let is_newer = |a: &Message, b: &Message| {
            a.room_name == b.room_name || time::parse(&a.timestamp) > time::parse(&b.timestamp)
        };
        self.found = self.reply_limit.merge(found, found_here, is_newer);
        self.seqs = None;
        self.room_limit = self.reply_limit;
        Ok(())
    }

    fn search_room(&mut self, room: &dyn Room) -> Result<()> {
        self.warning = self.warning.take().or(lookup::damage_warning(room)?);
        let name = room.name();
        let end = room.head()?.last_seq + 1;
        if self.query.cursor.is_none() && !self.unseen_from.contains_key(name) {
            let ids = kept::matching_tasks(room, &self.matcher)?;
            self.tasks.extend(ids.into_iter().map(|id| TaskMatch { room_name: name.to_string(), id }));
            self.tasks.truncate(MAX_TASKS_LISTED);
        }
        let seqs = self.seqs.get_or_insert_with(|| {
            let start = self.unseen_from.insert(name.clone(), end).unwrap_or(0);
            start..self.cursor.get(&**name).map_or(end, |shown| end.min(*shown))
        });
        let mut failure = None;
        room.scan(&self.matcher.sought, seqs, &mut |row, record| {
            match self.matcher.matches(room, &record) {
                Ok(true) => {}
                Ok(false) => return ControlFlow::Continue(()),
                Err(error) => {
                    failure = Some((row.seq, error));
                    return ControlFlow::Break(());
                }
            }
            let message = lookup::to_message(name, row, record);
            let fits = self.room_limit.admits(&message);
            self.found_here.push(message);
            if fits { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        if let Some((seq, error)) = failure {
            // If the store runs this again, the search must resume at the message that failed.
            seqs.end = seq + 1;
            return Err(error);
        }
        Ok(())
    }

    fn into_page(self) -> SearchPage {
        let Self { found: mut messages, mut reply_limit, mut cursor, tasks, warning, .. } = self;
        // Each message may add its room and `seq` to the cursor.
        let fitting = messages
            .iter()
            .take_while(|message| reply_limit.admits(&(message, &message.room_name, message.seq)))
            .count();
        let has_more = !messages.split_off(fitting).is_empty();
        cursor.extend(messages.iter().map(|message| (message.room_name.clone(), message.seq)));
        let cursor = cursor.iter().map(|(room, seq)| format!("{room}:{seq}")).collect::<Vec<_>>().join(",");
        SearchPage {
            count: messages.len() as u32,
            messages,
            has_more,
            cursor: has_more.then_some(cursor),
            tasks,
            warning,
        }
    }
}
