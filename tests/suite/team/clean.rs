//! `team clean`: the worktrees go, and no work goes with them.

use agent_rooms_tests::*;

use super::kit::{Team, WORKS};
use super::running::PASSES;

fn clean(team: &Team) -> String {
    stdout(&mut team.team_command(&["clean"]), "")
}

fn worktrees(team: &Team) -> String {
    team.sh(r"git worktree list --porcelain | sed -n 's|^worktree .*/||p' | sort").replace('\n', " ")
}

/// A team whose job has landed, and whose worktrees are still there.
fn after_a_job(prepare: impl FnOnce(&Team)) -> Team {
    let team = Team::new(PASSES);
    prepare(&team);
    team.worker("ann", WORKS).run(&["Work"], 0);
    team
}

#[test]
fn a_live_teams_worktrees_stay_and_a_killed_ones_work_is_saved_for_the_next_run() {
    let team = Team::new(PASSES);
    team.sh("git worktree add -q ../mine");
    team.worker("ann", r#"echo half >half.txt; touch "$here/has-run"; sleep 300"#);
    let running = team.start_run(&["Work"]);
    team.awaits_file("ann/has-run");
    let said = refusal(&mut team.team_command(&["clean"]), "");
    assert_contains(said, &["ann is not removed: a run is using it", "queue.r is not removed"]);
    running.kill();

    let before = team.belongings();
    let unfinished = "refs/agent-rooms/unfinished/task/r/job-1";
    assert_contains(clean(&team), &[&format!("saved in {unfinished}\n"), "Removed"]);
    assert_eq!(team.sh(&format!("git show {unfinished}:half.txt")), "half");
    assert_eq!((worktrees(&team).as_str(), team.belongings()), ("mine project", before));
    assert!(!team.data.path("project.worktrees").exists());
    assert_eq!(clean(&team), "There are no worktrees to remove.\n");

    team.script("ann", WORKS);
    team.run(&[], 0);
    assert_eq!(team.files("team/r"), "a.txt half.txt job-1.txt");
}

#[test]
fn what_git_ignores_is_kept_unless_it_is_a_cache_and_so_are_commits_on_no_branch() {
    let team = after_a_job(|team| {
        team.sh(r"printf '%s\n' '*.log' '.env*' target node_modules __pycache__ >.gitignore; echo '.env*' >.worktreeinclude");
        team.sh("git add .; git commit -qm Ignore; echo key | tee .env >.env.edited");
    });
    let litter = "git switch -q --detach; git commit -q --allow-empty -m Loose; echo more >>.env.edited
        mkdir -p target node_modules/x old/__pycache__ new; touch target/CACHEDIR.TAG node_modules/x/y old/__pycache__/z
        echo result >new/run.log; git init -q inner; touch inner/file; ln -s $T/project link.log; chmod a-w node_modules/x";
    team.sh_in("project.worktrees/ann", litter);
    team.sh_in("project.worktrees", "mkdir -p .kept/earlier; touch .kept/earlier/file");
    let said = refusal(team.team_command(&["clean"]).current_dir(team.data.path("project.worktrees/ann")), "");
    assert_contains(said, &["you are in it"]);

    assert_contains(clean(&team), &["saved in refs/agent-rooms/leftovers/ann", "project.worktrees/.kept/ann-"]);
    assert_contains(team.sh("git log --format=%s refs/agent-rooms/leftovers/ann"), &["Loose"]);
    let kept = team.sh_in("project.worktrees", "ls -A . .kept/earlier; cd .kept/ann-*; LC_ALL=C ls -A . new inner");
    let expected = ".: .kept .kept/earlier: file .: .env.edited inner link.log new inner: .git file new: run.log";
    assert_eq!(Vec::from_iter(kept.split_whitespace()).join(" "), expected);

    // A worktree that a person has deleted by hand is still known to git.
    team.run(&["More work"], 0);
    team.sh("rm -rf ../project.worktrees/ann");
    clean(&team);
    assert_eq!(worktrees(&team), "project");
}

#[test]
fn a_commit_that_a_reviewer_has_made_on_no_branch_is_saved() {
    let team = Team::new(PASSES);
    team.worker("ann", WORKS).reviewer(r#"git commit -q --allow-empty -m Idea; touch "$here/has-run"; sleep 300"#);
    let running = team.start_run(&["Work"]);
    team.awaits_file("rev/has-run");
    running.kill();
    assert_contains(clean(&team), &["The unfinished work of rev is saved in refs/agent-rooms/leftovers/rev\n"]);
    assert_contains(team.sh("git log --format=%s refs/agent-rooms/leftovers/rev"), &["Idea"]);
}

#[test]
fn a_worktree_stays_while_a_submodule_has_work_that_exists_nowhere_else() {
    let team = after_a_job(|team| team.add_submodule());
    for step in ["echo edit >l.txt", "git stash -q"] {
        team.sh_in("project.worktrees/ann/lib", step);
        assert_contains(refusal(&mut team.team_command(&["clean"]), ""), &["its submodule lib has edits, a stash"]);
        assert_eq!(worktrees(&team), "ann project");
    }
    team.sh_in("project.worktrees/ann/lib", "git stash drop -q; echo new >new.txt");
    clean(&team);
    assert_eq!(team.sh("cat ../project.worktrees/.kept/ann-*/lib/new.txt lib/l.txt"), "new\nl");
    assert_eq!(worktrees(&team), "project");
}
