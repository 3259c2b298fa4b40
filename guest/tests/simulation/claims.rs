//! Claims and presence, on a clock that can be wound forward.

use std::sync::Mutex;

use agent_rooms_guest::rules::{Context, claims, members, presence, tasks};
use agent_rooms_guest::wit::members::UserStatus;

use crate::world::World;
use crate::{random_faults, seeds};

fn with_room(seed: u64) -> (World, Context) {
    let world = crate::calls::with_room(seed);
    let cx = world.alone();
    (world, cx)
}

fn claim(cx: &Context, agent: &str, key: &str) -> bool {
    claims::claim(cx, agent.into(), "r".into(), vec![key.into()], None, None).unwrap().granted
}

/// Whether an agent is online, and how many claims it holds.
fn standing(cx: &Context, agent: &str) -> (bool, usize) {
    let user = members::list_room_users(cx, "r".into(), None, None)
        .unwrap()
        .users
        .into_iter()
        .find(|user| user.name == agent)
        .unwrap();
    (user.status == UserStatus::Online, user.claims.len())
}

fn a_key_has_one_holder_under_faults_and_while_the_roster_is_rewritten() {
    let mut rewritten = 0;
    for seed in seeds() {
        let ((world, cx), winners) = (with_room(seed), Mutex::new(Vec::new()));
        // Long notes make the roster outgrow its limit during the race.
        let (note, ballast) = (Some("語".repeat(200)), |id| (0..8).map(move |n| format!("own-{id}-{n}")));
        world.race(3, random_faults(seed, 3), |id, cx| {
            for key in (0..8).map(|n| format!("T{n}")) {
                let keys = ballast(id).chain([key.clone()]).collect();
                let outcome = claims::claim(cx, id.to_string(), "r".into(), keys, None, note.clone());
                if outcome.is_ok_and(|outcome| outcome.granted) && !world.state().is_dead(id) {
                    winners.lock().unwrap().push((key, id.to_string()));
                }
                let _ = claims::claim(cx, id.to_string(), "r".into(), ballast(id).collect(), None, note.clone());
            }
        });
        assert!(claim(&cx, "late", "free"));
        let users = members::list_room_users(&cx, "r".into(), None, None).unwrap().users;
        let held: Vec<_> =
            users.into_iter().flat_map(|user| user.claims).map(|claim| (claim.key, claim.held_by)).collect();
        assert!(held.iter().all(|(key, _)| held.iter().filter(|(other, _)| other == key).count() == 1), "seed {seed}");
        assert!(winners.into_inner().unwrap().iter().all(|won| held.contains(won)), "seed {seed}");
        rewritten += u64::from(world.state().names("r/.state").contains(&"members.generation".into()));
    }
    assert!(rewritten > seeds().end / 2);
}

#[test]
fn twelve_silent_minutes_keep_presence_and_claims_and_a_death_ends_both() {
    let (world, cx) = with_room(0);
    let its_server = world.alone();
    let (beat, pass) =
        (|| presence::keep_alive(&its_server, "a".into()).unwrap(), |seconds| world.state().pass_seconds(seconds));
    beat();
    assert!(claim(&cx, "a", "T1"));
    for _ in 0..12 * 12 {
        pass(5);
        beat();
    }
    assert_eq!(standing(&cx, "a"), (true, 1));
    pass(29);
    assert_eq!(standing(&cx, "a"), (false, 1));
    pass(30);
    beat();
    assert_eq!(standing(&cx, "a"), (true, 1), "it came back in time");
    pass(59);
    assert!(!claim(&cx, "b", "T1"));
    pass(4);
    assert!(claim(&cx, "b", "T1"));
    beat();
    assert_eq!([standing(&cx, "a"), standing(&cx, "b")], [(true, 0), (true, 1)]);
}

#[test]
fn without_a_server_presence_lasts_five_minutes_and_claims_their_ttl() {
    let (world, cx) = with_room(0);
    assert!(claim(&cx, "a", "T1"));
    let standing_after = |seconds| {
        world.state().pass_seconds(seconds);
        standing(&cx, "a")
    };
    assert_eq!([299, 2, 1498, 2].map(standing_after), [(true, 1), (false, 1), (false, 1), (false, 0)]);
}

#[test]
fn a_gap_that_the_judge_slept_through_too_does_not_count() {
    let ((world, holder), pass) = (with_room(0), |world: &World, seconds| world.state().pass_seconds(seconds));
    let judge = world.alone();
    let beat = |cx, agent: &str| presence::keep_alive(cx, agent.into()).unwrap();
    beat(&holder, "a");
    beat(&judge, "b");
    assert!(claim(&holder, "a", "T1"));
    pass(&world, 70);
    assert!(!claim(&judge, "b", "T1"));
    let granted = [(); 13].map(|()| {
        beat(&judge, "b");
        pass(&world, 5);
        claim(&judge, "b", "T1")
    });
    assert_eq!(granted.iter().position(|granted| *granted), Some(11), "a holder that never wakes loses it");
}

#[test]
fn keys_are_free_at_the_time_that_a_waiter_is_told() {
    let holds_a_claim: fn(&Context) = |cx| assert!(claim(cx, "a", "src"));
    let holds_a_task: fn(&Context) = |cx| {
        let task = crate::calls::task("T", Vec::new(), vec!["src".into()]);
        tasks::add_tasks(cx, "lead".into(), "r".into(), vec![task], false).unwrap();
        tasks::take_task(cx, "a".into(), "r".into(), None).unwrap();
    };
    // A claim expires after half an hour, a task without a server lapses then, and a server is dead after a minute.
    for (hold, has_server, seconds) in
        [(holds_a_claim, false, 1800), (holds_a_task, false, 1800), (holds_a_claim, true, 62), (holds_a_task, true, 62)]
    {
        let (world, cx) = with_room(0);
        if has_server {
            presence::keep_alive(&world.alone(), "a".into()).unwrap();
        }
        hold(&cx);
        let lapse_ms = |key: &str| claims::claims_lapse_in_ms(&cx, "b".into(), "r".into(), vec![key.into()]).unwrap();
        assert_eq!(lapse_ms("docs"), 0);
        world.state().pass_seconds(10);
        assert!(lapse_ms("src/a.rs").abs_diff((seconds - 10) * 1000) < 1000);
        world.state().pass_seconds(seconds - 11);
        assert!(lapse_ms("src/a.rs") > 0 && !claim(&cx, "b", "src/a.rs"));
        world.state().pass_seconds(2);
        assert!(lapse_ms("src/a.rs") == 0 && claim(&cx, "b", "src/a.rs"));
    }
}

on_both_disks!(a_key_has_one_holder_under_faults_and_while_the_roster_is_rewritten);
