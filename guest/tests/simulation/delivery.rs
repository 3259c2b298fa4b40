//! Senders and a reader, beside others that only look.

use std::sync::Mutex;

use agent_rooms_guest::model::error::Result;
use agent_rooms_guest::rules::{Context, delivery, digests, members, messages, rooms};
use agent_rooms_guest::wit::delivery::UnreadQuery;
use agent_rooms_guest::wit::messages::Draft;

use crate::calls::{draft, every_log, search, send, texts, unread, with_room};
use crate::{random_faults, seeds};

const READER: usize = 3;
const ONLOOKER: usize = 4;

#[derive(Default)]
struct Received {
    seqs: Vec<u64>,
    /// Those that were not marked read, and so may come once more.
    unconfirmed: Vec<u64>,
}

fn receive(cx: &Context, mentions_only: bool, received: &Mutex<Received>) -> Result<()> {
    let look = delivery::poll_wait(cx, UnreadQuery { mentions_only: Some(mentions_only), ..unread("bob") }, true)?;
    let seqs: Vec<_> = look.mail.unwrap().messages.iter().map(|message| message.seq).collect();
    let marked = look.token.map_or(Ok(()), |token| delivery::mark_read(cx, token));
    let mut received = received.lock().unwrap();
    received.seqs.extend(&seqs);
    marked.inspect_err(|_| received.unconfirmed.extend(seqs))
}

fn each_message_comes_once_while_others_catch_up_and_search() {
    for seed in seeds() {
        let (world, received, sent) = (with_room(seed), Mutex::default(), Mutex::new(Vec::new()));
        members::enter_room(&world.alone(), "bob".into(), "r".into(), None).unwrap();
        world.race(ONLOOKER, random_faults(seed, ONLOOKER), |id, cx| {
            for round in 0..6 {
                let text = format!("word {id} {round} {}", ["", "@bob", "@a @b @bob"][round % 3]);
                match id {
                    READER => drop(receive(cx, round % 2 == 0, &received)),
                    ONLOOKER => {
                        let _ = digests::catch_up(cx, "bob".into(), Some("r".into()));
                        let before: Vec<String> = sent.lock().unwrap().clone();
                        if let Ok(Some(found)) = search(cx, "word").map(|found| found.map(texts))
                            && !world.state().is_dead(id)
                        {
                            assert!(before.iter().all(|text| found.contains(text)), "seed {seed}");
                        }
                    }
                    _ if send(cx, id, &[&text]).is_ok() => sent.lock().unwrap().push(text),
                    _ => {}
                }
            }
        });
        send(&world.alone(), 0, &["last"]).unwrap();
        receive(&world.alone(), false, &received).unwrap();
        let Received { seqs, unconfirmed } = received.into_inner().unwrap();
        for seq in 1..=every_log(&world)[0].len() as u64 {
            let [times, excused] = [&seqs, &unconfirmed].map(|seqs| seqs.iter().filter(|other| **other == seq).count());
            assert!((1..=1 + excused).contains(&times), "seed {seed}: {seq} came {times} times");
        }
    }
}

#[test]
fn a_search_sees_what_was_sent_after_an_earlier_one_began() {
    let world = with_room(0);
    world.state().settings.step_ms = Some(0);
    let cx = world.alone();
    rooms::create_room(&cx, "a".into(), None).unwrap();
    send(&cx, 0, &["word, early"]).unwrap();
    assert_eq!(search(&cx, "word"), Ok(None));
    send(&cx, 0, &["word, late"]).unwrap();
    assert_eq!(texts(search(&cx, "word").unwrap().unwrap()), ["word, late", "word, early"]);
}

fn only_the_wait_that_closes_a_ring_returns_however_the_polls_interleave() {
    for seed in seeds() {
        let world = with_room(seed);
        let names = ["ann", "bob"];
        for name in names {
            members::enter_room(&world.alone(), name.into(), "r".into(), None).unwrap();
        }
        let waits = [("ann", "@bob"), ("bob", "@ann")].map(|(name, text)| {
            let request = Draft { expects_reply: Some(true), ..draft(name, text) };
            let seq = messages::send_message(&world.alone(), request).unwrap().seq;
            UnreadQuery { reply_to: Some(seq.to_string()), ..unread(name) }
        });
        let poll = |cx: &Context, index: usize| delivery::poll_wait(cx, waits[index].clone(), false).unwrap().mail;
        assert!(poll(&world.alone(), 0).is_none());
        world.race(2, Default::default(), |id, cx| {
            if id == 1 {
                assert!((0..3).all(|_| poll(cx, 0).is_none()), "seed {seed}: the earlier wait has returned");
            } else {
                let warning = poll(cx, 1).and_then(|mail| mail.warning).unwrap_or_default();
                assert!(warning.contains("ann awaits bob, bob awaits ann"), "seed {seed}: {warning:?}");
            }
        });
    }
}

on_both_disks!(
    each_message_comes_once_while_others_catch_up_and_search,
    only_the_wait_that_closes_a_ring_returns_however_the_polls_interleave
);
