//! Random hand-ins, verdicts, cancellations and reopenings, while the queue is killed at any point.

use std::collections::BTreeSet;
use std::sync::Mutex;

use agent_rooms_guest::rules::tasks;
use agent_rooms_guest::wit::tasks::Task;
use agent_rooms_guest::wit::tasks::TaskState::{Cancelled, Checking, Done, Landing, Ready, Review, Working};
use fastrand::Rng;

use super::queue::Nature::{Conflicting, Flaky, Good, Red, Rival};
use super::queue::Queue;
use crate::calls::{clear, update, with_room};
use crate::runner::{plain, reviewed};
use crate::world::Faults;

const IDS: [&str; 6] = ["A", "B", "C", "D", "E", "F"];

struct Play {
    queue: Queue,
    rng: Rng,
    /// The commits that are allowed to land. A commit leaves once its task has been taken out of the queue.
    wanted: BTreeSet<String>,
}

impl Play {
    /// Does what comes next for a task, or something that a person might.
    fn touch_task(&mut self) {
        let Self { queue, rng, wanted } = self;
        let id = IDS[rng.usize(..IDS.len())];
        let Task { state, commit, reviewer, .. } = queue.world.task(id);
        if state == Review {
            tasks::take_task(&queue.world.alone(), "rev".into(), "r".into(), Some(id.into())).unwrap();
        }
        let changed = match (state, rng.u8(..8)) {
            (Done, _) => return,
            (Checking | Review | Landing, 0) => queue.change(update("pat", id, Cancelled)),
            (Checking | Review | Landing, 1) => queue.change(update("lead", id, Ready)),
            (Review, 2) => queue.change(update("rev", id, Working)),
            (Review, _) => {
                assert_eq!(queue.done("rev", id, None).unwrap(), Landing);
                return wanted.extend(commit);
            }
            (Working, _) | (Checking | Landing, 2) => {
                let new = queue.commit([Good, Good, Good, Good, Red, Flaky, Conflicting, Rival][rng.usize(..8)]);
                let handed_in = queue.done(id, id, Some(&new));
                wanted.extend((handed_in.is_ok() && reviewer.is_none()).then_some(new));
                handed_in
            }
            (Checking | Landing, _) => return,
            (Ready, _) => return drop(tasks::take_task(&queue.world.alone(), id.into(), "r".into(), Some(id.into()))),
            _ => queue.change(update("pat", id, Ready)),
        };
        match (changed, commit) {
            (Ok(_), Some(commit)) => {
                assert!(!queue.tree().contains(&commit), "{id} was changed after the branch had moved");
                wanted.remove(&commit);
            }
            (Ok(_), None) => {}
            (Err(error), _) => assert!(error.message.contains("can no longer be changed"), "{}", error.message),
        }
    }

    /// The queue dies at some file operation of a question. Sometimes only the answer is lost, and it asks again.
    fn cut_off_question(&mut self) {
        let world = self.queue.world.clone();
        let faults = Faults { crash: Some((1, self.rng.u64(1..120))), ..Faults::default() };
        let query = self.queue.query.clone();
        let queue = Mutex::new(&mut self.queue);
        world.race(1, faults, |_, cx| drop(queue.lock().unwrap().ask_in(cx)));
        if self.rng.bool() {
            self.queue.query = query;
        } else {
            self.queue.restart(false);
        }
    }

    fn play(&mut self) {
        match self.rng.u8(..40) {
            0..4 => self.cut_off_question(),
            4 => self.queue.restart(false),
            5 => self.queue.query.obstacle = self.rng.bool().then(|| "it is checked out".into()),
            6 => drop(clear(&self.queue.world.alone()).unwrap()),
            7..20 => {
                let step = self.queue.ask();
                if self.rng.bool() {
                    self.touch_task();
                }
                self.queue.perform(step);
            }
            _ => self.touch_task(),
        }
    }
}

fn a_task_is_done_exactly_when_its_approved_commit_has_landed_once() {
    let mut landings = 0;
    for seed in 0..crate::seeds().end / 10 {
        let mut play = Play { queue: Queue::open(with_room(seed)), rng: Rng::with_seed(seed), wanted: BTreeSet::new() };
        for id in IDS {
            play.queue.begin(if play.rng.bool() { reviewed(id) } else { plain(id) });
        }
        (0..80).for_each(|_| play.play());

        let Play { mut queue, wanted, .. } = play;
        queue.query.obstacle = None;
        queue.run();
        for id in IDS {
            let task = queue.world.task(id);
            let merges = Vec::from_iter(queue.branch.iter().filter(|landed| landed.id == id));
            assert!(!matches!(task.state, Checking | Landing), "seed {seed}: {id} is left in the queue");
            assert_eq!(merges.len(), usize::from(task.state == Done), "seed {seed}: {id}");
            assert_eq!(merges.first().map(|landed| &landed.merge), task.landed.as_ref(), "seed {seed}: {id}");
        }
        assert!(queue.tree().iter().all(|commit| wanted.contains(commit)), "seed {seed}");
        landings += queue.branch.len();
    }
    assert!(landings > 30, "only {landings} tasks have landed");
}

on_both_disks!(a_task_is_done_exactly_when_its_approved_commit_has_landed_once);
