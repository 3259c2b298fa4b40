"""What the model is to answer, and what it was asked."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Usage:
    """The tokens that the model counts for one request."""

    #: All that it was sent, of which `cached` came from its cache.
    input: int = 10
    cached: int = 0
    #: All that it wrote, of which `thought` were its thinking.
    output: int = 1
    thought: int = 0


@dataclass
class Step:
    """One answer: a call of the offered tool whose name ends with `tool`, or else `text`."""

    tool: str | None = None
    arguments: Json | str = field(default_factory=dict)
    text: str = "Finished."
    #: Runs once the request has arrived, before it is answered.
    before: Callable[[], object] | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    namespace: str | None = None
    #: Of its arguments, as the client has forwarded it.
    schema: Json = field(default_factory=dict)

    @classmethod
    def declared_by(cls, declaration: Json, namespace: str | None = None) -> Tool:
        keys = ("input_schema", "parameters", "parametersJsonSchema")
        schema = next((declaration[key] for key in keys if key in declaration), {})
        return cls(declaration["name"], namespace, schema)


@dataclass
class Request:
    path: str
    body: Json
    #: By `time.monotonic`.
    at: float = field(default_factory=time.monotonic)

    def tools(self) -> list[Tool]:
        """Codex also lists them in items of the input, as after a search."""
        holders = [self.body, *self.body.get("input", [])]
        found = []
        for entry in (entry for holder in holders for entry in holder.get("tools") or []):
            if entry.get("type") == "namespace":
                found += [Tool.declared_by(inner, entry["name"]) for inner in entry["tools"]]
            elif entry.get("type") == "tool_search":
                found.append(Tool("tool_search"))
            else:
                declared = entry.get("functionDeclarations") or [entry.get("function", entry)]
                found += [Tool.declared_by(inner) for inner in declared if "name" in inner]
        return found

    def is_main(self) -> bool:
        """Side requests, as for a title, offer no tools or ask for structured output."""
        return bool(self.tools()) and "format" not in self.body.get("text", {})

    def tool(self, name: str) -> Tool:
        """An exact match, else one by suffix, else the name as given."""
        matches = sorted((tool for tool in self.tools() if tool.name.endswith(name)), key=lambda tool: len(tool.name))
        return matches[0] if matches else Tool(name)

    def search_for(self, step: Step) -> Step | None:
        """Claude Code and Codex hold MCP tools back until the model searches for them."""
        offered = [tool.name for tool in self.tools()]
        if step.tool is None or self.tool(step.tool).name in offered:
            return None
        searches = [name for name in ("ToolSearch", "tool_search") if name in offered]
        return Step(searches[0], {"query": step.tool}) if searches else None

    def conversation(self) -> str:
        """Everything that the model was shown, except the tools."""
        return json.dumps({key: value for key, value in self.body.items() if key != "tools"})
