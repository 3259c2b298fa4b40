"""Claude Code."""

from __future__ import annotations

import json
from pathlib import Path
from typing import ClassVar

from model.script import Step
from stage import merge
from vendors.client import DUMMY_KEY, Client


class Claude(Client):
    label = "claude"
    allowed = "--allowedTools=mcp__agent-rooms,Bash,Write"
    dialogs: ClassVar = {"Yes, I trust this folder": ["Down", "Enter"], "New MCP server found": ["Up", "Up", "Enter"]}
    ready = "for shortcuts"
    shell_permission = ("--allowedTools=Bash",)
    edit_permission = ("--permission-mode", "acceptEdits")
    other_model = "claude-other"

    def configure(self) -> None:
        self.stage.rooms("setup", "claude")
        self.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_AUTH_TOKEN": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }
        merge(self.stage.home / ".claude.json", {"hasCompletedOnboarding": True, "theme": "dark"})

    def headless(self, prompt: str, session: str | None = None) -> list[str]:
        resume = ["--resume", session] if session else []
        return [*self.interactive(), "-p", prompt, "--output-format", "stream-json", "--verbose", *resume]

    def interactive(self) -> list[str]:
        return ["claude", "--permission-mode", "default", self.allowed]

    def session_id(self, output: str) -> str:
        return str(json.loads(output.splitlines()[0])["session_id"])

    def shell(self, command: str) -> Step:
        return Step("Bash", {"command": command})

    def failing_tool(self) -> Step:
        return self.shell("false")

    def write(self, path: Path) -> Step:
        return Step("Write", {"file_path": str(path), "content": "new\n"})

    def overwrite(self, path: Path, text: str) -> list[Step]:
        file = {"file_path": str(path)}
        return [*([Step("Read", file)] if path.exists() else []), Step("Write", file | {"content": text})]

    def edit(self, path: Path, old: str, new: str) -> list[Step]:
        file = {"file_path": str(path)}
        return [Step("Read", file), Step("Edit", file | {"old_string": old, "new_string": new})]

    def subagent(self, *steps: Step) -> list[Step]:
        task = {"description": "Help", "prompt": "Help.", "run_in_background": False}
        return [Step("Agent", task), *steps, Step()]

    def deny(self, program: str) -> tuple[str, ...]:
        merge(self.stage.home / ".claude/settings.json", {"permissions": {"deny": [f"Bash({program} *)"]}})
        return ()

    def set_tool_timeout(self, seconds: int) -> None:
        self.env["MCP_TOOL_TIMEOUT"] = str(seconds * 1000)
