"""OpenCode."""

from __future__ import annotations

import json
from pathlib import Path

from model.script import Step
from stage import merge
from vendors.client import DUMMY_KEY, Client


class OpenCode(Client):
    label = "opencode"
    ready = "Ask anything"
    interrupt = ("Escape", "Escape")
    other_model = "stand-in/other-model"

    def configure(self) -> None:
        self.stage.rooms("setup", "opencode")
        self.env |= {f"OPENCODE_DISABLE_{what}": "1" for what in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")}
        self.env["npm_config_offline"] = "true"
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY}
        models = {"model": {}, "other-model": {}}
        config = {
            "model": "stand-in/model",
            "share": "disabled",
            "provider": {"stand-in": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}},
        }
        merge(self.stage.home / ".config/opencode/opencode.json", config)

    def headless(self, prompt: str, session: str | None = None) -> list[str]:
        return ["opencode", "run", "--format", "json", *(["--session", session] if session else []), prompt]

    def interactive(self) -> list[str]:
        return ["opencode"]

    def session_id(self, output: str) -> str:
        return str(json.loads(output.splitlines()[0])["sessionID"])

    def shell(self, command: str) -> Step:
        return Step("bash", {"command": command, "description": "A command"})

    def failing_tool(self) -> Step:
        return self.shell("false")

    def write(self, path: Path) -> Step:
        return Step("write", {"filePath": str(path), "content": "new\n"})

    def edit(self, path: Path, old: str, new: str) -> list[Step]:
        file = {"filePath": str(path)}
        return [Step("read", file), Step("edit", file | {"oldString": old, "newString": new})]

    def subagent(self, *steps: Step) -> list[Step]:
        return [Step("task", {"description": "Help", "prompt": "Help.", "subagent_type": "general"}), *steps, Step()]

    def deny(self, program: str) -> tuple[str, ...]:
        permission = {"*": "ask", "bash": {f"{program} *": "deny"}}
        merge(self.stage.home / ".config/opencode/opencode.json", {"permission": permission})
        return ()

    def set_tool_timeout(self, seconds: int) -> None:
        merge(self.stage.project / "opencode.json", {"mcp": {"agent-rooms": {"timeout": seconds * 1000}}})
