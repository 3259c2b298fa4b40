"""Hooks bring mail to a model that has not asked for it."""

from __future__ import annotations

from model.script import Step
from scenarios.steps import expect_kept, expect_once, expect_once_soon, mailing
from stage import MAIL, expect, until
from vendors.client import Client


def session_start(client: Client) -> None:
    """Mail from before the session is in its first request."""
    client.mail()
    client.run()
    expect(MAIL in client.model.requests[0].conversation(), "the first request lacks the message")
    expect(client.model.saw("yourAgentName"), "the model was not shown its catch_up")


def after_tool(client: Client) -> None:
    client.run(mailing(client, client.shell("true")), client.shell("echo again"))
    expect(MAIL in client.model.requests[1].conversation(), "the request after the tool lacks the message")
    expect_once(client)


def after_failed_tool(client: Client) -> None:
    client.run(mailing(client, client.failing_tool()), client.shell("echo again"))
    expect_once(client)
    expect(MAIL in client.model.requests[1].conversation(), "the message came only after the next tool that worked")


def stop(client: Client) -> None:
    client.run(mailing(client, Step()))
    expect_once(client)


def stop_interactive(client: Client) -> None:
    """In Claude Code the watcher must leave the message to the hook beside it."""
    client.open()
    client.type("Go.", mailing(client, Step()))
    expect_once_soon(client)


def idle(client: Client) -> None:
    client.allow_waking()
    client.open()
    client.type("Go.", Step())
    client.await_idle()
    client.mail()
    expect_once_soon(client)


def idle_talk_ends(client: Client) -> None:
    """Mail that is only ever answered with talk stops waking it."""
    client.allow_waking()
    client.open()
    client.type("Go.", Step())
    for count in range(12):
        client.await_idle()
        client.mail(text := f"talk-{count}.")
        if not until(lambda text=text: client.model.saw(text), 12):
            expect(count == 10 and client.is_unread(text), f"it stopped waking after {count} messages")
            return
    expect(False, "it never stopped waking")


def idle_unprompted(client: Client) -> None:
    """The session has been opened, and nothing typed."""
    client.open()
    client.mail()
    expect(until(lambda: client.model.saw(MAIL), 15), "it did not wake")


def idle_after_escape(client: Client) -> None:
    client.open()
    client.type("Go.", client.shell("touch started; sleep 100"))
    expect(until((client.stage.project / "started").exists), "the command never began")
    client.press(*client.interrupt)
    client.mail()
    expect_once_soon(client)


def never_lost(client: Client) -> None:
    """Another client's hooks need not deliver mail, but must not swallow it."""
    client.run(mailing(client, client.shell("true")))
    expect_kept(client)
