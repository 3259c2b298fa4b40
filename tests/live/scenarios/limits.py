"""What `run` waits out, what it stops for, and what it counts, when the model's API is in trouble."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import time

from model.errors import RESET_SECONDS, Trouble
from model.script import Step, Usage
from scenarios.running import Run, others
from stage import MAIL, ROOM, TIMEOUT, expect, merge, until
from vendors.client import Client

USAGE = Usage(input=1000, cached=400, output=70, thought=20)


def work() -> Step:
    """A call that every client is allowed."""
    return Step("get_messages", {"roomName": ROOM})


def meet(client: Client, trouble: Trouble, *flags: str) -> Run:
    """Starts a turn for mail, whose second request meets `trouble`."""
    step = work()
    step.before = lambda: setattr(client.model, "trouble", trouble)
    client.model.usage = USAGE
    client.model.play(step)
    client.mail()
    return Run(client, "--max-turns", "1", *flags)


def expect_counted(client: Client, run: Run, requests: int) -> None:
    """The terminal and the board both have the tokens of so many requests."""
    counts = re.findall(r"(\d+) tokens in, (\d+) out", run.output.read_text())
    printed = [sum(int(count[side]) for count in counts) for side in (0, 1)]
    sent = [requests * USAGE.input, requests * USAGE.output]
    if client.label == "gemini-acp":
        # Its failed turns give one figure for each request, which leaves out the thinking.
        sent = [sum(sent) - requests * USAGE.thought, 0]
    expect(printed == sent, f"the model counted {sent}, and run printed {counts}")
    board = json.loads(client.stage.rooms("board", ROOM, "--json"))
    agents = board["agents"] + board["stopped"]
    expect([agent["tokens"] for agent in agents] == [sum(sent)], f"the model counted {sent}; the board has {agents}")


def rate_limit(client: Client) -> None:
    """Whether the client or `run` does the waiting, it is said, and it is no failure."""
    run = meet(client, Trouble.RATE_LIMIT)
    run.says("waits")
    client.model.trouble = None
    run.ends()
    expect("failed" not in "".join(run.turns()), f"the turns were {run.turns()}")
    expect(client.model.saw(MAIL) and not client.is_unread(), "the turn after the limit did not have the mail")
    expect_counted(client, run, len(client.model.requests))


def usage_limit(client: Client) -> None:
    if client.vendor == "claude":
        # Only a subscription has a usage limit.
        client.env["CLAUDE_CODE_OAUTH_TOKEN"] = client.env.pop("ANTHROPIC_AUTH_TOKEN")
    started = time.time()
    run = meet(client, Trouble.USAGE_LIMIT)
    run.says("waits for its usage limit, until")
    expect_counted(client, run, len(client.model.requests))
    # Gemini's API names no time, and Copilot leaves it out of the Agent Client Protocol.
    if client.vendor != "gemini" and client.label != "copilot-acp":
        seconds = range(int(started) + RESET_SECONDS - 1, int(time.time()) + RESET_SECONDS + 62)
        times = [time.strftime("until %H:%M:%S", time.localtime(second)) for second in seconds]
        expect(any(text in run.output.read_text() for text in times), f"wrong time: {run.output.read_text()[-200:]!r}")


def expired_login(client: Client) -> None:
    run = meet(client, Trouble.LOGIN)
    run.ends(1)
    run.says("Its login has expired")
    expect(run.output.read_text().count("starts turn") == 1, f"it tried again: {run.turns()}")
    expect(client.is_unread(), "the mail was lost")
    expect_counted(client, run, len(client.model.requests))


def overflow(client: Client) -> None:
    """The conversation has grown too long, and a new one has room."""
    client.model.play(Step(text="first-answer"))
    run = Run(client, "--max-turns", "2", "Go.")
    run.says("ends turn 1")
    client.model.trouble = Trouble.OVERFLOW
    client.mail()
    run.says("starts a new conversation")
    client.model.trouble = None
    run.ends()
    expect(client.model.saw(MAIL) and not client.model.saw("first-answer"), "the mail is not in a new conversation")


def silence(client: Client) -> None:
    """The API takes a request and never answers it. The requests before it are still counted."""
    client.model.usage = USAGE
    client.model.play(work(), Step(before=lambda: time.sleep(10 * TIMEOUT)))
    client.mail()
    run = Run(client, "--max-turns", "1", "--silence", "20s")
    run.ends()
    run.says("failed: it showed no sign of life for 20s")
    expect(client.model.saw(MAIL) and not client.is_unread(), "the retry did not have the mail")
    expect_counted(client, run, len(client.model.requests) - 1)


def tokens(client: Client) -> None:
    """Two turns of one conversation, the first with a subagent where a script can start one."""
    has_subagents = type(client).subagent is not Client.subagent
    client.model.usage = USAGE
    client.model.play(work(), *(client.subagent(client.failing_tool()) if has_subagents else ()))
    run = Run(client, "--max-turns", "2", "Go.")
    run.says("ends turn 1")
    client.mail()
    run.ends()
    expect_counted(client, run, len(client.model.requests))
    expect(("$" in run.turns()[-1]) == (client.vendor == "claude"), f"the turns were {run.turns()}")


def killed_keeper(client: Client) -> None:
    """`run` and its keeper are killed at once, while the client waits for its model."""
    client.model.play(Step(before=lambda: time.sleep(10 * TIMEOUT)))
    run = Run(client, "Go.")
    expect(until(lambda: client.model.requests), "the turn never began")
    keeper = int(subprocess.check_output(["pgrep", "-P", str(run.process.pid)]))
    run.process.send_signal(signal.SIGSTOP)
    os.kill(keeper, signal.SIGKILL)
    run.process.kill()
    expect(until(lambda: not others(), 10), f"it left {others()}")


def denied_prompt(client: Client) -> None:
    """A hook of the user's denies the prompt, and Gemini reports success."""
    hook = {"type": "command", "command": """echo '{"decision": "deny", "reason": "not-today"}'"""}
    merge(client.stage.home / ".gemini/settings.json", {"hooks": {"BeforeAgent": [{"hooks": [hook]}]}})
    client.mail()
    run = Run(client, "--max-turns", "1")
    run.ends(1)
    run.says("not-today")
    expect(not client.model.requests and client.is_unread(), "the mail was marked read unseen")


def full_context(client: Client) -> None:
    """The context fills in mid-turn, and Gemini reports success. An empty last answer looks the same, but is fine."""
    client.model.usage = Usage(input=1_048_570)
    client.model.play(work())
    client.mail()
    run = Run(client, "--max-turns", "1")
    run.ends()
    run.says("starts a new conversation")
    expect(client.model.saw(MAIL) and not client.is_unread(), "the new conversation did not have the mail")

    client.model.usage = Usage()
    client.model.play(work(), Step(text=""))
    run = Run(client, "--max-turns", "1", "--fresh", "Go.")
    run.ends()
    expect("new conversation" not in run.output.read_text(), f"the turns were {run.turns()}")
