"""Takes the place of an agent that speaks the Agent Client Protocol. Its argument is a directory.

It adds each message that it gets to `heard` there, and does what `script.py` says for each prompt. The fields of
`traits.json` replace its usual answers to other requests, by their methods.
"""

import json
import runpy
import subprocess
import sys
import urllib.error
import urllib.request
from itertools import count
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(sys.argv[1])
ANSWERS = {
    "initialize": {"result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}},
    "session/new": {"result": {"sessionId": "the/session"}},
    "session/load": {"result": None},
} | json.loads((HERE / "traits.json").read_text())
#: Their ids mislead, and those that last come first.
OPTIONS = [
    {"optionId": "allow", "name": "Allow", "kind": "allow_always"},
    {"optionId": "reject", "name": "Reject", "kind": "reject_always"},
    {"optionId": "b", "name": "B", "kind": "reject_once"},
    {"optionId": "a", "name": "A", "kind": "allow_once"},
]
ids = count()
server: Json = {}


def send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def hear() -> Json:
    line = sys.stdin.readline()
    if not line:
        sys.exit(0)
    with (HERE / "heard").open("a") as heard:
        heard.write(line)
    return dict(json.loads(line))


def update(kind: str, /, **fields: object) -> None:
    send(method="session/update", params={"sessionId": "the/session", "update": {"sessionUpdate": kind, **fields}})


def say(text: str) -> None:
    update("agent_message_chunk", content={"type": "text", "text": text})


def ask(call: Json, options: list[Json] = OPTIONS) -> str:
    """Announces a call and asks for permission. Gives the kind of the chosen option, or `cancelled`."""
    call = {"toolCallId": f"call-{next(ids)}", "title": "A call", **call}
    update("tool_call", **call)
    question = {"sessionId": "the/session", "toolCall": {"toolCallId": call["toolCallId"]}, "options": options}
    send(id=next(ids), method="session/request_permission", params=question)
    chosen = hear()["result"]["outcome"].get("optionId")
    return next((str(option["kind"]) for option in options if option["optionId"] == chosen), "cancelled")


def shell(command: object, **arguments: object) -> Json:
    return {"kind": "execute", "rawInput": {"command": command, **arguments}}


def edit(path: object) -> Json:
    return {"kind": "edit", "locations": [{"path": str(path)}]}


def post(message: Json, headers: dict[str, str]) -> Json:
    request = urllib.request.Request(server["url"], json.dumps(message).encode(), headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return dict(json.loads(response.read() or "{}"))
    except urllib.error.HTTPError as error:
        return {"status": error.code}


def tool(name: str, **arguments: object) -> Json:
    """Calls a tool of the server that the session was given."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "stand-in", "version": "1"}}
    messages: list[Json] = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}},
    ]
    if "url" in server:
        headers = {header["name"]: header["value"] for header in server["headers"]}
        return [post(message, headers) for message in messages][-1]
    env = {variable["name"]: variable["value"] for variable in server["env"]}
    command = [server["command"], *server["args"]]
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        print(*map(json.dumps, messages), sep="\n", file=process.stdin, flush=True)
        return next(reply for reply in map(json.loads, process.stdout) if reply.get("id") == 2)


def keep(name: str, value: object) -> None:
    """Leaves a value for the test."""
    (HERE / "staged").write_text(json.dumps(value))
    (HERE / "staged").rename(HERE / name)


while True:
    request = hear()
    method = request["method"]
    if method in ("session/new", "session/load"):
        server = request["params"]["mcpServers"][0]
    if method == "session/load":
        say("replayed words")
        update("tool_call", toolCallId="old", title="replayed call")
    if method == "session/prompt":
        number = (HERE / "heard").read_text().count('"session/prompt"') - 1
        names = globals() | {"number": number, "answer": {"result": {"stopReason": "end_turn"}}}
        scope = runpy.run_path(str(HERE / "script.py"), names)
        send(id=request["id"], **scope["answer"])
    elif "id" in request:
        send(id=request["id"], **ANSWERS[method])
