"""Which scenario runs in which client."""

from collections.abc import Callable
from itertools import product

from scenarios import acp, guards, hooks, limits, names, permissions, readme, running, server, team, waits
from vendors.acp import CopilotAcp, GeminiAcp, OpenCodeAcp
from vendors.claude import Claude
from vendors.client import Client
from vendors.codex import Codex, CodexAlone, CodexDirect
from vendors.copilot import Copilot, CopilotBesideClaude
from vendors.gemini import Gemini
from vendors.opencode import OpenCode

Scenario = Callable[[Client], None]

SERVER: list[Scenario] = [
    server.tools,
    server.references,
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
    guards.guard,
    guards.pause,
]
RUN: list[Scenario] = [
    running.run_turns,
    running.run_hooks,
    running.run_beside_setup,
    running.run_retries,
    running.run_leaves_nothing,
    limits.rate_limit,
    limits.usage_limit,
    limits.expired_login,
    limits.overflow,
    limits.silence,
    limits.tokens,
    limits.killed_keeper,
    permissions.commit,
    permissions.refusal,
    permissions.own_arguments,
    permissions.own_denial,
    permissions.subfolder,
]
ACP: list[Scenario] = [
    acp.lands,
    acp.our_tools,
    acp.pause,
    permissions.refusal,
    running.run_turns,
    running.run_loosens_nothing,
    limits.expired_login,
    limits.overflow,
    limits.usage_limit,
]
SCENARIOS: dict[type[Client], list[Scenario]] = {
    Claude: [
        *SERVER,
        *HOOKS,
        names.two_sessions,
        names.nested,
        names.subagent,
        names.compaction,
        names.clear,
        hooks.idle,
        hooks.idle_unprompted,
        hooks.idle_after_escape,
        waits.wait_in_background,
        *RUN,
        running.run_loosens_nothing,
        permissions.own_settings,
        team.team,
        readme.readme,
    ],
    Codex: [
        *SERVER,
        *HOOKS,
        names.two_sessions_in_a_daemon,
        names.stale_daemon,
        names.compaction,
        names.clear_in_a_daemon,
        names.clear_then_mail,
        names.clear_then_idle,
        waits.wait_abandoned,
        waits.wait_overtaken,
        waits.wait_long,
        hooks.idle,
        hooks.idle_talk_ends,
        *RUN,
        running.run_loosens_nothing,
        permissions.sockets,
    ],
    CodexAlone: [names.two_sessions],
    CodexDirect: [*SERVER, *HOOKS, waits.wait_long],
    Gemini: [
        *SERVER,
        *HOOKS,
        names.two_sessions,
        names.subagent,
        names.clear,
        *RUN,
        running.run_loosens_nothing,
        running.run_untrusted,
        permissions.plan_mode,
        limits.denied_prompt,
        limits.full_context,
    ],
    OpenCode: [*SERVER, *HOOKS, hooks.idle, hooks.idle_talk_ends, names.subagent, *RUN],
    Copilot: [*SERVER, *HOOKS, *RUN, running.run_loosens_nothing],
    GeminiAcp: [*ACP, acp.subagent],
    OpenCodeAcp: [*ACP, acp.subagent, permissions.subfolder],
    CopilotAcp: [*ACP, permissions.subfolder],
    CopilotBesideClaude: [server.headless_exit, hooks.never_lost],
}
CASES = {(kind.label, case.__name__): (kind, case) for kind, scenarios in SCENARIOS.items() for case in scenarios}

#: One case for each way in which a client has lost, repeated or misdirected mail, or has failed to finish work.
FAULTS = [
    # This is the longest, so it starts first.
    ("claude", "readme"),
    *product(("claude", "codex", "gemini", "opencode", "copilot"), ["commit", "rate_limit"]),
    *product(("gemini-acp", "opencode-acp", "copilot-acp"), ["lands"]),
    ("claude", "headless_exit"),
    ("claude", "stop"),
    ("claude", "stop_interactive"),
    ("claude", "after_failed_tool"),
    ("claude", "idle_unprompted"),
    ("claude", "idle_after_escape"),
    ("claude", "nested"),
    ("claude", "pause"),
    ("codex", "guard"),
    ("codex", "clear_then_mail"),
    ("codex", "clear_then_idle"),
    ("codex", "wait_abandoned"),
    ("codex", "wait_overtaken"),
    ("codex", "two_sessions_in_a_daemon"),
    ("gemini", "references"),
    ("gemini", "subagent"),
    ("gemini", "after_failed_tool"),
    ("gemini", "wait_escape"),
    ("opencode", "references"),
    ("opencode", "wait_once"),
    ("opencode", "stop"),
    ("copilot-beside-claude", "headless_exit"),
    ("copilot-beside-claude", "never_lost"),
]
