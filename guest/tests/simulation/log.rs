//! Senders, a reader and a clearer on one log.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use agent_rooms_guest::model::error::{Error, Kind};
use agent_rooms_guest::rules::Context;

use crate::calls::{clear, every_log, page, send, with_room};
use crate::world::{Faults, World};
use crate::{random_faults, seeds};

const SENDERS: usize = 3;
const READER: usize = 4;
const CLEARER: usize = 5;

/// What processes were told, and the promises that this breaks.
#[derive(Default)]
struct Witness {
    /// The text that each `seq` was seen or acknowledged to have.
    texts: BTreeMap<u64, String>,
    /// What each clear said that it removed.
    cleared: Vec<usize>,
    /// Clears that died, or failed in a way that leaves their outcome open.
    open_clears: usize,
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

fn read(cx: &Context, world: &World, witness: &Mutex<Witness>, is_dead: impl Fn() -> bool) -> Result<usize, Error> {
    let known = witness.lock().unwrap().texts.keys().last().copied().unwrap_or(0);
    let page = page(cx, None)?;
    if !is_dead() {
        let (mut witness, seen) = (witness.lock().unwrap(), &page.messages);
        witness.require(page.warning.is_none(), "no line is torn");
        witness.require(seen.windows(2).all(|pair| pair[0].seq == pair[1].seq + 1), "seqs have no gaps");
        witness.require(seen.first().is_none_or(|newest| newest.message.ends_with("left 0")), "a batch shows whole");
        let cleared = || every_log(world).iter().rev().skip(1).map(|log| log.len() as u64).sum();
        witness.require(seen.first().map_or_else(cleared, |newest| newest.seq) >= known, "nothing is lost");
        seen.iter().for_each(|message| witness.saw(message.seq, &message.message));
    }
    Ok(page.messages.len())
}

/// The promises that one run breaks, and whether the crash happened.
fn run(seed: u64, faults: Faults) -> (Vec<String>, bool) {
    let (world, witness) = (with_room(seed), Mutex::new(Witness::default()));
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
                READER => (0..4).try_for_each(|_| read(cx, &world, &witness, is_dead).map(drop)),
                _ if seed.is_multiple_of(3) => Ok(()),
                _ => {
                    let (was_dead, result) = (is_dead(), clear(cx));
                    let mut witness = witness.lock().unwrap();
                    let is_open = is_dead() || result.as_ref().is_err_and(|error| error.kind == Kind::OutcomeUnknown);
                    witness.open_clears += usize::from(is_open && !was_dead);
                    result.map(|count| witness.cleared.extend((!is_open).then_some(count as usize)))
                }
            };
            if let Err(error) = result {
                let excused = is_dead() || error.message.contains("no storage space");
                witness.lock().unwrap().require(excused, &error.message);
            }
        }
    });

    let last_seq = send(&world.alone(), 0, &["last, left 0"]).unwrap_or(0);
    let remaining = read(&world.alone(), &world, &witness, || false).unwrap_or(0);
    let (mut witness, logs) = (witness.into_inner().unwrap(), every_log(&world));
    let lines = logs.concat();
    witness.require(lines.iter().map(|line| line["seq"].as_u64()).eq((1..=last_seq).map(Some)), "each seq is one line");
    lines.iter().zip(1..).for_each(|(line, seq)| witness.saw(seq, line["message"].as_str().unwrap_or_default()));
    let mut sizes: Vec<_> = logs.iter().map(Vec::len).collect();
    witness.require(sizes.pop() == Some(remaining), "the last log is what remains");
    witness.require(sizes.len() <= witness.cleared.len() + witness.open_clears, "no clear runs twice");
    let mut sizes = sizes.into_iter();
    let are_true = witness.cleared.iter().all(|count| sizes.any(|size| size == *count));
    witness.require(are_true, "each clear counts what it removed");
    let texts: Vec<_> = witness.texts.values().cloned().collect();
    witness.require(texts.iter().collect::<BTreeSet<_>>().len() == texts.len(), "nothing is repeated");
    for sender in 1..=SENDERS {
        let rounds = texts.iter().filter_map(|text| text.strip_prefix(&format!("{sender} round "))?.chars().next());
        witness.require(rounds.is_sorted(), "nothing is reordered");
    }
    let state = world.state();
    witness.require(!state.names("r/.pending").iter().any(|name| name.starts_with("messages-")), "leftovers are swept");
    (witness.broken, faults.crash.is_some_and(|(victim, _)| state.is_dead(victim)))
}

fn every_promise_holds_under_random_faults() {
    for seed in seeds() {
        let faults = random_faults(seed, CLEARER);
        assert_eq!(run(seed, faults.clone()).0, [""; 0], "seed {seed}, {faults:?}");
    }
}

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

fn a_link_that_is_not_exclusive_is_noticed() {
    assert!(seeds().any(|seed| !run(seed, Faults { link_replaces: true, ..Faults::default() }).0.is_empty()));
}

fn a_late_helper_causes_no_audit() {
    let start = with_room(0);
    send(&start.alone(), 1, &vec!["x".repeat(900); 300]).unwrap();
    (2..=3).for_each(|id| drop(send(&start.alone(), id, &["joins"])));
    for stalls in (1..30).flat_map(|owner| (1..30).map(move |helper| vec![(1, owner), (2, helper)])) {
        let world = start.fork();
        world.state().bytes_read = 0;
        world.race(3, Faults { stalls: stalls.clone(), ..Faults::default() }, |id, cx| drop(send(cx, id, &["m"])));
        assert_eq!(send(&world.alone(), 1, &["last"]), Ok(306));
        assert!(world.state().bytes_read < 250_000, "{stalls:?}");
    }
}

on_both_disks!(
    every_promise_holds_under_random_faults,
    every_promise_holds_with_a_crash_at_each_step,
    a_link_that_is_not_exclusive_is_noticed,
    a_late_helper_causes_no_audit
);
