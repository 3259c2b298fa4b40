//! A TCP relay in front of the database, which counts round trips, and is slow or fails on demand.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// Makes each round trip take this much longer.
    Delay(Duration),
    /// Passes nothing on, and closes nothing.
    Silence,
    /// Hangs up on every request.
    Cut,
    /// Hangs up on each request with this text, which the database never sees.
    CutAt(&'static str),
    /// Keeps a request with this text waiting until the fault is changed.
    Hold(&'static str),
    /// Lets a request with this text through, and hangs up once it has been answered.
    LoseAnswerTo(&'static str),
    /// Does that to the next such request only.
    LoseOneAnswerTo(&'static str),
    /// Hangs up on the next request, as a connection does that has died while it was idle.
    CutOnce,
    /// Drops each chunk from the database that contains this text.
    Swallow(&'static str),
}

/// In PostgreSQL's wire protocol, Sync ends a statement and ReadyForQuery ends its answer.
const SYNC: &str = "S\0\0\0\x04";
const READY: &str = "Z\0\0\0\x05";

/// The state of one connection.
#[derive(Default)]
struct Link {
    is_doomed: AtomicBool,
    unanswered: AtomicUsize,
}

/// What all connections of a relay share.
#[derive(Default)]
struct Shared {
    fault: Mutex<Fault>,
    most_unanswered: AtomicUsize,
    round_trips: AtomicUsize,
    is_holding: AtomicBool,
}

pub struct Relay {
    pub port: u16,
    shared: Arc<Shared>,
}

impl Relay {
    pub fn to(target: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::<Shared>::default();
        let relay = Self { port: listener.local_addr().unwrap().port(), shared: shared.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", target)) else { continue };
                let link = Arc::<Link>::default();
                for (from, to, is_request) in [(&client, &server, true), (&server, &client, false)] {
                    let ends = [from, to].map(|end| end.try_clone().unwrap());
                    let (shared, link) = (shared.clone(), link.clone());
                    std::thread::spawn(move || pass(ends, is_request, &shared, &link));
                }
            }
        });
        relay
    }

    pub fn set(&self, fault: Fault) {
        *self.shared.fault.lock().unwrap() = fault;
    }

    /// Whether [`Fault::Hold`] has met its request.
    pub fn is_holding(&self) -> bool {
        self.shared.is_holding.load(SeqCst)
    }

    /// The largest number of statements that any one connection has had under way at once.
    pub fn most_unanswered(&self) -> usize {
        self.shared.most_unanswered.load(SeqCst)
    }

    /// Runs `work`, and counts the answers that the database gives meanwhile, on all connections.
    pub fn round_trips<T>(&self, work: impl FnOnce() -> T) -> usize {
        let before = self.shared.round_trips.load(SeqCst);
        work();
        self.shared.round_trips.load(SeqCst) - before
    }
}

fn pass([mut from, mut to]: [TcpStream; 2], is_request: bool, shared: &Shared, link: &Link) {
    let fault = &shared.fault;
    let (mut buffer, _) = (vec![0; 1 << 16], to.set_nodelay(true));
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let piece = &buffer[..length];
        let count = |text: &str| piece.windows(text.len()).filter(|window| *window == text.as_bytes()).count();
        let has = |text: &str| count(text) > 0;
        if is_request {
            shared.most_unanswered.fetch_max(link.unanswered.fetch_add(count(SYNC), SeqCst) + count(SYNC), SeqCst);
        } else {
            link.unanswered.update(SeqCst, SeqCst, |unanswered| unanswered.saturating_sub(count(READY)));
            shared.round_trips.fetch_add(count(READY), SeqCst);
        }
        let current = *fault.lock().unwrap();
        match current {
            Fault::Hold(text) if is_request && has(text) => {
                shared.is_holding.store(true, SeqCst);
                crate::eventually("the request is let go", || *fault.lock().unwrap() != current);
            }
            Fault::Delay(delay) if is_request => std::thread::sleep(delay),
            Fault::Silence => continue,
            Fault::Cut => break,
            Fault::CutAt(text) if is_request && has(text) => break,
            Fault::Swallow(text) if !is_request && has(text) => continue,
            Fault::LoseAnswerTo(text) if is_request && has(text) => link.is_doomed.store(true, SeqCst),
            Fault::LoseOneAnswerTo(text) if is_request && has(text) => {
                link.is_doomed.store(true, SeqCst);
                *fault.lock().unwrap() = Fault::None;
            }
            Fault::CutOnce if is_request => {
                *fault.lock().unwrap() = Fault::None;
                break;
            }
            _ if !is_request && link.is_doomed.load(SeqCst) => break,
            _ => {}
        }
        if to.write_all(piece).is_err() {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
