"""Copilot CLI."""

from __future__ import annotations

import json

from model.script import Step
from stage import merge
from vendors.client import DUMMY_KEY, Client


class Copilot(Client):
    """`setup` does not know it, so it has the server and no hooks."""

    label = "copilot"
    ready = "commands"
    interrupt = ("Escape", "Escape")

    def configure(self) -> None:
        merge(self.stage.project / ".mcp.json", {"mcpServers": {"agent-rooms": {"command": self.stage.binary}}})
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

    def set_tool_timeout(self, seconds: int) -> None:
        merge(self.stage.project / ".mcp.json", {"mcpServers": {"agent-rooms": {"timeout": seconds * 1000}}})


class CopilotBesideClaude(Copilot):
    """It also runs the hooks that `setup claude` leaves in a project."""

    label = "copilot-beside-claude"

    def configure(self) -> None:
        super().configure()
        self.stage.rooms("setup", "claude")
