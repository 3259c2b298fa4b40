"""Gemini CLI."""

from __future__ import annotations

import json
from pathlib import Path

from model.script import Step
from stage import merge
from vendors.client import DUMMY_KEY, Client


class Gemini(Client):
    label = "gemini"
    ready = "Type your message"
    shell_permission = ("--approval-mode", "yolo")

    def configure(self) -> None:
        self.stage.rooms("setup", "gemini")
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": DUMMY_KEY}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        merge(self.stage.home / ".gemini/settings.json", settings)
        merge(self.stage.home / ".gemini/trustedFolders.json", {str(self.stage.root): "TRUST_FOLDER"})

    def headless(self, prompt: str, session: str | None = None) -> list[str]:
        resume = ["--resume", session] if session else []
        return [*self.interactive(), "-p", prompt, "--output-format", "json", *resume]

    def interactive(self) -> list[str]:
        return ["gemini", "--approval-mode", "yolo"]

    def session_id(self, output: str) -> str:
        return str(json.loads(output)["session_id"])

    def shell(self, command: str) -> Step:
        return Step("run_shell_command", {"command": command})

    def failing_tool(self) -> Step:
        return Step("read_file", {"file_path": "missing.txt"})

    def write(self, path: Path) -> Step:
        return Step("write_file", {"file_path": str(path), "content": "new\n"})

    def subagent(self, *steps: Step) -> list[Step]:
        task = {"agent_name": "generalist", "prompt": "Help."}
        return [Step("invoke_agent", task), *steps, Step("complete_task", {"result": {"response": "Done."}})]

    def set_tool_timeout(self, seconds: int) -> None:
        server = {"agent-rooms": {"timeout": seconds * 1000}}
        merge(self.stage.project / ".gemini/settings.json", {"mcpServers": server})
