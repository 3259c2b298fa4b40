"""What a case runs in, and how it fails."""

from __future__ import annotations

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


MAIL = "mail-7f3a"


TIMEOUT = 60.0


class Failure(Exception):
    pass


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def until(condition: Callable[[], object], seconds: float = TIMEOUT) -> bool:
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

    def rooms(self, *arguments: str) -> str:
        return self.run(self.binary, *arguments)

    def call(self, tool: str, **arguments: object) -> Json:
        return dict(json.loads(self.rooms("call", tool, json.dumps({"roomName": ROOM, **arguments}))))

    def tmux(self, *arguments: str) -> str:
        return self.run("tmux", "-L", "live", *arguments)
