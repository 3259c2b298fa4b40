//! What the changes of tasks' states tell of the queue, and of agents at terminals.

use std::collections::BTreeMap;

use crate::model::spans::{self, Kind, Span};
use crate::model::task::{Event, Plan, State, Task};
use crate::rules::landing;

/// Tasks that leave the queue within this time of each other were checked together.
const TOGETHER_MS: u64 = 20;

#[derive(Default)]
pub struct Drawn {
    pub spans: Vec<Span>,
    pub marks: Vec<Span>,
}

#[derive(Default)]
pub struct Course {
    pub agents: BTreeMap<String, Drawn>,
    pub queue: Drawn,
}

/// The state that a task is in, since when, and with whom.
struct Stay<'p> {
    state: State,
    since_ms: u64,
    holder: Option<&'p str>,
}

impl Course {
    pub fn of(plan: &Plan, from_ms: u64, to_ms: u64) -> Self {
        let mut course = Self::default();
        let mut stays = BTreeMap::new();
        for event in plan.chronicle().since(from_ms).take_while(|event| event.at_ms <= to_ms) {
            if event.before == event.after && event.is_newly_flaky {
                continue;
            }
            let (task, holder) = (plan.task_of(event), event.holder.as_deref());
            let next = Stay { state: event.after, since_ms: event.at_ms, holder };
            let stay = stays.insert(task.id.as_str(), next);
            let stay = stay.unwrap_or(Stay { state: event.before, since_ms: from_ms, holder });
            course.end_stay(task, &stay, event);
            course.mark(task, event);
        }

        // Of the tasks in the queue, only the first is sure to be what it is busy with.
        let first_in_queue = plan.queued().min_by_key(|task| task.status.place);
        for task in plan.held().filter(|task| !task.state.is_queued()).chain(first_in_queue) {
            let since_ms = stays.get(task.id.as_str()).map_or(from_ms, |stay| stay.since_ms);
            let since_ms = since_ms.max(task.changed_ms.filter(|ms| *ms as u64 > to_ms).unwrap_or(0) as u64);
            let stay = Stay { state: task.state, since_ms, holder: task.status.holder.as_deref() };
            course.draw(task, &stay, to_ms, false);
        }

        let hindered = plan.chronicle().hindered.iter();
        let waits = hindered.map(|(since_ms, end)| Span::new(Kind::Waiting, *since_ms, end.unwrap_or(to_ms), None));
        course.queue.spans = spans::overlay(std::mem::take(&mut course.queue.spans), waits.collect());
        course
    }

    fn end_stay(&mut self, task: &Task, stay: &Stay, event: &Event) {
        // A task that somebody takes out of the queue may never have had its turn.
        let was_judged = matches!(event.after, State::Review | State::Landing | State::Done)
            || landing::reason_for_return(task, event).is_some();
        if was_judged || !stay.state.is_queued() {
            self.draw(task, stay, event.at_ms, event.after == State::Done);
        }
    }

    fn draw(&mut self, task: &Task, stay: &Stay, to_ms: u64, has_landed: bool) {
        let (drawn, kind) = match (stay.state, stay.holder, task.reviewer()) {
            (State::Working, Some(holder), _) => (self.agent(holder), Kind::Work),
            (State::Review, _, Some(reviewer)) => (self.agent(reviewer), Kind::Review),
            (State::Landing, ..) if has_landed => (&mut self.queue, Kind::Landing),
            (State::Checking | State::Landing, ..) => (&mut self.queue, Kind::Check),
            _ => return,
        };
        // A lane does one thing at a time, so whatever has waited meanwhile begins when the last thing has ended.
        let free_ms = drawn.spans.last().map_or(0, |last| last.to_ms);
        let mut span = Span::new(kind, stay.since_ms.max(free_ms), to_ms, Some(&task.id));
        match drawn.spans.last_mut() {
            Some(last) if last.kind == kind && stay.since_ms < free_ms && span.length_ms() < TOGETHER_MS => {
                last.absorb(&mut span);
            }
            _ => drawn.spans.push(span),
        }
    }

    /// A mark is in the lane of whoever has sent the task back, or else in its holder's.
    fn mark(&mut self, task: &Task, event: &Event) {
        let kind = match event.after {
            _ if event.before == event.after => return,
            State::Failed | State::Stuck => Kind::Failure,
            State::Working if event.before.is_handed_in() => Kind::SentBack,
            State::Ready if landing::reason_for_return(task, event).is_some() => Kind::SentBack,
            _ => return,
        };
        let reviewer = task.reviewer().filter(|_| event.before == State::Review);
        let drawn = match reviewer.or(event.holder.as_deref()) {
            Some(agent) if !event.before.is_queued() => self.agent(agent),
            _ => &mut self.queue,
        };
        drawn.marks.push(Span::new(kind, event.at_ms, event.at_ms, Some(&task.id)));
    }

    /// A reviewer may be named in another letter case than it uses itself.
    fn agent(&mut self, name: &str) -> &mut Drawn {
        let known = self.agents.keys().find(|known| known.eq_ignore_ascii_case(name));
        let name = known.map_or(name, String::as_str).to_owned();
        self.agents.entry(name).or_default()
    }
}
