//! A claim and a take that race for one path, while either is paused or killed at any step.

use std::sync::Mutex;

use agent_rooms_guest::rules::{Context, claims, members, tasks};

use crate::calls::{taken_id, task, with_room};
use crate::world::{Faults, World};

const TAKER: &str = "taker";
const CLAIMER: &str = "claimer";

/// Whether the agent is told that it has the path.
fn ask(cx: &Context, agent: &str) -> bool {
    if agent == TAKER {
        tasks::take_task(cx, agent.into(), "r".into(), None).is_ok_and(|taken| taken_id(taken).is_some())
    } else {
        let outcome = claims::claim(cx, agent.into(), "r".into(), vec!["src/*.rs".into()], None, None);
        outcome.is_ok_and(|outcome| outcome.granted)
    }
}

fn listed_holders(world: &World) -> Vec<String> {
    let users = members::list_room_users(&world.alone(), "r".into(), None, None).unwrap().users;
    users.into_iter().filter(|user| !user.claims.is_empty()).map(|user| user.name).collect()
}

/// Runs the calls of two agents as processes 1 and 2, and checks the outcome. Then both repeat their calls.
fn race(start: &World, agents: [&str; 2], faults: Faults) -> World {
    let world = start.fork();
    let told = Mutex::new(Vec::new());
    world.race(2, faults.clone(), |id, cx| {
        if ask(cx, agents[id - 1]) && !world.state().is_dead(id) {
            told.lock().unwrap().push(agents[id - 1]);
        }
    });
    let told = told.into_inner().unwrap();
    let listed = listed_holders(&world);
    let context = format!("{agents:?} under {faults:?}: told {told:?}, listed {listed:?}");
    assert!(listed.len() <= 1 && told.iter().all(|agent| listed == [*agent]), "{context}");
    assert!(faults.crash.is_some() || told.len() == 1, "{context}");

    for order in [[TAKER, CLAIMER], [CLAIMER, TAKER]] {
        let later = world.fork();
        let winners = Vec::from_iter(order.into_iter().filter(|agent| ask(&later.alone(), agent)));
        assert!(winners.len() == 1 && (told.is_empty() || told == winners), "{context}, then {winners:?}");
        assert_eq!(listed_holders(&later), winners, "{context}");
    }
    world
}

fn a_path_has_one_holder_wherever_a_claim_or_a_take_is_cut_off() {
    let start = with_room(0);
    let cx = start.alone();
    tasks::add_tasks(&cx, TAKER.into(), "r".into(), vec![task("T", vec![], vec!["src/a.rs".into()])], false).unwrap();
    members::enter_room(&cx, CLAIMER.into(), "r".into(), None).unwrap();

    for agents in [[TAKER, CLAIMER], [CLAIMER, TAKER]] {
        // Process 1 is paused at one step while process 2 runs. Then it is killed at each later step in turn.
        for pause in 1.. {
            let paused = Faults { stalls: vec![(1, pause)], ..Faults::default() };
            let steps = race(&start, agents, paused.clone()).state().operations.clone();
            if steps[&1] < pause {
                assert!(pause > 10);
                break;
            }
            for death in pause..=steps[&1] {
                race(&start, agents, Faults { crash: Some((1, death)), ..paused.clone() });
            }
            for step in 1..=steps[&2] {
                race(&start, agents, Faults { crash: Some((2, step)), ..paused.clone() });
                race(&start, agents, Faults { stalls: vec![(1, pause), (2, step)], ..Faults::default() });
            }
        }
    }
}

on_both_disks!(a_path_has_one_holder_wherever_a_claim_or_a_take_is_cut_off);
