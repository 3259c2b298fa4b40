"""Which scenario runs in which client."""

from collections.abc import Callable

from scenarios import hooks, names, premises, server, waits
from vendors.claude import Claude
from vendors.client import Client
from vendors.codex import Codex, CodexDirect
from vendors.copilot import Copilot, CopilotBesideClaude
from vendors.gemini import Gemini
from vendors.opencode import OpenCode

Scenario = Callable[[Client], None]

SERVER: list[Scenario] = [
    server.tools,
    server.headless_exit,
    server.two_vendors,
    server.resume,
    waits.wait_once,
    waits.wait_timeout,
    waits.wait_escape,
]
HOOKS: list[Scenario] = [
    names.learned_name,
    hooks.session_start,
    hooks.after_tool,
    hooks.after_failed_tool,
    hooks.stop,
    hooks.stop_interactive,
    premises.deny_edit,
]
SCENARIOS: dict[type[Client], list[Scenario]] = {
    Claude: [*SERVER, *HOOKS, names.two_sessions, hooks.idle, hooks.idle_unprompted],
    Codex: [*SERVER, *HOOKS, names.two_sessions, waits.wait_abandoned, premises.queue_wakes],
    CodexDirect: [*SERVER, *HOOKS],
    Gemini: [*SERVER, *HOOKS, names.two_sessions],
    OpenCode: SERVER,
    Copilot: SERVER,
    CopilotBesideClaude: [server.headless_exit, hooks.never_lost],
}
CASES = {(kind.label, case.__name__): (kind, case) for kind, scenarios in SCENARIOS.items() for case in scenarios}

#: One case for each way in which a client has lost, repeated or misdirected mail.
FAULTS = [
    ("claude", "headless_exit"),
    ("claude", "stop"),
    ("claude", "stop_interactive"),
    ("claude", "after_failed_tool"),
    ("claude", "idle_unprompted"),
    ("codex", "wait_abandoned"),
    ("codex", "two_sessions"),
    ("gemini", "after_failed_tool"),
    ("gemini", "wait_escape"),
    ("opencode", "wait_once"),
    ("copilot-beside-claude", "headless_exit"),
    ("copilot-beside-claude", "never_lost"),
]
