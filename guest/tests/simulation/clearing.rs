//! A clear happens once and whole, or not at all.

use std::sync::atomic::{AtomicUsize, Ordering};

use agent_rooms_guest::rules::messages;
use agent_rooms_guest::wit::messages::Draft;

use crate::calls::{clear, draft, every_log, page, send, with_room};
use crate::sharing::is_windows;
use crate::world::Faults;

fn a_killed_clear_is_whole_or_absent_from_the_first_look_on() {
    for step in 1.. {
        let world = with_room(0);
        messages::send_message(&world.alone(), Draft { attachment: Some("a".into()), ..draft("a", "old") }).unwrap();
        world.race(1, Faults { crash: Some((1, step)), ..Faults::default() }, |_, cx| drop(clear(cx)));
        let left = page(&world.alone(), None).unwrap().messages.len();
        send(&world.alone(), "a", &["new"]).unwrap();
        assert_eq!(page(&world.alone(), None).unwrap().messages.len(), left + 1, "step {step}");
        assert_eq!(world.state().names("r/attachments").len(), left, "step {step}");
        if !world.state().is_dead(1) {
            return assert!(left == 0 && step > 20);
        }
    }
}

fn a_clear_that_stalls_while_many_others_happen_runs_once_at_most() {
    for step in 1.. {
        let world = with_room(0);
        send(&world.alone(), "a", &["old"]).unwrap();
        let done = AtomicUsize::new(0);
        world.race(2, Faults { stalls: vec![(1, step)], ..Faults::default() }, |id, cx| {
            for _ in 0..if id == 1 { 1 } else { 17 } {
                done.fetch_add(usize::from(clear(cx).is_ok() && id == 2), Ordering::Relaxed);
            }
        });
        // On Windows a stalled process keeps the log open, so only the first of the others' clears may get through.
        page(&world.alone(), None).unwrap();
        let (done, logs) = (done.into_inner(), every_log(&world).len());
        assert!(done == 17 || is_windows(), "step {step}");
        assert!((done + 1..=done + 2 + usize::from(done < 17)).contains(&logs), "step {step}");
        if !world.state().has_reached(1, step) {
            return assert!(step > 20);
        }
    }
}

on_both_disks!(
    a_killed_clear_is_whole_or_absent_from_the_first_look_on,
    a_clear_that_stalls_while_many_others_happen_runs_once_at_most
);
