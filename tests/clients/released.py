"""Like embedded.py, through only the functions that the first release has."""

import contextlib
import runpy
from pathlib import Path

from agent_rooms import MessagingAPI
from agent_rooms._instance import Instance
from wasmtime.component import Record


@contextlib.contextmanager
def receive(api, agent_name, room_name=None, timeout=None, limit=None):
    api.begin_wait(agent_name, room_name, timeout=timeout)
    unread = api.peek_unread(agent_name, room_name, limit=limit, waiting=False)
    yield unread
    if unread.messages:
        api.mark_read(unread.token)


def call_first_version(instance, interface, name, *arguments, call=Instance.call):
    kept = arguments[:-1] if name == "send-messages-v2" else arguments
    return call(instance, interface, name.removesuffix("-v2"), *kept)


Instance.call = call_first_version
# What later releases added to a result is absent.
Record.__getattr__ = lambda self, name: None
MessagingAPI.receive = receive
runpy.run_path(str(Path(__file__).with_name("embedded.py")))
