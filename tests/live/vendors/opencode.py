"""OpenCode."""

from __future__ import annotations

import json

from model.script import Step
from stage import merge
from vendors.client import DUMMY_KEY, Client


class OpenCode(Client):
    """`setup` does not know it, so it has the server and no hooks."""

    label = "opencode"
    ready = "Ask anything"
    interrupt = ("Escape", "Escape")

    def configure(self) -> None:
        self.env |= {f"OPENCODE_DISABLE_{what}": "1" for what in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")}
        self.env["npm_config_offline"] = "true"
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY}
        config = {
            "model": "stand-in/model",
            "share": "disabled",
            "provider": {"stand-in": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"model": {}}}},
            "mcp": {"agent-rooms": {"type": "local", "command": [self.stage.binary]}},
        }
        merge(self.stage.project / "opencode.json", config)

    def headless(self, prompt: str, session: str | None = None) -> list[str]:
        return ["opencode", "run", "--format", "json", *(["--session", session] if session else []), prompt]

    def interactive(self) -> list[str]:
        return ["opencode"]

    def session_id(self, output: str) -> str:
        return str(json.loads(output.splitlines()[0])["sessionID"])

    def shell(self, command: str) -> Step:
        return Step("bash", {"command": command, "description": "A command"})

    def set_tool_timeout(self, seconds: int) -> None:
        merge(self.stage.project / "opencode.json", {"mcp": {"agent-rooms": {"timeout": seconds * 1000}}})
