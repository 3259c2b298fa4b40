//! Which replies of a connection are owed, so that messages count as read only once they have gone out.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rmcp::model::RequestId;

use crate::Rooms;
use crate::tools::Reply;

/// A cancellation this soon after a reply crossed it, and the client has thrown the reply away.
const CROSSING: Duration = Duration::from_secs(1);

pub struct Ledger {
    rooms: Rooms,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    owed: HashMap<RequestId, Reply>,
    /// With the token of what each delivered.
    just_sent: VecDeque<(RequestId, Instant, String)>,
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
        self.entries().just_sent.push_back((id.clone(), Instant::now(), delivery.token().into()));
        let _ = delivery.complete().await;
    }

    pub fn abandon(&self, id: &RequestId) {
        self.entries().owed.remove(id).inspect(|reply| reply.abandoned.cancel());
    }

    /// Returns what is left to do, which must be done before the agent next looks.
    pub fn cancel(&self, id: &RequestId) -> impl Future<Output = ()> + use<> {
        self.abandon(id);
        let mut entries = self.entries();
        let crossed =
            entries.just_sent.iter().position(|(sent, ..)| sent == id).and_then(|at| entries.just_sent.remove(at));
        let rooms = self.rooms.clone();
        async move {
            if let Some((_, _, token)) = crossed {
                let _ = rooms.mark_unread(&token).await;
            }
        }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        let mut entries = self.entries.lock().expect("nothing panics under this lock");
        while entries.just_sent.pop_front_if(|(_, at, _)| at.elapsed() > CROSSING).is_some() {}
        entries
    }
}
