//! `run`: one agent, whose client is started for each turn and costs nothing in between.

pub mod desk;
mod prompt;
mod trigger;
mod turn;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::clients::headless::{Headless, Report, Start, Tokens};
use anyhow::{Context, Result, bail, ensure};
use desk::{Desk, Session};
pub use prompt::PromptMail;
use tokio_util::sync::CancellationToken;
use trigger::Reasons;

use crate::api::heartbeat::Heartbeat;
use crate::clients::Client;
use crate::git::worktree;
use crate::platform::keeper;
use crate::sessions::notes::Note;
use crate::sessions::{frame, names};
use crate::setup::Launch;
use crate::types::{Draft, TaskState, TaskUpdate, Turn};
use crate::{Rooms, platform};

/// After the first failure in a row, and after the second.
const PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(10)];
const REPORTED_CHARS: usize = 200;

pub struct Job {
    pub client: Client,
    pub agent: String,
    pub room: String,
    pub launch: Launch,
    pub database_password: Option<String>,
    pub has_worktree: bool,
    pub takes_tasks: bool,
    pub until_done: bool,
    pub max_turns: Option<u32>,
    pub prompt: Option<String>,
    /// For the client.
    pub arguments: Vec<OsString>,
    /// Shows the user a line.
    pub print: fn(&str),
}

impl Job {
    fn say(&self, what: &str) {
        (self.print)(&format!("{} {what}", self.agent));
    }
}

struct Runner<'a> {
    rooms: &'a Rooms,
    job: &'a Job,
    headless: &'static dyn Headless,
    desk: Desk,
    workplace: PathBuf,
    brief: String,
    session: Note<Session>,
    password_file: Option<tempfile::NamedTempFile>,
    stop: CancellationToken,
}

pub async fn run(rooms: &Rooms, data_dir: &Path, job: &Job) -> Result<()> {
    let Job { client, agent, room, .. } = job;
    let headless = client.headless().with_context(|| format!("{} cannot be run without a terminal", client.name()))?;
    ensure!(
        !(job.launch.guards && headless.lacks_hooks()),
        "{0} runs only hooks that you have trusted. Instead of --guard here, run agent-rooms setup {0} --guard, and trust them.",
        client.name()
    );
    rooms.get_message_count(room).await?;
    let (desk, heartbeat) = (Desk::take(data_dir, agent)?, Heartbeat::new(rooms.clone()));
    ensure!(
        !heartbeat.has_rival(agent).await,
        "a live server is acting as {agent:?}. End that session, or use another name."
    );
    let warning = rooms.enter_room(agent, room, None).await?;
    heartbeat.include(agent).await?;
    let work = async {
        let worktree = job.has_worktree.then(|| worktree::of(agent)).transpose()?;
        let brief = prompt::brief(agent, room, worktree.as_ref().map(|worktree| &*worktree.branch));
        let workplace = worktree.map_or_else(std::env::current_dir, |worktree| Ok(worktree.path))?;
        job.say(&format!("runs in {}, with its log in {}", workplace.display(), desk.log_path().display()));
        warning.inspect(|warning| (job.print)(warning));
        let password_file =
            job.database_password.as_deref().map(|password| desk.password_file(password)).transpose()?;
        let (session, stop) = (desk.session(*client, &workplace), CancellationToken::new());
        let runner = Runner { rooms, job, headless, desk, workplace, brief, session, password_file, stop };
        let stopping = async {
            let _ = platform::termination().await;
            runner.stop.cancel();
            std::future::pending().await
        };
        tokio::select! { biased; never = stopping => never, outcome = runner.work() => outcome }
    };
    heartbeat.during(work).await
}

impl Runner<'_> {
    async fn work(&self) -> Result<()> {
        let mut reasons = Reasons::new(
            self.rooms,
            self.job,
            crate::sessions::Notes::of(&self.desk.dir).about(("turns", &self.job.room)),
        );
        for number in 1..=self.job.max_turns.unwrap_or(u32::MAX) {
            let given = self.job.prompt.as_deref().filter(|_| number == 1);
            let Some(reason) = self.stop.run_until_cancelled(reasons.next(given.is_some())).await.transpose()? else {
                break;
            };
            let Some(reason) = reason else {
                self.job.say("ends, because every task has");
                return Ok(());
            };
            if let Err(error) = self.see_through(number, given, &reason).await {
                self.give_up(reasons.held(), &error).await;
                return Err(error);
            }
        }
        self.job.say(if self.stop.is_cancelled() { "was stopped" } else { "ends, because of --max-turns" });
        Ok(())
    }

    /// Takes a turn, again if it fails.
    async fn see_through(&self, number: u32, given: Option<&str>, reason: &Turn) -> Result<()> {
        let (name, mut failures) = (self.job.client.name(), 0);
        while !self.stop.is_cancelled() {
            let (before, started) = (self.session.read(), Instant::now());
            let (prompt, mail, about) = self.compose(number == 1, failures > 0, given, reason).await?;
            let ended = self.take_turn(&format!("turn {number}, {about}"), &prompt, &mail).await?;
            let line = format!("turn {number} ({about}): {:.1} s", started.elapsed().as_secs_f32());
            let Some(failure) = ended.failure() else {
                mail.confirm(self.rooms).await;
                self.job.say(&(line + &self.count_tokens(&ended.report)));
                break;
            };
            if self.stop.is_cancelled() {
                break;
            }
            // The client may not have saved what its model saw.
            if let Some(token) = &mail.0 {
                let _ = self.rooms.mark_unread(token).await;
            }
            if let Some((_, remedy)) = self.headless.trust().filter(|(sign, _)| ended.says(sign)) {
                bail!("{name} wants your trust for {}, which only you can give. {remedy}", self.workplace.display());
            } else if ended.code == Some(keeper::CANNOT_START.into()) {
                bail!("{failure}");
            } else if before.id.is_some() && self.headless.lost_session().is_some_and(|sign| ended.says(sign)) {
                self.session.update(|session| *session = Session::default())?;
                self.job.say(&format!("starts a new conversation, because {name} no longer has the last"));
                continue;
            }
            self.job.say(&format!("{line}, failed: {failure}"));
            let Some(pause) = PAUSES.get(failures) else {
                bail!("{name} failed {} times in a row: {failure}", failures + 1);
            };
            failures += 1;
            self.stop.run_until_cancelled(tokio::time::sleep(*pause)).await;
        }
        Ok(())
    }

    /// The prompt, its mail, and a few words for the user.
    async fn compose(
        &self,
        is_first: bool,
        is_retry: bool,
        given: Option<&str>,
        reason: &Turn,
    ) -> Result<(String, PromptMail, String)> {
        let (Job { agent, room, .. }, is_new) = (self.job, !self.session.read().has_begun);
        let mut digest = if is_first || is_new { Some(self.rooms.catch_up(agent, None).await?) } else { None };
        // The mail and the task follow whole.
        for room in digest.iter_mut().flat_map(|digest| &mut digest.rooms) {
            room.addressed.clear();
            if reason.briefing.is_some() {
                room.tasks.clear();
            }
        }
        let mail = frame::mail(self.rooms, agent).await?;
        let parts = [
            // A prompt must not start with the user's words, which a client could take for a command.
            Some(if is_first || is_new { self.brief.clone() } else { format!("You are {agent:?}, in room {room:?}.") }),
            digest.and_then(|digest| frame::digest(agent, &digest, false)).map(|text| prompt::framed(&text)),
            is_retry.then(|| prompt::RETRY.into()),
            given.map(Into::into),
            reason.briefing.as_ref().map(|briefing| prompt::task(briefing, room)),
            reason.reminder.as_deref().map(prompt::reminder),
            mail.as_ref().map(|mail| prompt::framed(&mail.text)),
        ];
        let task = reason.briefing.as_ref().map(|briefing| &briefing.task);
        let about = [
            given.map(|_| "your prompt".into()),
            task.map(|task| {
                format!("{} {}", if task.state == TaskState::Review { "review of" } else { "task" }, task.id)
            }),
            reason.reminder.as_ref().map(|id| format!("reminder of {id}")),
            mail.as_ref().map(|_| "mail".into()),
        ];
        let join = |parts: &[Option<String>], gap| Vec::from_iter(parts.iter().flatten().map(String::as_str)).join(gap);
        Ok((join(&parts, "\n\n"), PromptMail(mail.map(|mail| mail.token)), join(&about, ", ")))
    }

    async fn take_turn(&self, heading: &str, prompt: &str, mail: &PromptMail) -> Result<turn::Ended> {
        let Job { client, agent, launch, arguments, .. } = self.job;
        let session = self.session.update(|session| {
            let ours = || self.headless.takes_our_session_id().then(|| uuid::Uuid::new_v4().to_string());
            session.id = session.id.take().or_else(ours);
            session.id.clone()
        })?;
        // So that commands in the agent's shell reach the same rooms under its name.
        let setting = |flag| launch.flags.iter().skip_while(|word| *word != flag).nth(1).map(OsString::from);
        let variables = [
            (names::VARIABLE, Some(agent.into())),
            (prompt::VARIABLE, Some(mail.value().into())),
            ("AGENT_COMM_DATA_DIR", setting("--data-dir")),
            ("AGENT_COMM_DATABASE_URL", setting("--database-url")),
            ("PGPASSFILE", self.password_file.as_ref().map(|file| file.path().into())),
        ];
        let variables = &Vec::from_iter(variables.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let (dir, workplace, note) = (&self.desk.dir, &self.workplace, self.session.clone());
        let start =
            Start { client: *client, launch, variables, dir, workplace, session: session.as_deref(), arguments };
        let remember = move |id: &str| drop(note.update(|session| session.id = Some(id.into())));
        turn::take(self.headless, &start, prompt, self.desk.log(heading)?, remember, &self.stop).await
    }

    /// Notes that a turn has ended well, and says what it cost.
    fn count_tokens(&self, report: &Report) -> String {
        let mut earlier = Tokens::default();
        let _ = self.session.update(|session| {
            session.has_begun = true;
            if let Some(tokens) = report.tokens.filter(|_| report.counts_whole_session) {
                earlier = std::mem::replace(&mut session.tokens, tokens);
            }
        });
        let own = |all: u64, earlier| all.checked_sub(earlier).unwrap_or(all);
        let describe = |all: Tokens| {
            format!(", {} tokens in, {} out", own(all.input, earlier.input), own(all.output, earlier.output))
        };
        report.tokens.map(describe).unwrap_or_default()
    }

    /// Tells the room, and lets another have the task.
    async fn give_up(&self, task: Option<&str>, error: &anyhow::Error) {
        let Job { agent, room, .. } = self.job;
        let cause: String = error.to_string().replace('@', " at ").chars().take(REPORTED_CHARS).collect();
        let text = format!("I have stopped, and get no more turns: {cause}");
        let _ = self.rooms.send_message(&Draft { expects_reply: Some(true), ..Draft::new(agent, room, &text) }).await;
        if let Some(id) = task {
            let _ = self
                .rooms
                .update_task(&TaskUpdate { state: Some(TaskState::Ready), ..TaskUpdate::new(agent, room, id) })
                .await;
        }
    }
}
