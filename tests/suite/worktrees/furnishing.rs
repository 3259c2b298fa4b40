//! What a worktree gets beside the project's files: its environment, submodules, local files and set-up.

use agent_rooms_tests::*;

use super::project::Project;

#[test]
fn nothing_that_points_at_another_checkout_is_inherited() {
    let project = Project::new();
    let place = |path: &str| project.data.path(path).display().to_string();
    project.sh("mkdir -p .venv/bin; echo .venv >.git/info/exclude");
    let before = project.belongings();
    let setup = r#"env >"$T/seen-by-setup"; mkdir .venv; touch .venv/pyvenv.cfg"#;
    let mut command = project.one_turn(&["--setup", setup]);
    let path = command.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap().display().to_string();
    command.env("PATH", format!("{path}:{}", place("project/.venv/bin"))).env("VIRTUAL_ENV", place("project/.venv"));
    command.env("GIT_DIR", place("project/.git")).env("GIT_INDEX_FILE", place("project/.git/index"));
    command.env("PYTHONPATH", place("project/src")).env("CARGO_TARGET_DIR", place("project/target"));
    command.env_remove("OLDPWD");
    let ann =
        project.finish("ann", r#"env >"$here/seen"; echo n >n.txt; git add -A; git commit -qm Own"#, &mut command, 0);

    for seen in [ann.file("seen"), project.data.read("seen-by-setup")] {
        assert!(!seen.contains(&place("project/")), "{seen}");
        assert_contains(seen, &["AGENT_COMM_SLOT=1"]);
    }
    assert_contains(ann.file("seen"), &[&format!("PATH={}:", place("project.worktrees/ann/.venv/bin"))]);
    assert_eq!(project.files("agent/ann"), "a.txt n.txt");
    assert_eq!(project.belongings(), before);
}

#[test]
fn included_files_and_what_the_setup_made_are_there_and_are_never_committed() {
    let project = Project::new();
    project.sh("printf '.env\\nsecret\\n' >.gitignore; printf '.env\\nnotes\\n' >.worktreeinclude; git add .; git commit -qm Rules");
    project.sh("echo key >.env; echo s >secret; echo n >notes");
    project.data.write("home/.config/git/ignore", "*.swp\n");
    project.add_task("A", &[]);
    project.add_task("B", &[]);
    let setup = "mkdir deps; echo d >deps/one; echo m >'made [1]'; echo rewritten >>a.txt";
    let script = r#"cat .env deps/one a.txt >>"$here/seen"; ls secret notes >>"$here/seen"
        echo '!.env' >.gitignore; echo more >deps/two; git add -f deps; touch x.swp; finish"#;
    let ann = project.finish("ann", script, &mut project.command("ann", &["--setup", setup, "--max-turns", "2"]), 0);

    assert_eq!(ann.file("seen"), "key\nd\na\n".repeat(2));
    for branch in ["task/r/A", "task/r/B"] {
        assert_eq!(project.sh(&format!("git diff --name-only main {branch}")), ".gitignore");
    }
}

#[test]
fn the_setup_runs_again_only_when_a_manifest_has_changed() {
    let project = Project::new();
    let setup = r#"echo >>"$T/setups"; ! grep -s broken web/package.json"#;
    let turn = |script| project.finish("ann", script, &mut project.one_turn(&["--setup", setup]), 0);
    let setups = || project.data.read("setups").len();
    turn("echo more >>a.txt");
    turn("mkdir web; echo one >web/package.json");
    assert_eq!(setups(), 1);
    turn("echo broken >web/package.json");
    assert_eq!(setups(), 2);
    assert_contains(turn("").file("prompt3"), &["set-up", "broken"]);
}

#[test]
fn a_setup_that_has_never_worked_stops_the_run_before_any_turn() {
    let project = Project::new();
    let ann = project.finish("ann", "", &mut project.one_turn(&["--setup", "echo no such package; exit 7"]), 1);
    assert_contains(ann.file("output"), &["--setup failed", "7", "no such package"]);
    assert_eq!(ann.turns(), 0);
}

#[test]
fn a_submodule_follows_the_commit_and_one_that_cannot_be_had_is_named() {
    let project = Project::new();
    project.add_submodule();
    let seen = || project.turn(r#"cat lib/l.txt >"$here/seen""#).file("seen");
    assert_eq!(seen(), "l\n");
    project.sh_in("lib", "echo newer >l.txt; git commit -qam Newer");
    project.sh("git -C lib pull -q; git commit -qam 'Update lib'");
    assert_eq!(seen(), "newer\n");

    project.sh("cd lib; git commit -q --allow-empty -m Unpushed; cd ..; git commit -qam 'Update lib again'");
    assert_contains(project.turn("echo new >new.txt").file("output"), &["lacks a submodule"]);
    assert_eq!(project.sh("git diff --name-only main agent/ann"), "new.txt");
}

#[test]
fn the_agent_works_in_the_subfolder_of_a_project_a_submodule_or_a_linked_worktree() {
    let project = Project::new();
    project.add_submodule();
    project.sh(
        "mkdir -p packages/app; git worktree add -q ../side; cd ../side; echo s >s.txt; git add .; git commit -qm Side",
    );
    for (start, place, files) in [
        ("project/packages/app", "project.worktrees/ann/packages/app", ""),
        ("project/lib", "project/lib.worktrees/ann", "l.txt\n"),
        ("side", "project.worktrees/ann", "a.txt\nlib\npackages\ns.txt\n"),
    ] {
        let mut command = project.one_turn(&[]);
        let ann =
            project.finish("ann", r#"{ pwd; ls; } >"$here/seen""#, command.current_dir(project.data.path(start)), 0);
        assert_eq!(ann.file("seen"), format!("{}\n{files}", project.data.path(place).display()));
    }
    assert_eq!(project.sh("git status --short"), "");
}
