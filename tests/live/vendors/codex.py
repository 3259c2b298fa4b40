"""Codex."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import ClassVar

from model.script import Step
from vendors.client import DUMMY_KEY, Client


class Codex(Client):
    """With its default model, which calls tools from scripts."""

    label = "codex"
    choice_of_model = ""
    dialogs: ClassVar = {"Trust and continue": ["Enter"], "Trust all and continue": ["Down", "Enter"]}
    ready = "for shortcuts"
    shell_permission = ("--sandbox", "workspace-write", "-c", 'approval_policy="never"')
    edit_permission = ("--sandbox", "workspace-write")
    other_model = "gpt-5.5"

    def configure(self) -> None:
        self.stage.rooms("setup", "codex")
        self.env["STAND_IN_KEY"] = DUMMY_KEY
        (self.stage.home / ".codex").mkdir(exist_ok=True)
        (self.stage.home / ".codex/config.toml").write_text(f"""\
{self.choice_of_model}
model_provider = "stand-in"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ daemon_updates = false, plugins = false, apps = false }}

[model_providers.stand-in]
name = "stand-in"
base_url = "{self.model.url}/v1"
env_key = "STAND_IN_KEY"
wire_api = "responses"
""")

    def allow_waking(self) -> None:
        self.env["AGENT_COMM_WAKE_CODEX"] = "1"

    def headless(self, prompt: str, session: str | None = None) -> list[str]:
        flags = ["--json", "--trust", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        return ["codex", "exec", *flags, *(["resume", session] if session else []), prompt]

    def interactive(self) -> list[str]:
        return ["codex"]

    def session_id(self, output: str) -> str:
        return str(json.loads(output.splitlines()[0])["thread_id"])

    def shell(self, command: str) -> Step:
        return Step("exec_command", {"cmd": command})

    def failing_tool(self) -> Step:
        return self.shell("false")

    def write(self, path: Path) -> Step:
        name = path.relative_to(self.stage.project) if path.is_relative_to(self.stage.project) else path
        return Step("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+new\n*** End Patch\n")

    def overwrite(self, path: Path, text: str) -> list[Step]:
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return [Step("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")]

    def edit(self, path: Path, old: str, new: str) -> list[Step]:
        return [Step("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n")]

    def deny(self, program: str) -> tuple[str, ...]:
        rules = self.stage.home / ".codex/rules/own.rules"
        rules.parent.mkdir()
        rules.write_text(f'prefix_rule(pattern=["{program}"], decision="forbidden")\n')
        return ()

    def set_tool_timeout(self, seconds: int) -> None:
        config = self.stage.project / ".codex/config.toml"
        config.write_text(re.sub(r"(?<=tool_timeout_sec = )\d+", str(seconds), config.read_text()))


class CodexAlone(Codex):
    """Without the daemon that terminals otherwise share."""

    label = "codex-no-daemon"

    def interactive(self) -> list[str]:
        return ["codex", "--no-daemon"]


class CodexDirect(Codex):
    """With an older model, which calls tools directly."""

    label = "codex-direct"
    choice_of_model = 'model = "gpt-5.5"'
    dialogs = Codex.dialogs | {"Use existing model": ["Down", "Enter"]}
