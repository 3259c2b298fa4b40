//! The tools of the `tasks` interface.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Effect, Tool, wire};
use crate::Result;
use crate::types::{NewTask, TaskState, TaskUpdate};

/// Add tasks to the room's plan: all or none.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("strict" = "recognised"))]
pub struct AddTasks {
    agent_name: String,
    room_name: String,
    tasks: Vec<Item>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("strict" = "all"))]
struct Item {
    /// Like T1
    id: String,
    text: String,
    /// Ids that must be done first
    needs: Option<Vec<String>>,
    /// Claimed for its holder
    paths: Option<Vec<String>>,
    /// The only agent who may take it
    r#for: Option<String>,
    /// Who must approve it
    reviewer: Option<String>,
}

impl Tool for AddTasks {
    const NAME: &str = "add_tasks";
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        let task = |Item { id, text, needs, paths, r#for, reviewer }| NewTask {
            id,
            text,
            needs,
            paths,
            for_: r#for,
            reviewer,
        };
        let tasks: Vec<_> = self.tasks.into_iter().map(task).collect();
        call.rooms.add_tasks(&self.agent_name, &self.room_name, &tasks, call.caller.is_person).await.map(wire::to_value)
    }
}

/// Get your next task or review, waiting until there is one. If it says unread, call wait_for_messages; if finished, stop.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TakeTask {
    agent_name: String,
    room_name: String,
    /// Omit for the next
    id: Option<String>,
    /// Seconds: default 30, 0 to look once
    timeout: Option<f64>,
}

impl Tool for TakeTask {
    const NAME: &str = "take_task";
    const EFFECT: Effect = Effect::Adds;
    const SLOW: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let (id, timeout) = (self.id.as_deref(), call.clamp_timeout(self.timeout));
        let ended = call.reply.abandoned.child_token();
        let wait = call.rooms.await_task(&self.agent_name, &self.room_name, id, timeout, &ended);
        call.wait_until_abandoned(wait, &ended).await.0.map(wire::to_value)
    }
}

/// End a task, or record progress with a note alone.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("strict" = "recognised"))]
pub struct UpdateTask {
    agent_name: String,
    room_name: String,
    id: String,
    /// Holder: done, failed, or ready to give it back. Reviewer: done, or working to send it back. Author: cancelled, ready
    state: Option<String>,
    /// What whoever goes on from here must know
    note: Option<String>,
    /// The diff to review
    attachment: Option<String>,
    /// With done: your commit's full id
    commit: Option<String>,
    /// Reassigns it
    r#for: Option<String>,
    needs: Option<Vec<String>>,
    /// Replaces it
    text: Option<String>,
    /// Holder: more paths to claim
    paths: Option<Vec<String>>,
    reviewer: Option<String>,
    /// With a verdict: the diff you read
    #[schemars(range(min = 1))]
    attachment_seq: Option<u64>,
    /// Also take your next task
    next: Option<bool>,
}

impl Tool for UpdateTask {
    const NAME: &str = "update_task";
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        // A model that fills in every field sends empty lists with each change of state, and does not mean them.
        let is_about_progress = self.state.is_some() || self.note.is_some();
        let unless_filler = |list: Option<Vec<String>>| list.filter(|list| !(list.is_empty() && is_about_progress));
        let update = TaskUpdate {
            agent_name: self.agent_name,
            room_name: self.room_name,
            id: self.id,
            state: parse_state(self.state)?,
            note: self.note,
            attachment: self.attachment,
            commit: self.commit,
            for_: self.r#for,
            needs: unless_filler(self.needs),
            text: self.text,
            paths: unless_filler(self.paths),
            reviewer: self.reviewer,
            attachment_seq: self.attachment_seq,
            next: self.next,
            person: Some(call.caller.is_person),
        };
        call.rooms.update_task(&update).await.map(wire::to_value)
    }
}

/// List a room's tasks in brief, or one whole with its notes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListTasks {
    room_name: String,
    id: Option<String>,
    /// blocked, ready, working, checking, review, landing, stuck, done, failed or cancelled
    state: Option<String>,
    offset: Option<u32>,
}

impl Tool for ListTasks {
    const NAME: &str = "list_tasks";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        call.rooms
            .list_tasks(&self.room_name, self.id.as_deref(), parse_state(self.state)?, self.offset)
            .await
            .map(wire::to_value)
    }
}

fn parse_state(word: Option<String>) -> Result<Option<TaskState>> {
    word.map(|word| TaskState::parse("state", &word)).transpose()
}
