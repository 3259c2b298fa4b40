//! What is particular to Windows: files that others have open, and the names of devices.

use std::sync::atomic::{AtomicBool, Ordering};

use agent_rooms_guest::model::error::Kind;
use agent_rooms_guest::rules::{attachments, erasing, messages, rooms, upkeep};
use agent_rooms_guest::wit::messages::Draft;

use crate::calls::{clear, draft, page, send, texts, with_room};
use crate::medium::ROOT;
use crate::seeds;
use crate::sharing::use_windows;
use crate::world::{Faults, World};

/// #1 is secret, in its text and in its attachment, and #2 is not.
fn with_secret(seed: u64) -> World {
    use_windows();
    let world = with_room(seed);
    messages::send_message(&world.alone(), Draft { attachment: Some("secret".into()), ..draft("a", "secret") })
        .unwrap();
    send(&world.alone(), "a", &["plain"]).unwrap();
    world
}

fn holds_secret(world: &World) -> bool {
    let medium = &world.state().medium;
    medium.files(ROOT).iter().any(|file| String::from_utf8_lossy(&medium.nodes[*file].bytes).contains("secret"))
}

#[test]
fn a_log_that_another_program_holds_is_named_and_the_room_recovers() {
    let world = with_secret(0);
    let cx = world.alone();
    let editor = world.hold_open("r/messages.jsonl");
    assert_eq!(send(&cx, "a", &["beside the editor"]), Ok(3));

    let redacted = erasing::redact_message(&cx, "r".into(), "1".into()).unwrap_err();
    let sent = send(&cx, "a", &["refused"]).unwrap_err();
    assert_eq!((redacted.kind, sent.kind), (Kind::OutcomeUnknown, Kind::Storage));
    for error in [redacted, sent] {
        assert!(error.message.contains("r/messages.jsonl: another program has it open"), "{error:?}");
    }

    drop(editor);
    assert_eq!(send(&cx, "a", &["after"]), Ok(4));
    assert_eq!(texts(page(&cx, None).unwrap().messages)[..3], ["after", "beside the editor", "plain"]);
    assert!(!holds_secret(&world));
}

#[test]
fn erasing_reports_a_file_that_it_cannot_remove_and_a_check_removes_it_later() {
    for clears in [false, true] {
        let world = with_secret(0);
        let cx = world.alone();
        let path = format!("r/attachments/{}", world.state().names("r/attachments")[0]);
        let viewer = world.hold_open(&path);
        let erased = if clears { clear(&cx).map(drop) } else { erasing::redact_message(&cx, "r".into(), "1".into()) };
        assert!(erased.unwrap_err().message.contains(&path));
        assert!(upkeep::check_room(&cx, "r".into()).unwrap_err().message.contains(&path));
        assert_eq!(send(&cx, "a", &["the room works"]), Ok(3));

        drop(viewer);
        upkeep::check_room(&cx, "r".into()).unwrap();
        assert!(!holds_secret(&world));
    }
}

#[test]
fn an_erased_text_is_gone_though_others_were_reading_it() {
    for seed in seeds() {
        let world = with_secret(seed);
        world.race(3, Faults::default(), |id, cx| match id {
            1 => {
                erasing::redact_message(cx, "r".into(), "1".into()).unwrap();
                assert!(!holds_secret(&world), "seed {seed}");
            }
            2 => (0..12).for_each(|_| drop(attachments::read_attachment(cx, "r".into(), "1".into(), None, None))),
            _ => (3..7).for_each(|seq| assert_eq!(send(cx, id, &["more"]), Ok(seq), "seed {seed}")),
        });
    }
}

#[test]
fn a_room_that_is_never_idle_can_be_deleted() {
    for seed in 0..seeds().end / 30 {
        let (world, has_ended) = (with_secret(seed), AtomicBool::new(false));
        // On the slow disk, a call takes longer than the others hold back for at first.
        let slowness = if seed.is_multiple_of(2) { 0 } else { 24 };
        world.race(6, Faults { slowness, ..Faults::default() }, |id, cx| {
            if id == 1 {
                // An instance gives way only once it has been in use for a while.
                while !(2..=6).all(|other| world.state().has_reached(other, 1000)) {
                    cx.runtime.pause();
                }
                let deleted = erasing::delete_room(cx, "r".into(), true);
                has_ended.store(true, Ordering::Relaxed);
                return assert_eq!(deleted, Ok(()), "seed {seed}");
            }
            while !has_ended.load(Ordering::Relaxed) {
                let outcome = if id == 2 { send(cx, id, &["more"]).map(drop) } else { page(cx, None).map(drop) };
                assert!(outcome.err().is_none_or(|error| error.kind == Kind::RoomNotFound), "seed {seed}");
            }
        });
        assert!(!holds_secret(&world) && world.state().names(".deleting").is_empty(), "seed {seed}");
    }
}

#[test]
fn a_room_that_another_program_is_in_stays_whole() {
    let world = with_secret(0);
    let cx = world.alone();
    let editor = world.hold_open("r/room.json");
    let refusal = erasing::delete_room(&cx, "r".into(), true).unwrap_err();
    assert!(refusal.message.contains("another program has"), "{refusal:?}");
    assert_eq!(texts(page(&cx, None).unwrap().messages), ["plain", "secret"]);

    drop(editor);
    erasing::delete_room(&cx, "r".into(), true).unwrap();
    assert!(!holds_secret(&world));
}

#[test]
fn the_names_of_devices_are_refused_only_on_windows() {
    let posix = World::new(0).alone();
    use_windows();
    let windows = World::new(0).alone();
    for name in ["aux", "CON", "Nul", "prn", "com1", "LPT9"] {
        rooms::create_room(&posix, name.into(), None).unwrap();
        let refusal = rooms::create_room(&windows, name.into(), None).unwrap_err();
        assert!(refusal.kind == Kind::Validation && refusal.message.contains("device"), "{refusal:?}");
    }
    for name in ["auxiliary", "com", "com10", "nul-1"] {
        rooms::create_room(&windows, name.into(), None).unwrap();
    }
}
