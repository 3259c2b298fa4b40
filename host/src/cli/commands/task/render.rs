//! Shows one task in full.

use crate::cli::output::escape;
use crate::types::{Note, Task};

pub fn details<'a>(task: &Task, notes: impl IntoIterator<Item = &'a Note>) -> String {
    let mut lines = vec![format!("{} ({}): {}", task.id, task.state, task.text)];
    for (label, name) in [("Held by", &task.held_by), ("For", &task.for_), ("Reviewer", &task.reviewer)] {
        if let Some(name) = name {
            lines.push(format!("{label}: {name}"));
        }
    }
    for (label, list) in [("Needs", &task.needs), ("Paths", &task.paths)] {
        if !list.is_empty() {
            lines.push(format!("{label}: {}", list.join(", ")));
        }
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
