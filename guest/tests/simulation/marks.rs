//! What calls for a person's attention, and whether they show as being there.

use agent_rooms_guest::rules::{marks, members, messages};
use agent_rooms_guest::wit::marks::{Mark, MarksQuery, PersonMarks, SeenRoom, SeqRange};
use agent_rooms_guest::wit::messages::Draft;

use crate::calls::{draft, send, with_room};
use crate::runner::plain;
use crate::world::World;

fn look(world: &World, seen: &[(u64, u64)]) -> PersonMarks {
    let ranges = seen.iter().map(|&(first, last)| SeqRange { first, last }).collect();
    let seen = vec![SeenRoom { room_name: "r".into(), ranges }];
    marks::get_marks(&world.alone(), MarksQuery { by: "pat".into(), is_watching: true, seen }).unwrap()
}

#[test]
fn a_message_is_unread_unless_it_was_seen_or_is_ones_own() {
    let world = with_room(0);
    let sender = |seq: u64| if seq.is_multiple_of(3) { "pat" } else { "ann" };
    for seq in 1..=20 {
        send(&world.alone(), sender(seq), &["@pat hello"]).unwrap();
    }
    let of_others = Vec::from_iter((1..=20).rev().filter(|seq| sender(*seq) != "pat"));
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bound = || if rng.u8(..10) == 0 { u64::MAX } else { rng.u64(..25) };
        let seen = Vec::from_iter((0..seed % 5).map(|_| (bound(), bound())));
        let mut unread = of_others.clone();
        unread.retain(|seq| !seen.iter().any(|(first, last)| (first..=last).contains(&seq)));
        let room = look(&world, &seen).rooms.remove(0);
        assert_eq!((&room.unread, &room.mentions), (&unread, &of_others), "{seen:?}");
    }
}

#[test]
fn a_question_is_found_behind_many_between_agents() {
    let world = with_room(0);
    let cx = world.alone();
    let ask = |text| messages::send_message(&cx, Draft { expects_reply: Some(true), ..draft("ann", text) }).unwrap();
    ask("@pat may I?");
    for _ in 0..450 {
        ask("@bob are you there?");
    }
    let needs = look(&world, &[]).items.into_iter().filter(|marked| marked.needs_you);
    assert_eq!(Vec::from_iter(needs.map(|marked| (marked.mark, marked.item.seq))), [(Mark::Question, Some(1))]);
}

#[test]
fn a_person_is_online_while_watching_and_is_not_taken_for_an_agent() {
    let world = with_room(0);
    let online = || members::list_room_users(&world.alone(), "r".into(), None, None).unwrap().online_count;
    members::enter_room(&world.alone(), "pat".into(), "r".into(), None).unwrap();
    world.add(plain("T"));
    world.wait(600);
    assert_eq!(online(), 0);
    look(&world, &[]);
    assert_eq!(online(), 1);
    assert!(world.board().stuck[0].text.starts_with("Ready, but no agent is online"));
    world.wait(100);
    assert_eq!(online(), 0);
}
