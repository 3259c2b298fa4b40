//! The tool table, which MCP over stdio, MCP over HTTP and the command line share.
//!
//! A tool is the type of its arguments. Its doc comments are what a model reads.

mod arguments;
mod delivery;
mod members;
mod messages;
pub mod metrics;
mod peer;
mod reply;
mod rooms;
mod schema;
mod search;
mod spelling;
mod tasks;
mod teamwork;
pub mod wire;

use std::sync::{Arc, OnceLock};

use futures::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::api::heartbeat::Heartbeat;
use crate::backend::queues::Queues;
use crate::{Error, Result, Rooms};
use arguments::Arguments;
use metrics::{OpenWait, Timing};
pub use peer::{Handover, Peer};
pub use reply::Reply;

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
    Entry::of::<teamwork::ReadAttachment>(),
    Entry::of::<teamwork::Claim>(),
    Entry::of::<teamwork::Release>(),
    Entry::of::<teamwork::CatchUp>(),
    Entry::of::<rooms::GetStatus>(),
    Entry::of::<rooms::ClearRoomMessages>(),
    Entry::of::<tasks::AddTasks>(),
    Entry::of::<tasks::TakeTask>(),
    Entry::of::<tasks::UpdateTask>(),
    Entry::of::<tasks::ListTasks>(),
];

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const EFFECT: Effect;
    /// Later calls do not wait for it.
    const SLOW: bool = false;
    /// Of a tool that is not always slow: whether a call with `timeout` is.
    const MAY_WAIT: bool = false;

    fn run(self, call: &Call) -> impl Future<Output = Result<Value>> + Send;
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// Calling it twice does no more than calling it once.
    Sets,
    Adds,
    Deletes,
}

pub struct Entry {
    pub name: &'static str,
    effect: Effect,
    slow: bool,
    may_wait: bool,
    derive_schema: fn() -> JsonObject,
    schema: OnceLock<JsonObject>,
    run: for<'a> fn(&'a Arguments, &'a Call) -> BoxFuture<'a, Result<Value>>,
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

    fn schema(&self) -> &JsonObject {
        self.schema.get_or_init(self.derive_schema)
    }

    /// Whether `agentName` is the caller's own. Where it is optional, it is only a filter.
    pub fn acts(&self) -> bool {
        schema::requires(self.schema(), "agentName")
    }

    /// Such a call may as well be a look at another agent, so it never changes who the caller is.
    pub fn only_reads(&self) -> bool {
        self.effect == Effect::Reads
    }

    fn annotations(&self) -> ToolAnnotations {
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

/// By any name under which it is served.
pub fn is_wait(name: &str) -> bool {
    name.ends_with(delivery::WaitForMessages::NAME) || name == tasks::TakeTask::NAME
}

/// Who is calling.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// The only name that this caller may use.
    pub pinned: Option<String>,
    pub may_delete: bool,
    pub is_person: bool,
    pub doubt: Option<Doubt>,
}

/// Why a caller must give a name, although its settings have one.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    /// A name that is known to be another's.
    pub others: Option<String>,
    pub why: String,
}

/// What a running tool can use.
pub struct Call {
    pub rooms: Rooms,
    pub caller: Caller,
    pub reply: Reply,
    pub peer: Option<Box<dyn Peer>>,
    waits: Arc<delivery::Waits>,
    heartbeat: Option<Arc<Heartbeat>>,
}

/// The tools, for the calls of one connection.
pub struct Tools {
    pub rooms: Rooms,
    /// By room, so that calls keep their order and long work in one room holds up no other.
    order: Queues,
    waits: Arc<delivery::Waits>,
    heartbeat: Option<Arc<Heartbeat>>,
}

impl Tools {
    pub fn new(rooms: Rooms, heartbeat: Option<Arc<Heartbeat>>) -> Self {
        Self { rooms, order: Queues::default(), waits: Arc::default(), heartbeat }
    }

    pub fn describe(&self, tool: &Entry, caller: &Caller) -> rmcp::model::Tool {
        let mut schema = schema::published(tool.schema());
        let description = schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
        schema::show_settings(&mut schema, self.rooms.options().max_message_chars, caller.pinned.is_some());
        rmcp::model::Tool::new(tool.name, description.unwrap_or_default(), Arc::new(schema))
            .with_annotations(tool.annotations())
    }

    /// Takes and returns JSON text.
    pub async fn run(
        &self,
        tool: &Entry,
        arguments: &str,
        caller: Caller,
        peer: Option<Box<dyn Peer>>,
        reply: Reply,
    ) -> Result<String> {
        let timing = Timing::begin(tool.name);
        let outcome = self.admit_and_run(tool, arguments, caller, peer, reply).await;
        outcome.inspect_err(|error| timing.iter().for_each(|timing| timing.fail(error)))
    }

    async fn admit_and_run(
        &self,
        tool: &Entry,
        arguments: &str,
        caller: Caller,
        peer: Option<Box<dyn Peer>>,
        reply: Reply,
    ) -> Result<String> {
        let mut arguments = Arguments::parse(arguments, tool.schema())?;
        let acts = tool.acts();
        let named = arguments.text("agentName").filter(|name| !name.trim().is_empty());
        if let Some(doubt) = caller.doubt.as_ref().filter(|doubt| acts && (named.is_none() || named == doubt.others)) {
            return Err(Error::forbidden(&doubt.why));
        }
        if let Some(pinned) = &caller.pinned {
            match named {
                Some(other) if other != *pinned => {
                    return Err(Error::forbidden(format!("you are {pinned:?} and cannot use agentName {other:?}")));
                }
                _ if acts => arguments.set("agentName", pinned),
                _ => {}
            }
        }
        if tool.effect == Effect::Deletes && !caller.may_delete {
            return Err(Error::forbidden(format!("{} needs a token made with --admin", tool.name)));
        }
        let front = match arguments.text("roomName") {
            Some(room) => Some(self.order.reach_front(&room).await),
            None => {
                self.order.drain().await;
                None
            }
        };
        if let Some((heartbeat, agent)) = self.heartbeat.as_ref().zip(arguments.text("agentName")).filter(|_| acts)
            && (!tool.only_reads() || heartbeat.is_idle())
        {
            heartbeat.include(&agent).await?;
        }
        if let Some(agent) = arguments.text("agentName").filter(|_| acts) {
            self.rooms.finish_reading_as(&agent).await;
        }
        let waits_too = tool.may_wait && arguments.has("timeout");
        let _front = front.filter(|_| !(tool.slow || waits_too));
        let _open = (is_wait(tool.name) || waits_too).then(OpenWait::begin);
        let (waits, heartbeat) = (self.waits.clone(), self.heartbeat.clone());
        let call = Call { rooms: self.rooms.clone(), caller, reply, peer, waits, heartbeat };
        Ok(wire::to_json(&(tool.run)(&arguments, &call).await?))
    }
}

/// `{"success": true}`, followed by the fields of a record.
pub fn success(record: impl serde::Serialize) -> Value {
    let mut fields = JsonObject::from_iter([("success".to_owned(), true.into())]);
    if let Value::Object(more) = wire::to_value(record) {
        fields.extend(more);
    }
    fields.into()
}
