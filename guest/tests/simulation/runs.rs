//! What a room keeps about a run: its activity, its usage, its refusals and its end.

use agent_rooms_guest::rules::{erasing, pauses, turns};
use agent_rooms_guest::wit::board::{AgentState, BoardItemKind};
use agent_rooms_guest::wit::tasks::TaskState::{Cancelled, Done, Ready, Review};
use agent_rooms_guest::wit::turns::{Activity, RefusedTool, RunState, TurnRecord};

use crate::calls::{clear, page, texts};
use crate::runner::{Runner, plain, reviewed};
use crate::world::{Faults, World};

/// All that the room's two logs have ever held.
fn logs(world: &World) -> Vec<Vec<u8>> {
    let medium = &world.state().medium;
    let logs = ["messages.jsonl", "members.jsonl"].into_iter().flat_map(|name| medium.ever_named(name));
    logs.map(|log| medium.nodes[log].bytes.clone()).collect()
}

fn wait_for(runner: &Runner, detail: &str) {
    let activity = Activity { state: RunState::Waiting, task: Some("T".into()), detail: Some(detail.into()) };
    turns::set_activity(&runner.world.alone(), runner.run(), activity).unwrap();
}

fn refuse(runner: &Runner, command: &str, allow: &str) {
    let refusals = vec![RefusedTool { command: command.into(), allow: Some(allow.into()) }];
    let key = fastrand::u64(..).to_string();
    runner.record(TurnRecord { refusals, ..runner.attempt(&key, 1, None) });
}

fn needs_you(world: &World) -> Vec<String> {
    world.board().needs_you.into_iter().filter(|item| item.kind != BoardItemKind::Pause).map(|item| item.text).collect()
}

#[test]
fn usage_is_counted_once_for_the_agent_and_the_task_and_is_in_no_history() {
    let mut ann = Runner::ann(|_| {});
    let mut rev = Runner::start(&ann.world, "rev", |_| {});
    let cx = ann.world.alone();
    ann.world.add(reviewed("T"));
    ann.step();
    ann.set("T", Done, None);
    rev.step();
    pauses::pause_room(&cx, "r".into(), "pat".into(), None, None).unwrap();
    let history = page(&cx, None).unwrap();

    for key in ["a", "b", "a"] {
        ann.record(ann.attempt(key, 100, Some(250_000)));
    }
    ann.record(TurnRecord { task: None, ..ann.attempt("mail", 5, None) });
    rev.record(rev.attempt("a", 30, None));
    wait_for(&ann, "waits for its usage limit");
    assert_eq!(page(&cx, None).unwrap(), history);

    erasing::prune_room(&cx, "r".into(), "2999-01-01".into(), true).unwrap();
    pauses::resume_room(&cx, "r".into(), "pat".into()).unwrap();
    clear(&cx).unwrap();
    let rows = ann.world.board().agents;
    let used = Vec::from_iter(rows.iter().map(|row| (row.state, row.tokens, row.cost)));
    assert_eq!(used, [(AgentState::Waiting, 205, Some(0.5)), (AgentState::Working, 30, None)]);
    let task = ann.world.task("T");
    assert_eq!((task.tokens, task.cost), (230, Some(0.5)));
}

#[test]
fn the_usage_of_old_tasks_is_kept_without_making_a_members_record_grow() {
    let mut ann = Runner::ann(|_| {});
    let ids = Vec::from_iter((1..=20).map(|number| format!("T{number}")));
    for (tokens, id) in (1..).zip(&ids) {
        ann.world.add(plain(id));
        ann.step();
        ann.record(ann.attempt(&format!("{id}, cut short"), 100, None));
        ann.set(id, Done, None);
        ann.record(ann.attempt(id, tokens, None));
    }
    ann.restart();
    ann.record(TurnRecord { task: Some("T1".into()), ..ann.attempt("again", 1000, None) });
    let last_line = String::from_utf8(logs(&ann.world).pop().unwrap()).unwrap().lines().last().unwrap().to_owned();
    let named = Vec::from_iter(ids.iter().filter(|id| last_line.contains(&format!("{id:?}"))));
    assert_eq!(named, ["T1", "T20"]);

    clear(&ann.world.alone()).unwrap();
    let used = Vec::from_iter(ids.iter().map(|id| ann.world.task(id).tokens));
    assert_eq!(used, Vec::from_iter([1101].into_iter().chain(102..=120)));
}

fn agents_that_record_at_the_same_moment_lose_nothing() {
    for seed in 0..30 {
        let world = crate::calls::with_room(seed);
        let runners = ["a", "b", "c"].map(|name| Runner::start(&world, name, |_| {}));
        world.add(plain("T"));
        world.race(6, Faults::default(), |id, cx| {
            let runner = &runners[id % 3];
            let attempt = TurnRecord { task: Some("T".into()), ..runner.attempt(&id.to_string(), 10, None) };
            for _ in 0..2 {
                turns::record_turn(cx, runner.run(), attempt.clone()).unwrap();
            }
        });
        assert_eq!(world.task("T").tokens, 60, "seed {seed}");
    }
}

#[test]
fn resting_checking_and_repeating_an_activity_write_nothing() {
    let mut ann = Runner::ann(|_| {});
    ann.step();
    let before = logs(&ann.world);
    ann.world.wait(10);
    assert_eq!((ann.step(), ann.check()), ("rest".into(), Ok(None)));
    let idle = Activity { state: RunState::Idle, task: None, detail: None };
    turns::set_activity(&ann.world.alone(), ann.run(), idle).unwrap();
    assert_eq!(logs(&ann.world), before);
    assert_eq!(ann.world.board().agents[0].seconds, 10);
}

#[test]
fn each_limit_of_a_budget_ends_the_turn_and_the_run_and_counts_from_the_start() {
    for limit in ["max-tokens", "max-cost", "max-time"] {
        let mut ann = Runner::ann(|run| match limit {
            "max-tokens" => run.budget.max_tokens = Some(100),
            "max-cost" => run.budget.max_micro_dollars = Some(1000),
            _ => run.budget.max_time_ms = Some(10_000),
        });
        ann.world.add(plain("T"));
        for start in ["first", "second"] {
            assert_eq!(ann.step(), "task T");
            for half in 0..2 {
                assert_eq!(ann.check(), Ok(None));
                ann.record(ann.attempt(&format!("{start} {half}"), 50, Some(500)));
                ann.world.wait(5);
            }
            assert!(ann.check().unwrap().unwrap().contains(limit));
            assert!(ann.step().starts_with(&format!("has stopped: the budget is spent: {limit}")));
            ann.end(None);
            assert!(needs_you(&ann.world)[0].contains(limit));
            assert_eq!(ann.world.task("T").state, Ready);
            ann.restart();
        }
    }
}

#[test]
fn giving_up_frees_only_unfinished_work_and_needs_a_person_until_the_agent_is_back() {
    let mut ann = Runner::ann(|_| {});
    let cx = ann.world.alone();
    ann.world.add(reviewed("handed-in"));
    ann.world.add(plain("T"));
    ann.step();
    ann.set("handed-in", Done, None);
    assert_eq!(ann.step(), "task T");
    pauses::pause_room(&cx, "r".into(), "pat".into(), None, None).unwrap();
    ann.end(Some("its login has expired"));

    let freed = ann.world.task("T");
    assert_eq!((ann.world.task("handed-in").state, freed.state, freed.setbacks), (Review, Ready, 0));
    assert!(texts(page(&cx, None).unwrap().messages).contains(&"I have stopped: its login has expired".into()));
    assert_eq!(needs_you(&ann.world), ["I have stopped: its login has expired"]);
    assert_eq!(ann.world.board().agents, []);

    pauses::resume_room(&cx, "r".into(), "pat".into()).unwrap();
    ann.restart();
    assert_eq!((ann.step(), needs_you(&ann.world)), ("task T".into(), vec![]));
}

#[test]
fn a_refusal_needs_a_person_for_as_long_as_it_matters() {
    let endings: [fn(&mut Runner); 3] = [
        |ann| ann.restart(),
        |ann| ann.world.person_sets("T", Cancelled),
        |ann| {
            ann.set("T", Done, None);
            ann.end(None);
            assert_eq!(needs_you(&ann.world).len(), 1, "it may have finished without its tests");
            ann.world.wait(25 * 3600);
        },
    ];
    for ending in endings {
        let mut ann = Runner::ann(|_| {});
        ann.world.add(plain("T"));
        ann.step();
        refuse(&ann, "it's -x", "it's");
        refuse(&ann, "it's -q", "it's");
        assert_eq!(needs_you(&ann.world), [r"Its client refused: it's -q. To permit it: --allow 'it'\''s'"]);
        ending(&mut ann);
        assert_eq!(needs_you(&ann.world), [""; 0]);
    }
}

#[test]
fn the_words_of_a_run_are_found_and_erased() {
    let ann = Runner::ann(|_| {});
    let cx = ann.world.alone();
    let bob = Runner::start(&ann.world, "bob", |_| {});
    refuse(&ann, "login hunter2", "login");
    refuse(&ann, &format!("echo {} hunter2", "x".repeat(290)), "echo");
    wait_for(&ann, "waits for hunter2");
    bob.end(Some("hunter2 is not valid"));

    let found = erasing::redact_text(&cx, "r".into(), "hunter2".into(), true).unwrap();
    assert_eq!(found.places, ["message #1", "the run of ann"]);
    let board = serde_json::to_string(&ann.world.board()).unwrap();
    assert!(!board.contains("hun") && board.contains("--allow 'echo'"), "{board}");
}

on_both_disks!(agents_that_record_at_the_same_moment_lose_nothing);
