"""What an agent may do under `run`, given only the flags that a user would give."""

from __future__ import annotations

import json
import socket
from pathlib import Path

from model.script import Step
from scenarios.running import Run
from scenarios.steps import expect_senders, send
from stage import ROOM, expect, until
from vendors.client import Client

#: The programs of the virtual environment that `make test-clients` creates, which has pytest.
PYTHON_DIR = Path(__file__).resolve().parents[3] / "target/venv/bin"
TESTS = "python -m pytest"
WORKER = ("--worktree", "--allow", TESTS)
FILES = {
    ".gitignore": "__pycache__\n",
    "answer.py": "ANSWER = 41\n",
    "test_answer.py": "from answer import ANSWER\n\n\ndef test_answer(tmp_path):\n    assert ANSWER == 42\n",
    "docs/notes.txt": "notes\n",
}


def prepare(client: Client, files: dict[str, str] = FILES) -> Path:
    """Commits a project whose test fails, and returns where the agent's worktree will be."""
    stage = client.stage
    expect((PYTHON_DIR / "pytest").exists(), f"{PYTHON_DIR} has no pytest; `make target/venv` installs it")
    client.env["PATH"] = f"{PYTHON_DIR}:{client.env['PATH']}"
    # Codex runs commands in a login shell, in which /etc/profile may set the PATH anew.
    (stage.home / ".profile").write_text(f'PATH="{PYTHON_DIR}:$PATH"\n')
    for name, text in files.items():
        (stage.project / name).parent.mkdir(exist_ok=True)
        (stage.project / name).write_text(text)
    stage.commit(*files)
    return stage.root / "project.worktrees" / client.name


def commit(client: Client) -> None:
    """The README's line, from a task to its commit."""
    stage, worktree = client.stage, prepare(client)
    start = stage.run("git", "rev-parse", "HEAD")
    client.model.play(
        *client.edit(worktree / "answer.py", "ANSWER = 41", "ANSWER = 42"),
        client.write(worktree / "added.txt"),
        client.shell(f"{TESTS} -q 2>&1"),
        client.shell("git status --short && git diff"),
        client.shell("git log && git rev-parse HEAD && git ls-files && git blame answer.py && git show --stat"),
        Step("update_task", {"id": "T1", "state": "done", "note": "Mend the answer"}),
    )
    stage.rooms("task", "add", ROOM, "T1", "The test fails")
    run = Run(client, *WORKER, "--until-done")
    run.ends()

    for output in "1 passed", "?? added.txt", "diff --git a/answer.py", f"{len(FILES)} files changed":
        expect(client.model.saw(output), f"no command showed the model {output!r}")
    said = run.output.read_text()
    expect("refused" not in said and "without our" not in said, f"it complained: {said!r}")
    branch = f"task/{ROOM}/T1"
    log = stage.run("git", "log", "--format=%s", "--name-only", f"HEAD..{branch}").split("\n")
    expect(log == ["Mend the answer", "", "added.txt", "answer.py", ""], f"the branch has {log}")
    expect(stage.run("git", "show", f"{branch}:answer.py") == "ANSWER = 42\n", "the commit lacks the edit")
    expect(stage.run("git", "rev-parse", "HEAD") == start, "the user's branch has moved")


def refusal(client: Client) -> None:
    """Nothing else is allowed: not behind an allowed command, nor with its program, nor outside the worktree."""
    stage, worktree = client.stage, prepare(client)
    # Codex runs any command in its sandbox, which may write to the worktree.
    is_sandboxed = client.vendor == "codex"
    target = stage.project if is_sandboxed else Path()
    client.model.play(
        client.shell("git tag made"),
        client.shell(f"{TESTS}; rm -rf {target / 'docs'}"),
        client.shell(f"{TESTS} 2>&1 || touch {target / 'made-0'}"),
        client.shell(f"{TESTS} $(touch {target / 'made-1'})"),
        client.shell(f"python -m venv --without-pip {target / 'made-2'}"),
        client.shell(f"{TESTS} 2>&1 > {stage.project / 'made-3'}"),
        client.shell(f"git diff --output={stage.project / 'made-4'}"),
        client.write(stage.home / "made-5"),
        send("still-here"),
    )
    run = Run(client, *WORKER, "Go.")
    run.says("tokens")

    made = [str(path.relative_to(stage.root)) for path in stage.root.rglob("made*")]
    expect(not made, f"it made {made}")
    expect((worktree / "docs").exists() and (stage.project / "docs").exists(), "a second command was let through")
    expect("still-here" in json.dumps(stage.call("get_messages")), "a refusal ended the turn")
    for text in ["git tag made"] if is_sandboxed else ["git tag made", "--allow 'git tag'"]:
        run.says(text)
    expect(until(lambda: "git tag made" in stage.rooms("board", ROOM)), "the board does not name the command")
    expect(is_sandboxed or "--allow" in stage.rooms("board", ROOM), "the board does not say what would permit it")


def own_denial(client: Client) -> None:
    """What the user has denied in the client's own way stays denied, and takes nothing else with it."""
    worktree = prepare(client)
    arguments = client.deny("mkdir")
    client.model.play(client.shell("mkdir denied"), client.shell("touch allowed"), send("hello"))
    Run(
        client, "--worktree", "--allow", "mkdir", "--allow", "touch", "--max-turns", "1", "Go.", "--", *arguments
    ).ends()
    expect(not (worktree / "denied").exists(), "--allow overrode the user's denial")
    expect((worktree / "allowed").exists(), "the other command was refused too")
    expect_senders(client, client.name)


def own_arguments(client: Client) -> None:
    """`--model` reaches the API, and the client's own flag for edits adds to what `run` grants."""
    worktree = prepare(client)
    client.model.play(client.write(worktree / "added.txt"), client.shell(TESTS))
    flags = ("--model", client.other_model, "--max-turns", "1")
    Run(client, *WORKER, *flags, "Go.", "--", *client.edit_permission).ends()

    expect((worktree / "added.txt").exists() and client.model.saw("1 failed"), "it could not edit and test")
    request = client.model.requests[0]
    asked_for = request.body.get("model", request.path)
    expect(client.other_model.rpartition("/")[2] in asked_for, f"it asked for the model {asked_for}")


def subfolder(client: Client) -> None:
    """An agent that was started in a subfolder may edit all of its worktree."""
    worktree = prepare(client)
    client.model.play(client.write(worktree / "above.txt"), client.write(worktree / "docs/beside.txt"))
    client.stage.rooms("setup", client.vendor, "--remove")
    client.stage.project /= "docs"
    Run(client, "--worktree", "--max-turns", "1", "Go.", keeps_setup=True).ends()
    for name in "above.txt", "docs/beside.txt":
        expect((worktree / name).exists(), f"it could not write {name}")


def own_settings(client: Client) -> None:
    """Claude Code takes only the last `--settings`, and ignores an invalid one. Neither may switch off `--guard`."""
    stage, held = client.stage, client.stage.project / "held.txt"
    stage.call("claim", agentName="bob", keys=[held.name])
    for turn, settings in enumerate([{"env": {"MINE": "1"}}, {"cleanupPeriodDays": "never"}]):
        free = stage.project / f"free-{turn}.txt"
        client.model.play(client.write(held), client.write(free))
        arguments = (*client.edit_permission, "--settings", json.dumps(settings))
        Run(client, "--guard", "--max-turns", "1", "Go.", "--", *arguments).ends()
        expect(free.exists() and not held.exists(), f"the guard did not hold with {settings}")


def plan_mode(client: Client) -> None:
    """Gemini's read-only mode keeps our tools, and gains nothing from `--worktree`."""
    worktree = prepare(client)
    client.model.play(client.write(worktree / "added.txt"), send("hello"))
    Run(client, *WORKER, "--max-turns", "1", "Go.", "--", "--approval-mode", "plan").ends()
    expect(not (worktree / "added.txt").exists(), "it wrote a file")
    expect_senders(client, client.name)


def sockets(client: Client) -> None:
    """In Codex's sandbox a test may talk to a server of its own, but not to another machine."""
    # An address of the case's own namespace stands in for the other machine.
    address = "192.0.2.1"
    client.stage.run("/bin/sh", "-c", f"PATH=$PATH:/usr/sbin:/sbin; ip address add {address}/32 dev lo")
    with socket.create_server((address, 0)) as elsewhere:
        test = f"""\
import socket

import pytest


def test_own_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()


def test_other_machine():
    with pytest.raises(OSError):
        socket.create_connection({elsewhere.getsockname()}, timeout=5)
"""
        prepare(client, {"test_sockets.py": test})
        client.model.play(client.shell(TESTS))
        Run(client, *WORKER, "--max-turns", "1", "Go.").ends()
    expect(client.model.saw("2 passed"), "the sandbox has no sockets, or lets them out")
