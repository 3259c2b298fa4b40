//! No checkpoint keeps erased text, wherever its writer is paused or killed.

use agent_rooms_guest::model::error::Result;
use agent_rooms_guest::rules::{Context, erasing, tasks};
use serde_json::json;

use super::{add_tasks, append, checkpoints, edit, read_whole_plan, with_members};
use crate::medium::ROOT;
use crate::world::{Faults, World};

const SECRET: &str = "hunter2";

fn with_secret() -> World {
    let world = with_members(0);
    add_tasks(&world.alone(), 260, 255, "Work.");
    append(&world.alone(), 1, |_| (json!({ "task/t259/text": SECRET }), None));
    world
}

fn has_secret(world: &World) -> bool {
    let medium = &world.state().medium;
    medium.files(ROOT).into_iter().any(|file| String::from_utf8_lossy(&medium.nodes[file].bytes).contains(SECRET))
}

fn redact(cx: &Context) -> Result<()> {
    erasing::redact_text(cx, "r".into(), SECRET.into(), true).map(drop)
}

fn delete(cx: &Context) -> Result<()> {
    erasing::delete_room(cx, "r".into(), true)
}

fn a_writer_that_is_paused_and_then_killed_leaves_no_erased_text() {
    let prepared = with_secret();
    let read = |cx: &Context| drop(tasks::list_tasks(cx, "r".into(), None, None, None));
    let undisturbed = prepared.fork();
    undisturbed.race(1, Faults { stalls: vec![(1, 0)], ..Faults::default() }, |_, cx| read(cx));
    assert_eq!(checkpoints(&undisturbed).len(), 2);
    let steps = undisturbed.state().operations[&1];

    let mut erased = 0;
    for erase in [redact, delete] {
        // The last steps are those that save the checkpoints.
        for paused_at in steps - 16..=steps {
            for steps_until_death in [0, 2, 3, 4, 5, 1000] {
                let world = prepared.fork();
                let crash = Some((1, paused_at + steps_until_death));
                let has_erased = std::sync::OnceLock::new();
                world.race(2, Faults { stalls: vec![(1, paused_at)], crash, ..Faults::default() }, |id, cx| match id {
                    1 => read(cx),
                    _ => _ = has_erased.set(erase(cx).is_ok()),
                });
                // On Windows the paused process holds up the erasing, which then fails and is repeated.
                if has_erased.get() == Some(&true) || erase(&world.alone()).is_ok() {
                    erased += 1;
                    assert!(!has_secret(&world), "paused at {paused_at} of {steps}, dead {steps_until_death} later");
                }
            }
        }
    }
    assert!(erased > 100, "{erased}");
}

#[test]
fn text_that_is_removed_by_hand_leaves_the_checkpoints_too() {
    let world = with_secret();
    read_whole_plan(&world.alone());
    assert_eq!(checkpoints(&world).len(), 2);
    edit(&world, "r/messages.jsonl", |log| *log = String::from_utf8_lossy(log).replace(SECRET, "*******").into());
    crate::calls::send(&world.alone(), "a", &["Any call notices the edit."]).unwrap();
    assert!(!has_secret(&world));
}

on_both_disks!(a_writer_that_is_paused_and_then_killed_leaves_no_erased_text);
