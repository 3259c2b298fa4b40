//! How much a new process reads of a plan with a long past.

use agent_rooms_guest::rules::{Context, board, digests, guard, tasks};
use serde_json::json;

use super::{add_tasks, append, read_whole_plan, with_members};
use crate::calls::taken_id;

const OPEN_TASKS: usize = 5;

type Call = fn(&Context);

const CALLS: [(&str, Call); 4] = [
    ("the guard", |cx| assert!(guard::check_action(cx, "b".into(), vec!["src/0".into()]).unwrap().refusal.is_none())),
    ("the board", |cx| assert_eq!(board::get_board(cx, None, None).unwrap().ready.len(), OPEN_TASKS)),
    // For a member, this would also count the lines that are unread.
    ("the digest", |cx| assert_eq!(digests::catch_up(cx, "c".into(), Some("r".into())).unwrap().rooms.len(), 1)),
    ("a take", |cx| assert!(taken_id(tasks::take_task(cx, "a".into(), "r".into(), None).unwrap()).is_some())),
];

/// The bytes that each of [`CALLS`] reads, after a server has followed this many changes.
fn bytes_read(tasks: usize, changes: usize) -> [usize; 4] {
    let world = with_members(0);
    let server = world.alone();
    add_tasks(&server, tasks, tasks - OPEN_TASKS, &"Work. ".repeat(30));
    for _ in 0..changes / 200 {
        let note = json!({ "agentName": "w", "text": "n".repeat(200) });
        append(&server, 200, |seq| (json!({ format!("task/t{}/note/{seq}", seq as usize % tasks): note }), None));
        read_whole_plan(&server);
    }
    CALLS.map(|(_, call)| {
        let before = world.state().bytes_read;
        call(&world.alone());
        world.state().bytes_read - before
    })
}

#[test]
fn a_new_process_reads_little_more_of_a_plan_with_ten_times_the_past() {
    for [small, large] in [[(300, 400), (3000, 4000)], [(OPEN_TASKS, 400), (OPEN_TASKS, 4000)]] {
        let (few, many) = (bytes_read(small.0, small.1), bytes_read(large.0, large.1));
        for (at, (name, _)) in CALLS.iter().enumerate() {
            assert!(
                many[at] < few[at] * 3 / 2,
                "{name} reads {} bytes at {small:?}, {} at {large:?}",
                few[at],
                many[at]
            );
        }
    }
}
