//! A process that starts from checkpoints answers exactly as one that reads every fact.

use agent_rooms_guest::model::error::Result;
use agent_rooms_guest::model::names::RoomName;
use agent_rooms_guest::model::time;
use agent_rooms_guest::rules::{Context, board, digests, erasing, guard, landing, tasks};
use agent_rooms_guest::store::Intent;
use fastrand::Rng;
use serde::Serialize;
use serde_json::{Value, json};

use super::{add_tasks, append, checkpoints, edit, read_whole_plan, remove_checkpoints, with_members};
use crate::calls::clear;
use crate::medium::ROOT;
use crate::seeds;
use crate::world::World;

const FIRST_TASKS: usize = 250;
const LOG: &str = "r/messages.jsonl";

/// Makes up facts, including many that no rule would set.
struct Inventor {
    rng: Rng,
    tasks: usize,
    /// When this is set, it changes only the newest tasks and closes none, which an outline can usually follow.
    is_tame: bool,
    joined_at: Value,
}

impl Inventor {
    fn id(&mut self) -> String {
        let oldest = if self.is_tame || self.rng.bool() { self.tasks - 6 } else { 0 };
        format!("t{}", self.rng.usize(oldest..self.tasks))
    }

    fn one_of(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    fn note(&mut self) -> Value {
        let most = [4, 400, 4000, 9000][self.rng.usize(..4)];
        let text = (self.rng.u8(..4) > 0).then(|| "n\n".repeat(self.rng.usize(..most / 2)));
        json!({ "agentName": "w", "text": text })
    }

    fn status(&mut self, seq: u64) -> Value {
        let states = ["ready", "ready", "working", "review", "landing", "stuck", "failed", "done", "done", "cancelled"];
        let state = self.one_of(if self.is_tame { &states[..7] } else { &states });
        let result = if self.is_tame || self.rng.bool() { seq } else { seq.saturating_sub(self.rng.u64(..30)) };
        let needs = (self.rng.u8(..4) == 0).then(|| [self.id()]);
        json!({ "state": state, "holder": "a", "joinedAt": self.joined_at, "result": result, "needs": needs })
    }

    fn sets(&mut self, seq: u64) -> Value {
        let key = format!("task/{}", self.id());
        match self.rng.u8(..if self.is_tame { 12 } else { 16 }) {
            0..4 => json!({ format!("{key}/note/{seq}"): self.note() }),
            4..8 => json!({ format!("{key}/note/{seq}"): self.note(), format!("{key}/state"): self.status(seq) }),
            8 => json!({ format!("{key}/text"): format!("Text {seq}"), format!("{key}/reviewer"): "b" }),
            9 => json!({ format!("{key}/paths"): [format!("src/{}", self.rng.u8(..4))] }),
            10 => json!({ format!("{key}/usage"): { "w": { "input": seq } } }),
            11 => {
                let task = json!({ "number": self.tasks, "author": "lead", "text": "New", "needs": [self.id()] });
                self.tasks += 1;
                json!({ format!("task/t{}", self.tasks - 1): task })
            }
            12 => json!({ format!("{key}/note/{}", seq.saturating_sub(self.rng.u64(..9))): self.note() }),
            13 => json!({ key: { "number": self.rng.usize(..self.tasks), "author": "a", "text": "Again" } }),
            14 => json!({ "task/*/queue": {} }),
            _ => json!({ format!("{key}/state"): 7 }),
        }
    }

    fn append(&mut self, cx: &Context) {
        self.is_tame = self.rng.bool();
        let count = if self.rng.u8(..4) == 0 { self.rng.usize(100..200) } else { self.rng.usize(1..4) };
        append(cx, count, |seq| (self.sets(seq), self.rng.bool().then_some("b")));
    }
}

/// A holder keeps a task only if the task's status has this time.
fn joined_at(world: &World, agent: &str) -> Value {
    let mut time = Value::Null;
    let opened = world.alone().store.open(&RoomName::parse("r").unwrap(), Intent::Read, &mut |room| {
        time = json!(room.members()?[agent].joined_at);
        Ok(())
    });
    opened.unwrap();
    time
}

/// Erases messages, or does to the files what a person, a crash or a restore might.
fn disturb(world: &World, rng: &mut Rng, backup: &World) {
    let cx = world.alone();
    let restore = |path: &str| {
        let file = backup.state().medium.find(ROOT, path);
        let bytes = file.map(|file| backup.state().medium.nodes[file].bytes.clone()).unwrap_or_default();
        edit(world, path, |now| *now = bytes);
    };
    match (rng.u8(..8), rng.choice(checkpoints(world))) {
        (0, _) => _ = clear(&cx).unwrap(),
        (1, _) => _ = erasing::prune_room(&cx, "r".into(), time::format(cx.runtime.now_ms() - 1500), true).unwrap(),
        (2, _) => _ = erasing::redact_text(&cx, "r".into(), "Text".into(), true).unwrap(),
        (3, _) => edit(world, LOG, |log| *log = String::from_utf8_lossy(log).replace("ready", "stuck").into()),
        (4, Some(path)) => edit(world, &path, |bytes| bytes.truncate(rng.usize(..=bytes.len()))),
        (5, Some(path)) => edit(world, &path, |bytes| bytes.iter_mut().rev().take(300).for_each(|byte| *byte |= 1)),
        (6, Some(path)) => restore(&path),
        _ => {}
    }
}

/// Leaves out the times at which claims end, which depend on how many steps the call has taken.
fn shown(answer: Result<impl Serialize>) -> String {
    let json = answer.map_or_else(|error| error.message, |value| serde_json::to_string(&value).unwrap());
    let mut parts = json.split("\"expires_at\":");
    let first = parts.next().unwrap();
    parts.fold(first.into(), |text: String, part| text + part.split_once(',').unwrap().1)
}

/// Those that an outline can answer come first.
const QUESTIONS: [fn(&Context, &str) -> String; 8] = [
    |cx, _| shown(guard::check_action(cx, "b".into(), vec!["src/1".into()])),
    |cx, _| shown(board::get_board(cx, None, None)),
    |cx, _| shown(digests::catch_up(cx, "a".into(), None)),
    |cx, _| shown(tasks::take_task(cx, "a".into(), "r".into(), None)),
    |cx, _| shown(tasks::take_task(cx, "b".into(), "r".into(), None)),
    |cx, id| shown(tasks::take_task(cx, "b".into(), "r".into(), Some(id.into()))),
    |cx, id| shown(tasks::list_tasks(cx, "r".into(), Some(id.into()), None, None)),
    |cx, _| shown(landing::get_queue(cx, "r".into())) + &shown(tasks::get_plan(cx, "r".into())),
];

/// Asks a question of a new process, and compares its answer with that of one that has no checkpoints.
/// Gives whether the checkpoints were of use, which shows in that the process has had fewer of them to write.
fn compare(world: &World, ask: impl Fn(&Context) -> String, case: &str) -> bool {
    let (with, without) = (world.fork(), world.fork());
    remove_checkpoints(&without);
    assert_eq!(ask(&with.alone()), ask(&without.alone()), "{case}");
    let [files_with, files_without] = [with, without].map(|world| world.state().medium.nodes.len());
    files_with < files_without
}

#[test]
fn checkpoints_change_no_answer() {
    let (mut compared, mut spared) = (0, 0);
    for seed in 0..seeds().end / 50 {
        let (world, mut rng) = (with_members(seed), Rng::with_seed(seed));
        let joined_at = joined_at(&world, "a");
        let mut inventor = Inventor { rng: rng.fork(), tasks: FIRST_TASKS, is_tame: false, joined_at };
        add_tasks(&world.alone(), FIRST_TASKS, FIRST_TASKS - 6, "Work.");
        let (server, mut backup) = (world.alone(), world.fork());
        for round in 0..16 {
            world.state().pass_seconds(1);
            // Checkpoints are left by new processes and by old ones, from outlines and from whole plans.
            match rng.u8(..6) {
                0 => read_whole_plan(&server),
                1 => read_whole_plan(&world.alone()),
                2 => _ = QUESTIONS[rng.usize(..5)](&server, ""),
                _ => _ = QUESTIONS[rng.usize(..5)](&world.alone(), ""),
            }
            inventor.append(&server);
            if rng.u8(..4) == 0 {
                disturb(&world, &mut rng, &backup);
                backup = world.fork();
            }
            for (number, ask) in QUESTIONS.iter().enumerate() {
                let id = inventor.id();
                let case = format!("seed {seed}, round {round}, question {number} about {id}");
                compared += 1;
                spared += usize::from(compare(&world, |cx| ask(cx, &id), &case));
            }
        }
    }
    assert!(spared > compared / 3, "checkpoints were of use for only {spared} of {compared} answers");
}

#[test]
fn a_checkpoint_of_lines_that_are_gone_is_not_used() {
    for lines_since in [0, 1, 2] {
        let world = with_members(0);
        add_tasks(&world.alone(), 600, 590, "Work.");
        let restored = world.fork();
        read_whole_plan(&restored.alone());
        append(&world.alone(), 1, |_| (json!({ "task/t595/state": { "state": "stuck" } }), None));
        read_whole_plan(&world.alone());

        // The checkpoints are newer than the log and its index, as in a copy that was made while agents wrote.
        for path in checkpoints(&world) {
            let file = world.state().medium.find(ROOT, &path).unwrap();
            edit(&restored, &path, |bytes| bytes.clone_from(&world.state().medium.nodes[file].bytes));
        }
        let cx = restored.alone();
        // The two worlds would otherwise give their lines the same ids.
        cx.runtime.random();
        for _ in 0..lines_since {
            append(&cx, 1, |_| (json!({ "task/t596/state": { "state": "failed" } }), None));
        }
        for ask in QUESTIONS {
            compare(&restored, |cx| ask(cx, "t595"), &format!("{lines_since} lines since"));
        }
    }
}
