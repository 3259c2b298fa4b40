//! What `--sync` promises: a power loss takes nothing that was acknowledged.

use std::sync::Mutex;

use agent_rooms_guest::rules::{attachments, messages, rooms};
use agent_rooms_guest::wit::messages::Draft;

use crate::calls::{clear, draft, page, send, texts};
use crate::seeds;
use crate::world::{Faults, World};

const CLEARER: usize = 4;

fn with_room(seed: u64, sync: bool) -> World {
    let world = World::new(seed);
    world.state().settings.sync = sync;
    rooms::create_room(&world.alone(), "r".into(), None).unwrap();
    world
}

fn survives(seed: u64, sync: bool) -> Result<(), &'static str> {
    let (world, sent, cleared) = (with_room(seed, sync), Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let blackout = Some(world.state().rng.u64(50..1500));
    world.race(CLEARER, Faults { blackout, ..Faults::default() }, |id, cx| {
        for round in 0..3 {
            let (is_alive, text) = (|| !world.state().is_dead(id), format!("{id} {round} ends"));
            let seq = match id {
                CLEARER if seed.is_multiple_of(2) && round == 0 => {
                    let count = clear(cx).ok().filter(|_| is_alive());
                    return cleared.lock().unwrap().push(count);
                }
                1 => messages::send_message(cx, Draft { attachment: Some(text.clone()), ..draft(id, &text) })
                    .map(|receipt| receipt.seq),
                _ => send(cx, id, &["begins", &text]).map(|first| first + 1),
            };
            sent.lock().unwrap().extend(seq.ok().filter(|_| is_alive()).map(|seq| (seq, text)));
        }
    });
    world.lose_power();

    let cx = world.alone();
    send(&cx, 0, &["last"]).map_err(|_| "the room takes messages")?;
    let messages = page(&cx, None).unwrap().messages;
    let gone = messages.last().unwrap().seq - 1;
    let require = |holds: bool, promise| holds.then_some(()).ok_or(promise);
    require(
        cleared.into_inner().unwrap().first().map_or(gone == 0, |count| count.is_none_or(|count| count == gone)),
        "a clear stands",
    )?;
    for (seq, text) in sent.into_inner().unwrap().into_iter().filter(|(seq, _)| *seq > gone) {
        require(messages.iter().any(|message| (message.seq, &message.message) == (seq, &text)), "a message stands")?;
    }
    for message in messages.iter().filter(|message| message.attachment.is_some()) {
        let attachment = attachments::read_attachment(&cx, "r".into(), message.id.clone(), None, None);
        require(attachment.is_ok_and(|attachment| attachment.text == message.message), "an attachment stands")?;
    }
    let is_whole = |pair: &[String]| pair[1] != "begins" || pair[0].ends_with("ends");
    require(texts(messages).windows(2).all(is_whole), "a batch is whole")
}

fn a_power_loss_takes_nothing_acknowledged_with_sync_and_does_without() {
    for seed in 0..seeds().end * 3 {
        assert_eq!(survives(seed, true), Ok(()), "seed {seed}");
    }
    assert!(seeds().any(|seed| survives(seed, false).is_err()));
}

fn repeating_a_send_that_died_before_its_flush_flushes_it() {
    let keyed = || Draft { idempotency_key: Some("k".into()), ..draft("a", "once") };
    for (seed, step) in (0..8).flat_map(|seed| (1..130).map(move |step| (seed, step))) {
        let world = with_room(seed, true);
        world.race(1, Faults { crash: Some((1, step)), ..Faults::default() }, |_, cx| {
            drop(messages::send_message(cx, keyed()))
        });
        messages::send_message(&world.alone(), keyed()).unwrap();
        world.lose_power();
        assert_eq!(texts(page(&world.alone(), None).unwrap().messages), ["once"], "seed {seed}, step {step}");
    }
}

on_both_disks!(
    a_power_loss_takes_nothing_acknowledged_with_sync_and_does_without,
    repeating_a_send_that_died_before_its_flush_flushes_it
);
