//! A stand-in for the host's side of `run`, in room `r`.

use agent_rooms_guest::model::error::Result;
use agent_rooms_guest::rules::{board, delivery, messages, tasks, turns};
use agent_rooms_guest::wit::board::Board;
use agent_rooms_guest::wit::messages::Draft;
use agent_rooms_guest::wit::tasks::{NewTask, Task, TaskState, TaskUpdate, Updated};
use agent_rooms_guest::wit::turns::{
    Assignment, Budget, Committed, NextStep, Role, Run, Turn, TurnQuery, TurnRecord, Usage, Work,
};

use crate::calls::{draft, task, unread, update, with_room};
use crate::world::World;

/// Every call is made by a new instance, so only the room and `memory` carry anything over.
pub struct Runner {
    pub world: World,
    pub query: TurnQuery,
    pub assignment: Option<Assignment>,
    pub last_step: Option<NextStep>,
}

impl Runner {
    /// The worker ann, in a room of her own.
    pub fn ann(terms: impl FnOnce(&mut Run)) -> Self {
        Self::start(&with_room(0), "ann", terms)
    }

    pub fn start(world: &World, agent: &str, terms: impl FnOnce(&mut Run)) -> Self {
        let mut run = Run {
            agent_name: agent.into(),
            room_name: "r".into(),
            role: Role::Worker,
            has_worktree: false,
            until_done: false,
            min_time_ms: None,
            budget: Budget { max_time_ms: None, max_tokens: None, max_micro_dollars: None },
            job_budget: None,
        };
        terms(&mut run);
        let query = TurnQuery { run, has_prompt: false, is_out_of_turns: false, is_starting: true, memory: None };
        let mut runner = Self { world: world.clone(), query, assignment: None, last_step: None };
        runner.restart();
        runner
    }

    pub fn run(&self) -> Run {
        self.query.run.clone()
    }

    pub fn restart(&mut self) {
        self.beat();
        turns::start_run(&self.world.alone(), self.run()).unwrap();
        self.query.is_starting = true;
    }

    pub fn beat(&self) {
        turns::keep_running(&self.world.alone(), self.run()).unwrap();
    }

    pub fn end(&self, failure: Option<&str>) {
        turns::end_run(&self.world.alone(), self.run(), failure.map(Into::into)).unwrap();
    }

    pub fn try_step(&mut self) -> Result<String> {
        self.beat();
        let decision = turns::next_turn(&self.world.alone(), self.query.clone())?;
        self.query.memory = Some(decision.memory);
        self.query.is_starting = false;
        self.assignment = decision.assignment;
        Ok(match self.last_step.insert(decision.step) {
            NextStep::Turn(Turn { briefing: Some(briefing), .. }) => format!("task {}", briefing.task.id),
            NextStep::Turn(Turn { reminder: Some(id), .. }) => format!("reminder {id}"),
            NextStep::Turn(Turn { is_planning: true, .. }) => "plan".into(),
            NextStep::Turn(_) => "turn".into(),
            NextStep::Commit(intent) => format!("commit {}: {}|{}", intent.id, intent.subject, intent.body),
            NextStep::Rest(_) => "rest".into(),
            NextStep::End(end) if end.is_success => "success".into(),
            NextStep::End(end) => end.reason.clone(),
        })
    }

    pub fn step(&mut self) -> String {
        self.try_step().unwrap()
    }

    pub fn check(&self) -> Result<Option<String>> {
        let interruption = turns::check_turn(&self.world.alone(), self.run(), self.assignment.clone(), false)?;
        Ok(interruption.map(|interruption| interruption.reason))
    }

    pub fn needs_retry(&self) -> bool {
        turns::needs_retry(&self.world.alone(), self.run(), self.assignment.clone()).unwrap()
    }

    pub fn read_mail(&self) {
        let cx = self.world.alone();
        let token = delivery::peek_unread(&cx, unread(&self.query.run.agent_name), false).unwrap().token;
        delivery::mark_read(&cx, token).unwrap();
    }

    pub fn set(&self, id: &str, state: TaskState, note: Option<&str>) -> Updated {
        let update = TaskUpdate { note: note.map(Into::into), ..update(&self.query.run.agent_name, id, state) };
        tasks::update_task(&self.world.alone(), update).unwrap()
    }

    pub fn hand_in(&self, id: &str, work: Work) -> TaskState {
        turns::hand_in(&self.world.alone(), self.run(), id.into(), work).unwrap()
    }

    /// An attempt at the current assignment.
    pub fn attempt(&self, key: &str, tokens: u64, micro_dollars: Option<u64>) -> TurnRecord {
        TurnRecord {
            key: key.into(),
            task: self.assignment.as_ref().map(|task| task.id.clone()),
            usage: Usage { input_tokens: tokens - 1, output_tokens: 1, micro_dollars },
            refusals: Vec::new(),
        }
    }

    pub fn record(&self, attempt: TurnRecord) {
        turns::record_turn(&self.world.alone(), self.run(), attempt).unwrap();
    }
}

/// A commit whose id is this digit, 40 times.
pub fn committed(digit: &str) -> Work {
    Work::Committed(Committed { commit: digit.repeat(40), diff: format!("+{digit}") })
}

pub fn plain(id: &str) -> NewTask {
    task(id, vec![], vec![])
}

pub fn reviewed(id: &str) -> NewTask {
    NewTask { reviewer: Some("rev".into()), ..plain(id) }
}

/// What a lead and a person do in the room.
impl World {
    pub fn add(&self, task: NewTask) {
        tasks::add_tasks(&self.alone(), "lead".into(), "r".into(), vec![task], false).unwrap();
    }

    pub fn person_says(&self, text: &str) {
        messages::send_message(&self.alone(), Draft { person: Some(true), ..draft("pat", text) }).unwrap();
    }

    pub fn person_sets(&self, id: &str, state: TaskState) {
        tasks::update_task(&self.alone(), TaskUpdate { person: Some(true), ..update("pat", id, state) }).unwrap();
    }

    pub fn task(&self, id: &str) -> Task {
        tasks::list_tasks(&self.alone(), "r".into(), Some(id.into()), None, None).unwrap().tasks.remove(0)
    }

    pub fn board(&self) -> Board {
        board::get_board(&self.alone(), None, None).unwrap()
    }

    pub fn wait(&self, seconds: u64) {
        self.state().pass_seconds(seconds);
    }
}
