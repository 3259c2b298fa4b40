//! Which replies of a connection are owed, so that messages count as read only once they have gone out.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use rmcp::model::RequestId;

use crate::Rooms;
use crate::sessions::MAX_SHOWINGS;
use crate::tools::Reply;

const TAKEN_BACK_KEPT: usize = 256;

pub struct Ledger {
    rooms: Rooms,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    owed: HashMap<RequestId, Reply>,
    just_sent: VecDeque<Sent>,
    /// The id of the first message of each delivery that a cancellation took back, with its reader.
    taken_back: VecDeque<(String, String)>,
}

struct Sent {
    request: RequestId,
    /// Until when a cancellation has crossed the reply.
    until: Instant,
    token: String,
    first: (String, String),
}

impl Entries {
    /// Some clients cancel every call that has finished, and must not get the same mail for ever.
    fn take_back(&mut self, request: &RequestId) -> Option<Sent> {
        let at = self.just_sent.iter().position(|sent| sent.request == *request && Instant::now() <= sent.until)?;
        let sent = self.just_sent.remove(at)?;
        let showings = self.taken_back.iter().filter(|earlier| **earlier == sent.first).count() as u32 + 1;
        self.taken_back.push_front(sent.first.clone());
        self.taken_back.truncate(TAKEN_BACK_KEPT);
        (showings < MAX_SHOWINGS).then_some(sent)
    }
}

/// A position that fails to move only repeats messages, so such failures are let go.
impl Ledger {
    pub fn new(rooms: Rooms) -> Self {
        Self { rooms, entries: Mutex::default() }
    }

    pub fn owe(&self, id: RequestId, reply: Reply) {
        self.entries().owed.insert(id, reply);
    }

    pub async fn sent(&self, id: &RequestId) {
        let Some(delivery) = self.entries().owed.remove(id).and_then(Reply::sent) else { return };
        if delivery.counts_when_written {
            let (token, first) = (delivery.token.clone(), (delivery.first_id.clone(), delivery.agent.clone()));
            let until = Instant::now() + delivery.crossing;
            self.entries().just_sent.push_back(Sent { request: id.clone(), until, token, first });
            let _ = delivery.complete().await;
        }
    }

    pub fn abandon(&self, id: &RequestId) {
        self.entries().owed.remove(id).inspect(|reply| reply.abandoned.cancel());
    }

    /// Returns what is left to do, which must be done before the agent next looks.
    pub fn cancel(&self, id: &RequestId) -> impl Future<Output = ()> + use<> {
        self.abandon(id);
        let (crossed, rooms) = (self.entries().take_back(id), self.rooms.clone());
        async move {
            if let Some(Sent { token, first: (_, agent), .. }) = crossed {
                let _ = rooms.take_back(&agent, &token).await;
            }
        }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        let mut entries = self.entries.lock().expect("nothing panics under this lock");
        while entries.just_sent.pop_front_if(|sent| sent.until < Instant::now()).is_some() {}
        entries
    }
}
