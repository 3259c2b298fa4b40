//! A job from its words to its landing, and the status that it ends with.

use agent_rooms_tests::*;

use super::kit::{APPROVES, Team, WORKS};
use crate::running::agent::gate;
use crate::running::troubles::RATE_LIMIT;
use crate::worktrees::project::Project;

pub const PASSES: &str = r#"check = "true""#;
const FAILS_ITS_TASK: &str = r#"agent-rooms task fail r "$id" --note 'No such module.' >&2"#;

#[test]
fn a_job_is_planned_worked_on_reviewed_and_landed_and_a_later_one_just_works() {
    let team = Team::new("check = \"test -e a.txt\"\nsetup = 'pwd >>\"$T/set-up\"'\nnotify = 'cat >>\"$T/calls\"'");
    team.data.cli(&["delete", "r", "--confirm"]);
    team.lead("add cli; add cows --needs cli").worker("ann", WORKS).reviewer(APPROVES);
    let before = team.belongings();

    let output = team.run(&["Add a command line"], 0);
    let merge = team.sh("git rev-parse --short=7 team/r");
    let landed = format!("\nann   cows     landed {merge}, approved by rev\n");
    assert_contains(&output, &["main passes its check", "\nlead  planned 1 task\n", &landed]);
    let closing = output.lines().last().unwrap();
    assert!(closing.starts_with("2 of 2 landed on team/r in "), "{output}");
    assert!(closing.ends_with(", for 75 tokens. To take them: git merge team/r"), "{output}");
    assert_eq!(team.data.read("calls"), format!("r: {closing}\n"));
    assert_eq!((team.files("team/r").as_str(), team.belongings()), ("a.txt cli.txt cows.txt", before));
    assert_contains(team.data.read("set-up"), &["worktrees/lead\n", "worktrees/ann\n", "worktrees/rev\n"]);
    let [plan] = &team.prompts("lead")[..] else { panic!("the lead was woken without need: {output}") };
    assert_contains(
        plan,
        &["Add a command line", r#"workers are ["ann"]"#, r#"reviewers are ["rev"]"#, "test -e a.txt"],
    );
    assert_contains(&team.prompts("ann")[0], &[r#"Run it before you set the task to done: "test -e a.txt""#]);

    assert_contains(team.run(&["Add a command line"], 0), &["done already", "2 of 2 landed"]);
    team.script("lead", r#"add cli 2>"$here/refusal"; add docs"#);
    assert_contains(team.run(&["Write the docs"], 0), &["1 of 1 landed on team/r", "for 45 tokens"]);
    assert_contains(team.data.read("lead/refusal"), &["an earlier job in this room has used these ids", "cli-2"]);
    assert_contains(&team.prompts("lead")[1], &["Write the docs", r#"choose others: ["cows","cli"]"#]);
}

#[test]
fn with_no_lead_a_long_job_is_one_task_that_reaches_no_shell_and_can_be_erased() {
    let team = Team::new(PASSES);
    team.worker("ann", WORKS);
    let job = format!(
        "--force $(touch hit) `touch hit` \u{1b}[2J\n{}The key is hunter2.",
        "A line of the job.\n".repeat(2000)
    );
    team.data.write("job.md", format!("\u{feff}{}\r\n", job.replace('\n', "\r\n")));
    assert!(!team.run(&["--job", "../job.md"], 0).contains('\u{1b}'));
    assert_contains(&team.prompts("ann")[0], &["A line of the job.\\nThe key is hunter2.\""]);
    assert_eq!((team.files("team/r").as_str(), team.sh("find .. -name hit").as_str()), ("a.txt job-1.txt", ""));

    let utf16 = [0xfeff].into_iter().chain(job.encode_utf16()).flat_map(u16::to_le_bytes);
    team.data.write("job.md", Vec::from_iter(utf16));
    assert_contains(team.run(&["--job", "../job.md"], 0), &["done already"]);

    assert_contains(team.data.cli(&["export", "r"]), &["hunter2"]);
    team.data.cli(&["redact", "r", "--text", "hunter2", "--confirm"]);
    assert!(!team.data.cli(&["export", "r"]).contains("hunter2"));
}

#[test]
fn a_job_that_cannot_be_read_is_refused_before_a_turn() {
    let team = Team::new(PASSES);
    team.worker("ann", WORKS);
    let cases: [(&[u8], &str); 3] = [(b" \r\n", "is empty"), (b"caf\xe9", "not UTF-8"), (&[b'x'; 200_001], "200000")];
    for (bytes, cause) in cases {
        team.data.write("job.md", bytes);
        assert_contains(team.run(&["--job", "../job.md"], 1), &[cause]);
    }
    assert_contains(team.run(&["--job", "nowhere.md"], 1), &["cannot read the job in nowhere.md"]);
    assert_contains(team.run(&[], 1), &["The room has no open task"]);
    assert!(team.prompts("ann").is_empty());
}

#[test]
fn the_lead_is_woken_for_a_failure_and_cancelling_that_task_does_not_hide_it() {
    let team = Team::new(PASSES);
    team.lead("if is_planning; then add good; add bad; else agent-rooms task cancel r bad >&2; fi");
    team.worker("ann", &format!("if [ $id = bad ]; then {FAILS_ITS_TASK}; else {WORKS}; fi"));
    let output = team.run(&["Two things"], 1);
    assert_contains(
        output,
        &["bad      failed: No such module.", "bad was cancelled after it had failed", "1 of 2 landed"],
    );
    assert_contains(&team.prompts("lead")[1], &["failed bad"]);

    team.script("lead", "add next");
    assert_contains(team.run(&["Another thing"], 0), &["1 of 1 landed"]);
}

#[test]
fn nor_does_cancelling_a_task_that_was_left_given_back_or_has_no_agent() {
    let gives_back = r#"agent-rooms task reopen r "$id" >&2"#;
    for (agent, script) in [("ann", ":"), ("ann", gives_back), ("bob", ":")] {
        let team = Team::new(PASSES);
        let plans = format!("add good --for ann; add bad --needs good --for {agent}");
        team.lead(&format!("if is_planning; then {plans}; else agent-rooms task cancel r bad >&2; fi"));
        team.worker("ann", &format!(r#"if [ "$id" = bad ]; then {script}; else {WORKS}; fi"#));
        team.agent("bob", "setup = 'exit 3'", WORKS);
        assert_contains(team.run(&["Two things"], 1), &["bad was cancelled after it had failed or got stuck"]);
    }
}

#[test]
fn a_job_is_no_success_once_the_branch_has_lost_its_work_but_may_be_rebased() {
    let team = Team::new(PASSES);
    team.worker("ann", WORKS);
    team.run(&["One thing"], 0);
    team.sh("echo >c.txt; git add c.txt; git commit -qm C; git rebase -q main team/r 2>&1; git checkout -q main");
    team.run(&["One thing"], 0);
    team.sh("git branch -D team/r");
    assert_contains(team.run(&["One thing"], 1), &["job-1 has landed as", "no longer on team/r", "0 of 1 landed"]);
}

#[test]
fn an_agent_that_stops_ends_no_other_and_its_task_goes_to_the_lead() {
    let team = Team::new(&format!("{PASSES}\nnotify = 'cat >>\"$T/calls\"'"));
    let reassigns = r#"agent-rooms call update_task '{"roomName":"r","id":"T","for":"ann"}' >&2"#;
    team.lead(&format!("if is_planning; then add T --for bob; else {reassigns}; fi"));
    team.worker("ann", WORKS).agent("bob", "setup = 'exit 3'", WORKS);
    assert_contains(team.run(&["One thing"], 0), &["bob   has stopped: ", "ann   T        landed"]);
    assert_contains(&team.prompts("lead")[1], &["T has no agent that can take it"]);
    assert_contains(team.data.read("calls"), &["r: bob has stopped: ", "\nr: 1 of 1 landed"]);
}

#[test]
fn with_no_agents_it_is_a_queue_that_stays_and_a_second_one_is_refused() {
    let team = Team::new(PASSES);
    let queue = team.start_run(&[]);
    queue.says("Waiting for more work");
    assert_contains(team.run(&[], 1), &["already"]);

    team.add_task("T", &[]);
    team.sh("git checkout -qb mine; echo b >b.txt; git add .; git commit -qm B");
    team.sh("agent-rooms --agent zoe task take r T; agent-rooms --agent zoe task done r T --commit HEAD");
    queue.says("1 of 1 landed on team/r");
    assert_contains(queue.interrupt(0), &["zoe  T        landed"]);
}

#[test]
fn a_team_that_stays_takes_more_work_serves_the_page_and_is_not_held_up_by_notify() {
    let team = Team::of(Project::with_durations(&[("notify", 300)]), &format!("{PASSES}\nnotify = 'sleep 300'"));
    team.worker("ann", &format!("[ $id = job-1 ] || {{ {}; }}; {WORKS}", gate("go")));
    let run = team.start_run(&["One thing", "--stay", "--page"]);
    run.says("1 of 1 landed");
    run.says("notify was ended after");

    let output = run.output();
    let link = output.lines().find_map(|line| line.strip_prefix("Page: http://")).unwrap();
    let mut connection = std::net::TcpStream::connect(link.split('/').next().unwrap()).unwrap();
    std::io::Write::write_all(&mut connection, b"GET /healthz HTTP/1.0\r\n\r\n").unwrap();
    assert_contains(std::io::read_to_string(connection).unwrap(), &["200 OK"]);

    team.add_task("more", &[]);
    run.says("more     taken");
    team.data.write("ann/go", "");
    run.says("2 of 2 landed");
    run.interrupt(0);
}

#[test]
fn a_failing_base_costs_no_turn_unless_the_job_is_to_mend_it() {
    let team = Team::new(r#"check = "test -e job-1.txt""#);
    team.worker("ann", WORKS);
    team.run(&["Mend the check"], 1);
    assert!(team.prompts("ann").is_empty());
    assert_contains(team.run(&["Mend the check", "--from-red"], 0), &["1 of 1 landed"]);
}

#[test]
fn a_limit_and_a_check_are_waited_for_and_a_halted_queue_is_not() {
    let project = Project::with_durations(&[("first-limit-pause", 500)]);
    let team = Team::of(project, "check = '. \"$T/check\"'\nnotify = 'cat >>\"$T/calls\"'");
    team.data.write("check", r#"test ! -e red && test ! -e "$T/broken""#);
    let turns = r#"case $turn in 1) echo >red ;; 2) mv red green ;; *) echo >more; touch "$T/broken" ;; esac; finish"#;
    team.worker("ann", &format!("if [ $turn = 0 ]; then {RATE_LIMIT}; fi; {turns}"));
    assert_contains(team.run(&["One thing"], 0), &["\nann  job-1    waits for ", "\nann  job-1    sent back: "]);
    assert_contains(&team.prompts("ann")[1], &["You are not permitted to run it"]);

    let output = team.run(&["Another thing"], 1);
    assert_contains(output, &["The merge queue has halted", "job-2 waits for the merge queue", "0 of 1 landed"]);
    assert_contains(team.data.read("calls"), &["\nr: The merge queue has halted"]);
}
