//! A job's report as Markdown, for the description of a pull request.

use super::markdown::{block, code, code_in_table};
use super::team::describe_use;
use super::usage;
use crate::types::{JobReport, TaskReport, TaskState};

const TABLE_HEAD: &str = "| Task | Result | Agent | Reviewer | Rounds | Usage |\n|---|---|---|---|---|---|";
const SHORT_COMMIT_CHARS: usize = 10;

pub fn markdown(report: &JobReport, branch: &str) -> String {
    let JobReport { job, is_running, summary, tasks } = report;
    let heading = format!("## {} of {} landed on {}", summary.landed, summary.tasks, code(branch));
    let mut paragraphs = vec![heading];
    paragraphs.extend(job.as_deref().map(block));
    let progress = if *is_running { "The job is still running, and has taken" } else { "The job took" };
    paragraphs.push(format!("{progress} {}.", describe_use(summary)));
    if !tasks.is_empty() {
        paragraphs.push(tasks.iter().fold(TABLE_HEAD.into(), |table: String, task| table + "\n" + &row(task)));
    }

    let remarks = Vec::from_iter(tasks.iter().flat_map(remarks));
    if !remarks.is_empty() {
        paragraphs.extend(["### Worth a closer look".into(), remarks.join("\n")]);
    }
    let mut missing = Vec::from_iter(tasks.iter().flat_map(explanation));
    if !summary.problems.is_empty() {
        missing.insert(0, block(&summary.problems.join("\n")));
    }
    if !missing.is_empty() {
        paragraphs.push("### Not landed".into());
        paragraphs.append(&mut missing);
    }
    paragraphs.join("\n\n")
}

fn row(task: &TaskReport) -> String {
    let result = match &task.landed {
        // A bare id becomes a link to the commit.
        Some(merge) => format!("landed {}", String::from_iter(merge.chars().take(SHORT_COMMIT_CHARS))),
        None if task.lost.is_some() => "lost from the branch".into(),
        None if task.is_unchanged => "unchanged".into(),
        None if task.state == TaskState::Done => "done, with no merge".into(),
        None => task.state.to_string(),
    };
    let reviewer = match (&task.approved_by, &task.reviewer) {
        (Some(name), _) => code_in_table(name),
        (None, Some(name)) => format!("{} has not approved", code_in_table(name)),
        (None, None) => "none".into(),
    };
    let cells = [
        format!("{}: {}", code_in_table(&task.id), code_in_table(&task.subject)),
        result,
        task.agent.as_deref().map_or("none".into(), code_in_table),
        reviewer,
        task.rounds.to_string(),
        usage::describe(task.tokens, task.cost),
    ];
    format!("| {} |", cells.join(" | "))
}

/// The items of a list.
fn remarks(task: &TaskReport) -> Vec<String> {
    let id = code(&task.id);
    let mut remarks = Vec::new();
    if !task.outside_paths.is_empty() {
        remarks.push(format!("- {id} changes files outside its paths: {}", list(&task.outside_paths)));
    }
    if !task.changed_tests.is_empty() {
        remarks.push(format!("- {id} changes existing tests or their configuration: {}", list(&task.changed_tests)));
    }
    if task.is_flaky {
        remarks.push(format!("- {id} passed the check only at the second try, so the check is flaky."));
    }
    remarks
}

/// The paragraphs that say why a task has not landed.
fn explanation(task: &TaskReport) -> Vec<String> {
    let Some(reason) = &task.reason else { return Vec::new() };
    let mut words = format!("{}: {reason}", code(&task.id));
    if !task.waits_for.is_empty() {
        words += &format!(" It waits for {}.", list(&task.waits_for));
    }
    match &task.note {
        Some(note) => vec![words + " Its last note:", block(note)],
        None => vec![words],
    }
}

fn list(texts: &[String]) -> String {
    Vec::from_iter(texts.iter().map(|text| code(text))).join(", ")
}
