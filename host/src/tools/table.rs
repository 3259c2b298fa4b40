//! The list of all tools, in the order in which clients see them.

use std::sync::OnceLock;

use futures::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::Value;

use super::arguments::Arguments;
use super::call::Call;
use super::tool::{Effect, Tool};
use super::{attachments, claims, delivery, digests, members, messages, rooms, schema, search, tasks};
use crate::Result;

static TABLE: [Entry; 21] = [
    Entry::of::<rooms::CreateRoom>(),
    Entry::of::<rooms::ListRooms>(),
    Entry::of::<members::EnterRoom>(),
    Entry::of::<members::LeaveRoom>(),
    Entry::of::<members::ListRoomUsers>(),
    Entry::of::<messages::SendMessage>(),
    Entry::of::<messages::SendMessages>(),
    Entry::of::<delivery::WaitForMessages>(),
    Entry::of::<messages::GetMessages>(),
    Entry::of::<messages::GetMessageCount>(),
    Entry::of::<search::SearchMessages>(),
    Entry::of::<attachments::ReadAttachment>(),
    Entry::of::<claims::Claim>(),
    Entry::of::<claims::Release>(),
    Entry::of::<digests::CatchUp>(),
    Entry::of::<rooms::GetStatus>(),
    Entry::of::<rooms::ClearRoomMessages>(),
    Entry::of::<tasks::AddTasks>(),
    Entry::of::<tasks::TakeTask>(),
    Entry::of::<tasks::UpdateTask>(),
    Entry::of::<tasks::ListTasks>(),
];

/// A [`Tool`] with its type erased, so that one table can hold them all.
pub struct Entry {
    pub name: &'static str,
    pub(super) effect: Effect,
    pub(super) slow: bool,
    pub(super) may_wait: bool,
    derive_schema: fn() -> JsonObject,
    schema: OnceLock<JsonObject>,
    pub(super) run: for<'a> fn(&'a Arguments, &'a Call) -> BoxFuture<'a, Result<Value>>,
}

impl Entry {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            effect: T::EFFECT,
            slow: T::SLOW,
            may_wait: T::MAY_WAIT,
            derive_schema: schema::of::<T>,
            schema: OnceLock::new(),
            run: |arguments, call| Box::pin(async { arguments.decode::<T>()?.run(call).await }),
        }
    }

    pub(super) fn schema(&self) -> &JsonObject {
        self.schema.get_or_init(self.derive_schema)
    }

    /// Whether the tool acts as the agent that `agentName` names. Where that argument is optional, it is a filter.
    pub fn acts(&self) -> bool {
        schema::requires(self.schema(), "agentName")
    }

    /// A call that only reads may be asking about another agent, so its `agentName` does not identify the caller.
    pub fn only_reads(&self) -> bool {
        self.effect == Effect::Reads
    }

    pub(super) fn annotations(&self) -> ToolAnnotations {
        let closed = ToolAnnotations::new().open_world(false);
        match self.effect {
            Effect::Reads => closed.read_only(true),
            Effect::Sets => closed.destructive(false).idempotent(true),
            Effect::Adds => closed.destructive(false),
            Effect::Deletes => closed.destructive(true),
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Entry> {
    TABLE.iter()
}

pub fn find(name: &str) -> Option<&'static Entry> {
    all().find(|tool| tool.name == name)
}

/// Whether this is the name of a tool that always waits, with or without the prefix that `--legacy-tools` adds.
pub fn is_wait(name: &str) -> bool {
    name.ends_with(delivery::WaitForMessages::NAME) || name == tasks::TakeTask::NAME
}
