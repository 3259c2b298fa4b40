//! The job's timeline, and what a person is shown of the queue.

use agent_rooms_guest::rules::{erasing, jobs, landing, pauses, timeline, turns};
use agent_rooms_guest::wit::jobs::{JobOrder, JobQuery, Teammate};
use agent_rooms_guest::wit::landing::{QueueState, QueueStep};
use agent_rooms_guest::wit::tasks::TaskState::Working;
use agent_rooms_guest::wit::timeline::{JobTimeline, Span};
use agent_rooms_guest::wit::turns::{Activity, Role, RunState};

use super::queue::{Nature, Queue};
use crate::calls::update;
use crate::jobs::UNLIMITED;
use crate::runner::{Runner, plain, reviewed};

/// A team whose only agent under `run` is ann.
struct Team {
    queue: Queue,
    ann: Runner,
    memory: String,
}

impl Team {
    fn start(mut queue: Queue) -> Self {
        let agents = vec![Teammate { name: "ann".into(), role: Role::Worker }];
        let budget = UNLIMITED;
        let order = JobOrder { room_name: "r".into(), by: "pat".into(), text: None, is_new: false, agents, budget };
        let memory = jobs::begin_job(&queue.world.alone(), order).unwrap().memory;
        queue.restart(false);
        let team = Self { ann: Runner::start(&queue.world, "ann", |_| {}), queue, memory };
        team.show(RunState::Idle, None);
        team
    }

    fn show(&self, state: RunState, task: Option<&str>) {
        let activity = Activity { state, task: task.map(Into::into), detail: None };
        turns::set_activity(&self.queue.world.alone(), self.ann.run(), activity).unwrap();
    }

    /// Lets time pass while the team is alive.
    fn live(&self, seconds: u64) {
        let cx = self.queue.world.alone();
        self.queue.world.wait(seconds);
        self.ann.beat();
        landing::keep_queue(&cx, "r".into(), true).unwrap();
        let (budget, memory) = (self.ann.run().budget, self.memory.clone());
        let query = JobQuery { room_name: "r".into(), running: vec![], is_changing: true, stays: true, budget, memory };
        jobs::poll_job(&cx, query).unwrap();
    }

    fn timeline(&self) -> JobTimeline {
        timeline::get_timeline(&self.queue.world.alone(), "r".into()).unwrap().unwrap()
    }

    /// Each span and mark with its times, in tens of seconds from the job's start.
    fn lane(&self, agent: Option<&str>) -> Vec<String> {
        let JobTimeline { sittings, lanes, .. } = self.timeline();
        let tens = |ms: u64| (ms - sittings[0].from_ms + 5000) / 10_000;
        let words = |span: &Span| {
            let kind = format!("{:?}", span.kind).replace("SpanKind::", "");
            format!("{kind} {} {}-{}", span.task.as_deref().unwrap_or("-"), tens(span.from_ms), tens(span.to_ms))
        };
        let lane = lanes.iter().find(|lane| lane.agent_name.as_deref() == agent).unwrap();
        let spans = lane.spans.iter().filter(|span| span.to_ms - span.from_ms > 5000);
        spans.chain(&lane.marks).map(words).collect()
    }
}

fn state(queue: &Queue) -> QueueState {
    landing::get_queue(&queue.world.alone(), "r".into()).unwrap().unwrap()
}

#[test]
fn lanes_show_work_review_checks_and_what_went_back() {
    let queue = Queue::new();
    queue.begin(reviewed("T"));
    let mut team = Team::start(queue);
    for (nature, is_rejected) in [(Nature::Red, false), (Nature::Good, true), (Nature::Good, false)] {
        team.live(100);
        let commit = team.queue.commit(nature);
        team.queue.done("T", "T", Some(&commit)).unwrap();
        team.live(100);
        team.queue.run();
        if is_rejected {
            team.live(100);
            let mut rejection = update("pat", "T", Working);
            rejection.note = Some("No".into());
            team.queue.change(rejection).unwrap();
        }
    }
    team.live(100);
    team.queue.done("pat", "T", None).unwrap();
    team.live(100);
    team.queue.run();
    team.live(100);

    assert_eq!(team.lane(Some("T")), ["Work T 0-10", "Work T 20-30", "Work T 50-60"]);
    assert_eq!(team.lane(Some("rev")), ["Review T 40-50", "Review T 70-80", "SentBack T 50-50"]);
    let queue = ["Check T 10-20", "Check T 30-40", "Check T 60-70", "Landing T 80-90", "SentBack T 20-20"];
    assert_eq!(team.lane(None), queue);
}

#[test]
fn a_killed_run_ends_at_its_last_sign_of_life_also_after_a_restart() {
    let team = Team::start(Queue::new());
    team.show(RunState::Waiting, Some("T"));
    team.live(100);
    team.show(RunState::Working, Some("T"));
    team.live(100);
    let before_kill = ["Waiting T 0-10", "Work T 10-20"];
    assert_eq!(team.lane(Some("ann")), before_kill);
    assert!(team.timeline().is_running);

    team.queue.world.wait(36_000);
    assert_eq!(team.lane(Some("ann")), before_kill);
    assert!(!team.timeline().is_running);

    let team = Team::start(team.queue);
    let cx = team.queue.world.alone();
    team.live(100);
    team.show(RunState::Working, Some("T"));
    pauses::pause_room(&cx, "r".into(), "pat".into(), None, None).unwrap();
    team.live(100);
    team.ann.end(Some("its client has failed"));
    team.live(100);
    let after = ["Work T 3630-3640", "Paused - 3640-3650", "Failure - 3640-3640"];
    assert_eq!(team.lane(Some("ann")), [&before_kill[..], &after].concat());
    assert_eq!(team.lane(None), ["Paused - 3630-3650"]);
    assert_eq!(team.timeline().sittings.len(), 2);
}

#[test]
fn a_long_job_is_merged_into_few_spans_that_count_all() {
    let queue = Queue::new();
    (0..42).for_each(|number| queue.begin(plain(&format!("T{number}"))));
    let mut team = Team::start(queue);
    for number in 0..130 {
        let id = format!("T{number}");
        team.show(RunState::Working, Some(&id));
        team.queue.world.wait(if number == 7 { 9000 } else { 20 });
        if number < 28 {
            let commit = team.queue.commit(Nature::Conflicting);
            team.queue.done(&id, &id, Some(&commit)).unwrap();
            team.queue.run();
        }
    }
    team.live(20);
    let JobTimeline { lanes, lanes_left_out, .. } = team.timeline();
    let (ann, queue) = (&lanes[0], &lanes[40]);
    assert_eq!((lanes.len(), lanes_left_out), (41, 3));
    let count = |spans: &[Span]| spans.iter().map(|span| span.count).sum::<u32>();
    assert!(ann.spans.len() <= 100 && queue.marks.len() <= 25);
    assert_eq!([count(&ann.spans), count(&queue.marks)], [130, 28]);
    assert!(ann.spans.iter().any(|span| span.task.as_deref() == Some("T7") && span.count == 1));
}

#[test]
fn the_queue_says_what_waits_what_went_back_and_why_it_has_halted() {
    let mut queue = Queue::new();
    queue.hand_in(plain("R"), Nature::Red);
    let mut tries = Vec::new();
    while let QueueStep::Check(trial) = queue.ask() {
        tries.push((trial.candidates.len(), trial.is_second_try));
        queue.perform(QueueStep::Check(trial));
    }
    assert_eq!(tries, [(1, false), (1, true), (0, false)]);
    queue.hand_in(plain("F"), Nature::Flaky);
    queue.run();
    let mishaps = state(&queue).mishaps;
    assert_eq!(Vec::from_iter(mishaps.iter().map(|one| (&*one.id, one.reason.is_some()))), [("F", false), ("R", true)]);
    erasing::redact_task(&queue.world.alone(), "r".into(), "R".into()).unwrap();
    assert_eq!(state(&queue).mishaps[1].reason.as_deref(), Some("The queue's words have been erased."));

    queue.hand_in(reviewed("B"), Nature::Good);
    queue.hand_in(plain("A"), Nature::Good);
    queue.failures_to_come = 9;
    queue.run();
    let QueueState { is_halted, needs_person, waiting, .. } = state(&queue);
    assert!(is_halted && needs_person.unwrap().contains("fails its check alone"));
    assert_eq!(Vec::from_iter(waiting.iter().map(|task| (&*task.id, task.is_to_land))), [("B", false), ("A", true)]);
}
