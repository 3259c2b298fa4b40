"""The README's own lines, with no other flag, from a job to code that has landed and passes."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path

from model.errors import Trouble
from model.script import Json, Request, Step
from model.server import Model
from scenarios import greeter
from stage import CLIENTS, TIMEOUT, Stage, expect, until
from vendors.client import Client
from vendors.codex import Codex

README = Path(__file__).resolve().parents[3] / "README.md"
#: `team init` names the room after the project's folder.
ROOM = "project"
#: A whole job may take this many seconds.
JOB_TIMEOUT = 5 * TIMEOUT


def readme_line(start: str) -> str:
    lines = [line for line in README.read_text().splitlines() if line.startswith(start)]
    expect(len(lines) == 1, f"the README has {len(lines)} lines that begin with {start!r}")
    return lines[0]


class Person:
    """Types lines in the project, on a machine where only Claude Code and Codex are installed."""

    def __init__(self, stage: Stage, env: dict[str, str]) -> None:
        self.stage, self.output = stage, stage.root / "terminal"
        programs = stage.root / "bin"
        programs.mkdir()
        for program in CLIENTS / "claude", CLIENTS / "codex", Path(stage.binary):
            (programs / program.name).symlink_to(program)
        self.env = {name: value for name, value in env.items() if not name.startswith("AGENT_")}
        self.env["PATH"] = env["PATH"].replace(str(CLIENTS), str(programs))

    def type(self, line: str, status: int = 0) -> None:
        with self.output.open("a") as out:
            shell = ["sh", "-c", f"exec {line}"]
            self.process = subprocess.Popen(
                shell, cwd=self.stage.project, env=self.env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        until(lambda: self.process.poll() is not None, JOB_TIMEOUT)
        expect(self.process.poll() == status, f"{line} gave {self.process.poll()}: {self.seen()[-800:]!r}")

    def seen(self) -> str:
        return self.output.read_text()


class Team:
    """The models of the four agents that `team init` names."""

    def __init__(self, claude: Client, codex: Client, person: Person) -> None:
        self.stage, self.person = claude.stage, person
        self.clients = {"lead": claude, "ann": claude, "bob": codex, "rev": codex}
        self.models = {name: self.model(name) for name in self.clients}
        self.begun: set[str] = set()
        #: What happens, once, when a task is first begun.
        self.mishaps: dict[str, Callable[[Model], None]] = {"count": self.limit_rate, "shout-docs": self.kill_team}

    def model(self, name: str) -> Model:
        model = self.clients[name].model.branch_off(f'You are "{name}"', self.stage.root / f"{name}.team.jsonl")
        if name != "lead":
            model.improvise = lambda request: self.turn(name, request)
        return model

    def task(self, id: str) -> Json:
        return dict(self.stage.call("list_tasks", roomName=ROOM, id=id)["tasks"][0])

    def turn(self, name: str, request: Request) -> list[Step]:
        """A whole turn, for the task that the conversation is about."""
        ids = re.findall(r'"task":{"id":"([\w-]+)"', request.conversation().replace("\\", ""))
        task = self.task(ids[-1]) if ids else {}
        worktree = self.stage.root / "project.worktrees" / name
        if name == "rev" and task.get("state") == "review":
            return [self.review(task["id"], worktree), Step()]
        if task.get("state") == "working" and task["heldBy"] == name:
            return [*self.work(name, task, worktree), Step()]
        return []

    def review(self, id: str, worktree: Path) -> Step:
        if any("TODO" in path.read_text() for path in worktree.glob("*.js")):
            return Step("update_task", {"id": id, "state": "working", "note": "It still has a TODO"})
        return Step("update_task", {"id": id, "state": "done"})

    def work(self, name: str, task: Json, worktree: Path) -> list[Step]:
        id, client = task["id"], self.clients[name]
        self.begun.add(id)
        files = (greeter.CORRECTIONS if task.get("setbacks") else greeter.FIRST_TRIES)[id]
        edits = [step for path, text in files.items() for step in client.overwrite(worktree / path, text)]
        test = client.shell("npm test")
        if mishap := self.mishaps.pop(id, None):
            test.before = lambda: mishap(self.models[name])
        done = Step("update_task", {"id": id, "state": "done", "note": task["text"]}, before=lambda: self.overlap(id))
        return [*edits, test, done]

    def overlap(self, id: str) -> None:
        """Both tasks of a pair start from the same code, and the first lands before the second is handed in."""
        for first, second in greeter.PAIRS:
            if id == first:
                until(lambda second=second: second in self.begun, JOB_TIMEOUT)
            if id == second:
                until(lambda first=first: self.task(first)["state"] == "done", JOB_TIMEOUT)

    def limit_rate(self, model: Model) -> None:
        model.trouble = Trouble.RATE_LIMIT
        model.is_trouble_over = lambda: "rate limit" in self.person.seen()

    def kill_team(self, _: Model) -> None:
        os.kill(self.person.process.pid, signal.SIGKILL)

    def forget_turns(self) -> None:
        for model in self.models.values():
            model.script.clear()


def readme(claude: Client) -> None:
    stage = claude.stage
    codex = Codex(stage, "bob")
    for client in claude, codex:
        stage.rooms("setup", client.vendor, "--remove")
    for path, text in greeter.FILES.items():
        (stage.project / path).write_text(text)
    stage.commit(*greeter.FILES)
    person = Person(stage, codex.env | claude.env)
    team = Team(claude, codex, person)

    person.type(readme_line("agent-rooms team init"))
    team.models["lead"].play(Step("add_tasks", {"tasks": greeter.FIRST_JOB}))
    person.type(readme_line("agent-rooms team run"), -signal.SIGKILL)
    team.forget_turns()
    person.type(readme_line("agent-rooms team run"))

    seen = person.seen()
    expect("6 of 6 landed" in seen and "rate limit" in seen and "refused" not in seen, f"the terminal has {seen!r}")
    report = json.loads(stage.rooms("team", "report", "--json"))["tasks"]
    sent_back = {task["id"] for task in report if team.task(task["id"]).get("setbacks")}
    expect(len(report) == 6 and sent_back == set(greeter.CORRECTIONS), f"the report is {report}")
    expect(seen.count("planned") == 1, f"the job was not planned once: {seen!r}")
    for name in "ann", "bob":
        ran_tests = any("fail 0" in request.conversation() for request in team.models[name].requests)
        expect(ran_tests, f"{name} never saw the tests pass")

    team.models["lead"].play(Step("add_tasks", {"tasks": greeter.SECOND_JOB}))
    person.type("agent-rooms team run 'Add a licence'")
    expect("1 of 1 landed" in person.seen(), f"the terminal has {person.seen()!r}")
    person.type(person.seen().rpartition("To take")[2].partition(": ")[2].splitlines()[0])
    for files in (greeter.FIRST_TRIES | greeter.CORRECTIONS).values():
        expect(all((stage.project / path).exists() for path in files), f"one of {list(files)} has not landed")
    expect((stage.project / "README.md").read_text() == greeter.RESOLVED_README, "the conflict has lost a side")
    expect("pass 4" in stage.run("npm", "test"), "the merged code does not pass its four tests")
