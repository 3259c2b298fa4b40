//! Our own words in a prompt. A model is told only what applies to it, and of no tool that its role lacks.

use crate::runner::job::Job;
use crate::types::{Briefing, Role, TaskState};

pub const RETRY: &str = "An earlier attempt at this turn was cut short. Check what it got done, and go on from there.";
pub const EARLIER_PROMPT: &str = "Your user gave you the following in a conversation that is not continued. Check what \
    has been done of it before you do any of it again.";

const ABOUT_LEADING: &str = "You lead, and take no tasks yourself. Plan the work with one call of add_tasks. A worker \
    sees only its own task, so each text must say what to do and how to check it. Give each task the paths that it \
    changes, the tasks that it needs first and, if the room has one, a reviewer. Then end your turn: you are told when \
    a task ends or gets stuck.";
const ABOUT_REVIEWING: &str = "You only review the work of others.";
const ABOUT_THE_WORKTREE: &str = "This directory is your own git worktree, and the git work is done for you: do not commit, merge or switch branches.";

/// For the first turn of a conversation.
pub fn introduction(job: &Job) -> String {
    let mut sentences = vec![format!(
        "You are {:?}, an agent in room {:?} of agent-rooms. Its tools, on server agent-rooms, are your only way to \
         reach teammates and people: nobody answers your other output. When you have nothing to do, end your turn and \
         do not wait: you are started again for mail or a task.",
        job.agent(),
        job.room()
    )];
    match job.run.role {
        // A team's lead is told more exactly, along with its job.
        Role::Lead if job.team.is_some() => {}
        Role::Lead => sentences.push(ABOUT_LEADING.into()),
        Role::Reviewer => sentences.push(ABOUT_REVIEWING.into()),
        Role::Worker => {}
    }
    if job.run.has_worktree {
        sentences.push(ABOUT_THE_WORKTREE.into());
    }
    if job.team.is_none() {
        sentences.extend(permissions(job));
    }
    sentences.join(" ")
}

pub fn permissions(job: &Job) -> Option<String> {
    let allowed = job.allowed();
    (!allowed.is_empty()).then(|| format!("You may run commands that begin with: {allowed:?}."))
}

/// What to do with a task or a review. `is_recalled` says that the agent began it in another conversation.
pub fn instructions(briefing: &Briefing, has_worktree: bool, is_recalled: bool) -> String {
    let mut sentences = match briefing.task.state {
        TaskState::Review => how_to_review(briefing, has_worktree),
        _ => how_to_work(briefing, has_worktree),
    };
    if is_recalled {
        sentences
            .insert(0, "You began this in a conversation that is lost: the notes and the files show how far you got.");
    }
    sentences.join(" ")
}

fn how_to_work(briefing: &Briefing, has_worktree: bool) -> Vec<&'static str> {
    let task = &briefing.task;
    let mut sentences = vec![if briefing.handed_over_from.is_some() {
        "You now hold this task, which was begun before. Read its notes, see what is there, and finish it."
    } else if task.setbacks > 0 {
        "This task has come back to you, and its last notes say why. Put that right."
    } else if !briefing.notes.is_empty() {
        "You hold this task. Read its notes, and do it."
    } else {
        "You hold this task. Do it."
    }];
    if !task.paths.is_empty() {
        sentences.push("Change only its paths, which are reserved for you. To add one, give paths to update_task.");
    }
    sentences
        .push("When it works, call update_task once, with its id, state done and a note for those who build on it.");
    if has_worktree {
        sentences.push("The note's first line becomes the subject of your commit. Attach no diff.");
    } else if task.reviewer.is_some() {
        sentences.push("Give your whole diff as attachment, for its reviewer.");
    }
    sentences.push("If it cannot be done, give state failed and say why. Then end your turn.");
    sentences
}

fn how_to_review(briefing: &Briefing, has_worktree: bool) -> Vec<&'static str> {
    let mut sentences = vec!["Review whether this work does what its task asks, and change no file."];
    sentences.push(match (&briefing.diff, briefing.attachment_seq) {
        (Some(_), _) => "What was handed in is below, as diff.",
        (None, Some(_)) => "Get its diff with read_attachment, giving attachmentSeq as message.",
        (None, None) => "No diff is given here. If a note has an attachmentSeq, read_attachment has its text.",
    });
    if has_worktree && briefing.task.commit.is_some() {
        sentences.push("This directory holds the work, so you can read and test it.");
    }
    sentences.push(
        "Call update_task once, with its id: state done approves it, and state working sends it back with a note that \
         says what must change. Then end your turn.",
    );
    sentences
}

pub fn reminder(id: &str, is_review: bool) -> String {
    let what_to_do = if is_review {
        "Give your verdict with update_task: state done approves it, and state working with a note sends it back."
    } else {
        "Finish it and call update_task with state done, or give it up with failed, or give it back with ready. If you \
         are waiting for someone, say so in a note."
    };
    format!("You ended your turn while task {id:?} waits for you. {what_to_do}")
}
