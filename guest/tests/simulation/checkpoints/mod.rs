//! Checkpoints of a plan: they change no answer, spare a new process the plan's past, and keep no erased text.

mod answers;
mod costs;
mod erasing;

use agent_rooms_guest::model::facts::{Facts, fact};
use agent_rooms_guest::model::names::RoomName;
use agent_rooms_guest::model::record::Record;
use agent_rooms_guest::model::time;
use agent_rooms_guest::rules::{Context, members, tasks};
use agent_rooms_guest::store::{Intent, Room, Write};
use serde_json::{Value, json};

use crate::calls::with_room;
use crate::medium::ROOT;
use crate::world::World;

/// A room with the members `a` and `b`.
fn with_members(seed: u64) -> World {
    let world = with_room(seed);
    for agent in ["a", "b"] {
        members::enter_room(&world.alone(), agent.into(), "r".into(), None).unwrap();
    }
    world
}

/// Adds `count` lines. Given the `seq` of one, `sets` gives its facts as an object, and whom it concerns.
fn append(cx: &Context, count: usize, mut sets: impl FnMut(u64) -> (Value, Option<&'static str>)) {
    let mut add = |room: &mut dyn Room| {
        let line = |seq| {
            let (sets, concerned) = sets(seq);
            Record {
                id: cx.runtime.new_id().into(),
                agent_name: "lead".into(),
                message: "changed".into(),
                timestamp: time::format(cx.runtime.now_ms()).into(),
                mentions: concerned.into_iter().map(Into::into).collect(),
                quiet: true,
                sets: Facts::from_iter(sets.as_object().unwrap().iter().map(|(key, value)| fact(key, value))),
                ..Record::default()
            }
        };
        let mut lines = Vec::from_iter((room.head()?.last_seq + 1..).take(count).map(line));
        room.commit(Write::Append(&mut lines))
    };
    cx.store.open(&RoomName::parse("r").unwrap(), Intent::Write, &mut add).unwrap();
}

/// Adds the tasks `t0` and so on in one line, of which the first `done` are done.
fn add_tasks(cx: &Context, count: usize, done: usize, text: &str) {
    let mut sets = json!({});
    for n in 0..count {
        sets[format!("task/t{n}")] =
            json!({ "number": n, "author": "lead", "text": text, "paths": [format!("src/{n}")] });
        if n < done {
            sets[format!("task/t{n}/state")] = json!({ "state": "done", "holder": "w" });
        }
    }
    append(cx, 1, |_| (sets.clone(), None));
}

fn read_whole_plan(cx: &Context) {
    tasks::list_tasks(cx, "r".into(), None, None, None).unwrap();
}

/// The paths of the checkpoints and of their drafts.
fn checkpoints(world: &World) -> Vec<String> {
    let names = world.state().names("r/.index");
    names.iter().filter(|name| name.starts_with("checkpoint-")).map(|name| format!("r/.index/{name}")).collect()
}

fn remove_checkpoints(world: &World) {
    for path in checkpoints(world) {
        world.state().medium.remove(ROOT, &path).unwrap();
    }
}

/// Changes a file as another program would, a second later.
fn edit(world: &World, path: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let now_ms = world.alone().runtime.now_ms() + 1000;
    let mut state = world.state();
    state.pass_seconds(1);
    let file = state.medium.find(ROOT, path).unwrap();
    change(&mut state.medium.nodes[file].bytes);
    state.medium.nodes[file].modified_ms = now_ms;
}
