//! `task`. The doc comments are the help text.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use tokio_util::sync::CancellationToken;

use super::args::Format;
use super::commands::read_text;
use super::settings::Settings;
use super::show;
use crate::Rooms;
use crate::types::{self, NewTask, Note, Taken, TaskList, TaskUpdate};

/// Without an agent name, these act as a person under your login name.
#[derive(Subcommand)]
pub enum Task {
    /// Add a task
    Add {
        #[command(flatten)]
        which: Which,
        text: String,
        /// A task that must be done first; repeatable, or comma-separated
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        needs: Vec<String>,
        /// A path that its holder holds; repeatable
        #[arg(long = "path", visible_alias = "paths", value_name = "PATH")]
        paths: Vec<String>,
        /// The only agent who may take it
        #[arg(long = "for", value_name = "NAME")]
        assignee: Option<String>,
        /// Who must approve it
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
    },
    /// List a room's tasks
    List {
        room: String,
        /// Only those in this state
        #[arg(long)]
        state: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Show one task with its notes
    Show(Which),
    /// Take the next task, or the one named
    Take {
        room: String,
        id: Option<String>,
        /// Seconds; 0 looks once [default: 30]
        #[arg(long, short)]
        timeout: Option<f64>,
        #[command(flatten)]
        format: Format,
    },
    /// Finish or hand in your task, or approve one that you review
    Done(Change),
    /// Give up your task
    Fail(Change),
    /// Send a task that you review back to its holder
    Reject(Change),
    /// Call a task off
    Cancel(Change),
    /// Make a task ready again
    Reopen(Change),
    /// Add a note, reassign a task or replace its needs
    #[command(visible_alias = "note")]
    Update(Change),
}

#[derive(Args)]
pub struct Which {
    room: String,
    id: String,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Change {
    #[command(flatten)]
    which: Which,
    /// For whoever goes on from here
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Attach a text file of up to 1 MiB; - reads stdin
    #[arg(long, value_name = "FILE")]
    attach: Option<PathBuf>,
    /// Reassign it; all is anyone
    #[arg(long = "for", value_name = "NAME")]
    assignee: Option<String>,
    /// Replace its needs, with none if none are given
    #[arg(long, value_name = "ID", value_delimiter = ',', num_args = 0..=1)]
    needs: Option<Vec<String>>,
}

pub async fn run(rooms: &Rooms, settings: &Settings, command: Task) -> Result<()> {
    let is_person = settings.caller().pinned.is_none();
    let (state, Change { which: Which { room, id, format }, note, attach, assignee, needs }) = match command {
        Task::Add { which: Which { room, id, format }, text, needs, paths, assignee, reviewer } => {
            let task = NewTask {
                needs: Some(needs),
                paths: Some(paths),
                for_: assignee,
                reviewer,
                ..NewTask::new(&id, &text)
            };
            let added = rooms.add_tasks(&settings.person()?, &room, &[task], is_person).await?;
            return format.print(&added, || {
                if added.added.is_empty() { format!("{id} was there already") } else { format!("Added {id}") }
            });
        }
        Task::List { room, state, format } => return list(rooms, &room, state.as_deref(), format).await,
        Task::Show(Which { room, id, format }) => {
            let list = rooms.list_tasks(&room, Some(&id), None, None).await?;
            show::warn(list.warning.as_deref());
            return format.print(&list, || list.tasks.iter().map(|task| whole(task, [&task.notes])).collect());
        }
        Task::Take { room, id, timeout, format } => {
            let taken =
                rooms.await_task(&settings.person()?, &room, id.as_deref(), timeout, &CancellationToken::new()).await?;
            return format.print(&taken, || outcome(&taken));
        }
        Task::Done(change) => (Some("done"), change),
        Task::Fail(change) => (Some("failed"), change),
        Task::Reject(change) => (Some("working"), change),
        Task::Cancel(change) => (Some("cancelled"), change),
        Task::Reopen(change) => (Some("ready"), change),
        Task::Update(change) => (None, change),
    };
    let (state, attachment, person) =
        (state.map(Into::into), attach.as_deref().map(read_text).transpose()?, Some(is_person));
    let update = TaskUpdate {
        state,
        note,
        attachment,
        for_: assignee,
        needs,
        person,
        ..TaskUpdate::new(&settings.person()?, &room, &id)
    };
    let updated = rooms.update_task(&update).await?;
    let unblocked = updated.unblocked.as_ref().map(|ids| format!("; now ready: {}", ids.join(", ")));
    format.print(&updated, || show::line(&format!("{id}: {}{}", updated.state, unblocked.unwrap_or_default())))
}

async fn list(rooms: &Rooms, room: &str, state: Option<&str>, format: Format) -> Result<()> {
    let mut list = rooms.list_tasks(room, None, state, None).await?;
    while list.has_more {
        let next = rooms.list_tasks(room, None, state, Some(list.tasks.len() as u32)).await?;
        list.tasks.extend(next.tasks);
        list = TaskList { tasks: list.tasks, ..next };
    }
    let row = |task: &types::Task| {
        let agent = task.held_by.clone().or(task.for_.as_ref().map(|name| format!("for {name}"))).unwrap_or_default();
        [
            task.id.clone(),
            task.state.clone(),
            agent,
            task.needs.clone().unwrap_or_default().join(", "),
            task.text.clone(),
        ]
    };
    show::warn(list.warning.as_deref());
    format.print(&list, || match list.tasks.is_empty() {
        true => "No tasks.".into(),
        false => show::table(["ID", "STATE", "AGENT", "NEEDS", "TEXT"], list.tasks.iter().map(row)),
    })
}

fn whole<const N: usize>(task: &types::Task, notes: [&Option<Vec<Note>>; N]) -> String {
    let [needs, paths] = [&task.needs, &task.paths].map(|list| list.as_ref().map(|list| list.join(", ")));
    let fields = [
        ("Held by", &task.held_by),
        ("For", &task.for_),
        ("Reviewer", &task.reviewer),
        ("Needs", &needs),
        ("Paths", &paths),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)));
    let notes = notes.into_iter().flatten().flatten().map(|Note { id, agent_name, note, attachment_seq }| {
        let (of, attached) =
            (id.as_ref().map(|id| format!(" on {id}")), attachment_seq.map(|seq| format!(" (attached to #{seq})")));
        format!(
            "Note by {agent_name}{}{}: {}",
            of.unwrap_or_default(),
            attached.unwrap_or_default(),
            note.as_deref().unwrap_or_default()
        )
    });
    let lines = [format!("{} ({}): {}", task.id, task.state, task.text)].into_iter().chain(fields).chain(notes);
    Vec::from_iter(lines.map(|line| show::block(&line, "    "))).join("\n")
}

fn outcome(taken: &Taken) -> String {
    match taken {
        Taken { task: Some(task), .. } => whole(task, [&taken.results, &taken.notes]),
        Taken { warning: Some(warning), .. } => show::line(warning),
        Taken { finished: Some(_), .. } => "Every task has ended.".into(),
        Taken { unread: Some(count), .. } => format!("No task, but {count} unread message(s)."),
        _ => "No task is ready.".into(),
    }
}
