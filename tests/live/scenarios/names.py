"""Each agent keeps its own name and its own mail."""

from __future__ import annotations

import copy
import shlex
import time

from model.script import Step
from model.server import Model
from scenarios.steps import expect_once, expect_once_soon, expect_senders, mailing, send, wait
from stage import MAIL, expect, until
from vendors.client import Client


def learned_name(client: Client) -> None:
    """Without AGENT_COMM_AGENT_NAME, the hooks learn the name from the session's calls."""
    del client.env["AGENT_COMM_AGENT_NAME"]
    client.run(send("hello", agentName=client.name), mailing(client, client.shell("true")))
    expect_once(client)


def open_two(client: Client) -> Client:
    client.open()
    second = copy.copy(client)
    second.name, second.env = "bob", client.env | {"AGENT_COMM_AGENT_NAME": "bob"}
    second.open(first=False)
    return second


def two_sessions(client: Client) -> None:
    """Two interactive sessions of one user each have the name that they were started with."""
    open_two(client).type("Go.", send("hello"), Step())
    expect_senders(client, "bob")


def two_sessions_in_a_daemon(client: Client) -> None:
    """Codex passes on no trace of the second name. Nothing is lost, both user and model are told, and calls work."""
    second = open_two(client)
    client.mail("for-alice")
    second.type("Go.", send("nameless"), send("hello", agentName="bob"), mailing(second, client.shell("true")), Step())
    expect_senders(client, "boss", "bob", "boss")
    expect(client.model.saw("Give agentName in each call"), "the model was not told")
    second.await_screen("--no-daemon")
    expect_once(second)
    expect(not client.model.saw("for-alice") and client.is_unread("for-alice"), "the first session's mail was taken")


def stale_daemon(client: Client) -> None:
    """The terminal that started the daemon has gone."""
    second = open_two(client)
    terminal = client.stage.tmux("display-message", "-p", "-t", client.name, "#{pane_pid}").strip()
    client.stage.tmux("kill-session", "-t", client.name)
    expect(until(lambda: terminal not in client.stage.run("ps", "-eo", "sid=").split()), "the terminal never ended")
    second.type("Go.", send("hello"), Step())
    expect_senders(client, "bob")


def nested(client: Client) -> None:
    """The agent runs its own client from its shell, which inherits its name."""
    child = Model(client.stage.root / "child.requests.jsonl")
    child.play(wait(1), send("inherited"), send("own", agentName="helper"))
    command = shlex.join(["env", f"ANTHROPIC_BASE_URL={child.url}", *client.headless("Help.")])
    client.run(mailing(client, client.shell(f"{command} > /dev/null < /dev/null")))
    expect(child.saw("give an agentName of your own") and not child.saw(MAIL), "the child was not kept from the name")
    expect_senders(client, "boss", "helper")
    expect_once(client)


def subagent(client: Client) -> None:
    """Neither its hooks nor its waits take its parent's mail."""
    client.run(*client.subagent(mailing(client, client.shell("true")), wait(1)))
    expect(any("parent's name" in request.conversation() for request in client.model.requests), "it was not told")
    expect_once(client)


def between_turns(client: Client, command: str, prompt: str, *steps: Step) -> None:
    """Takes a turn, types a slash command, and takes another turn."""
    client.open()
    client.type(prompt, *steps)
    client.await_idle()
    client.type(command)
    # The clients share no sign that a slash command has finished.
    time.sleep(5)
    client.type("Carry on.", Step())
    client.await_idle()


def forgetting(client: Client, command: str) -> None:
    del client.env["AGENT_COMM_AGENT_NAME"]
    between_turns(client, command, "Go.", send("hello", agentName=client.name), Step())


def expect_name_kept(client: Client) -> None:
    expect(client.model.saw("yourAgentName"), "the model was not told its name")
    client.type("Again.", mailing(client, Step()))
    expect_once_soon(client)


def compaction(client: Client) -> None:
    forgetting(client, "/compact")
    expect_name_kept(client)


def clear(client: Client) -> None:
    forgetting(client, "/clear")
    expect_name_kept(client)


def clear_in_a_daemon(client: Client) -> None:
    """Codex does not say which session was cleared, so the new one is told how to get its name back."""
    forgetting(client, "/clear")
    expect(client.model.saw("called catch_up under that name"), "the model was not told")
    client.type("You are alice.", Step("catch_up", {"agentName": client.name}), mailing(client, Step()))
    expect_once_soon(client)


def clear_then_mail(client: Client) -> None:
    """No hook of Codex runs between `/clear` and the next prompt, so mail must wait for that prompt."""
    client.open()
    client.type("Before the clear.", Step())
    client.await_idle()
    client.type("/clear")
    # Codex gives no sign that a slash command has finished, nor that it has not been woken.
    time.sleep(3)
    client.mail()
    time.sleep(4)
    expect(not client.model.saw(MAIL), "the cleared session woke")
    client.type("Carry on.", Step())
    # The new session also sees the message quoted in its digest, so the showings are not counted.
    expect(until(lambda: client.model.saw(MAIL) and not client.is_unread(), 20), "the new session did not get it")


def clear_then_idle(client: Client) -> None:
    """Codex keeps a cleared session loaded, out of its user's sight. Only the new one is woken."""
    client.allow_waking()
    between_turns(client, "/clear", "Before the clear.", Step())
    earlier = len(client.model.requests)
    client.mail()
    expect_once_soon(client)
    later = client.model.requests[earlier:]
    expect(not any("Before the clear." in request.conversation() for request in later), "the cleared session woke")
