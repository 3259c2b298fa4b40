//! Running a tool: checking the caller, keeping calls in order, and keeping the agent online.

use std::sync::Arc;

use super::arguments::Arguments;
use super::call::{AfterClear, Call};
use super::caller::Caller;
use super::client::CallingClient;
use super::metrics::{CountedWait, Timing};
use super::open_waits::OpenWaits;
use super::references::ReferenceType;
use super::reply::Reply;
use super::scope::RunScope;
use super::table::{self, Entry, is_wait};
use super::tool::Effect;
use super::{roles, schema, wire};
use crate::api::heartbeat::Heartbeat;
use crate::backend::queues::Queues;
use crate::{Error, Result, Rooms};

/// Runs the calls of one connection.
pub struct Tools {
    pub rooms: Rooms,
    /// Present for an agent that `run` has started.
    pub scope: Option<RunScope>,
    after_clear: AfterClear,
    /// A queue for each room, so that calls keep their order and long work in one room holds up no other.
    order: Queues,
    waits: Arc<OpenWaits>,
    heartbeat: Option<Arc<Heartbeat>>,
}

impl Tools {
    pub fn new(rooms: Rooms, heartbeat: Option<Arc<Heartbeat>>, after_clear: AfterClear) -> Self {
        Self { rooms, scope: None, after_clear, order: Queues::default(), waits: Arc::default(), heartbeat }
    }

    /// The tools that this connection lists.
    pub fn offered(&self) -> impl Iterator<Item = &'static Entry> {
        table::all().filter(|tool| self.scope.as_ref().is_none_or(|scope| scope.has_tool(tool.name)))
    }

    /// A tool as this caller sees it in `tools/list`.
    pub fn describe(&self, tool: &Entry, caller: &Caller, client: Option<&dyn CallingClient>) -> rmcp::model::Tool {
        let references = if client.is_some_and(CallingClient::checks_arguments) {
            ReferenceType::Either
        } else if self.scope.is_some() {
            ReferenceType::Seq
        } else {
            ReferenceType::Text
        };
        let mut schema = schema::published(tool.schema(), references);
        schema::show_settings(&mut schema, self.rooms.options().max_message_chars, caller.pinned.is_some());
        if let Some(scope) = &self.scope {
            scope.narrow(tool, &mut schema);
        }
        let description = schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
        rmcp::model::Tool::new(tool.name, description.unwrap_or_default(), Arc::new(schema))
            .with_annotations(tool.annotations())
    }

    /// Runs a tool. The arguments and the result are JSON text.
    pub async fn run(
        &self,
        tool: &Entry,
        arguments: &str,
        caller: Caller,
        client: Option<Box<dyn CallingClient>>,
        reply: Reply,
    ) -> Result<String> {
        let timing = Timing::begin(tool.name);
        let call = Call {
            rooms: self.rooms.clone(),
            caller,
            reply,
            client,
            waits: self.waits.clone(),
            heartbeat: self.heartbeat.clone(),
            after_clear: self.after_clear.clone(),
        };
        let mut outcome = self.admit_and_run(tool, arguments, &call).await;
        if let Err(error) = &mut outcome
            && let Some(advice) = roles::advice_after(&error.code, self.scope.is_some())
        {
            error.message = format!("{} {advice}", error.message);
        }
        if let Some(timing) = &timing
            && let Err(error) = &outcome
        {
            timing.fail(error);
        }
        outcome
    }

    async fn admit_and_run(&self, tool: &Entry, arguments: &str, call: &Call) -> Result<String> {
        let mut arguments = match &self.scope {
            Some(scope) => scope.admit(tool, arguments)?,
            None => Arguments::parse(arguments, tool.schema())?,
        };
        authorize(tool, &call.caller, &mut arguments)?;

        // A call that names no room may read any of them, so it comes after all earlier calls.
        let mut front = None;
        match arguments.text("roomName") {
            Some(room) => front = Some(self.order.reach_front(&room).await),
            None => self.order.drain().await,
        }
        if tool.acts()
            && let Some(agent) = arguments.text("agentName")
        {
            self.keep_online(tool, &agent).await?;
            self.rooms.finish_reading_as(&agent).await;
        }

        let waits = is_wait(tool.name) || (tool.may_wait && arguments.has("timeout"));
        if waits || tool.slow {
            drop(front.take());
        }
        let _counted = if waits { CountedWait::begin() } else { None };
        let result = (tool.run)(&arguments, call).await?;
        Ok(wire::to_json(&result))
    }

    /// A call that only reads may be about another agent, so its name counts only if the connection has no other yet.
    async fn keep_online(&self, tool: &Entry, agent: &str) -> Result<()> {
        match &self.heartbeat {
            Some(heartbeat) if !tool.only_reads() || heartbeat.is_idle() => heartbeat.include(agent).await,
            _ => Ok(()),
        }
    }
}

/// Fails unless the caller may make this call, and fills in the name of a pinned caller.
fn authorize(tool: &Entry, caller: &Caller, arguments: &mut Arguments) -> Result<()> {
    let named = arguments.text("agentName").filter(|name| !name.trim().is_empty());
    caller.check_name(named.as_deref(), tool.acts())?;
    if tool.effect == Effect::Deletes && !caller.may_delete {
        return Err(Error::forbidden(format!("{} needs a token made with --admin", tool.name)));
    }
    if tool.acts()
        && let Some(pinned) = &caller.pinned
    {
        arguments.set("agentName", pinned);
    }
    Ok(())
}
