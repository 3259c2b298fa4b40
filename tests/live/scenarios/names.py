"""Each agent keeps its own name and its own mail."""

from __future__ import annotations

import copy

from model.script import Step
from scenarios.steps import expect_once, mailing, send
from stage import expect
from vendors.client import Client


def learned_name(client: Client) -> None:
    """Without that variable, the hooks learn the name from the session's calls."""
    del client.env["AGENT_COMM_AGENT_NAME"]
    client.run(send("hello", agentName=client.name), mailing(client, client.shell("true")))
    expect_once(client)


def two_sessions(client: Client) -> None:
    """Two interactive sessions of one user each have the name that they were started with."""
    client.open()
    second = copy.copy(client)
    second.name, second.env = "bob", client.env | {"AGENT_COMM_AGENT_NAME": "bob"}
    second.open(first=False)
    second.type("Go.", send("hello"), Step())
    senders = [message["agentName"] for message in client.stage.call("get_messages")["messages"]]
    expect(senders == ["bob"], f"the session started as bob posted as {senders}")
