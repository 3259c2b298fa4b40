//! Arbitrary edits to a room's files, shared by a seeded test and the fuzzer.

use agent_rooms_guest::rules::{
    Context, attachments, board, claims, copying, delivery, digests, erasing, guard, members, messages, pauses, pins,
    rooms, tasks, transfer, upkeep, verdicts,
};
use agent_rooms_guest::wit::messages::Draft;
use agent_rooms_guest::wit::tasks::TaskState;
use agent_rooms_guest::wit::tasks::{NewTask, TaskUpdate};

use crate::calls;
use crate::world::World;

/// Which file, where, how many bytes to take out, and what to put in.
pub type Edit = (u8, u16, u8, Vec<u8>);

fn send(cx: &Context, agent: &str, text: &str, reply_to: Option<&str>) -> u64 {
    let draft = Draft {
        metadata: Some(r#"{"n":1}"#.into()),
        reply_to: reply_to.map(Into::into),
        expects_reply: Some(true),
        idempotency_key: reply_to.map(Into::into),
        attachment: Some("attached\n".into()),
        ..calls::draft(agent, text)
    };
    messages::send_message(cx, draft).unwrap().seq
}

/// Returns the texts delivered.
fn drain(cx: &Context, agent: &str) -> Vec<String> {
    let query = calls::unread(agent);
    delivery::begin_wait(cx, query.clone(), None).unwrap();
    let mut texts = Vec::new();
    loop {
        let unread = delivery::peek_unread(cx, query.clone(), true).unwrap();
        delivery::mark_read(cx, unread.token).unwrap();
        texts.extend(unread.messages.into_iter().map(|message| message.message));
        if !unread.has_more {
            delivery::end_wait(cx, query).unwrap();
            return texts;
        }
    }
}

/// False if the room now claims a later format.
fn damage(world: &World, edits: &[Edit]) -> bool {
    for (file, at, removed, inserted) in edits {
        world.state().edit(*file, |bytes| {
            let at = usize::from(*at) % (bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + usize::from(*removed)), inserted.iter().copied());
        });
    }
    !rooms::get_status(&world.alone(), Some("r".into())).is_err_and(|error| error.message.contains("upgrade"))
}

/// Whatever was done to its files, the room answers, stores a message and delivers it.
pub fn assert_survives(edits: &[Edit]) {
    let (world, room) = (calls::with_room(0), || "r".to_owned());
    let old = world.alone();
    send(&old, "a", "cleared", None);
    rooms::clear_room_messages(&old, room(), true, None, true).unwrap();
    send(&old, "a", "@b one", None);
    drain(&old, "b");
    send(&old, "b", "@all @c @d two", Some("2"));
    calls::send(&old, "a", &["batch"; 2]).unwrap();
    claims::claim(&old, "b".into(), room(), vec!["src/".into()], None, None).unwrap();

    if !damage(&world, edits) {
        return;
    }

    for cx in [old, world.alone()] {
        drain(&cx, "b");
        let seq = send(&cx, "e", "@b fresh", None);
        assert_eq!(drain(&cx, "b"), ["@b fresh"]);
        assert_eq!(calls::page(&cx, Some("b")).unwrap().messages[0].seq, seq);
        assert_eq!(calls::search(&cx, "FRESH").unwrap().unwrap()[0].seq, seq);
        assert_eq!(attachments::read_attachment(&cx, room(), seq.to_string(), None, None).unwrap().text, "attached\n");
        digests::catch_up(&cx, "b".into(), None).unwrap();
        members::list_room_users(&cx, room(), None, None).unwrap();
        // A lost description is the only damage that a check cannot mend or list, and so reports as an error.
        if let Err(error) = upkeep::check_room(&cx, room()) {
            assert!(error.message.contains("room.json"), "{error:?}");
        }
        let exported = transfer::export_lines(&cx, room(), 0).unwrap().lines;
        assert_eq!(transfer::import_lines(&cx, room(), exported.into_bytes()).unwrap().added, 0);
        rooms::clear_room_messages(&cx, room(), true, None, true).unwrap();
    }
}

/// An edit can make any of the calls on facts be refused, but none panics, and the messages can still be read.
pub fn assert_facts_survive(edits: &[Edit]) {
    let (world, room) = (calls::with_room(0), || "r".to_owned());
    let old = world.alone();
    let work = |cx: &Context, id: &str, need: Option<&str>| {
        let task = calls::task(id, Vec::from_iter(need.map(Into::into)), vec![format!("src/{id}")]);
        let task = NewTask { reviewer: Some("c".into()), ..task };
        let (note, attachment) = (Some("noted".into()), Some("diff".into()));
        let pinned = calls::page(cx, None).unwrap().messages.first().map_or(1, |message| message.seq).to_string();
        [
            pauses::resume_room(cx, room(), "p".into()).is_ok(),
            tasks::add_tasks(cx, "a".into(), room(), vec![task], false).is_ok(),
            tasks::take_task(cx, "b".into(), room(), None).is_ok(),
            tasks::update_task(cx, TaskUpdate { note, attachment, ..calls::update("b", id, TaskState::Done) }).is_ok(),
            tasks::update_task(cx, calls::update("c", id, TaskState::Done)).is_ok(),
            pins::pin_message(cx, room(), "p".into(), pinned.clone()).is_ok(),
            pauses::pause_room(cx, room(), "p".into(), None, Some(50)).is_ok(),
            board::get_board(cx, None, Some("c".into())).is_ok(),
            board::get_plan(cx, room()).is_ok(),
            verdicts::get_judged(cx, room(), pinned).is_ok(),
            guard::check_action(cx, "a".into(), vec!["src/T".into()]).is_ok(),
            verdicts::approved(cx, room(), "diff".into(), None).is_ok(),
            digests::catch_up(cx, "b".into(), None).is_ok(),
            copying::dump_room(cx, room()).is_ok(),
        ]
    };
    send(&old, "a", "redacted", None);
    assert_eq!(work(&old, "S", None), [true; 14]);
    erasing::redact_message(&old, room(), "1".into()).unwrap();
    assert_eq!(work(&old, "T", Some("S")), [true; 14]);
    if !damage(&world, edits) {
        return;
    }
    for (cx, id) in [(old, "U"), (world.alone(), "V")] {
        work(&cx, id, Some("T"));
        let _ = erasing::prune_room(&cx, room(), "2100-01-01".into(), true);
        calls::page(&cx, None).unwrap();
    }
}
