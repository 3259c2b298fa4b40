"""Three vendors finish a job."""

from __future__ import annotations

import re
from collections.abc import Callable

from model.script import Request, Step
from scenarios.running import Run, kill_client
from scenarios.steps import send
from stage import ROOM, expect
from vendors.client import Client
from vendors.codex import Codex
from vendors.gemini import Gemini

TASKS = [
    {"id": "T1", "for": "alice"},
    {"id": "T2", "for": "bob"},
    {"id": "T3", "for": "cy"},
    {"id": "T4", "needs": ["T1", "T2"], "reviewer": "cy"},
    {"id": "T5", "needs": ["T3"]},
    {"id": "T6", "needs": ["T4", "T5"]},
]


def worker(client: Client, neighbour: str, mishap: list[Callable[[], object]]) -> Callable[[Request], list[Step]]:
    """Does each task that its prompts name, once, and tells its neighbour."""
    handled: set[tuple[str, str]] = set()

    def improvise(request: Request) -> list[Step]:
        given = re.findall(
            r'task":{"id":"(T\d)","text":"work","state":"(\w+)', request.conversation().replace("\\", "")
        )
        task = next((task for task in given if task not in handled), None)
        if task is None:
            return []
        if mishap:
            return [Step(before=mishap.pop())]
        handled.add(task)
        done = {"roomName": ROOM, "id": task[0], "state": "done"}
        if task[1] == "review":
            return [Step("update_task", done)]
        work = [client.shell(f"touch {task[0]}.txt"), send(f"@{neighbour} news-of-{task[0]}")]
        return [*work, Step("update_task", done | {"note": f"Make {task[0]}"})]

    return improvise


def team(alice: Client) -> None:
    stage = alice.stage
    clients = [alice, Codex(stage, "bob"), Gemini(stage, "cy")]
    stage.commit()
    runs: list[Run] = []
    for at, client in enumerate(clients):
        mishap = [lambda: kill_client(runs[1])] if at == 1 else []
        client.model.improvise = worker(client, clients[at - 1].name, mishap)
    stage.call("add_tasks", agentName="lead", tasks=[task | {"text": "work"} for task in TASKS])
    for client in clients:
        runs.append(Run(client, "--worktree", "--allow", "touch", "--until-done"))
    for run in runs:
        run.ends()

    tasks = stage.call("list_tasks")["tasks"]
    expect([task["state"] for task in tasks] == ["done"] * 6, f"the tasks are {tasks}")
    files = stage.run("git", "ls-tree", "--name-only", f"task/{ROOM}/T6").split()
    expect(files == [f"{task['id']}.txt" for task in TASKS], f"the last task's branch has {files}")
    expect(any("failed" in turn for turn in runs[1].turns()), "no client was killed")
    expect(any("review of T4" in turn for turn in runs[2].turns()), "there was no review")
    messages = stage.call("get_messages", limit=1000)["messages"]
    news = [message["message"].split() for message in messages if "news-of" in message["message"]]
    expect(len(news) == len(TASKS), f"the news were {news}")
    for client, run in zip(clients, runs, strict=True):
        for text in (text for name, text in news if name == f"@{client.name}"):
            # Each task has a conversation of its own, so the last request does not repeat them all.
            was_seen = any(text in request.conversation() for request in client.model.requests)
            expect(was_seen and not client.is_unread(text), f"{client.name} never had {text}")
        first_request = client.model.requests[0].conversation().replace("\\", "")
        expect('"text":"work"' in first_request, f"{client.name} made a request before there was work")
        # Each turn is logged with its reason, and a reminder would mean that a task was left unfinished.
        idle = [turn for turn in run.turns() if "()" in turn or "reminder" in turn]
        expect(not idle, f"{client.name} had turns without work: {idle}")
