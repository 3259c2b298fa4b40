//! The rules of `team run`: planning, reviewers, limits, the budget, and when a job has ended.

use agent_rooms_guest::model::error::Result;
use agent_rooms_guest::rules::{erasing, jobs, pauses, tasks, turns};
use agent_rooms_guest::wit::jobs::{Departure, JobOrder, JobProgress, JobQuery, JobSummary, Teammate};
use agent_rooms_guest::wit::tasks::TaskState::{Cancelled, Done, Failed, Ready};
use agent_rooms_guest::wit::tasks::{NewTask, TaskUpdate};
use agent_rooms_guest::wit::turns::{Budget, Role};

use crate::calls::{clear, every_log, update, with_room};
use crate::runner::{Runner, plain};
use crate::world::World;

pub const UNLIMITED: Budget = Budget { max_time_ms: None, max_tokens: None, max_micro_dollars: None };
const LEAD: (&str, Role) = ("lead", Role::Lead);
const ANN: (&str, Role) = ("ann", Role::Worker);

/// A stand-in for the host's side of `team run`.
struct Team {
    world: World,
    query: JobQuery,
    runners: Vec<Runner>,
    /// All the events and calls so far.
    said: Vec<String>,
}

impl Team {
    fn begin(world: &World, text: Option<&str>, agents: &[(&str, Role)], budget: Budget) -> Result<Self> {
        let teammates = agents.iter().map(|(name, role)| Teammate { name: name.to_string(), role: *role });
        let order = JobOrder {
            room_name: "r".into(),
            by: "pat".into(),
            text: text.map(Into::into),
            is_new: false,
            agents: teammates.collect(),
            budget,
        };
        let memory = jobs::begin_job(&world.alone(), order)?.memory;
        let start = |(name, role): &(&str, Role)| {
            Runner::start(world, name, |run| (run.role, run.job_budget) = (*role, Some(budget)))
        };
        let running = agents.iter().map(|(name, _)| name.to_string()).collect();
        let query = JobQuery { room_name: "r".into(), running, is_changing: false, stays: false, budget, memory };
        Ok(Self { world: world.clone(), query, runners: agents.iter().map(start).collect(), said: Vec::new() })
    }

    /// The lead and ann, with these tasks planned.
    fn planned(world: &World, text: &str, ids: &[&str]) -> Self {
        let mut team = Self::begin(world, Some(text), &[LEAD, ANN], UNLIMITED).unwrap();
        assert_eq!(team.runners[0].step(), "plan");
        ids.iter().for_each(|id| world.add(plain(id)));
        team.end_planning();
        team
    }

    fn end_planning(&self) {
        jobs::end_planning(&self.world.alone(), self.runners[0].run()).unwrap();
    }

    fn poll(&mut self) -> JobProgress {
        self.runners.iter().for_each(Runner::beat);
        let progress = jobs::poll_job(&self.world.alone(), self.query.clone()).unwrap();
        self.query.memory.clone_from(&progress.memory);
        let line = |event: &agent_rooms_guest::wit::jobs::JobEvent| {
            format!("{} {} {}", event.agent_name, event.task.as_deref().unwrap_or("-"), event.words)
        };
        self.said.extend(progress.events.iter().map(line).chain(progress.needs_person.clone()));
        progress
    }

    /// Lets every agent read its mail and rest, and gives the problems that the job then ends with.
    #[track_caller]
    fn finish(&mut self) -> String {
        for runner in &mut self.runners {
            runner.read_mail();
            assert_eq!(runner.step(), "rest");
        }
        assert!(self.poll().is_over);
        self.leave().problems.join(" ")
    }

    fn leave(&self) -> JobSummary {
        jobs::leave_job(&self.world.alone(), Departure { room_name: "r".into(), budget: self.query.budget }).unwrap()
    }
}

#[test]
fn a_lead_plans_until_it_has_finished_a_turn_with_tasks_and_at_most_twice_without() {
    let world = with_room(0);
    let begin = |text| Team::begin(&world, Some(text), &[LEAD], UNLIMITED).unwrap();
    let mut team = begin("Work");
    for _ in 0..2 {
        assert!(!team.poll().is_over);
        assert_eq!(team.runners[0].step(), "plan");
        team.end_planning();
    }
    assert!(team.finish().starts_with("lead has added no task"));

    let mut team = begin("Work");
    assert_eq!(team.runners[0].step(), "plan");
    world.add(plain("A"));
    pauses::pause_room(&world.alone(), "r".into(), "pat".into(), None, None).unwrap();
    team.end_planning();
    pauses::resume_room(&world.alone(), "r".into(), "pat".into()).unwrap();
    assert_eq!(team.runners[0].step(), "plan");
    team.end_planning();

    clear(&world.alone()).unwrap();
    let mut team = begin("\u{feff}Work\r\n");
    team.runners[0].read_mail();
    assert_eq!(team.runners[0].step(), "rest");
    let refusal = Team::begin(&world, Some("Other work"), &[LEAD], UNLIMITED).err().unwrap();
    assert!(refusal.message.contains("with these tasks open: A."), "{refusal:?}");
}

#[test]
fn the_lead_is_woken_once_for_each_trouble_and_not_for_what_is_done() {
    let world = with_room(0);
    let mut team = Team::planned(&world, "Work", &["A"]);
    assert_eq!(team.runners[1].step(), "task A");
    team.runners[1].set("A", Done, None);
    team.poll();
    assert_eq!(team.runners[0].step(), "rest");

    world.add(plain("B"));
    world.add(NewTask { needs: Some(vec!["B".into()]), ..plain("C") });
    assert_eq!(team.runners[1].step(), "task B");
    team.runners[1].set("B", Ready, Some("Not for me.\nSorry."));
    team.runners[1].step();
    for change in [Some(Cancelled), None] {
        for step in ["turn", "rest"] {
            team.runners[0].read_mail();
            team.poll();
            assert_eq!(team.runners[0].step(), step);
        }
        change.into_iter().for_each(|state| _ = team.runners[0].set("B", state, None));
        team.query.stays = true;
    }
    assert_eq!(
        team.said[..7],
        [
            "lead - planned 1 task",
            "ann A taken",
            "ann A set to done",
            "lead - planned 1 task",
            "lead - planned 1 task",
            "ann B taken",
            "ann B given back: Not for me."
        ]
    );
}

#[test]
fn a_failure_stays_one_however_an_agent_cancels_it_but_not_if_a_person_does() {
    let world = with_room(0);
    let mut team = Team::planned(&world, "Work", &["A", "B", "C", "D"]);
    for id in ["A", "B", "C"] {
        team.runners[1].step();
        team.runners[1].set(id, Failed, None);
    }
    for (id, state) in [("A", Cancelled), ("B", Ready), ("B", Cancelled), ("D", Cancelled)] {
        team.runners[0].set(id, state, None);
    }
    world.person_sets("C", Cancelled);
    let words = "was cancelled after it had failed or got stuck";
    assert_eq!(team.finish(), format!("A {words}, B {words}."));

    let mut later = Team::planned(&world, "More work", &["E"]);
    later.runners[0].set("E", Cancelled, None);
    assert_eq!(later.finish(), "The room has no open task, so nothing has landed.");
}

#[test]
fn agents_add_100_tasks_each_gets_a_reviewer_and_an_old_id_is_refused() {
    let world = with_room(0);
    world.add(plain("old"));
    world.person_sets("old", Done);
    world.add(plain("open"));
    let reviewers = [("rev", Role::Reviewer), ("val", Role::Reviewer)];
    let _team = Team::begin(&world, Some("Work"), &[LEAD, ANN, reviewers[0], reviewers[1]], UNLIMITED).unwrap();
    let add = |ids: std::ops::Range<u32>, is_person| {
        let new = ids.map(|id| plain(&id.to_string())).collect();
        tasks::add_tasks(&world.alone(), "lead".into(), "r".into(), new, is_person).map_err(|error| error.message)
    };
    assert_eq!(add(0..99, false).unwrap().added.len(), 99);
    assert_eq!(add(0..99, false).unwrap().added.len(), 0);
    assert!(add(99..101, false).unwrap_err().contains("takes 1 more, not 2"));
    assert!(add(200..205, true).is_ok() && add(99..100, false).is_ok() && add(100..101, false).is_err());

    let reviewer_of = |id| world.task(id).reviewer.unwrap_or_default();
    assert_eq!(["old", "open", "0", "1"].map(reviewer_of), ["", "val", "rev", "val"]);
    let exempt = TaskUpdate { state: None, reviewer: Some("all".into()), ..update("lead", "0", Ready) };
    assert!(tasks::update_task(&world.alone(), exempt).unwrap_err().message.contains("only a person"));
    let reuse = tasks::add_tasks(&world.alone(), "lead".into(), "r".into(), vec![plain("old")], false);
    assert!(reuse.unwrap_err().message.contains("used these ids, and an id is never used twice: old."));
}

#[test]
fn an_agent_cannot_name_a_reviewer_who_will_never_come() {
    let world = with_room(0);
    let _team = Team::begin(&world, Some("Work"), &[LEAD, ANN], UNLIMITED).unwrap();
    let is_accepted = |name: &str| {
        let task = NewTask { reviewer: Some(name.into()), ..plain(name) };
        tasks::add_tasks(&world.alone(), "lead".into(), "r".into(), vec![task], false).is_ok()
    };
    assert_eq!(["Ann", "pat", "lead", "reviewer"].map(is_accepted), [true, true, false, false]);
}

#[test]
fn time_and_usage_count_on_across_kills_but_not_while_no_team_is_there() {
    let world = with_room(0);
    let budget = Budget { max_time_ms: Some(100_000), max_tokens: Some(1000), ..UNLIMITED };
    let begin = |text| Team::begin(&world, Some(text), &[ANN], budget).unwrap();
    for kill in ["first", "second"] {
        let mut team = begin("Work");
        assert_eq!(team.runners[0].step(), "task job-1");
        team.runners[0].record(team.runners[0].attempt(kill, 300, None));
        world.wait(40);
        team.poll();
        world.wait(3600);
    }
    let mut team = begin("Work");
    team.runners[0].step();
    assert_eq!(team.runners[0].check().unwrap(), None);
    world.wait(21);
    assert!(team.runners[0].check().unwrap().unwrap().contains("max-time is 1m 40s"));
    assert!(!team.poll().is_over);
    turns::end_run(&world.alone(), team.runners[0].run(), None).unwrap();
    team.query.running.clear();
    assert!(team.poll().is_over);
    let summary = team.leave();
    assert_eq!((summary.elapsed_ms / 1000, summary.tokens, summary.is_success), (101, 600, false));

    let mut later = begin("Other work");
    assert_eq!((later.runners[0].step().as_str(), later.leave().tokens), ("task job-1", 0));
}

#[test]
fn a_pause_is_waited_out_and_a_person_is_called_once() {
    let world = with_room(0);
    let mut team = Team::begin(&world, Some("Work"), &[ANN], UNLIMITED).unwrap();
    team.runners[0].step();
    team.runners[0].set("job-1", Failed, None);
    pauses::pause_room(&world.alone(), "r".into(), "pat".into(), None, None).unwrap();
    team.runners[0].step();
    world.wait(20);
    assert_eq!(team.poll().needs_person, ["Room 'r' is paused by pat.", "job-1: Failed: Work"]);
    world.person_says("Hm.");
    world.wait(20);
    let progress = team.poll();
    assert!(!progress.is_over && progress.needs_person.is_empty());
    pauses::resume_room(&world.alone(), "r".into(), "pat".into()).unwrap();
    assert_eq!(team.finish(), "job-1 has failed.");
}

#[test]
fn a_job_is_erased_by_its_message_or_its_words_also_after_a_clear() {
    for (is_cleared, by_words) in [(false, false), (false, true), (true, false), (true, true)] {
        let world = with_room(0);
        let cx = world.alone();
        Team::begin(&world, Some(&format!("{} hunter2", "Work. ".repeat(50))), &[LEAD], UNLIMITED).unwrap();
        let seq =
            every_log(&world).concat().iter().find(|line| line["sets"]["job"].is_object()).unwrap()["seq"].clone();
        if is_cleared {
            clear(&cx).unwrap();
        }
        let text = || jobs::get_job(&cx, "r".into()).unwrap().unwrap().text;
        assert!(text().unwrap().ends_with("hunter2"));
        if by_words {
            erasing::redact_text(&cx, "r".into(), "hunter2".into(), true).unwrap();
        } else {
            erasing::redact_message(&cx, "r".into(), seq.to_string()).unwrap();
        }
        let left = erasing::redact_text(&cx, "r".into(), "Work.".into(), false).unwrap().count;
        assert_eq!((text(), left), (None, 0), "{is_cleared} {by_words}");
    }
}
