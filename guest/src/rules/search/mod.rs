//! Searching rooms, in steps if need be.

mod matcher;
mod prefilter;
mod scan;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crate::model::error::{Error, ErrorKind, Result};
use crate::model::names::RoomName;
use crate::model::time;
use crate::model::validate;
use crate::rules::budget::{Budget, MAX_REPLY_BYTES};
use crate::rules::context::Context;
use crate::store::files::history::History;
use crate::types::Message;
use crate::wit::search::{SearchPage, SearchQuery};
use matcher::Matcher;

/// A search that is not continued within this time was abandoned, and what it found is out of date.
const RESUME_WITHIN_MS: u64 = 5000;

/// A search between two steps.
pub struct Search {
    query: SearchQuery,
    matcher: Matcher,
    budget: Budget,
    /// For each room of earlier pages, the `seq` of the oldest match that they showed.
    cursor: BTreeMap<String, u64>,
    /// The last one is being searched.
    rooms_left: Vec<RoomName>,
    /// In that room, how far back the search has come, and what it found.
    below_seq: u64,
    found_here: Vec<Message>,
    room_budget: Budget,
    found: Vec<Message>,
    warning: Option<String>,
    paused_ms: u64,
}

pub fn search_messages(cx: &Context, query: SearchQuery) -> Result<SearchPage> {
    let mut paused = cx.searches.borrow_mut();
    paused.retain(|search| cx.disk.now_ms().abs_diff(search.paused_ms) < RESUME_WITHIN_MS);
    let mut search = match paused.iter().position(|search| search.query == query) {
        Some(at) => paused.swap_remove(at),
        None => Search::start(cx, query)?,
    };
    match search.run(cx) {
        Ok(()) => Ok(search.into_page()),
        Err(error) => {
            paused.extend((error.kind == ErrorKind::Busy).then(|| Search { paused_ms: cx.disk.now_ms(), ..search }));
            Err(error)
        }
    }
}

impl Search {
    fn start(cx: &Context, query: SearchQuery) -> Result<Self> {
        let cursor = query.cursor.as_deref().unwrap_or_default();
        let budget = Budget::new(validate::page_limit(query.limit)?, MAX_REPLY_BYTES.saturating_sub(cursor.len()));
        let bound =
            |part: &str| part.split_once(':').and_then(|(room, seq)| Some((room.to_owned(), seq.parse().ok()?)));
        let cursor = cursor.split_terminator(',').map(bound).collect::<Option<_>>();
        Ok(Self {
            matcher: Matcher::new(&query)?,
            budget,
            cursor: cursor.ok_or_else(|| Error::validation("cursor is not one that a search gave"))?,
            rooms_left: cx.one_or_all_rooms(query.room_name.as_deref())?,
            below_seq: u64::MAX,
            found_here: Vec::new(),
            room_budget: budget,
            found: Vec::new(),
            warning: None,
            paused_ms: 0,
            query,
        })
    }

    fn run(&mut self, cx: &Context) -> Result<()> {
        while let Some(name) = self.rooms_left.last().cloned() {
            match cx.in_room(&name, |room| room.read(|history| self.search_room(history))) {
                Err(error) if error.kind == ErrorKind::RoomNotFound && self.query.room_name.is_none() => {}
                Err(error) if error.kind == ErrorKind::Storage && self.query.room_name.is_none() => {
                    self.warning = Some(error.message)
                }
                result => result?,
            }
            let (found, found_here) = (std::mem::take(&mut self.found), std::mem::take(&mut self.found_here));
            self.found =
                self.budget.merge(found, found_here, |a, b| time::parse(&a.timestamp) > time::parse(&b.timestamp));
            (self.below_seq, self.room_budget) = (u64::MAX, self.budget);
            self.rooms_left.pop();
            if !self.rooms_left.is_empty() && cx.step_is_over() {
                return Err(Error::busy(format!("searching: {} rooms left", self.rooms_left.len())));
            }
        }
        Ok(())
    }

    fn search_room(&mut self, history: &mut History) -> Result<()> {
        self.warning = self.warning.take().or(history.damage_warning()?);
        let below_seq = self.cursor.get(&**history.room.name).map_or(self.below_seq, |seq| self.below_seq.min(*seq));
        scan::backwards(history, &self.matcher, below_seq, &mut self.below_seq, |message| {
            let fits = self.room_budget.admits(&message);
            self.found_here.push(message);
            if fits { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    }

    fn into_page(self) -> SearchPage {
        let Self { found: mut messages, mut budget, mut cursor, warning, .. } = self;
        // Each message may add its room and `seq` to the cursor.
        let fitting =
            messages.iter().take_while(|message| budget.admits(&(message, &message.room_name, message.seq))).count();
        let has_more = !messages.split_off(fitting).is_empty();
        cursor.extend(messages.iter().map(|message| (message.room_name.clone(), message.seq)));
        let cursor = cursor.iter().map(|(room, seq)| format!("{room}:{seq}")).collect::<Vec<_>>().join(",");
        SearchPage { count: messages.len() as u32, messages, has_more, cursor: has_more.then_some(cursor), warning }
    }
}
