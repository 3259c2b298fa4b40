//! `team report`: what it says of each task, and that users' text stays text in it.

use agent_rooms_tests::*;

use super::kit::{APPROVES, Team, WORKS};
use super::running::PASSES;

fn markdown(team: &Team) -> String {
    stdout(&mut team.team_command(&["report"]), "")
}

fn as_json(team: &Team) -> Value {
    serde_json::from_str(&stdout(&mut team.team_command(&["report", "--json"]), "")).unwrap()
}

#[test]
fn the_report_says_what_became_of_each_task_of_the_last_job() {
    // The check fails once, for the commit that follows the first review.
    let team = Team::new(r#"check = '! ls wide.txt "$T/rev/prompt0" || ! mkdir "$T/failed-once"'"#);
    team.sh("echo t >test_a.py; git add .; git commit -qm Test");
    team.lead("if is_planning; then add wide --path wide.txt; add same; add bad; add later --needs bad; fi");
    let work = r#"case $id in
        wide) echo "$turn" | tee wide.txt a.txt >test_a.py; finish;;
        same) finish 'It is so already.';;
        bad) agent-rooms task fail r bad --note 'No such module.' >&2;;
    esac"#;
    team.worker("ann", work);
    team.reviewer(&format!(
        "if [ $turn = 0 ]; then agent-rooms task reject r $asked --note Again >&2; else {APPROVES}; fi"
    ));
    assert_contains(refusal(&mut team.team_command(&["report"]), ""), &["r has had no job"]);
    team.run(&["Four things"], 1);

    let (report, merge) = (as_json(&team), team.sh("git rev-parse team/r"));
    let wide = json!({
        "id": "wide", "subject": "Work", "state": "done", "landed": merge, "agent": "ann", "reviewer": "rev",
        "approvedBy": "rev", "rounds": 2, "tokens": 60, "isFlaky": true, "isUnchanged": false, "waitsFor": [],
        "outsidePaths": ["a.txt", "test_a.py"], "changedTests": ["test_a.py"],
    });
    assert_eq!(report["tasks"][0], wide);
    assert_eq!(pluck(&report["tasks"], "state"), json!(["done", "done", "failed", "blocked"]));
    assert_eq!((&report["job"], &report["summary"]["isSuccess"]), (&json!("Four things"), &json!(false)));
    let lines = [
        "## 1 of 4 landed on `team/r`\n\n```text\nFour things\n```\n",
        &format!("\n| `wide`: `Work` | landed {} | `ann` | `rev` | 2 | 60 tokens |\n", &merge[..10]),
        "\n| `same`: `Work` | unchanged | `ann` |",
        "\n- `wide` changes files outside its paths: `a.txt`, `test_a.py`\n",
        "\n- `wide` changes existing tests or their configuration: `test_a.py`\n",
        "\n- `wide` passed the check only at the second try",
        "\n`bad`: It has failed. Its last note:\n\n```text\nNo such module.\n```\n",
        "\n`later`: It needs a task that is not done. It waits for `bad`.\n",
    ];
    assert_contains(markdown(&team), &lines);

    team.script("lead", "add next");
    team.script("ann", WORKS);
    team.run(&["--new", "One more"], 0);
    assert_eq!(pluck(&as_json(&team)["tasks"], "id"), json!(["next"]));
    assert!(!markdown(&team).contains("###"));
}

#[test]
fn users_text_stays_text_and_a_job_that_runs_or_was_interrupted_says_so() {
    let team = Team::new(PASSES);
    team.worker("ann", r#"touch "$here/has-run"; sleep 300"#);
    let running = team.start_run(&["`a` | <img src=x> @pat closes #1 \u{1b}[2J\n````\n# Secret"]);
    team.awaits_file("ann/has-run");
    let lines = [
        "\n`````text\n`a` | <img src=x> @pat closes #1 \\u{1b}[2J\n````\n# Secret\n`````\n",
        "\n| `job-1`: `` `a` \\| <img src=x> @pat closes #1 \\u{1b}[2J `` | working | `ann` | none | 0 |",
        "The job is still running",
    ];
    assert_contains(markdown(&team), &lines);
    assert!(!markdown(&team).contains("interrupted"));

    running.interrupt(1);
    assert_contains(markdown(&team), &["The job took", "The job was interrupted"]);
    team.data.cli(&["redact", "r", "--text", "Secret", "--confirm"]);
    assert!(!as_json(&team).to_string().contains("Secret"));
}
