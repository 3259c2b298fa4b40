//! A TCP relay in front of the database, which fails on demand.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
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
    /// Drops each chunk from the database that contains this text.
    Swallow(&'static str),
}

/// In PostgreSQL's wire protocol, Sync ends a statement and ReadyForQuery ends its answer.
const SYNC: &str = "S\0\0\0\x04";
const READY: &str = "Z\0\0\0\x05";

#[derive(Default)]
struct Link {
    is_doomed: AtomicBool,
    unanswered: AtomicUsize,
    most_unanswered: Arc<AtomicUsize>,
    is_holding: Arc<AtomicBool>,
}

pub struct Relay {
    pub port: u16,
    fault: Arc<Mutex<Fault>>,
    most_unanswered: Arc<AtomicUsize>,
    is_holding: Arc<AtomicBool>,
}

impl Relay {
    pub fn to(target: u16) -> Self {
        let (listener, fault) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Fault>>::default());
        let (port, most_unanswered) = (listener.local_addr().unwrap().port(), Arc::<AtomicUsize>::default());
        let is_holding = Arc::<AtomicBool>::default();
        let relay = Self {
            port,
            fault: fault.clone(),
            most_unanswered: most_unanswered.clone(),
            is_holding: is_holding.clone(),
        };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", target)) else { continue };
                let link = Arc::new(Link {
                    most_unanswered: most_unanswered.clone(),
                    is_holding: is_holding.clone(),
                    ..Link::default()
                });
                for (from, to, is_request) in [(&client, &server, true), (&server, &client, false)] {
                    let (ends, fault, link) =
                        ([from, to].map(|end| end.try_clone().unwrap()), fault.clone(), link.clone());
                    std::thread::spawn(move || pass(ends, is_request, &fault, &link));
                }
            }
        });
        relay
    }

    pub fn set(&self, fault: Fault) {
        *self.fault.lock().unwrap() = fault;
    }

    /// Whether [`Fault::Hold`] has met its request.
    pub fn is_holding(&self) -> bool {
        self.is_holding.load(SeqCst)
    }

    /// The largest number of statements that any one connection has had under way at once.
    pub fn most_unanswered(&self) -> usize {
        self.most_unanswered.load(SeqCst)
    }
}

fn pass([mut from, mut to]: [TcpStream; 2], is_request: bool, fault: &Mutex<Fault>, link: &Link) {
    let (mut buffer, _) = (vec![0; 1 << 16], to.set_nodelay(true));
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let piece = &buffer[..length];
        let count = |text: &str| piece.windows(text.len()).filter(|window| *window == text.as_bytes()).count();
        let has = |text: &str| count(text) > 0;
        if is_request {
            link.most_unanswered.fetch_max(link.unanswered.fetch_add(count(SYNC), SeqCst) + count(SYNC), SeqCst);
        } else {
            link.unanswered.update(SeqCst, SeqCst, |unanswered| unanswered.saturating_sub(count(READY)));
        }
        let current = *fault.lock().unwrap();
        match current {
            Fault::Hold(text) if is_request && has(text) => {
                link.is_holding.store(true, SeqCst);
                crate::eventually("the request is let go", || *fault.lock().unwrap() != current);
            }
            Fault::Silence => continue,
            Fault::Cut => break,
            Fault::CutAt(text) if is_request && has(text) => break,
            Fault::Swallow(text) if !is_request && has(text) => continue,
            Fault::LoseAnswerTo(text) if is_request && has(text) => link.is_doomed.store(true, SeqCst),
            _ if !is_request && link.is_doomed.load(SeqCst) => break,
            _ => {}
        }
        if to.write_all(piece).is_err() {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
