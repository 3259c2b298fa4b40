"""Agents that speak the Agent Client Protocol, with nothing but their documented commands."""

from __future__ import annotations

import json
import subprocess

from model.script import Step
from scenarios.permissions import TESTS, WORKER, prepare
from scenarios.running import Run, others
from scenarios.steps import expect_once, expect_senders, send
from stage import ROOM, TIMEOUT, expect, until
from vendors.client import Client


def lands(client: Client) -> None:
    """Under `team run` a task lands, after a granted command, a refused one, and a second turn in the same session."""
    stage = client.stage
    stage.rooms("setup", client.vendor, "--remove")
    worktree = prepare(client)
    agent = f'{client.name} = {{ client = "acp", args = {json.dumps(client.acp_command)} }}'
    (stage.project / "agent-rooms.toml").write_text(f'room = "{ROOM}"\ncheck = "{TESTS}"\n[agents]\n{agent}\n')
    client.model.play(
        *client.edit(worktree / "answer.py", "ANSWER = 41", "ANSWER = 42"),
        client.shell(f"{TESTS}; rm -rf docs"),
        client.shell(f"{TESTS} -q 2>&1"),
        Step(text="first-turn-is-over"),
        Step("update_task", {"id": "T1", "state": "done", "note": "Mend the answer"}),
    )
    stage.rooms("task", "add", ROOM, "T1", "The test fails")
    env = {name: value for name, value in client.env.items() if not name.startswith(("AGENT_", "COPILOT_ALLOW"))}
    command = [stage.binary, "team", "run", "--from-red"]
    done = subprocess.run(command, cwd=stage.project, env=env, capture_output=True, text=True, check=False)
    said = done.stdout + done.stderr
    (stage.root / "team.run").write_text(said)

    expect(done.returncode == 0, f"status {done.returncode}: {said[-400:]!r}")
    expect(stage.run("git", "show", f"team/{ROOM}:answer.py") == "ANSWER = 42\n", "the edit has not landed")
    expect("docs" in stage.run("git", "ls-tree", f"team/{ROOM}"), "a second command was let through")
    expect("rm -rf docs" in said and "without our" not in said, f"it said {said!r}")
    expect(client.model.saw("1 passed"), "the allowed command did not run")
    expect(client.model.saw("first-turn-is-over") == 1, "the second turn is in another conversation")
    expect(stage.rooms("log", client.name).count("first-turn-is-over") == 1, "the history was taken for news")
    expect(not others(), f"it left {others()}")


def our_tools(client: Client) -> None:
    """A lead's calls are granted, whatever arguments an agent may make a title of."""
    client.model.play(
        Step("add_tasks", {"tasks": [{"id": "T1", "text": "Work", "paths": ["/a"]}]}),
        Step("search_messages", {"query": "Work"}),
        Step("claim", {"keys": ["src/"], "note": "Mine"}),
        Step("catch_up"),
        send("hello"),
    )
    run = Run(client, "--no-tasks", "--max-turns", "1", "Go.")
    run.ends()
    expect("refused" not in run.output.read_text(), f"it said {run.output.read_text()!r}")
    expect("hello" in json.dumps(client.stage.call("get_messages")), "the last call did not arrive")


def pause(client: Client) -> None:
    """A pause ends a command that is running, and mail that has come meanwhile is in the next turn."""
    worktree = prepare(client)
    client.model.play(client.shell("touch started; sleep 300"))
    run = Run(client, "--worktree", "--allow", "touch", "--allow", "sleep", "--max-turns", "1", "Go.")
    expect(until((worktree / "started").exists, 2 * TIMEOUT), "the command never began")
    client.mail()
    client.stage.rooms("pause", ROOM)
    run.says("interrupted: its room is paused")
    expect(until(lambda: len(others()) == 1, 10), f"beside run, it left {others()}")
    client.stage.rooms("resume", ROOM)
    run.ends()
    expect_once(client)


def subagent(client: Client) -> None:
    """A subagent is held to the same rules, and its questions do not stall the turn."""
    worktree = prepare(client)
    client.model.play(*client.subagent(client.shell("touch made")), send("hello"))
    Run(client, *WORKER, "--max-turns", "1", "Go.").ends()
    expect_senders(client, client.name)
    expect(not (worktree / "made").exists(), "a command ran without permission")
