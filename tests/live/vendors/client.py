"""Driving a client, with or without a terminal."""

from __future__ import annotations

import json
import shlex
import subprocess
import time
from pathlib import Path
from typing import ClassVar

from model.script import Step
from model.server import Model
from stage import MAIL, ROOM, TIMEOUT, Stage, expect, until

DUMMY_KEY = "made-up-key-for-the-stand-in"

#: A headless client must exit this many seconds after its last answer.
LINGERING = 10.0

# A client's terminal interface gives no sign that it is ready for keys, so keys are paced as a person's would be.
#: Seconds between a dialog appearing and the first key.
PAUSE_TO_READ = 2.0
#: Seconds between keys. An Enter that follows text at once can be taken for part of a paste.
PAUSE_BETWEEN_KEYS = 0.7
#: Seconds between the input box appearing and the first prompt, in which a client starts its servers and hooks.
PAUSE_TO_START = 5.0


class Client:
    """One agent. Subclasses hold all that differs between clients."""

    label: ClassVar[str]
    #: What a first interactive start asks, in order, with the keys that agree.
    dialogs: ClassVar[dict[str, list[str]]] = {}
    #: Text that is on the screen once the client takes a prompt.
    ready: ClassVar[str]
    interrupt: ClassVar[tuple[str, ...]] = ("Escape",)
    #: The arguments that let it run shell commands without asking.
    shell_permission: ClassVar[tuple[str, ...]] = ()
    #: The arguments that let it edit files without asking.
    edit_permission: ClassVar[tuple[str, ...]] = ()
    #: A model other than the one that it is configured with, as `--model` names it.
    other_model: ClassVar[str]
    #: If it has this, `run` starts it as `acp`.
    acp_command: ClassVar[tuple[str, ...]] = ()

    def __init__(self, stage: Stage, name: str = "alice") -> None:
        self.stage, self.name, self.lingered = stage, name, False
        self.model = Model(stage.root / f"{name}.requests.jsonl")
        self.env = stage.env | {"AGENT_COMM_AGENT_NAME": name}
        stage.call("enter_room", agentName=name)
        self.configure()

    @property
    def vendor(self) -> str:
        """The client's name in `setup` and `run`."""
        return self.label.split("-")[0]

    def configure(self) -> None:
        """Runs `setup`, and points the client at the stand-in."""
        raise NotImplementedError

    def headless(self, prompt: str, session: str | None = None) -> list[str]:
        raise NotImplementedError

    def interactive(self) -> list[str]:
        raise NotImplementedError

    def session_id(self, output: str) -> str:
        raise NotImplementedError

    def shell(self, command: str) -> Step:
        raise NotImplementedError

    def failing_tool(self) -> Step:
        raise NotImplementedError

    def write(self, path: Path) -> Step:
        raise NotImplementedError

    def overwrite(self, path: Path, text: str) -> list[Step]:
        """Gives a file this text, whether or not it is there already."""
        raise NotImplementedError

    def edit(self, path: Path, old: str, new: str) -> list[Step]:
        """Replaces the line `old` in a file that is there already."""
        raise NotImplementedError

    def subagent(self, *steps: Step) -> list[Step]:
        """Starts a subagent that takes `steps`, and waits for it."""
        raise NotImplementedError

    def deny(self, program: str) -> tuple[str, ...]:
        """Forbids a program as a user would: in the client's settings, or else with the arguments that it returns."""
        raise NotImplementedError

    def set_tool_timeout(self, seconds: int) -> None:
        raise NotImplementedError

    def mail(self, text: str = MAIL) -> None:
        self.stage.rooms("--agent", "boss", "send", ROOM, f"@{self.name} {text}")

    def is_unread(self, text: str = MAIL) -> bool:
        """Whether the message was still unread. Asking marks it read."""
        return text in json.dumps(self.stage.call("wait_for_messages", agentName=self.name, timeout=1))

    def launch(self, prompt: str = "Go.", session: str | None = None) -> subprocess.Popen[bytes]:
        command, base = self.headless(prompt, session), self.stage.root / self.name
        with base.with_suffix(".out").open("w") as out, base.with_suffix(".err").open("w") as err:
            return subprocess.Popen(
                command, cwd=self.stage.project, env=self.env, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )

    def finish(self, process: subprocess.Popen[bytes]) -> str:
        """Ends a client that lingers after its last turn, so that only `headless_exit` fails for that."""

        def lingers() -> bool:
            return self.model.finished_at is not None and time.monotonic() > self.model.finished_at + LINGERING

        base = self.stage.root / self.name
        expect(until(lambda: process.poll() is not None or lingers(), 3 * TIMEOUT), "never finished")
        expect(not process.poll(), f"exit {process.returncode}: {base.with_suffix('.err').read_text()[-300:]!r}")
        self.lingered = process.poll() is None
        process.terminate()
        until(lambda: process.poll() is not None, LINGERING)
        return base.with_suffix(".out").read_text()

    def run(self, *steps: Step, prompt: str = "Go.", session: str | None = None) -> str:
        self.model.play(*steps)
        return self.finish(self.launch(prompt, session))

    def screen(self) -> str:
        screen = self.stage.tmux("capture-pane", "-p", "-t", self.name)
        (self.stage.root / f"{self.name}.screen").write_text(screen)
        return screen

    def await_screen(self, text: str) -> None:
        expect(until(lambda: text in self.screen()), f"never showed {text!r}")

    def await_idle(self) -> None:
        """Waits until the model has ended its turn, and the client has run the hooks for that."""
        expect(until(lambda: self.model.finished_at is not None and self.stage.is_idle()), "the turn never ended")

    def press(self, *keys: str, pause: float = PAUSE_BETWEEN_KEYS) -> None:
        for key in keys:
            self.stage.tmux("send-keys", "-t", self.name, key)
            time.sleep(pause)

    def allow_waking(self) -> None:
        """Lets mail wake an idle session, in a client where that is not the default."""

    def open(self, *, first: bool = True) -> None:
        """Starts an interactive session, and agrees to what it asks."""
        command = ["env", "-i", *(f"{key}={value}" for key, value in self.env.items()), *self.interactive()]
        self.stage.tmux("new-session", "-d", "-s", self.name, "-x", "160", "-y", "50", shlex.join(command))

        for question, keys in self.dialogs.items() if first else ():
            self.await_screen(question)
            time.sleep(PAUSE_TO_READ)
            self.press(*keys)
        self.await_screen(self.ready)
        time.sleep(PAUSE_TO_START)

    def type(self, prompt: str, *steps: Step) -> None:
        """Submits a prompt, and returns when the last step has been asked for."""
        self.model.play(*steps)
        self.press(prompt, "Enter")
        expect(until(lambda: self.screen() and not self.model.script), "did not get through the script")
