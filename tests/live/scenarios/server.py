"""The tools, and the life of a session."""

from __future__ import annotations

import json

from model.schemas import faults
from scenarios.steps import expect_once, expect_senders, is_waiting, send, wait
from stage import MAIL, expect, until
from vendors.claude import Claude
from vendors.client import LINGERING, Client
from vendors.codex import Codex


def tools(client: Client) -> None:
    """The tools are offered, and the server takes its name from AGENT_COMM_AGENT_NAME."""
    client.run(send("hello"))
    expect_senders(client, client.name)


def references(client: Client) -> None:
    """A reply works by `seq` and by id, and the strictest model API would take the schemas that the client forwards."""
    client.stage.call("enter_room", agentName="boss")
    first = client.stage.call("send_message", agentName="boss", message="one")["messageId"]
    client.run(send("two", replyTo=1), send("three", replyTo="2"), send("four", replyTo=first))
    replies = [message.get("replyTo") for message in client.stage.call("get_messages", after=0)["messages"]]
    expect(replies == [None, 1, 2, 1], f"the messages reply to {replies}")

    offered = client.model.requests[-1].tools()
    ours = [tool for tool in offered if "rooms" in (tool.namespace or tool.name)]
    # A model that calls tools from scripts is sent no schemas of ours.
    calls_from_scripts = any(tool.name == "exec" for tool in offered)
    expect(calls_from_scripts or any("replyTo" in json.dumps(tool.schema) for tool in ours), "no schema has replyTo")
    found = [fault for tool in ours for fault in faults(tool.name, tool.schema)]
    expect(not found, "; ".join(found))


def headless_exit(client: Client) -> None:
    client.run()
    expect(not client.lingered, f"still running {LINGERING:.0f} s after the last answer")


def resume(client: Client) -> None:
    session = client.session_id(client.run(prompt="first-prompt"))
    again = client.session_id(client.run(send("hello"), prompt="second-prompt", session=session))
    expect(again == session, f"the session id changed from {session} to {again}")
    expect(client.model.saw("first-prompt") and client.model.saw("second-prompt"), "the history is incomplete")
    expect(client.stage.call("get_message_count")["count"] == 1, "the resumed session could not send")


def two_vendors(client: Client) -> None:
    """Another vendor's agent asks, and this one replies."""
    asker = (Codex if isinstance(client, Claude) else Claude)(client.stage, "bob")
    client.model.play(wait(50), send("answer-42", replyTo="1"))
    answering = client.launch()
    expect(until(lambda: is_waiting(client)), "the wait never began")
    asker.run(send(f"@{client.name} {MAIL}", expectsReply=True), wait(50, replyTo="1"))
    client.finish(answering)
    expect_once(client)
    expect_once(asker, "answer-42")
