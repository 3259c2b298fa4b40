//! The lines that tell a person what a team is doing, and what its job has come to.

use std::collections::{HashMap, HashSet};

use super::{escape, terminal};
use crate::landing;
use crate::minor_failures::tolerate;
use crate::runner::{self, Ending, Topic, TurnResult};
use crate::team::Event;
use crate::types::{JobSummary, RefusedTool};

/// A longer id only pushes its own line's words to the right.
const TASK_WIDTH: usize = 7;
const INDENT: &str = "    ";

/// Prints a team's events.
pub struct Narrator {
    branch: String,
    name_width: usize,
    /// The task that each agent's turn is about.
    tasks: HashMap<String, String>,
    /// Every agent finds the same things wrong with the repository.
    warnings: HashSet<String>,
}

impl Narrator {
    pub fn new<'n>(branch: String, agents: impl Iterator<Item = &'n str>) -> Self {
        let name_width = agents.map(|name| name.chars().count()).max().unwrap_or(0);
        Self { branch, name_width, tasks: HashMap::new(), warnings: HashSet::new() }
    }

    /// Gives a line for `notify`, if the event is one to call a person for.
    pub fn tell(&mut self, event: Event) -> Option<String> {
        match event {
            Event::Notice(words) | Event::Queue(landing::Event::Notice(words)) => print(&words),
            Event::NeedsPerson(words) => return call(format!("Needs you: {words}")),
            Event::Queue(landing::Event::NeedsPerson(words)) => return call(words),
            Event::Job(event) => print(&self.row(&event.agent_name, event.task.as_deref(), &event.words)),
            Event::Agent { name, event } => return self.tell_of_agent(&name, event),
            Event::AgentEnded { name, ending } => match ending {
                Ok(Ending::Stopped) => {}
                Ok(Ending::Over { reason, .. }) => print(&self.row(&name, None, &reason)),
                Ok(Ending::TurnLimitReached) => {
                    print(&self.row(&name, None, "has had the turns that max-turns allows"))
                }
                Err(error) => return call(self.row(&name, None, &format!("has stopped: {error:#}"))),
            },
            Event::Resting(summary) => {
                let closing = (summary.tasks > 0 || summary.tokens > 0).then(|| self.close(&summary));
                print("Waiting for more work. Ctrl-C stops the team.");
                return closing;
            }
        }
        None
    }

    fn tell_of_agent(&mut self, name: &str, event: runner::Event) -> Option<String> {
        let words = match event {
            // The room's own events tell of hand-ins.
            runner::Event::Started { .. } | runner::Event::HandedIn { .. } => return None,
            runner::Event::Warning(warning) => {
                if self.warnings.insert(warning.clone()) {
                    print(&warning);
                }
                return None;
            }
            runner::Event::Notice(words) => words,
            runner::Event::TurnStarted(turn) => {
                match turn.task {
                    Some(id) => self.tasks.insert(name.into(), id),
                    None => self.tasks.remove(name),
                };
                describe_topic(turn.topics.first()?)?.into()
            }
            runner::Event::Refusal(RefusedTool { command, allow: Some(allow) }) => {
                let words = format!("was refused: {command}. To permit it, add {allow:?} to allow in the team's file.");
                return call(self.row_of_agent(name, &words));
            }
            runner::Event::Refusal(RefusedTool { command, allow: None }) => {
                return call(self.row_of_agent(name, &format!("was refused: {command}")));
            }
            runner::Event::TurnEnded { result: TurnResult::Done, .. } => {
                self.tasks.remove(name);
                return None;
            }
            runner::Event::TurnEnded { result: TurnResult::Failed(reason), .. } => {
                format!("its turn has failed: {reason}")
            }
            runner::Event::TurnEnded { result: TurnResult::Interrupted(reason), .. } => {
                format!("is interrupted: {reason}")
            }
        };
        print(&self.row_of_agent(name, &words));
        None
    }

    fn row_of_agent(&self, name: &str, words: &str) -> String {
        self.row(name, self.tasks.get(name).map(String::as_str), words)
    }

    fn row(&self, name: &str, task: Option<&str>, words: &str) -> String {
        let width = self.name_width;
        match task {
            Some(id) => format!("{name:width$}  {id:TASK_WIDTH$}  {words}"),
            None => format!("{name:width$}  {words}"),
        }
    }

    /// Prints what is wrong and then the closing line, and gives the same for `notify`.
    pub fn close(&self, summary: &JobSummary) -> String {
        let JobSummary { tasks, landed, problems, .. } = summary;
        let branch = &self.branch;
        let mut closing = format!("{landed} of {tasks} landed on {branch} in {}.", describe_use(summary));
        if *landed > 0 {
            closing += &format!(" To take {}: git merge {branch}", if *landed == 1 { "it" } else { "them" });
        }
        let lines = [&problems[..], &[closing]].concat();
        lines.iter().for_each(|line| print(line));
        lines.join(" ")
    }
}

/// The room's own events tell of a task that is taken or sent back.
fn describe_topic(topic: &Topic) -> Option<&'static str> {
    match topic {
        Topic::Planning => Some("plans the job"),
        Topic::Review(_) => Some("reviews it"),
        Topic::Reminder(_) => Some("is reminded of it"),
        Topic::Mail => Some("reads its mail"),
        Topic::Task(_) | Topic::UserPrompt => None,
    }
}

/// The time, the tokens and the money that a job has taken.
pub fn describe_use(summary: &JobSummary) -> String {
    let mut words = describe_time(summary.elapsed_ms / 1000);
    if summary.tokens > 0 {
        words += &format!(", for {} tokens", describe_count(summary.tokens));
    }
    if let Some(cost) = summary.cost {
        words += &format!(" and ${cost:.2}");
    }
    words
}

fn describe_time(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds} s"),
        60..3600 => format!("{} min", seconds / 60),
        _ => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

fn describe_count(count: u64) -> String {
    match count {
        0..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{} k", count / 1000),
        _ => format!("{:.1} M", count as f64 / 1e6),
    }
}

fn call(words: String) -> Option<String> {
    print(&words);
    Some(words)
}

/// The team goes on working even if nobody reads these lines.
pub fn print(text: &str) {
    tolerate("print what a team is doing", terminal::print(&escape::block(text, INDENT)));
}
