//! What a client's hooks and its server tell each other. Both find the record by the process that started them.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::store::{Record, SessionStore};
use crate::clients::{Client, HookEvent, HookPoint};
use crate::env::NamedDuration;
use crate::platform::Process;

/// For this long after a reply, the evidence that the model has it is probably still on its way.
const IN_FLIGHT: NamedDuration = NamedDuration::new("reply-in-flight", Duration::from_secs(5));

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Conversation {
    /// How many starts and ends of turns the hooks have seen. It stays 0 where no hooks run.
    pub boundaries: u64,
    pub is_idle: bool,
    /// The client's id for the latest turn.
    turn: Option<String>,
    /// The client's id for the last turn that has ended.
    ended_turn: Option<String>,
    pub transcript: Option<PathBuf>,
    /// The agent's name is kept here because it outlives the session's id, which `/clear` changes.
    pub agent: Option<String>,
    /// Present where one daemon serves many terminals.
    pub terminal: Option<TerminalMatch>,
    #[serde(rename = "offers")]
    pub unconfirmed: Vec<UnconfirmedReply>,
    /// The token of the mail in a runner's prompt, once a hook has marked that mail read.
    pub confirmed_prompt_mail: Option<String>,
}

/// Which of a daemon's terminals a conversation is in.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TerminalMatch {
    /// A terminal's process, and the agent name in its environment.
    Known(Process, Option<String>),
    /// It is in one of several terminals, and their agent names differ.
    Unclear,
}

/// A reply that has gone out, whose messages stay unread until there is evidence that the model has it.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnconfirmedReply {
    pub agent: String,
    /// Marks its messages read.
    pub token: String,
    #[serde(rename = "id")]
    pub first_message_id: String,
    /// How often these messages have gone out in the current turn.
    pub showings: u32,
    /// It is cleared when the reply's turn is over.
    #[serde(rename = "madeAt")]
    pub sent_at: Option<SystemTime>,
    /// Present when the only evidence that counts is in the transcript, from this offset on.
    pub transcript_offset: Option<u64>,
}

impl SessionStore {
    /// `thread` tells conversations apart in a client whose process holds several.
    pub fn conversation(&self, client: Client, process: Option<Process>, thread: Option<&str>) -> Record<Conversation> {
        self.record(("conversation", client.mcp_name, process, thread))
    }
}

impl Conversation {
    /// Takes in a hook's event. The start or end of a turn also ends the waits that began before it.
    pub fn record_event(&mut self, client: Client, event: &HookEvent, point: HookPoint) {
        let is_boundary = point != HookPoint::AfterTool && !event.is_compaction();
        // The first event of any kind is counted, since it shows that hooks run.
        if is_boundary || self.boundaries == 0 {
            self.boundaries += 1;
        }
        if is_boundary {
            // The user may have interrupted the turn, so its replies say nothing about what the hooks are shown.
            for reply in &mut self.unconfirmed {
                reply.showings = 0;
            }
        }
        if let Some(transcript) = event.transcript() {
            self.transcript = Some(transcript.into());
        }
        match point {
            HookPoint::SessionStart if !event.is_compaction() => self.is_idle = true,
            HookPoint::Prompt | HookPoint::AfterTool if !self.is_after_its_turn(event, point) => self.is_idle = false,
            _ => {}
        }
        if point == HookPoint::Prompt {
            let previous_turn = std::mem::replace(&mut self.turn, event.turn_id.clone());
            self.ended_turn = if previous_turn == self.turn { None } else { previous_turn };
        }
        if point != HookPoint::AfterTool && !client.calls.delivers_late_replies {
            for reply in &mut self.unconfirmed {
                reply.sent_at = None;
            }
        }
    }

    /// Records that the hooks have let a turn end.
    pub fn end_turn(&mut self, event: &HookEvent) {
        self.is_idle = true;
        self.ended_turn = event.turn_id.clone();
    }

    /// Whether a hook must leave the agent's mail alone for now.
    pub fn must_hold_mail(&self, agent: &str, event: &HookEvent, point: HookPoint) -> bool {
        let is_in_a_reply = self.unconfirmed.iter().any(|reply| reply.agent == agent && reply.is_in_flight());
        // The model does not get the output of a hook that runs after a call has outlived its turn.
        is_in_a_reply || self.is_after_its_turn(event, point)
    }

    /// Whether the event is about a call that has outlived its turn.
    fn is_after_its_turn(&self, event: &HookEvent, point: HookPoint) -> bool {
        point == HookPoint::AfterTool && event.turn_id.is_some() && event.turn_id == self.ended_turn
    }
}

impl UnconfirmedReply {
    fn is_in_flight(&self) -> bool {
        self.sent_at.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < IN_FLIGHT.get())
    }
}
