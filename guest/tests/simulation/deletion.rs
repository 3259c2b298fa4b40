//! A room is removed, and perhaps made again, under writers.

use std::sync::Mutex;

use agent_rooms_guest::model::error::Kind;
use agent_rooms_guest::rules::{Context, delivery, rooms};

use crate::calls::{clear, every_log, page, send, texts, unread, with_room};
use crate::medium::ROOT;
use crate::world::Faults;
use crate::{random_faults, seeds};

const CLEARER: usize = 1;
const DELETER: usize = 5;

fn run(seed: u64, faults: Faults, makes_again: bool) {
    let (world, acknowledged) = (with_room(seed), Mutex::new(Vec::new()));
    world.race(DELETER, faults.clone(), |id, cx| {
        if id == CLEARER {
            return drop(clear(cx));
        } else if id == DELETER {
            // The clear must be of the old room, which its first operation opens.
            while !world.state().has_reached(CLEARER, 2) && !world.state().is_dead(CLEARER) {
                cx.runtime.pause();
            }
            (0..seed % 100).for_each(|_| cx.runtime.pause());
            world.state().medium.remove(ROOT, "r").unwrap();
            while makes_again && rooms::create_room(&world.alone(), "r".into(), None).is_err() {}
            return (0..3).for_each(|round| send_noted(cx, id, round, &acknowledged));
        }
        for round in 0..3 {
            send_noted(cx, id, round, &acknowledged);
            let _ = delivery::poll_wait(cx, unread(&id.to_string()), true);
        }
    });
    let cx = world.alone();
    if !makes_again {
        assert_eq!(page(&cx, None).unwrap_err().kind, Kind::RoomNotFound, "seed {seed}, {faults:?}");
        return;
    }
    send(&cx, 0, &["last"]).unwrap();
    let logs = every_log(&world);
    let stored: Vec<_> = logs.concat().iter().filter_map(|line| line["message"].as_str().map(String::from)).collect();
    for text in acknowledged.into_inner().unwrap() {
        assert_eq!(stored.iter().filter(|other| **other == text).count(), 1, "seed {seed}, {faults:?}: {text}");
    }
    let page = page(&cx, None).unwrap();
    assert!(page.warning.is_none() && page.messages.last().unwrap().seq == 1, "seed {seed}, {faults:?}");
    assert_eq!(texts(page.messages).len(), logs.last().unwrap().len());
}

fn send_noted(cx: &Context, id: usize, round: usize, acknowledged: &Mutex<Vec<String>>) {
    let text = format!("{id} round {round}");
    if send(cx, id, &[&text]).is_ok() {
        acknowledged.lock().unwrap().push(text);
    }
}

fn a_write_belongs_to_the_room_that_it_opened() {
    seeds().for_each(|seed| run(seed, random_faults(seed, DELETER - 1), true));
    for (victim, step) in [CLEARER, 2].into_iter().flat_map(|victim| (2..90).map(move |step| (victim, step))) {
        run(0, Faults { stalls: vec![(victim, step)], ..Faults::default() }, true);
    }
}

fn only_creating_a_room_makes_one() {
    seeds().for_each(|seed| run(seed, random_faults(seed, DELETER - 1), false));
}

on_both_disks!(a_write_belongs_to_the_room_that_it_opened, only_creating_a_room_makes_one);
