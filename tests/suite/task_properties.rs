//! What holds for tasks whatever agents and people do, with kills and clears in between.
//!
//! `TASK_SEEDS` sets how many seeds each test tries.

use std::collections::{BTreeMap, BTreeSet};

use agent_rooms_tests::*;
use fastrand::Rng;

use crate::tasks::{by, planned};

const IDS: [&str; 3] = ["A", "B", "C"];
const WORKERS: [&str; 2] = ["ann", "bob"];
const PATHS: [&str; 4] = ["a", "b", "c", "d"];

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("TASK_SEEDS").map_or(4, |seeds| seeds.parse().unwrap())
}

struct Play {
    seed: u64,
    rng: Rng,
    data: Data,
    server: Client,
    /// Makes each text differ from all others.
    step: usize,
    /// By task: every diff that was sent, and those that the reviewer has read.
    diffs: BTreeMap<&'static str, Vec<String>>,
    read_by_reviewer: BTreeSet<String>,
    taken_by_reviewer: BTreeSet<String>,
}

impl Play {
    fn new(seed: u64) -> Self {
        let (data, server) = planned(json!([
            { "id": "A", "text": "a", "paths": ["a"], "reviewer": "rev" },
            { "id": "B", "text": "b", "paths": ["a", "b"], "reviewer": "rev" },
            { "id": "C", "text": "c", "paths": ["c"] },
        ]));
        Self {
            seed,
            rng: Rng::with_seed(seed),
            data,
            server,
            step: 0,
            diffs: BTreeMap::new(),
            read_by_reviewer: BTreeSet::new(),
            taken_by_reviewer: BTreeSet::new(),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn place(&self) -> String {
        format!("seed {}, step {}", self.seed, self.step)
    }

    fn task(&mut self, id: &str) -> Value {
        self.server.call("list_tasks", json!({ "roomName": "r", "id": id }))["tasks"][0].take()
    }

    fn states(&mut self) -> Value {
        pluck(&self.server.call("list_tasks", json!({ "roomName": "r" }))["tasks"], "state")
    }

    fn attachment(&mut self, seq: &Value) -> Option<String> {
        let page = self.server.try_call("read_attachment", json!({ "roomName": "r", "message": seq })).ok()?;
        Some(page["text"].as_str()?.into())
    }

    /// One move of an agent. Gives the task that it asked to change.
    fn agent_moves(&mut self) -> Option<&'static str> {
        self.step += 1;
        let worker = self.pick(&WORKERS);
        let id = self.pick(&IDS);
        match self.rng.u8(..20) {
            0..4 => drop(self.server.try_call("take_task", by(worker, json!({ "id": id, "timeout": 0 })))),
            4..10 => {
                let change = self.change_by_worker(id);
                self.update(worker, change);
                return Some(id);
            }
            10..12 => self.reviewer_reads(),
            12..15 => {
                self.reviewer_judges(id);
                return Some(id);
            }
            15..18 => {
                let change = self.change_by_author(id);
                self.update("lead", change);
                return Some(id);
            }
            18 => {
                let keys = [self.pick(&PATHS)];
                self.server.call("release", by(worker, json!({})));
                self.server.call("claim", by(worker, json!({ "keys": keys })));
            }
            _ => drop(self.server.try_call("leave_room", by(worker, json!({})))),
        }
        None
    }

    fn change_by_worker(&mut self, id: &'static str) -> Value {
        let state = self.pick(&[Some("done"), Some("done"), Some("done"), Some("ready"), Some("failed"), None]);
        let mut change = json!({ "id": id, "state": state, "note": format!("note {}", self.step) });
        if self.rng.u8(..4) > 0 {
            let diff = format!("+ line {}\n", self.step);
            self.diffs.entry(id).or_default().push(diff.clone());
            change["attachment"] = diff.into();
        }
        if self.rng.u8(..8) == 0 {
            let mut paths = self.task(id)["paths"].take();
            paths.as_array_mut().unwrap().push(self.pick(&PATHS).into());
            change["paths"] = paths;
        }
        change
    }

    fn change_by_author(&mut self, id: &str) -> Value {
        match self.rng.u8(..8) {
            0..3 => json!({ "id": id, "state": "ready" }),
            3 => json!({ "id": id, "state": "cancelled" }),
            4 => json!({ "id": id, "for": self.pick(&["ann", "bob", "all"]) }),
            5 => json!({ "id": id, "needs": self.pick(&[&[][..], &["C"]]) }),
            6 => json!({ "id": id, "paths": [self.pick(&PATHS)] }),
            _ => json!({ "id": id, "text": format!("text {}", self.step) }),
        }
    }

    /// A reply that says success has stored all that was sent.
    fn update(&mut self, agent: &str, change: Value) -> bool {
        if self.server.try_call("update_task", by(agent, change.clone())).is_err() {
            return false;
        }
        let task = self.task(change["id"].as_str().unwrap());
        let place = format!("{}: {agent} sent {change}, and the task is {task}", self.place());
        let last_note = task["notes"].as_array().and_then(|notes| notes.last()).cloned().unwrap_or_default();
        assert!(change["note"].is_null() || last_note["note"] == change["note"], "{place}");
        assert!(change["text"].is_null() || task["text"] == change["text"], "{place}");
        if let Some(sent) = change["attachment"].as_str() {
            assert_eq!(self.attachment(&last_note["attachmentSeq"]).as_deref(), Some(sent), "{place}");
        }
        for path in change["paths"].as_array().into_iter().flatten() {
            assert!(task["paths"].as_array().unwrap().contains(path), "{place}");
        }
        true
    }

    fn reviewer_reads(&mut self) {
        let taken = self.server.call("take_task", by("rev", json!({ "id": null, "timeout": 0 })));
        if taken["task"]["state"] == "working" {
            self.update("rev", json!({ "id": taken["task"]["id"], "state": "ready" }));
        }
        if taken["task"]["state"] != "review" {
            return;
        }
        self.taken_by_reviewer.insert(taken["task"]["id"].as_str().unwrap().into());
        let mut notes = taken["notes"].as_array().into_iter().flatten();
        let last_attached = notes.rfind(|note| note["attachmentSeq"].is_u64()).map(|note| &note["attachmentSeq"]);
        if let Some(seq) = taken.get("attachmentSeq").or(last_attached) {
            let diff = self.attachment(seq);
            self.read_by_reviewer.extend(diff);
        }
    }

    /// An approval names only bytes that its reviewer was given, however long ago it took the task.
    fn reviewer_judges(&mut self, id: &str) {
        let state = self.pick(&["done", "working"]);
        if !self.taken_by_reviewer.contains(id) || !self.update("rev", json!({ "id": id, "state": state })) {
            return;
        }
        for diff in self.diffs.get(id).into_iter().flatten().rev().take(4) {
            let is_approved = run(&mut self.data.command(&["approved", "r", "--by", "rev"]), diff).status.success();
            assert!(!is_approved || self.read_by_reviewer.contains(diff), "{}: {diff:?} was not read", self.place());
        }
    }

    /// A person can move any task on, from any state.
    fn person_moves(&mut self) -> &'static str {
        let id = self.pick(&IDS);
        let (command, states) = self.pick(&[
            ("reopen", ["ready", "blocked"]),
            ("reopen", ["ready", "blocked"]),
            ("done", ["done"; 2]),
            ("cancel", ["cancelled"; 2]),
        ]);
        self.data.cli(&["task", command, "r", id]);
        let state = self.task(id)["state"].take();
        assert!(states.contains(&state.as_str().unwrap()), "{}: {command} left it {state}", self.place());
        id
    }

    fn server_is_killed_in_a_call(&mut self) -> &'static str {
        self.step += 1;
        let worker = self.pick(&WORKERS);
        let id = self.pick(&IDS);
        let mut change = self.change_by_worker(id);
        change["next"] = true.into();
        let mut doomed = self.data.server();
        doomed.begin("update_task", by(worker, change));
        std::thread::sleep(std::time::Duration::from_micros(self.rng.u64(..3000)));
        drop(doomed);
        id
    }

    fn assert_that_no_path_has_two_holders(&mut self) {
        let users = self.server.call("list_room_users", json!({ "roomName": "r" }))["users"].take();
        let mut holders = BTreeMap::new();
        for user in users.as_array().unwrap() {
            for claim in user["claims"].as_array().into_iter().flatten() {
                let first_holder = *holders.entry(claim["key"].to_string()).or_insert(&user["name"]);
                assert_eq!(first_holder, &user["name"], "{}: {claim}", self.place());
            }
        }
    }
}

#[test]
fn no_reply_approval_path_or_ended_task_is_ever_wrong() {
    for seed in seeds() {
        let mut play = Play::new(seed);
        for _ in 0..250 {
            let before = play.states();
            let asked = match play.rng.u8(..50) {
                0..3 => Some(play.person_moves()),
                3 => Some(play.server_is_killed_in_a_call()),
                4 => {
                    play.server.call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
                    None
                }
                _ => play.agent_moves(),
            };
            let after = play.states();
            for (at, id) in IDS.into_iter().enumerate() {
                let had_ended = ["done", "failed", "cancelled"].contains(&before[at].as_str().unwrap());
                assert!(!had_ended || asked == Some(id) || before[at] == after[at], "{}: {id} changed", play.place());
            }
            play.assert_that_no_path_has_two_holders();
        }
    }
}

#[test]
fn agents_alone_cannot_keep_a_task_changing_state() {
    // A task can fall back five times, and five more once its author has reopened it. Between two falls it changes
    // state at most four times. Each fall of C can also block and free the tasks that need it.
    const MOST_CHANGES: usize = 11 * 4 + 11 * 2;
    for seed in seeds().take(2) {
        let mut play = Play::new(seed);
        let mut changes = [0; IDS.len()];
        let mut before = play.states();
        for _ in 0..1500 {
            play.agent_moves();
            let after = play.states();
            for (at, count) in changes.iter_mut().enumerate() {
                *count += usize::from(before[at] != after[at]);
            }
            before = after;
        }
        assert!(changes.iter().all(|count| (5..=MOST_CHANGES).contains(count)), "seed {seed}: {changes:?}");
    }
}
