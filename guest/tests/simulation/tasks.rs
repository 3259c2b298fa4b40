//! Workers share out a graph of tasks, under kills and pauses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use agent_rooms_guest::model::error::Kind;
use agent_rooms_guest::rules::{Context, claims, delivery, members, presence, tasks};
use agent_rooms_guest::wit::tasks::TaskState;
use agent_rooms_guest::wit::tasks::{NewTask, TaskUpdate};
use fastrand::Rng;

use crate::calls::{every_log, taken_id, task, unread, update, with_room};
use crate::seeds;
use crate::world::{Faults, World};

const WORKERS: usize = 8;

fn add(world: &World, graph: &[NewTask]) {
    let cx = world.alone();
    graph
        .chunks(200)
        .for_each(|some| _ = tasks::add_tasks(&cx, "lead".into(), "r".into(), some.into(), false).unwrap());
}

fn take(cx: &Context, agent: &str) -> Option<String> {
    taken_id(tasks::take_task(cx, agent.into(), "r".into(), None).ok()?)
}

fn finish_graph(seed: u64, size: usize) {
    let (world, mut rng) = (with_room(seed), Rng::with_seed(seed));
    let mut node = |n: usize| {
        let needs =
            BTreeSet::from_iter((0..rng.usize(..3).min(n)).map(|_| rng.usize(n.saturating_sub(30)..n).to_string()));
        task(n, needs.into_iter().collect(), (0..rng.u8(..3)).map(|_| format!("src/{}", rng.u8(..12))).collect())
    };
    let graph = Vec::from_iter((0..size).map(&mut node));
    add(&world, &graph);
    let acknowledged = Mutex::new(Vec::new());
    // In each round one worker dies at some step, and the next round's have other names.
    for round in 0.. {
        assert!(round < size, "seed {seed}: the work does not end");
        let crash = Some((rng.usize(1..=WORKERS), rng.u64(1..1500)));
        world.race(WORKERS, Faults { crash, ..Faults::default() }, |id, cx| {
            let name = format!("w{round}-{id}");
            let _ = presence::keep_alive(cx, name.clone());
            let mut next = take(cx, &name);
            for left in (0..12).rev() {
                let Some(id) = next.take().or_else(|| take(cx, &name)) else { continue };
                let done = TaskUpdate { next: Some(left > 0), ..update(&name, &id, TaskState::Done) };
                if let Ok(updated) = tasks::update_task(cx, done) {
                    acknowledged.lock().unwrap().push((id, name.clone()));
                    next = updated.next.and_then(taken_id);
                }
            }
        });
        world.state().pass_seconds(70);
        if tasks::list_tasks(&world.alone(), "r".into(), None, None, None).unwrap().counts.done == size as u32 {
            break;
        }
    }

    let (mut held, mut done) = (BTreeMap::<usize, String>::new(), BTreeMap::<usize, String>::new());
    let log = every_log(&world).concat();
    for (key, status) in log.iter().flat_map(|line| line["sets"].as_object()).flatten() {
        let Some(id) = key.strip_suffix("/state") else { continue };
        let (id, holder) =
            (id["task/".len()..].parse::<usize>().unwrap(), status["holder"].as_str().unwrap_or_default());
        let paths = |id: usize| graph[id].paths.iter().flatten();
        match status["state"].as_str().unwrap() {
            "working" => {
                assert!(
                    graph[id].needs.iter().flatten().all(|need| done.contains_key(&need.parse().unwrap())),
                    "seed {seed}: {id} began early"
                );
                assert!(
                    held.keys().all(|other| paths(*other).all(|a| paths(id).all(|b| a != b))),
                    "seed {seed}: {id} shares a path"
                );
                assert!(
                    held.insert(id, holder.into()).is_none() && !done.contains_key(&id),
                    "seed {seed}: {id} has two holders"
                );
            }
            "done" => assert_eq!((held.remove(&id).as_deref(), done.insert(id, holder.into())), (Some(holder), None)),
            _ => assert!(held.remove(&id).is_some(), "seed {seed}: {id} was freed twice"),
        }
    }
    assert_eq!(done.len(), size);
    assert!(
        acknowledged.into_inner().unwrap().iter().all(|(id, name)| done[&id.parse().unwrap()] == *name),
        "seed {seed}"
    );
}

fn eight_workers_finish_a_thousand_tasks() {
    finish_graph(0, 1000);
    (1..=seeds().end / 50).for_each(|seed| finish_graph(seed, 40));
}

fn a_claim_and_a_task_never_both_get_a_path() {
    for seed in seeds() {
        let (world, winners) = (with_room(seed), Mutex::new(0));
        add(&world, &[task("T", vec![], vec!["src/a.rs".into()])]);
        ["1", "2"].into_iter().for_each(|name| _ = members::enter_room(&world.alone(), name.into(), "r".into(), None));
        world.race(2, Faults::default(), |id, cx| {
            let has_won = match id {
                1 => take(cx, "1").is_some(),
                _ => claims::claim(cx, "2".into(), "r".into(), vec!["src/*.rs".into()], None, None).unwrap().granted,
            };
            *winners.lock().unwrap() += usize::from(has_won);
        });
        let holders = members::list_room_users(&world.alone(), "r".into(), None, None).unwrap().users;
        let (winners, holders) =
            (winners.into_inner().unwrap(), holders.iter().filter(|user| !user.claims.is_empty()).count());
        assert!(winners <= 1 && holders == winners, "seed {seed}: {winners} won and {holders} hold it");
    }
}

#[test]
fn a_holder_keeps_a_task_while_its_server_lives_or_its_hooks_run() {
    let world = with_room(0);
    add(&world, &[task("served", vec![], vec![]), task("bare", vec![], vec![])]);
    let (served, bare) = (world.alone(), world.alone());
    presence::keep_alive(&served, "served".into()).unwrap();
    assert_eq!([take(&served, "served"), take(&bare, "bare")].map(Option::unwrap), ["served", "bare"]);
    let after = |seconds| {
        world.state().pass_seconds(seconds);
        take(&world.alone(), "other")
    };
    for beat in 0..800 {
        world.state().pass_seconds(5);
        presence::keep_alive(&served, "served".into()).unwrap();
        (beat % 300 == 0).then(|| delivery::peek_unread(&bare, unread("bare"), false).unwrap());
    }
    assert_eq!([after(55), after(15)], [None, Some("served".into())]);
    let late = tasks::update_task(&served, update("served", "served", TaskState::Done));
    assert_eq!(late.unwrap_err().kind, Kind::Other("FORBIDDEN"));
    tasks::update_task(&bare, update("other", "served", TaskState::Done)).unwrap();
    assert_eq!([after(600), after(200)], [None, Some("bare".into())]);
}

on_both_disks!(eight_workers_finish_a_thousand_tasks, a_claim_and_a_task_never_both_get_a_path);
