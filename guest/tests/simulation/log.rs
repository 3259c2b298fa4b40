//! Senders, a reader and a clearer on one log.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use agent_rooms_guest::types::Error;
use agent_rooms_guest::wit::messages::{BatchItem, PageQuery};
use agent_rooms_guest::{Context, messages, rooms};

use crate::disk::{Faults, World};
use crate::{random_faults, seeds};

const SENDERS: usize = 3;
const READER: usize = 4;
const CLEARER: usize = 5;

/// What processes were told, and the promises that this breaks.
#[derive(Default)]
struct Witness {
    /// The text that each `seq` was seen or acknowledged to have.
    texts: BTreeMap<u64, String>,
    cleared: u64,
    clearing: bool,
    /// A clear failed in a way that leaves its outcome open.
    doubtful_clear: bool,
    broken: Vec<String>,
}

impl Witness {
    fn require(&mut self, holds: bool, promise: &str) {
        self.broken.extend((!holds).then(|| promise.into()));
    }

    fn saw(&mut self, seq: u64, text: &str) {
        let same = self.texts.entry(seq).or_insert_with(|| text.into()) == text;
        self.require(same, "a seq has one message");
    }
}

/// Returns the `seq` of the first text.
fn send(cx: &Context, id: usize, texts: &[String]) -> Result<u64, Error> {
    let items = texts.iter().map(|text| BatchItem { message: text.clone(), metadata: None }).collect();
    Ok(messages::send_messages(cx, id.to_string(), "r".into(), items)?.first_seq)
}

fn read(cx: &Context, witness: &Mutex<Witness>, is_dead: impl Fn() -> bool) -> Result<usize, Error> {
    let known = witness.lock().unwrap().texts.keys().last().copied().unwrap_or(0);
    let query = PageQuery {
        room_name: "r".into(),
        agent_name: None,
        limit: Some(1000),
        offset: None,
        mentions_only: None,
        before: None,
        after: None,
        thread: None,
    };
    let page = messages::get_messages(cx, query)?;
    if !is_dead() {
        let (mut witness, seen) = (witness.lock().unwrap(), &page.messages);
        witness.require(page.warning.is_none(), "no line is torn");
        witness.require(seen.windows(2).all(|pair| pair[0].seq == pair[1].seq + 1), "seqs have no gaps");
        witness.require(seen.first().is_none_or(|newest| newest.message.ends_with("left 0")), "a batch shows whole");
        let may_be_cleared = witness.clearing || witness.doubtful_clear || witness.cleared >= known;
        witness.require(seen.first().map_or(may_be_cleared, |newest| newest.seq >= known), "nothing is lost");
        seen.iter().for_each(|message| witness.saw(message.seq, &message.message));
    }
    Ok(page.messages.len())
}

/// The promises that one run breaks, and whether the crash happened.
fn run(seed: u64, faults: Faults) -> (Vec<String>, bool) {
    let (world, witness) = (World::new(seed), Mutex::new(Witness::default()));
    rooms::create_room(&world.alone(), "r".into(), None).unwrap();
    world.race(CLEARER, faults.clone(), |id, cx| {
        let is_dead = || world.state().is_dead(id);
        for round in 0..3 {
            let result = match id {
                ..=SENDERS => {
                    let texts: Vec<_> = (0..id).rev().map(|left| format!("{id} round {round} left {left}")).collect();
                    send(cx, id, &texts).map(|first| {
                        let acknowledged = texts.iter().zip(first..).filter(|_| !is_dead());
                        acknowledged.for_each(|(text, seq)| witness.lock().unwrap().saw(seq, text));
                    })
                }
                READER => (0..4).try_for_each(|_| read(cx, &witness, is_dead).map(drop)),
                _ if seed.is_multiple_of(3) => Ok(()),
                _ => {
                    witness.lock().unwrap().clearing = true;
                    let result = rooms::clear_room_messages(cx, "r".into(), true);
                    let mut witness = witness.lock().unwrap();
                    witness.clearing = false;
                    witness.doubtful_clear |= result.is_err();
                    result.map(|count| witness.cleared += count)
                }
            };
            if let Err(error) = result {
                let excused = is_dead() || error.message.contains("no storage space");
                witness.lock().unwrap().require(excused, &error.message);
            }
        }
    });

    let last_seq = send(&world.alone(), 0, &["last, left 0".into()]).unwrap_or(0);
    let remaining = read(&world.alone(), &witness, || false).unwrap_or(0);
    let mut witness = witness.into_inner().unwrap();
    let counted = witness.doubtful_clear || witness.cleared + remaining as u64 == last_seq;
    witness.require(last_seq > 0 && counted, "cleared and remaining add up");
    let texts: Vec<_> = witness.texts.values().cloned().collect();
    witness.require(texts.iter().collect::<BTreeSet<_>>().len() == texts.len(), "nothing is repeated");
    for sender in 1..=SENDERS {
        let rounds = texts.iter().filter_map(|text| text.strip_prefix(&format!("{sender} round "))?.chars().next());
        witness.require(rounds.is_sorted(), "nothing is reordered");
    }
    let state = world.state();
    let lines = state.content("r/messages.jsonl").split_inclusive(|byte| *byte == b'\n');
    let valid = lines.map(|line| serde_json::from_slice::<serde_json::Value>(line).is_ok());
    witness.require(valid.collect::<Vec<_>>() == vec![true; remaining], "every line is a message");
    witness.require(!state.names.keys().any(|path| path.starts_with("r/.pending/messages-")), "leftovers are swept");
    (witness.broken, faults.crash.is_some_and(|(victim, _)| state.is_dead(victim)))
}

#[test]
fn every_promise_holds_under_random_faults() {
    for seed in seeds() {
        let faults = random_faults(seed, CLEARER);
        assert_eq!(run(seed, faults.clone()).0, [""; 0], "seed {seed}, {faults:?}");
    }
}

#[test]
fn every_promise_holds_with_a_crash_at_each_step() {
    for victim in [1, 2, READER, CLEARER] {
        for step in 1.. {
            let (broken, crashed) = run(1, Faults { crash: Some((victim, step)), ..Faults::default() });
            assert_eq!(broken, [""; 0], "process {victim} killed at step {step}");
            if !crashed {
                assert!(step > 30, "process {victim} did next to nothing");
                break;
            }
        }
    }
}

#[test]
fn a_link_that_is_not_exclusive_is_noticed() {
    assert!(seeds().any(|seed| !run(seed, Faults { link_replaces: true, ..Faults::default() }).0.is_empty()));
}
