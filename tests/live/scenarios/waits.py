"""Waits that end, and waits that the client walks away from."""

from __future__ import annotations

import threading
import time

from model.script import Step
from scenarios.steps import expect_kept, expect_once, expect_once_soon, is_waiting, mail_and_linger, mailing, wait
from stage import expect, until
from vendors.client import Client


def wait_once(client: Client) -> None:
    """A message that one wait returned is not returned by the next."""
    client.run(mailing(client, wait(2)), wait(2))
    expect_once(client)


def wait_timeout(client: Client) -> None:
    """The client gives up on a wait, before a progress notice can extend it."""
    client.set_tool_timeout(3)
    then = client.shell("true")
    then.before = lambda: mail_and_linger(client)
    client.run(wait(25), then)
    expect(not client.model.saw("hasNewMessages"), "the client did not give up")
    expect_kept(client)


def wait_escape(client: Client) -> None:
    """The user interrupts a wait."""
    client.open()
    client.type("Go.", wait(50))
    expect(until(lambda: is_waiting(client), 20), "the wait never began")
    client.press(*client.interrupt, pause=0.25)
    # Not every client cancels the wait or runs a hook when it is interrupted, so there is no event to wait for.
    time.sleep(3)
    mail_and_linger(client)
    expect(not client.model.saw("hasNewMessages"), "the wait was not interrupted")
    client.type("Carry on.", Step())
    client.await_idle()
    expect_kept(client)


def wait_abandoned(client: Client) -> None:
    """Codex hands control back after 30 s of a script, and the model ends its turn with the wait still running."""
    client.open()
    client.type("Go.", wait(120), Step())
    expect(client.model.saw("Script running"), "the script did not yield")
    client.await_idle()
    mail_and_linger(client)
    client.type("Carry on.", Step())
    client.await_idle()
    expect_kept(client)


def wait_overtaken(client: Client) -> None:
    """As `wait_abandoned`, but the mail comes while the model is at other work, in the same turn."""
    client.run(wait(120), mailing(client, client.shell("sleep 1")))
    expect(client.model.saw("Script running"), "the script did not yield")
    expect_once(client)


def wait_long(client: Client) -> None:
    """A wait that is answered after a while counts as well as a quick one."""
    step = wait(25)
    # The delay is the subject of the test: it is longer than the 5 seconds after which Codex's replies count as late.
    step.before = threading.Timer(10, client.mail).start
    client.run(step, wait(1))
    expect_once(client)


def wait_in_background(client: Client) -> None:
    """Claude Code moves a long wait to the background, and lets the turn end."""
    client.env["CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"] = "2000"
    client.open()
    client.type("Go.", wait(120), Step())
    client.await_idle()
    client.mail()
    expect_once_soon(client)
