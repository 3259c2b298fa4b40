//! When an agent that `run` has started gets a turn.

use agent_rooms_guest::model::error::{Kind, Result};
use agent_rooms_guest::rules::{board, delivery, members, messages, pauses, tasks, turns};
use agent_rooms_guest::wit::messages::Draft;
use agent_rooms_guest::wit::tasks::{NewTask, TaskState};
use agent_rooms_guest::wit::turns::{NextStep, Turn, TurnQuery};

use crate::calls::{draft, send, task, unread, update, with_room};
use crate::world::World;

/// Stands in for the host. Every decision is made by a new instance, so only `memory` carries anything over.
struct Runner {
    world: World,
    query: TurnQuery,
}

impl Runner {
    fn start() -> Self {
        let world = with_room(0);
        members::enter_room(&world.alone(), "ann".into(), "r".into(), None).unwrap();
        let query = TurnQuery {
            agent_name: "ann".into(),
            room_name: "r".into(),
            takes_tasks: true,
            until_done: false,
            has_prompt: false,
            is_starting: true,
            memory: None,
        };
        Self { world, query }
    }

    fn try_step(&mut self) -> Result<String> {
        let decision = turns::next_turn(&self.world.alone(), self.query.clone())?;
        self.query.memory = Some(decision.memory);
        self.query.is_starting = false;
        Ok(match decision.step {
            NextStep::Turn(Turn { briefing: Some(briefing), .. }) => format!("task {}", briefing.task.id),
            NextStep::Turn(Turn { reminder: Some(id), .. }) => format!("reminder {id}"),
            NextStep::Turn(_) => "turn".into(),
            NextStep::Rest(_) => "rest".into(),
            NextStep::AllDone => "all done".into(),
        })
    }

    fn step(&mut self) -> String {
        self.try_step().unwrap()
    }

    fn read_mail(&self) {
        let cx = self.world.alone();
        let token = delivery::peek_unread(&cx, unread("ann"), false).unwrap().token;
        delivery::mark_read(&cx, token).unwrap();
    }

    fn add_task(&self, id: &str) {
        let new = vec![task(id, vec![], vec![])];
        tasks::add_tasks(&self.world.alone(), "lead".into(), "r".into(), new, false).unwrap();
    }

    fn hear_from_a_person(&self, text: &str) {
        messages::send_message(&self.world.alone(), Draft { person: Some(true), ..draft("pat", text) }).unwrap();
    }
}

#[test]
fn only_mail_that_is_addressed_to_an_agent_starts_a_turn() {
    let mut ann = Runner::start();
    send(&ann.world.alone(), "bob", &["just thinking aloud"]).unwrap();
    assert_eq!(ann.step(), "rest");
    send(&ann.world.alone(), "bob", &["@ann hello"]).unwrap();
    assert_eq!(ann.step(), "turn");
    ann.read_mail();
    assert_eq!(ann.step(), "rest");
}

#[test]
fn a_task_gets_a_turn_and_a_reminder_and_then_shows_as_stuck() {
    let mut ann = Runner::start();
    ann.add_task("T");
    assert_eq!([ann.step(), ann.step(), ann.step(), ann.step()], ["task T", "reminder T", "rest", "rest"]);
    let stuck = board::get_board(&ann.world.alone(), None, None).unwrap().stuck;
    assert_eq!(stuck[0].id.as_deref(), Some("T"));

    ann.query.is_starting = true;
    assert_eq!(ann.step(), "task T", "a person who starts it again wants it to go on");
}

#[test]
fn talk_ends_after_ten_turns_across_restarts_until_a_person_writes() {
    let mut ann = Runner::start();
    for round in 0..12 {
        send(&ann.world.alone(), "bob", &["@ann thanks"]).unwrap();
        ann.query.is_starting = true;
        assert_eq!(ann.step(), if round < 10 { "turn" } else { "rest" }, "round {round}");
    }
    ann.hear_from_a_person("@ann go on");
    assert_eq!(ann.step(), "turn");
}

#[test]
fn in_a_pause_only_a_question_from_a_person_starts_a_turn_however_much_mail_is_before_it() {
    let mut ann = Runner::start();
    ann.add_task("T");
    send(&ann.world.alone(), "bob", &vec![format!("@ann {}", "x".repeat(990)); 40]).unwrap();
    pauses::pause_room(&ann.world.alone(), "r".into(), "pat".into(), None, None).unwrap();
    assert_eq!(ann.step(), "rest");
    ann.hear_from_a_person("@ann what are you doing?");
    assert_eq!(ann.step(), "turn");
}

#[test]
fn until_done_ends_once_there_were_tasks_and_all_have_ended() {
    let mut ann = Runner::start();
    ann.query.until_done = true;
    assert_eq!(ann.step(), "rest");
    ann.add_task("T");
    assert_eq!(ann.step(), "task T");
    tasks::update_task(&ann.world.alone(), update("ann", "T", TaskState::Done)).unwrap();
    assert_eq!(ann.step(), "all done");
}

#[test]
fn an_agent_that_was_removed_gets_no_turn() {
    let mut ann = Runner::start();
    ann.query.takes_tasks = false;
    members::kick_member(&ann.world.alone(), "r".into(), "pat".into(), "ann".into()).unwrap();
    assert_eq!(ann.try_step().unwrap_err().kind, Kind::Other("AGENT_NOT_IN_ROOM"));
}

#[test]
fn a_task_that_comes_back_gets_a_new_turn_and_an_approval_gets_none() {
    let mut ann = Runner::start();
    let cx = ann.world.alone();
    let reviewed = NewTask { reviewer: Some("rev".into()), ..task("T", vec![], vec![]) };
    tasks::add_tasks(&cx, "lead".into(), "r".into(), vec![reviewed], false).unwrap();
    for _ in 0..3 {
        assert_eq!(ann.step(), "task T");
        tasks::update_task(&cx, update("ann", "T", TaskState::Done)).unwrap();
        tasks::update_task(&cx, update("rev", "T", TaskState::Working)).unwrap();
    }
    assert_eq!(ann.step(), "task T");
    tasks::update_task(&cx, update("ann", "T", TaskState::Done)).unwrap();
    tasks::update_task(&cx, update("rev", "T", TaskState::Done)).unwrap();
    assert_eq!(ann.step(), "rest");
    let mail = delivery::peek_unread(&cx, unread("ann"), false).unwrap();
    assert_eq!((mail.messages.len(), mail.needs_turn), (1, false));
}
