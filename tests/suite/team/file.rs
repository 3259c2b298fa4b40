//! The team's file: its mistakes, and the ways in which people save it.

use agent_rooms_tests::*;

use super::kit::{Team, WORKS};
use super::running::PASSES;

/// What follows a first line with the check, and what the refusal must say.
#[rustfmt::skip]
const MISTAKES: &[(&str, &[&str])] = &[
    ("setup = \"make", &["line 2"]),
    ("check = 'again'", &["line 2", "duplicate"]),
    ("setup = “make”", &["line 2", "straight quotes"]),
    ("notify = \"C:\\Users\\ping\"", &["line 2", "single quotes"]),
    ("notify = \"C:\\bin\"", &["line 2", "control character", "single quotes"]),
    ("setup\u{a0}= 'make'", &["line 2", "no-break space"]),
    ("setup = 'make\u{a0}all'", &["line 2", "no-break space"]),
    ("```", &["line 2", "backticks"]),
    ("room = 'r'\rbase = 'main'", &["line 2", "line ends"]),
    ("\ncheck_timeout = '5m'", &["line 3", "Did you mean check-timeout?"]),
    ("[agent]", &["line 2", "Did you mean agents?"]),
    ("setup = ' '", &["line 2: setup is empty"]),
    ("max-time = 8", &["line 2", "a duration in quotes"]),
    ("max-time = 'long'", &["line 2", "90s, 20m or 8h"]),
    ("max-tokens = 0", &["line 2", "above 0"]),
    ("max-cost = nan", &["line 2", "dollars above 0"]),
    ("allow = 'ruff'", &["line 2", "a list"]),
    ("allow = ['ruff *']", &["line 2", "Leave out the wildcard"]),
    ("room = '../my room'", &["line 2", "may contain only"]),
    ("\nbase = '--output=x'", &["line 3", "has no \"--output=x\"", "Set base to one of its branches"]),
    ("[agents]\nann = 'claude'", &["line 3", "a table, such as"]),
    ("[agents]\nann = {}", &["line 3: ann needs a client"]),
    ("[agents]\nann = { client = 'cursor' }", &["line 3", "one of claude, codex"]),
    ("[agents]\nann = { client = 'claude', role = 'boss' }", &["line 3", "worker, reviewer or lead"]),
    ("[agents.ann]\nclient = 'claude'\nmodle = 'x'", &["line 4", "Did you mean model?"]),
    ("[agents.ann]\nclient = 'claude'\nworktree = true", &["line 4: leave out worktree"]),
    ("[agents.ann]\nclient = 'claude'\nnotify = 'x'", &["line 4", "move it above"]),
    ("[agents]\nann.client = 'claude'\nmax-time = '1h'", &["line 4", "move it above"]),
    ("[agents]\nann.client = 'claude'\nAnn.client = 'claude'", &["line 4", "only in case"]),
    ("[agents]\na = { client = 'claude', role = 'lead' }\nb = { client = 'claude', role = 'lead' }", &["line 4", "one lead"]),
    ("[agents]\nann.client = 'claude'\n\"b\\u001b[2J\".client = 'claude'", &["line 4", "control character"]),
    ("[agents]\nann.client = 'claude'\nbob = { client = 'claude', model = 'a', args = ['--model', 'b'] }", &["line 4: bob", "named twice"]),
];

#[test]
fn a_mistake_is_refused_with_its_line_before_anything_runs() {
    let team = Team::new(PASSES);
    team.worker("ann", WORKS);
    let refusal_of = |bytes: &[u8]| {
        team.data.write("project/agent-rooms.toml", bytes);
        refusal(&mut team.team_command(&["run", "Work"]), "")
    };
    for (lines, words) in MISTAKES {
        let said = refusal_of(format!("check = 'touch \"$T/checked\"'\n{lines}\n").as_bytes());
        assert_contains(&said, &[&["agent-rooms.toml: line"], *words].concat());
        assert!(!said.contains('\u{1b}'), "{said}");
    }
    assert_contains(refusal_of(b""), &["it needs a check"]);
    assert_contains(refusal_of(b"check = 'caf\xe9'"), &["Save it as UTF-8"]);
    team.sh("rm agent-rooms.toml");
    assert_contains(team.run(&["Work"], 1), &["agent-rooms team init"]);
    assert!(team.prompts("ann").is_empty() && !team.data.path("checked").exists());
}

#[test]
fn a_file_that_windows_has_saved_means_the_same() {
    let team = Team::new("check = '''\ntest -e a.txt\ntest -e a.txt\n'''");
    team.agent("ann", r#"model = "größer""#, WORKS);
    let text = format!("\u{feff}{}", team.data.read("project/agent-rooms.toml").replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (turn, bytes) in [text.into_bytes(), utf16].into_iter().enumerate() {
        team.data.write("project/agent-rooms.toml", bytes);
        team.run(&[&format!("Job {turn}")], 0);
        assert_contains(team.data.read(&format!("ann/arguments{turn}")), &["größer", "Bash(test -e a.txt *)"]);
    }
}

#[test]
fn a_check_of_several_lines_fails_if_any_of_them_does() {
    let team = Team::new("check = '''\ntest -e missing\ntest -e a.txt\n'''");
    assert_contains(team.worker("ann", WORKS).run(&["Work"], 1), &["main fails its check"]);
}

#[test]
fn a_check_that_a_client_cannot_permit_is_still_run_by_the_queue() {
    let team = Team::new(r#"check = "test 'not (a)'""#);
    team.worker("ann", WORKS);
    assert_contains(team.run(&["Work"], 0), &["the agents may not", "Put it in a script", "1 of 1 landed"]);
}
