//! The replies that a connection still owes, so that messages are marked read only once they have gone out.
//!
//! A cancellation that arrives just after its reply was written has crossed it on the way, and the client has thrown
//! that reply away. Its messages are then marked unread again.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use rmcp::model::RequestId;

use super::habits::BRIEF_CANCEL_WINDOW;
use crate::Rooms;
use crate::minor_failures::tolerate;
use crate::sessions::evidence::MAX_SHOWINGS;
use crate::tools::Reply;

const MAX_REMEMBERED_CANCELLATIONS: usize = 256;

/// A read position that fails to move only repeats messages, so such failures are logged and not returned.
pub struct Ledger {
    rooms: Rooms,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    owed: HashMap<RequestId, Reply>,
    recently_sent: VecDeque<SentReply>,
    /// The mail of each reply that was taken back from a client that cancels every call, newest first.
    taken_back: VecDeque<MailKey>,
}

struct SentReply {
    request: RequestId,
    /// A cancellation that arrives by this time has crossed the reply.
    cancellable_until: Instant,
    /// Whether the client cancels every call once it has finished, so that a cancellation may mean nothing.
    is_always_cancelled: bool,
    token: String,
    mail: MailKey,
}

/// It is the same for two replies that bring an agent the same mail.
#[derive(Clone, PartialEq)]
struct MailKey {
    agent: String,
    first_message_id: String,
}

impl Entries {
    /// The reply that a cancellation has crossed. A client that cancels every call, and has done so at once for the
    /// same mail several times, is just quick, and has the mail.
    fn take_back(&mut self, request: &RequestId) -> Option<SentReply> {
        let is_crossed = |sent: &SentReply| sent.request == *request && Instant::now() <= sent.cancellable_until;
        let index = self.recently_sent.iter().position(is_crossed)?;
        let sent = self.recently_sent.remove(index)?;
        if !sent.is_always_cancelled {
            return Some(sent);
        }
        let showings = self.taken_back.iter().filter(|earlier| **earlier == sent.mail).count() as u32 + 1;
        self.taken_back.push_front(sent.mail.clone());
        self.taken_back.truncate(MAX_REMEMBERED_CANCELLATIONS);
        (showings < MAX_SHOWINGS).then_some(sent)
    }
}

impl Ledger {
    pub fn new(rooms: Rooms) -> Self {
        Self { rooms, entries: Mutex::default() }
    }

    /// Call this when a request arrives.
    pub fn owe(&self, id: RequestId, reply: Reply) {
        self.entries().owed.insert(id, reply);
    }

    /// Call this when its reply has been written.
    pub async fn sent(&self, id: &RequestId) {
        let Some(delivery) = self.entries().owed.remove(id).and_then(Reply::sent) else { return };
        if delivery.counts_when_written {
            self.entries().recently_sent.push_back(SentReply {
                request: id.clone(),
                cancellable_until: Instant::now() + delivery.cancel_window,
                is_always_cancelled: delivery.cancel_window <= BRIEF_CANCEL_WINDOW,
                token: delivery.token.clone(),
                mail: MailKey { agent: delivery.agent.clone(), first_message_id: delivery.first_id.clone() },
            });
            tolerate("mark messages read", delivery.complete().await);
        }
    }

    /// Call this when its reply cannot reach the client any more.
    pub fn abandon(&self, id: &RequestId) {
        if let Some(reply) = self.entries().owed.remove(id) {
            reply.abandoned.cancel();
        }
    }

    /// Call this when the client cancels it. The future that it returns must be run before the agent reads again.
    pub fn cancel(&self, id: &RequestId) -> impl Future<Output = ()> + use<> {
        self.abandon(id);
        let crossed = self.entries().take_back(id);
        let rooms = self.rooms.clone();
        async move {
            if let Some(sent) = crossed {
                tolerate("mark messages unread", rooms.take_back(&sent.mail.agent, &sent.token).await);
            }
        }
    }

    /// Also forgets the replies that no cancellation can cross any more.
    fn entries(&self) -> MutexGuard<'_, Entries> {
        let mut entries = self.entries.lock().expect("nothing panics under this lock");
        while entries.recently_sent.pop_front_if(|sent| sent.cancellable_until < Instant::now()).is_some() {}
        entries
    }
}
