//! The tool of the `delivery` interface.

use std::sync::{Arc, Mutex, Weak};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::arguments::MessageRef;
use super::{Call, Effect, Tool};
use crate::Result;
use crate::tools::wire;
use crate::types::UnreadQuery;

/// Get your unread messages, oldest first, waiting until there are some. Each arrives once. Use this instead of polling.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitForMessages {
    agent_name: String,
    /// Omit for all your rooms
    room_name: Option<String>,
    /// Seconds: default 30, 0 to look once, at most 3600
    timeout: Option<f64>,
    /// Only messages addressed to you; the rest stay unread
    mentions_only: Option<bool>,
    /// Only replies to this message (seq or id)
    reply_to: Option<MessageRef>,
    /// Default 50
    #[schemars(range(min = 1))]
    limit: Option<u32>,
}

impl Tool for WaitForMessages {
    const NAME: &str = "wait_for_messages";
    const EFFECT: Effect = Effect::Adds;
    const SLOW: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let Self { agent_name, room_name, timeout, mentions_only, reply_to, limit } = self;
        let reply_to = MessageRef::unless_zero(reply_to);
        let query = UnreadQuery { agent_name, room_name, mentions_only, reply_to, limit, max_bytes: None };
        let timeout = call.patience(timeout);
        let open = call.waits.open(&query, &call.reply.abandoned);
        let (outcome, handover) = call.attend(call.rooms.wait(&query, timeout, &open.ended), &open.ended).await;
        let (mail, delivery) = outcome?;
        call.reply.carry(match &handover {
            Some(handover) => delivery.map(|delivery| handover.offer(delivery)),
            None => delivery,
        });
        Ok(wire::to_value(mail))
    }
}

/// The waits of one connection. A client may drop one without cancelling it, and then wait again.
#[derive(Default)]
pub struct Waits(Mutex<Vec<Weak<OpenWait>>>);

struct OpenWait {
    query: UnreadQuery,
    ended: CancellationToken,
}

impl Waits {
    /// Ends the older waits whose messages this one would take too.
    fn open(&self, query: &UnreadQuery, abandoned: &CancellationToken) -> Arc<OpenWait> {
        let mut waits = self.0.lock().expect("nothing panics under this lock");
        waits.retain(|wait| wait.strong_count() > 0);
        waits
            .iter()
            .filter_map(Weak::upgrade)
            .filter(|older| covers(query, &older.query))
            .for_each(|older| older.ended.cancel());
        let open = Arc::new(OpenWait { query: query.clone(), ended: abandoned.child_token() });
        waits.push(Arc::downgrade(&open));
        open
    }
}

fn covers(newer: &UnreadQuery, older: &UnreadQuery) -> bool {
    let filter =
        |query: &UnreadQuery| (query.reply_to.clone(), query.reply_to.is_none() && query.mentions_only == Some(true));
    newer.agent_name == older.agent_name
        && (newer.room_name.is_none() || newer.room_name == older.room_name)
        && [(None, false), filter(older)].contains(&filter(newer))
}
