"""What the hook before a tool call refuses."""

from __future__ import annotations

from model.script import Step
from stage import ROOM, expect
from vendors.client import Client


def guard(client: Client) -> None:
    held, free = client.stage.project / "held.txt", client.stage.project / "free.txt"
    client.stage.rooms("setup", client.vendor, "--guard")
    client.stage.call("claim", agentName="its-holder", keys=[held.name])
    client.run(client.write(held), client.write(free))
    expect(not held.exists(), "the held file was written")
    expect(client.model.saw("its-holder"), "the model was not told who holds it")
    expect(free.exists(), "a free file was not written")


def pause(client: Client) -> None:
    """A paused agent can use our tools and no others."""
    early, late = client.stage.project / "early.txt", client.stage.project / "late.txt"
    client.stage.rooms("task", "add", ROOM, "T1", "a task's own words")
    refused, resumed = client.write(early), client.write(late)
    refused.before = lambda: client.stage.rooms("pause", ROOM, "--note", "wrong branch")
    resumed.before = lambda: client.stage.rooms("resume", ROOM)
    client.run(refused, Step("list_tasks", {"roomName": ROOM}), resumed)
    expect(not early.exists(), "a file was written during the pause")
    expect("wrong branch" in client.model.requests[1].conversation(), "the model was not told why")
    expect(client.model.saw("own words"), "our own tool was refused")
    expect(late.exists(), "no file was written after the pause")
