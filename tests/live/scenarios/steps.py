"""Steps and checks that scenarios share. Each check looks at what the model was shown."""

from __future__ import annotations

import time

from model.script import Step
from stage import MAIL, ROOM, expect, until
from vendors.client import Client


def mailing(client: Client, step: Step) -> Step:
    """Mail arrives after every earlier hook, and before the client acts on `step`."""
    step.before = client.mail
    return step


def wait(seconds: int, **arguments: object) -> Step:
    return Step("wait_for_messages", {"roomName": ROOM, "timeout": seconds, **arguments})


def send(text: str, **arguments: object) -> Step:
    return Step("send_message", {"roomName": ROOM, "message": text, **arguments})


def mail_and_linger(client: Client) -> None:
    """Sends mail, and gives a wait that should be over the time to take it wrongly. No event shows that none did."""
    client.mail()
    time.sleep(2)


def is_waiting(client: Client) -> bool:
    return any(user["waiting"] for user in client.stage.call("list_room_users")["users"] if user["name"] == client.name)


def expect_senders(client: Client, *names: str) -> None:
    senders = [message["agentName"] for message in client.stage.call("get_messages", after=0)["messages"]]
    expect(senders == list(names), f"the room has messages from {senders}")


def expect_once_soon(client: Client) -> None:
    until(lambda: client.model.saw(MAIL), 20)
    # A second delivery would come from a background hook, at no particular point of the turn.
    time.sleep(3)
    expect_once(client)


def expect_once(client: Client, text: str = MAIL) -> None:
    count, unread = client.model.saw(text), client.is_unread(text)
    state = "still unread" if unread else "marked read"
    expect(count == 1 and not unread, f"the model saw the message {count} times, and it is {state}")


def expect_kept(client: Client) -> None:
    """The message has reached the model, or is still unread."""
    expect(client.model.saw(MAIL) or client.is_unread(), "lost: marked read, and the model never saw it")
