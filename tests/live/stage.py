"""The temporary home and project that a case runs in, and the checks that fail it."""

from __future__ import annotations

import fcntl
import json
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from model.script import Json

CLIENTS = Path(__file__).resolve().parent / "node_modules/.bin"
ROOM = "dev"

#: The text of the message that a case sends. Nothing else in a conversation contains it.
MAIL = "mail-7f3a"

#: How many seconds a case waits for something that should happen.
TIMEOUT = 60.0


class Failure(Exception):
    pass


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def until(condition: Callable[[], object], seconds: float = TIMEOUT) -> bool:
    """Polls until `condition` holds, and returns whether it did within the time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


def merge(path: Path, fields: Json) -> None:
    """Adds `fields` to a JSON file, at any depth."""

    def into(old: Json, new: Json) -> Json:
        for key, value in new.items():
            old[key] = into(old.get(key, {}), value) if isinstance(value, dict) else value
        return old

    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(into(json.loads(path.read_text()) if path.exists() else {}, fields), indent=2))


class Stage:
    """A home, a project and a room."""

    def __init__(self, root: Path, binary: Path) -> None:
        self.root, self.home, self.project = root, root / "home", root / "project"
        self.binary = str(binary)
        for directory in self.home, self.project, root / "tmp":
            directory.mkdir(parents=True)
        node = Path(shutil.which("node") or "node").parent
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{CLIENTS}:{node}:{os.defpath}",
            "TMPDIR": str(root / "tmp"),
            "TMUX_TMPDIR": str(root / "tmp"),
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }
        self.run("git", "init", "--quiet")
        self.rooms("init")
        self.rooms("create", ROOM)

    def run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.project, env=self.env, capture_output=True, text=True, check=False)
        expect(done.returncode == 0, f"{shlex.join(command)}: {done.stderr.strip()}")
        return done.stdout

    def commit(self, *files: str) -> None:
        """Gives the user a name in git, and the project its first commit."""
        self.run("git", "config", "--global", "user.name", "Tester")
        self.run("git", "config", "--global", "user.email", "tester@example.com")
        self.run("git", "add", "--", *files)
        self.run("git", "commit", "--allow-empty", "--message", "Start")

    def rooms(self, *arguments: str) -> str:
        return self.run(self.binary, *arguments)

    def call(self, tool: str, **arguments: object) -> Json:
        return dict(json.loads(self.rooms("call", tool, json.dumps({"roomName": ROOM, **arguments}))))

    def is_idle(self) -> bool:
        """Whether the hooks have recorded, for each conversation, that its turn is over."""
        states = []
        for path in (self.project / ".git/agent-rooms/sessions").glob("*.json"):
            with path.open() as file:
                # Hooks rewrite these files in place, under a lock.
                fcntl.flock(file, fcntl.LOCK_SH)
                record = json.loads(file.read() or "{}")
            # Codex also has side conversations, in which no hooks run and so no turn is counted.
            if isinstance(record, dict) and record.get("boundaries"):
                states.append(record["isIdle"])
        return bool(states) and all(states)

    def tmux(self, *arguments: str) -> str:
        return self.run("tmux", "-L", "live", *arguments)
