"""Hosts the component as a stock runtime would: a fresh instance for every call, and any preopen or none.

Usage: bare_host.py COMPONENT DIRECTORY
"""

import sys

from wasmtime import Engine, Store, WasiConfig
from wasmtime.component import Component, Linker, Record, Variant

engine = Engine()
component = Component.from_file(engine, sys.argv[1])
linker = Linker(engine)
linker.add_wasip2()
called = set()


class Fields:
    def __init__(self, **fields):
        self.__dict__.update({name.replace("_", "-"): value for name, value in fields.items()})

    def __getattr__(self, _):
        return None


def attempt(path, *arguments, preopens=("/data/anything",), writable=True):
    store, wasi = Store(engine), WasiConfig()
    for name in preopens:
        wasi.preopen_dir(sys.argv[2], name, writable)
    store.set_wasi(wasi)
    interface, name = path.split(".")
    index = component.get_export_index(name, component.get_export_index(f"agent-rooms:messaging/{interface}@0.1.0"))
    result = linker.instantiate(store, component).get_func(store, index)(store, *arguments)
    called.add(name)
    if isinstance(result, Variant):
        return result.tag, result.payload
    return "err" if isinstance(result, Record) else "ok", result


def call(path, *arguments):
    tag, value = attempt(path, *arguments)
    assert tag == "ok", f"{path}: {value.message}"
    return value


draft, query = Fields(agent_name="a", room_name="r", message="@b hello"), Fields(agent_name="b", room_name="r")
call("rooms.check-settings")
call("rooms.adopt-rooms", b'{"rooms": {"old": {}}}')
call("rooms.create-room", "r", None)
assert call("members.enter-room", "b", "r", None) is None
call("members.keep-alive", "b")
assert call("messages.send-message", draft).seq == 1
assert call("messages.send-messages", "a", "r", [Fields(message="two")]).count == 1
assert call("messages.get-messages", query).count == call("messages.get-message-count", "r") == 2
assert call("messages.extract-mentions", "@a @b @a") == ["a", "b"]
assert call("search.search-messages", Fields(query="HELLO")).count == 1
assert call("delivery.begin-wait", query, 1.5) == 1500
token = call("delivery.peek-unread", query, True).token
call("delivery.mark-read", token)
assert call("delivery.peek-unread", query, True).messages == []
call("delivery.mark-unread", token)
assert len(call("delivery.peek-unread", query, False).messages) == 2
assert len(call("delivery.poll-wait", query, False).mail.messages) == 2
assert call("delivery.end-wait", query).warning is None
assert call("transfer.import-lines", "old", call("transfer.export-lines", "r", 0).lines.encode()).added == 2
assert call("teamwork.claim", "b", "r", ["T1"], None, None).granted
assert call("teamwork.release", "b", "r", None) == ["T1"]
call("messages.send-message", Fields(agent_name="a", room_name="old", message="@b", expects_reply=True, attachment="x"))
assert call("teamwork.read-attachment", "old", "3", None, None).text == "x"
assert call("search.search-with-attachments", Fields(query="x")).messages[0].seq == 3
assert [request.seq for request in call("teamwork.list-requests", "old")] == [3]
assert call("teamwork.catch-up", "b", None).rooms[0].unread == 2
assert getattr(call("rooms.check-room", "r"), "damaged-count") == 0
call("members.sign-off", "b")
call("members.leave-room", "b", "r")
assert [user.status for user in call("members.list-room-users", "r").users] == ["online", "offline"]
assert [room.name for room in call("rooms.list-rooms", None)] == ["old", "r"]
assert call("rooms.clear-room-messages", "old", True) == 3
assert call("messages.send-message-v2", Fields(agent_name="a", room_name="old", message="@c")).offline is None
assert call("messages.send-messages-v2", "a", "old", [Fields(message="yes", reply_to="4")], False).count == 1
assert call("teamwork.claim-v2", "a", "old", ["T1"], None, None).granted
assert call("teamwork.poll-claim", "a", "old", ["T2"], None, None).granted
assert [room.name for room in call("rooms.list-rooms-v2", None, 1, 1).rooms] == ["r"]
assert getattr(call("members.list-room-users-v2", "r", 1, None), "has-more")
assert getattr(call("rooms.get-status", None), "total-messages") == 4
assert call("messages.get-messages-v2", query).count == call("search.search-messages-v2", Fields(query="o")).count == 2
assert len(call("delivery.peek-unread-v2", Fields(agent_name="a", room_name="old"), False).messages) == 0
assert call("transfer.import-lines-v2", "old", b"").added == 0
assert call("delivery.timeout-ms", None) == 30000
assert call("tasks.add-tasks", "a", "r", [Fields(id="T", text="work")], False).ready == ["T"]
assert call("tasks.take-task", "b", "r", None).task.id == call("tasks.poll-task", "b", "r", None, True).task.id == "T"
call("tasks.mark-stalled", "b", "r", "T")
assert call("teamwork.catch-up-v2", "b", "r").rooms[0].tasks[0].id == "T"
assert call("tasks.update-task", Fields(agent_name="b", room_name="r", id="T", state="done")).state == "done"
assert call("tasks.list-tasks", "r", None, None, None).counts.done == len(call("oversight.get-board", "r", None).done)
assert not call("teamwork.approved", "r", b"x", None).approved
assert call("oversight.get-plan", "r", None).tasks[0].task.state == "done"
assert call("oversight.get-judged", "r", "1") is None
call("oversight.pause-room", "r", "p", None, None)
assert "paused" in call("oversight.check-action", "b", [])
assert "paused" in call("oversight.get-room-state", "r").paused
call("oversight.resume-room", "r", "p")
call("oversight.pin-message", "r", "p", "1")
call("oversight.redact-message", "r", "1")
assert call("oversight.list-pins", "r")[0].message == "[redacted]"
call("oversight.unpin-message", "r", "p", "1")
call("oversight.kick-member", "r", "p", "b")
assert call("oversight.prune-room", "r", "2999-01-01", True) == 10
call("transfer.restore-room", "copy", call("transfer.dump-room", "old"))
call("transfer.restore-lines", "copy", call("transfer.export-lines", "old", 0).lines)
assert call("messages.get-messages", Fields(room_name="copy")).messages[0].seq == 5
call("oversight.delete-room", "old", True)
call("messages.send-messages", "a", "r", [Fields(message="one"), Fields(message="two")])

for access, cause in [
    ({"preopens": ()}, "preopened 0"),
    ({"preopens": ("/a", "/b")}, "/rooms"),
    ({"writable": False}, "read-only"),
]:
    for write in [("messages.send-message", draft), ("rooms.create-room", "new", None)]:
        tag, error = attempt(*write, **access)
        assert (tag, error.kind) == ("err", "storage") and cause in error.message, error.message
assert attempt("messages.get-messages", query, writable=False)[1].count == 2
assert attempt("messages.get-message-count", "r", preopens=("/other", "/rooms")) == ("ok", 2)
print("\n".join(sorted(called)))
