//! `redact`, `prune`, `delete` and `kick`, killed at every step and raced by writers.

use std::sync::Mutex;

use agent_rooms_guest::model::error::{Kind, Result};
use agent_rooms_guest::rules::{Context, attachments, erasing, members, messages, rooms, tasks};
use agent_rooms_guest::wit::messages::Draft;
use agent_rooms_guest::wit::tasks::Taken;

use crate::calls::{draft, page, send, task, texts, with_room};
use crate::world::{Faults, World};
use crate::{random_faults, seeds};

/// #1 is old and secret, #2 adds a task, #3 takes it, and #4 is new.
fn prepared(seed: u64) -> World {
    let (world, attached) = (with_room(seed), |text: &str| Draft { attachment: Some(text.into()), ..draft("a", text) });
    messages::send_message(&world.alone(), attached("secret")).unwrap();
    tasks::add_tasks(&world.alone(), "a".into(), "r".into(), vec![task("T", vec![], vec!["src".into()])], false)
        .unwrap();
    tasks::take_task(&world.alone(), "a".into(), "r".into(), None).unwrap();
    world.state().pass_seconds(60);
    messages::send_message(&world.alone(), attached("new")).unwrap();
    world
}

fn redact(cx: &Context) -> Result<()> {
    erasing::redact_message(cx, "r".into(), "1".into())
}

fn prune(cx: &Context) -> Result<()> {
    erasing::prune_room(cx, "r".into(), "2023-11-14T22:13:50Z".into(), true).map(drop)
}

fn at_every_step(work: fn(&Context) -> Result<()>, check: impl Fn(&World, bool, u64)) {
    for step in 1.. {
        let world = prepared(0);
        world.race(1, Faults { crash: Some((1, step)), ..Faults::default() }, |_, cx| drop(work(cx)));
        let has_finished = !world.state().is_dead(1);
        check(&world, has_finished, step);
        if has_finished {
            return assert!(step > 10);
        }
    }
}

/// Gives whether the secret is gone, having checked that nothing else is.
fn is_erased(world: &World, case: &str) -> bool {
    let cx = world.alone();
    let is_gone = !texts(page(&cx, None).unwrap().messages).contains(&"secret".into());
    assert_eq!(attachments::read_attachment(&cx, "r".into(), "4".into(), None, None).unwrap().text, "new", "{case}");
    assert_eq!(tasks::list_tasks(&cx, "r".into(), None, None, None).unwrap().counts.working, 1, "{case}");
    assert_eq!(world.state().names("r/attachments").len(), 2 - usize::from(is_gone), "{case}");
    is_gone
}

fn a_killed_redaction_or_pruning_is_whole_or_absent() {
    for work in [redact, prune] {
        at_every_step(work, |world, has_finished, step| {
            let is_gone = is_erased(world, &format!("step {step}"));
            assert_eq!(send(&world.alone(), "a", &["next"]).unwrap(), 5, "step {step}");
            assert!(is_erased(world, &format!("step {step}")) == is_gone && (is_gone || !has_finished), "step {step}");
            work(&world.alone()).unwrap();
            assert!(is_erased(world, "again") && world.state().names("r/.pending").is_empty(), "step {step}");
        });
    }
}

fn erasing_loses_nothing_that_is_sent_meanwhile() {
    for seed in seeds() {
        let (world, faults, acknowledged) = (prepared(seed), random_faults(seed, 4), Mutex::new(Vec::new()));
        world.race(4, Faults { full: 0..0, ..faults }, |id, cx| match id {
            1 => drop(redact(cx)),
            2 => drop(prune(cx)),
            _ => (0..4).map(|n| format!("{id}-{n}")).for_each(|text| {
                let sent = send(cx, id, &[&text]);
                acknowledged.lock().unwrap().extend(sent.map(|seq| (seq, text)));
            }),
        });
        send(&world.alone(), "a", &["last"]).unwrap();
        assert!(is_erased(&world, &format!("seed {seed}")), "seed {seed}");
        let stored = page(&world.alone(), None).unwrap().messages;
        assert!(stored.windows(2).all(|pair| pair[0].seq == pair[1].seq + 1), "seed {seed}");
        for (seq, text) in acknowledged.into_inner().unwrap() {
            assert!(
                stored.iter().filter(|message| message.message == text).map(|message| message.seq).eq([seq]),
                "seed {seed}"
            );
        }
    }
}

fn a_killed_deletion_leaves_the_room_whole_or_gone() {
    let delete = |cx: &Context| erasing::delete_room(cx, "r".into(), true);
    at_every_step(delete, |world, has_finished, step| {
        let cx = world.alone();
        match page(&cx, None) {
            Ok(_) => assert!(!is_erased(world, "whole") && !has_finished, "step {step}"),
            Err(error) => {
                assert_eq!(error.kind, Kind::RoomNotFound, "step {step}");
                rooms::create_room(&cx, "r".into(), None).unwrap();
                assert_eq!(send(&cx, "a", &["first"]), Ok(1), "step {step}");
            }
        }
        delete(&cx).unwrap();
        assert!(world.state().names(".deleting").is_empty(), "step {step}");
    });
}

fn a_killed_kick_frees_all_or_nothing() {
    let kick = |cx: &Context| members::kick_member(cx, "r".into(), "person".into(), "a".into());
    at_every_step(kick, |world, has_finished, step| {
        let cx = world.alone();
        let is_taken =
            tasks::take_task(&cx, "b".into(), "r".into(), None).is_ok_and(|taken| matches!(taken, Taken::Task(_)));
        let is_out = rooms::list_rooms(&cx, Some("a".into()), None, None).unwrap().rooms.is_empty();
        assert!(is_taken == is_out && (is_out || !has_finished), "step {step}");
    });
}

on_both_disks!(
    a_killed_redaction_or_pruning_is_whole_or_absent,
    erasing_loses_nothing_that_is_sent_meanwhile,
    a_killed_deletion_leaves_the_room_whole_or_gone,
    a_killed_kick_frees_all_or_nothing
);
