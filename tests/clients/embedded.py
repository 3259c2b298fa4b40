"""Answers lines of [tool, arguments] through the Python package, on the data directory in the environment."""

import dataclasses
import json
import os
import re
import sys

from agent_rooms import AgentRoomsError, MessagingAPI, types

BARE_RESULTS = {
    "get_message_count": "count",
    "clear_room_messages": "clearedCount",
    "release": "released",
}


def camel_case(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name.rstrip("_"))


def as_json(value):
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {camel_case(name): as_json(field) for name, field in vars(value).items()}
    return value


def answer(outcome):
    print(json.dumps(outcome), flush=True)


def snake_case(fields):
    return {re.sub("[A-Z]|(?<=^for)$", r"_\g<0>", name).lower(): value for name, value in fields.items()}


# On a busy machine, a native writer that never rests can keep this one waiting for longer than the default allows.
api = MessagingAPI(os.environ["AGENT_COMM_DATA_DIR"], lock_timeout_ms=90_000)
for line in sys.stdin.buffer:
    tool, given = json.loads(line)
    arguments = snake_case(given)
    if "profile" in arguments:
        arguments["profile"] = types.Profile(**arguments["profile"])
    if "messages" in arguments:
        arguments["messages"] = [types.BatchItem(**snake_case(item)) for item in arguments["messages"]]
    if "tasks" in arguments:
        arguments["tasks"] = [types.NewTask(**snake_case(item)) for item in arguments["tasks"]]
    try:
        if tool == "wait_for_messages":
            with api.receive(**arguments) as mail:
                answer({"result": as_json(mail)})
        else:
            result = as_json(getattr(api, tool)(**arguments))
            answer({"result": {BARE_RESULTS[tool]: result} if tool in BARE_RESULTS else result})
    except AgentRoomsError as error:
        answer({"error": str(error), "class": type(error).__name__})
