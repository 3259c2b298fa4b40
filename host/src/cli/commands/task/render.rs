//! Shows one task in full.

use crate::cli::output::{escape, usage};
use crate::types::{Note, Task};

pub fn details<'a>(task: &Task, notes: impl IntoIterator<Item = &'a Note>) -> String {
    let mut lines = vec![format!("{} ({}): {}", task.id, task.state, task.text)];
    let names = [
        ("Held by", &task.held_by),
        ("For", &task.for_),
        ("Reviewer", &task.reviewer),
        ("Commit", &task.commit),
        ("Landed as", &task.landed),
        ("Lost from the team's branch", &task.lost),
    ];
    for (label, name) in names {
        if let Some(name) = name {
            lines.push(format!("{label}: {name}"));
        }
    }
    let lists = [
        ("Needs", &task.needs),
        ("Paths", &task.paths),
        ("Changes outside its paths", &task.outside_paths),
        ("Changes to tests", &task.changed_tests),
    ];
    for (label, list) in lists {
        if !list.is_empty() {
            lines.push(format!("{label}: {}", list.join(", ")));
        }
    }
    if task.unchanged {
        lines.push("Unchanged: it was finished without a change to any file".into());
    }
    if task.tokens > 0 || task.cost.is_some() {
        lines.push(format!("Used: {}", usage::describe(task.tokens, task.cost)));
    }
    lines.extend(notes.into_iter().map(describe_note));
    let escaped: Vec<_> = lines.iter().map(|line| escape::block(line, "    ")).collect();
    escaped.join("\n")
}

fn describe_note(note: &Note) -> String {
    let mut heading = format!("Note by {}", note.agent_name);
    if let Some(task_id) = &note.id {
        heading += &format!(" on {task_id}");
    }
    if let Some(seq) = note.attachment_seq {
        heading += &format!(" (attached to #{seq})");
    }
    format!("{heading}: {}", note.note.as_deref().unwrap_or_default())
}
