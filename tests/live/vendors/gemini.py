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
    edit_permission = ("--approval-mode", "auto_edit")
    other_model = "gemini-other"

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
        merge(self.stage.home / ".gemini/trustedFolders.json", {str(self.stage.project): "TRUST_FOLDER"})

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

    def edit(self, path: Path, old: str, new: str) -> list[Step]:
        return [Step("replace", {"file_path": str(path), "instruction": "Mend", "old_string": old, "new_string": new})]

    def subagent(self, *steps: Step) -> list[Step]:
        task = {"agent_name": "generalist", "prompt": "Help."}
        return [Step("invoke_agent", task), *steps, Step("complete_task", {"result": {"response": "Done."}})]

    def deny(self, program: str) -> tuple[str, ...]:
        policy = self.stage.home / ".gemini/policies/own.toml"
        policy.parent.mkdir()
        rule = f'toolName = "run_shell_command"\ncommandPrefix = "{program}"\ndecision = "deny"\npriority = 0\n'
        policy.write_text(f"[[rule]]\n{rule}")
        return ()

    def set_tool_timeout(self, seconds: int) -> None:
        server = {"agent-rooms": {"timeout": seconds * 1000}}
        merge(self.stage.project / ".gemini/settings.json", {"mcpServers": server})
