//! Finding an agent's rooms among many.

use agent_rooms_guest::rules::{Context, members, rooms};

use crate::medium::ROOT;
use crate::world::{Faults, World};

fn with_rooms(count: usize) -> World {
    let world = World::new(0);
    let cx = world.alone();
    for n in 0..count {
        rooms::create_room(&cx, format!("r{n}"), None).unwrap();
    }
    world.state().pass_seconds(2);
    world
}

fn join(cx: &Context, agent: &str, room: &str) -> bool {
    members::enter_room(cx, agent.into(), room.into(), None).is_ok()
}

fn candidates(cx: &Context) -> Vec<String> {
    cx.store.list(Some("bob")).unwrap_or_default().iter().map(|name| name.to_string()).collect()
}

#[test]
fn a_join_opens_no_other_room() {
    let operations_after_joins = |count| {
        let world = with_rooms(count);
        let cx = world.alone();
        assert!(candidates(&cx).is_empty());
        assert!(join(&cx, "bob", "r1") && join(&cx, "ann", "r2"));
        world.state().operations.clear();
        assert_eq!(candidates(&cx), ["r1"]);
        world.state().operations[&0]
    };
    let (few, many) = (operations_after_joins(20), operations_after_joins(200));
    // A longer list may take more steps to read and write.
    assert!(many < few + 60, "{few} and {many}");
}

#[test]
fn a_room_that_was_left_or_edited_by_hand_is_noticed_in_a_minute_for_each_hundred() {
    let world = with_rooms(150);
    let cx = world.alone();
    assert!(join(&cx, "ann", "r99") && candidates(&cx).is_empty());
    let members = world.state().medium.find(ROOT, "r99/.state/members.jsonl").unwrap();
    world.state().medium.nodes[members].bytes.extend(b"{\"name\":\"bob\"}\n");
    let after_a_minute = || {
        world.state().pass_seconds(61);
        candidates(&cx)
    };
    assert!(after_a_minute().is_empty(), "r99 sorts last, so its turn has not come");
    assert_eq!(after_a_minute(), ["r99"]);

    assert!(join(&cx, "bob", "r0"));
    members::leave_room(&cx, "bob".into(), "r0".into()).unwrap();
    after_a_minute();
    assert_eq!(after_a_minute(), ["r99"]);
}

fn a_join_is_found_although_lists_were_being_made_and_a_process_died() {
    let start = with_rooms(16);
    for seed in crate::seeds() {
        let world = start.fork();
        let mut rng = fastrand::Rng::with_seed(seed);
        world.state().rng = rng.fork();
        let has_cache = seed % 2 == 0;
        if has_cache {
            candidates(&world.alone());
            world.state().pass_seconds(61);
        }
        // A joiner that dies while the very first list is being made is found only when its room is examined again.
        let first_mortal = if has_cache { 1 } else { 3 };
        let faults = Faults { crash: Some((rng.usize(first_mortal..=4), rng.u64(1..150))), ..Faults::default() };
        world.race(4, faults, |id, cx| match id {
            1 | 2 => _ = join(cx, "bob", &format!("r{id}")),
            _ => (0..2).for_each(|_| drop(candidates(cx))),
        });
        let cx = world.alone();
        let found = candidates(&cx);
        for room in ["r1", "r2"] {
            let users = members::list_room_users(&cx, room.into(), None, None).unwrap().users;
            assert!(users.is_empty() || found.contains(&room.into()), "seed {seed}: {room} is not in {found:?}");
        }
    }
}

on_both_disks!(a_join_is_found_although_lists_were_being_made_and_a_process_died);
