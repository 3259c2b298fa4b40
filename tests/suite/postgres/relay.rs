//! A TCP relay in front of the database, which fails on demand.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// Passes nothing on, and closes nothing.
    Silence,
    /// Lets a request with this text through, and hangs up once it has been answered.
    LoseAnswerTo(&'static str),
    /// Swallows each piece from the database that has this text.
    Swallow(&'static str),
}

pub struct Relay {
    pub port: u16,
    fault: Arc<Mutex<Fault>>,
}

impl Relay {
    pub fn to(target: u16) -> Self {
        let (listener, fault) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Fault>>::default());
        let relay = Self { port: listener.local_addr().unwrap().port(), fault: fault.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", target)) else { continue };
                let is_doomed = Arc::new(AtomicBool::new(false));
                for (from, to, is_request) in [(&client, &server, true), (&server, &client, false)] {
                    let (ends, fault, is_doomed) =
                        ([from, to].map(|end| end.try_clone().unwrap()), fault.clone(), is_doomed.clone());
                    std::thread::spawn(move || pass(ends, is_request, &fault, &is_doomed));
                }
            }
        });
        relay
    }

    pub fn set(&self, fault: Fault) {
        *self.fault.lock().unwrap() = fault;
    }
}

fn pass([mut from, mut to]: [TcpStream; 2], is_request: bool, fault: &Mutex<Fault>, is_doomed: &AtomicBool) {
    let (mut buffer, _) = (vec![0; 1 << 16], to.set_nodelay(true));
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let (fault, piece) = (*fault.lock().unwrap(), &buffer[..length]);
        let has = |text: &str| piece.windows(text.len()).any(|window| window == text.as_bytes());
        match fault {
            Fault::Silence => continue,
            Fault::Swallow(text) if !is_request && has(text) => continue,
            Fault::LoseAnswerTo(text) if is_request && has(text) => is_doomed.store(true, SeqCst),
            _ if !is_request && is_doomed.load(SeqCst) => break,
            _ => {}
        }
        if to.write_all(piece).is_err() {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
