//! What an agent is given with a task, so that it needs no further call to start.

use super::commits;
use super::hand_ins::attached_text;
use super::listing::{NOTES_BYTES, describe, describe_note, latest};
use crate::model::error::Result;
use crate::model::task::{Plan, State, Task};
use crate::rules::delivery::Inbox;
use crate::store::{Room, Write};
use crate::wit::tasks::{Briefing, Note};

/// A longer diff is left to `read-attachment`, which has pages.
const MAX_DIFF_BYTES: usize = 8000;

pub struct Given {
    pub briefing: Briefing,
    /// The lines whose news the briefing holds, in ascending order.
    shown_seqs: Vec<u64>,
}

pub fn give(room: &dyn Room, plan: &Plan, task: &Task, unread: u32) -> Result<Given> {
    let result_of = |id: &String| {
        let need = plan.get(id)?;
        let closing_note = need.notes.get_key_value(&need.status.result?)?;
        Some(Note { id: Some(id.clone()), ..describe_note(closing_note) })
    };
    let mut briefing = Briefing {
        task: describe(task, task.state),
        results: latest(task.needs().iter().filter_map(result_of), NOTES_BYTES),
        notes: latest(task.notes.iter().map(describe_note), NOTES_BYTES),
        handed_over_from: None,
        attachment_seq: None,
        diff: None,
        unread,
        warning: None,
    };
    if task.state == State::Review {
        add_hand_in(room, task, &mut briefing)?;
        if let Some(warning) = warning_about_commit(plan, task) {
            briefing.warning = Some(briefing.warning.map_or(warning.clone(), |first| format!("{first} {warning}")));
        }
    } else {
        briefing.handed_over_from.clone_from(&task.status.handed_over_from);
    }
    Ok(Given { shown_seqs: shown_seqs(task, briefing.notes.len()), briefing })
}

fn add_hand_in(room: &dyn Room, task: &Task, briefing: &mut Briefing) -> Result<()> {
    let Some(seq) = task.status.handed_in_seq() else {
        if task.status.history.diffs > 0 {
            let warning = "This was handed in with no diff. The attachments in the notes are earlier versions.";
            briefing.warning = Some(warning.into());
        }
        return Ok(());
    };
    let Some(diff) = attached_text(room, seq)? else {
        briefing.warning = Some("What was handed in has been erased. Send the task back, to get it again.".into());
        return Ok(());
    };
    briefing.attachment_seq = Some(seq);
    if diff.len() <= MAX_DIFF_BYTES {
        briefing.diff = Some(diff);
    }
    Ok(())
}

fn warning_about_commit(plan: &Plan, task: &Task) -> Option<String> {
    let Some(changes) = task.changes() else {
        return commits::why_it_cannot_land(task).filter(|_| plan.lands_work());
    };
    let what = match (changes.outside_paths.is_empty(), changes.changed_tests.is_empty()) {
        (true, true) => return None,
        (false, true) => "files outside the task's paths",
        (true, false) => "existing tests or their configuration",
        (false, false) => "files outside the task's paths, and existing tests or their configuration",
    };
    Some(format!("This changes {what}. The task lists them: see that each of those changes is justified."))
}

/// The lines about a task that a briefing with this many of its notes has said all of: the recent ones, as far back as
/// the first note that it leaves out.
fn shown_seqs(task: &Task, notes_shown: usize) -> Vec<u64> {
    let left_out = task.notes.keys().nth_back(notes_shown).copied().unwrap_or(0);
    task.recent_line_seqs().iter().copied().filter(|seq| *seq > left_out).collect()
}

/// Marks as read the lines that a briefing has shown, since reading them as mail would only cost the agent a call.
pub fn mark_shown_lines_read(room: &mut dyn Room, agent: &str, given: &mut Given) -> Result<()> {
    if given.briefing.unread == 0 {
        return Ok(());
    }
    let (position, count) = Inbox::open(room, agent)?.position_after_reading(&given.shown_seqs)?;
    if count > 0 {
        room.commit(Write::Position(agent, position))?;
        given.briefing.unread = given.briefing.unread.saturating_sub(count);
    }
    Ok(())
}
