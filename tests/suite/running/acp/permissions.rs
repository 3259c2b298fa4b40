//! How `run acp` answers an agent's questions.

use agent_rooms_tests::*;

use super::{kept, named, prompts, start, succeeds};
use crate::worktrees::project::Project;

const WORKER: [&str; 5] = ["--worktree", "--allow", "pytest", "--allow", "npm run lint"];

/// The calls are expressions of the stand-in's script, which runs `preparation` first.
#[track_caller]
fn assert_answers(traits: Value, flags: &[&str], preparation: &str, granted: &[String], refused: &[String]) {
    let project = Project::new();
    let calls = [granted, refused].concat();
    let script = format!("{preparation}\nkeep('answers', [ask(call) for call in [{}]])\nsay('Done')", calls.join(","));
    succeeds(start(&project, &script, traits, &[flags, &["--max-turns", "1", "Go."]].concat()));
    let answers = kept(&project, "answers");
    for (at, call) in calls.iter().enumerate() {
        assert_eq!(answers[at], if at < granted.len() { "allow_once" } else { "reject_once" }, "{call}");
    }
}

fn lines(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|line| format!("shell({})", json!(line))).collect()
}

fn calls(calls: &[&str]) -> Vec<String> {
    calls.iter().map(|call| call.to_string()).collect()
}

#[test]
fn a_line_of_shell_is_granted_only_if_each_of_its_commands_is_allowed() {
    let granted = [
        "pytest",
        "pytest -k 'a; b | $(c)' 2>&1",
        "pytest >/dev/null && npm run lint -- --fix\npytest",
        "cd . && pytest",
        "git --no-pager diff HEAD^{tree}",
    ];
    let refused = [
        "pytest; rm -rf x",
        "pytest && rm x",
        "pytest || rm x",
        "pytest | sh",
        "pytest |& sh",
        "pytest & rm x",
        "pytest\nrm x",
        "pytest #\\\nrm x",
        "pytest ''#; rm x",
        "pytest $(rm x)",
        "pytest \"$(rm x)\"",
        "pytest `rm x`",
        "pytest <(rm x)",
        "pytest > x",
        "pytest >> x",
        "pytest &> x",
        "pytest >& x",
        "pytest 2>1",
        "pytest < x",
        "pytest; > x",
        "pytest <<E\nE",
        "PATH=. pytest",
        "PATH=.; pytest",
        "pytest-evil",
        "./pytest",
        "pytest 'open",
        "npm run build",
        "cd / && pytest",
        "cd .. && pytest",
        "cd && pytest",
        "git commit",
        "git diff --output=x",
        "git diff {--output=x,}",
        "",
    ];
    assert_answers(json!({}), &WORKER, "", &lines(&granted), &lines(&refused));
}

#[test]
fn a_call_is_judged_by_all_that_it_does_and_not_by_its_title() {
    let granted = [
        "shell(['pytest', 'a; b'])",
        "shell(['/bin/bash', '-lc', 'pytest'])",
        "{'title': 'agent-rooms_send_message', 'rawInput': {}}",
        "{'name': 'mcp__agent-rooms__claim'}",
        "{'_meta': {'gemini-cli': {'mcp': {'server_name': 'agent-rooms'}}}}",
    ];
    let refused = [
        "shell('rm x') | {'title': 'pytest'}",
        "{'kind': 'execute', 'title': 'pytest', 'toolCallId': 'run_shell_command_1'}",
        "shell('pytest ' + 'a' * 20_000 + '; rm x')",
        "shell(['bash', '-c', 'pytest; rm x'])",
        "shell('pytest', cwd='/')",
        "shell('pytest', env={'PATH': '.'})",
        "shell('pytest') | {'kind': 'other'}",
        "shell('rm x') | {'title': 'agent-rooms_claim'}",
        "{'title': 'agent-rooms_claim'}",
        "{'title': 'agent-rooms_claim', 'rawInput': {'description': 'agent-rooms_claim'}}",
        "{'title': 'agent-rooms_other_claim', 'rawInput': {}}",
        "{'kind': 'fetch'}",
        "{'kind': 'switch_mode'}",
    ];
    assert_answers(json!({}), &WORKER, "", &calls(&granted), &calls(&refused));
}

#[test]
fn the_title_of_geminis_shell_tool_is_its_command() {
    let call = |id: &str, title: &str| format!("{{'kind': 'execute', 'toolCallId': '{id}', 'title': '{title}'}}");
    let refused = [call("run_shell_command_2", "pytest; rm -rf x"), call("other_tool_3", "pytest")];
    assert_answers(named("gemini-cli"), &WORKER, "", &[call("run_shell_command_1", "pytest")], &refused);
}

#[test]
fn edits_stay_in_the_worktree() {
    let links = "for name, to in [('out', HERE), ('nowhere', HERE / 'new'), ('git', '.git'), ('in', 'a.txt')]:
    Path(name).symlink_to(to)";
    let granted = [
        "edit(Path.cwd() / 'a.txt')",
        "edit('new/folder/.gitignore')",
        "edit('in')",
        "edit('a.txt') | {'kind': 'read'}",
        "{'kind': 'move', 'rawInput': {'source': 'a.txt', 'destination': 'b.txt'}}",
    ];
    let refused = [
        "edit(HERE / 'x')",
        "edit(f'{Path.cwd()}-other/x')",
        "edit('../x')",
        "edit('new/../../x')",
        "edit('~/x')",
        "edit('out/x')",
        "edit('nowhere')",
        "edit('.git')",
        "edit('git')",
        "edit('lib/.GIT/config')",
        "edit('.') | {'kind': 'delete'}",
        "edit('a.txt') | {'kind': 'move'}",
        "edit('a.txt') | {'rawInput': {'files': [{'movePath': '/x'}]}}",
        "edit('a.txt') | {'content': [{'type': 'diff', 'path': '/x', 'newText': ''}]}",
        "edit(HERE / 'x') | {'kind': 'read'}",
        "{'kind': 'edit', 'title': 'a.txt'}",
    ];
    assert_answers(json!({}), &WORKER, links, &calls(&granted), &calls(&refused));
}

#[test]
fn neither_a_reviewer_nor_an_agent_without_a_worktree_edits() {
    let edit = calls(&["edit('a.txt')"]);
    assert_answers(json!({}), &[&WORKER[..], &["--only-reviews"]].concat(), "", &lines(&["pytest"]), &edit);
    assert_answers(json!({}), &WORKER[1..], "", &lines(&["pytest"]), &edit);
}

#[test]
fn nothing_is_granted_for_always_and_a_refusal_does_not_end_the_turn() {
    let project = Project::new();
    let script = "
if number == 0:
    keep('answer', ask(shell('pytest'), OPTIONS[:2]))
    ask(shell('cargo test --all'))
else:
    say('Done')";
    let output = succeeds(start(&project, script, json!({}), &["--allow", "pytest", "--max-turns", "1", "Go."]));
    assert_eq!(kept(&project, "answer"), "cancelled");
    assert_contains(&prompts(&project)[1], &["refused", "`pytest`", "Go on"]);
    assert_contains(output, &["--allow 'cargo test'"]);
    assert_contains(project.data.cli(&["board"]), &["cargo test --all", "--allow 'cargo test'"]);
}

#[test]
fn an_agent_that_is_refused_for_ever_comes_to_an_end() {
    let project = Project::new();
    succeeds(start(&project, "ask(shell('rm x'))", json!({}), &["--max-turns", "1", "Go."]));
    assert_eq!(prompts(&project).len(), 21);
}
