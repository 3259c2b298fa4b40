"""Copilot CLI."""

from __future__ import annotations

import json
from pathlib import Path

from model.script import Step
from stage import merge
from vendors.client import DUMMY_KEY, Client


class Copilot(Client):
    label = "copilot"
    ready = "commands"
    interrupt = ("Escape", "Escape")
    shell_permission = ("--allow-tool=shell",)
    edit_permission = ("--allow-tool=write",)
    other_model = "other-model"

    def configure(self) -> None:
        self.stage.rooms("setup", "copilot")
        self.env |= {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "stand-in",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
        }

    def headless(self, prompt: str, session: str | None = None) -> list[str]:
        return ["copilot", "-p", prompt, "--output-format", "json", *([f"--resume={session}"] if session else [])]

    def interactive(self) -> list[str]:
        return ["copilot"]

    def session_id(self, output: str) -> str:
        return str(json.loads(output.splitlines()[-1])["sessionId"])

    def shell(self, command: str) -> Step:
        return Step("bash", {"command": command, "description": "A command"})

    def failing_tool(self) -> Step:
        return Step("view", {"path": str(self.stage.project / "missing.txt")})

    def write(self, path: Path) -> Step:
        return Step("create", {"path": str(path), "file_text": "new\n"})

    def edit(self, path: Path, old: str, new: str) -> list[Step]:
        return [Step("edit", {"path": str(path), "old_str": old, "new_str": new})]

    def deny(self, program: str) -> tuple[str, ...]:
        return (f"--deny-tool=shell({program})",)

    def set_tool_timeout(self, seconds: int) -> None:
        merge(self.stage.project / ".github/mcp.json", {"mcpServers": {"agent-rooms": {"timeout": seconds * 1000}}})


class CopilotBesideClaude(Copilot):
    """It also runs the hooks that `setup claude` leaves in a project."""

    label = "copilot-beside-claude"

    def configure(self) -> None:
        super().configure()
        self.stage.rooms("setup", "copilot", "--remove")
        self.stage.rooms("setup", "claude")
