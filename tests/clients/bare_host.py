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
    store = Store(engine)
    wasi = WasiConfig()
    for name in preopens:
        wasi.preopen_dir(sys.argv[2], name, writable)
    store.set_wasi(wasi)
    interface, name = path.split(".")
    index = component.get_export_index(name, component.get_export_index(f"agent-rooms:messaging/{interface}@0.2.0"))
    result = linker.instantiate(store, component).get_func(store, index)(store, *arguments)
    called.add(name)
    if isinstance(result, Variant) and result.tag in ("ok", "err"):
        return result.tag, result.payload
    return "err" if isinstance(result, Record) else "ok", result


def call(path, *arguments):
    tag, value = attempt(path, *arguments)
    assert tag == "ok", f"{path}: {value.message}"
    return value


draft = Fields(agent_name="a", room_name="r", message="@b hello")
query = Fields(agent_name="b", room_name="r")
call("upkeep.check-settings")
call("upkeep.adopt-rooms", b'{"rooms": {"old": {}}}')
call("rooms.create-room", "r", None)
assert call("members.enter-room", "b", "r", None) is None
call("presence.keep-alive", "b")
assert call("messages.send-message", draft).seq == 1
assert call("messages.send-messages", "a", "r", [Fields(message="two")], False).count == 1
assert call("messages.get-messages", query).count == call("messages.get-message-count", "r") == 2
assert call("messages.extract-mentions", "@a @b @a") == ["a", "b"]
assert call("delivery.begin-wait", query, 1.5) == 1500
token = call("delivery.peek-unread", query, True).token
call("delivery.mark-read", token)
assert call("delivery.peek-unread", query, True).messages == []
call("delivery.mark-unread", token)
assert len(call("delivery.peek-unread", query, False).messages) == 2
assert len(call("delivery.poll-wait", query, False).mail.messages) == 2
assert call("delivery.end-wait", query).warning is None
assert call("transfer.import-lines", "old", call("transfer.export-lines", "r", 0).lines.encode()).added == 2
assert call("claims.claim", "b", "r", ["T1"], None, None).granted
assert call("claims.release", "b", "r", None) == ["T1"]
call("messages.send-message", Fields(agent_name="a", room_name="old", message="@b", expects_reply=True, attachment="x"))
assert call("attachments.read-attachment", "old", "3", None, None).text == "x"
assert call("search.search-messages", Fields(query="x", attachments=True)).messages[0].seq == 3
assert [request.seq for request in call("threads.list-requests", "old")] == [3]
assert call("digests.catch-up", "b", None).rooms[0].unread == 2
assert getattr(call("upkeep.check-room", "r"), "damaged-count") == 0
call("presence.sign-off", "b")
call("members.leave-room", "b", "r")
assert [user.status for user in call("members.list-room-users", "r", None, None).users] == ["online", "offline"]
assert [room.name for room in call("rooms.list-rooms", None, None, None).rooms] == ["old", "r"]
# The open request stays.
assert call("rooms.clear-room-messages", "old", True, None, False) == 2
call("messages.send-messages", "a", "old", [Fields(message="four"), Fields(message="five")], False)
assert call("claims.poll-claim", "a", "old", ["T2"], None, None).granted
assert call("claims.claims-lapse-in-ms", "b", "old", ["T2"]) > 0
assert getattr(call("rooms.get-status", None), "total-messages") == 5
assert call("delivery.timeout-ms", None) == 30000
assert call("tasks.add-tasks", "a", "r", [Fields(id="T", text="work")], False).ready == ["T"]
assert call("tasks.take-task", "b", "r", None).payload.task.id == "T"
assert call("tasks.poll-task", "b", "r", None, True).payload.task.id == "T"
run = Fields(agent_name="b", room_name="r", role="worker", has_worktree=False, until_done=False, budget=Fields())
call("turns.keep-running", run)
assert call("turns.start-run", run) is None
turn_query = Fields(run=run, has_prompt=False, is_out_of_turns=False, is_starting=True)
assert call("turns.next-turn", turn_query).step.tag == "turn"
assert call("turns.check-turn", run, None, False) is None
assert call("turns.needs-retry", run, None)
call("turns.set-activity", run, Fields(state="waiting"))
call("turns.record-turn", run, Fields(key="k", usage=Fields(input_tokens=2, output_tokens=1), refusals=[]))
assert [(row.state, row.tokens) for row in call("board.get-board", "r", None).agents] == [("waiting", 3)]
assert call("turns.hand-in", run, "T", Variant("unchanged")) == "working"
assert call("digests.catch-up", "b", "r").rooms[0].tasks[0].id == "T"
assert call("tasks.update-task", Fields(agent_name="b", room_name="r", id="T", state="done")).state == "done"
call("turns.stop-run", getattr(run, "room-name"), "p", getattr(run, "agent-name"))
call("turns.end-run", run, None)
assert call("tasks.list-tasks", "r", None, None, None).counts.done == len(call("board.get-board", "r", None).done)
assert not call("verdicts.approved", "r", b"x", None).approved
assert call("board.get-plan", "r").tasks[0].task.state == "done"
assert any(room.unread for room in call("marks.get-marks", Fields(by="p", is_watching=True, seen=[])).rooms)
assert call("verdicts.get-judged", "r", "1") is None
call("pauses.pause-room", "r", "p", None, None)
assert "paused" in call("guard.check-action", "b", []).refusal
assert "paused" in call("board.get-room-state", "r").paused
call("pauses.resume-room", "r", "p")
call("pins.pin-message", "r", "p", "1")
call("erasing.redact-message", "r", "1")
call("erasing.redact-task", "r", "T")
assert call("erasing.redact-text", "r", "nowhere", False).count == 0
assert call("pins.list-pins", "r")[0].message == "[redacted]"
call("pins.unpin-message", "r", "p", "1")
call("members.kick-member", "r", "p", "b")
# The news that T is finished stays, since its author has not read it.
assert call("erasing.prune-room", "r", "2999-01-01", True) == 9
call("copying.restore-room", "copy", call("copying.dump-room", "old"))
call("copying.restore-lines", "copy", call("transfer.export-lines", "old", 0).lines)
assert call("messages.get-messages", Fields(room_name="copy")).messages[0].seq == 5
call("landing.keep-queue", "copy", True)
call("landing.open-queue", "copy", False)
assert call("landing.next-queue-step", Fields(room_name="copy")).step.tag == "rest"
assert getattr(call("landing.get-queue", "copy"), "is-alive")
asker = {"room_name": "copy", "agent_name": "p", "person": True, "id": "t"}
call("tasks.add-tasks", "p", "copy", [Fields(id="t", text="Try")], True)
call("histories.move-task", Fields(**asker, task_move="cancel"))
assert call("histories.get-task-record", Fields(**asker)).moves == ["finish", "reopen"]
call("erasing.delete-room", "old", True)
call("messages.send-messages", "a", "r", [Fields(message="one"), Fields(message="two")], False)
call("rooms.create-room", "team", None)
start = call("jobs.begin-job", Fields(room_name="team", by="p", text="Work", is_new=False, agents=[], budget=Fields()))
job_query = Fields(room_name="team", running=[], is_changing=False, stays=False, budget=Fields(), memory=start.memory)
assert call("jobs.poll-job", job_query).events[0].words == "added 1 task"
call("jobs.end-planning", run)
assert call("jobs.get-job", "team").text == "Work"
assert len(call("timeline.get-timeline", "team").sittings) == 1
assert call("reports.get-report", "team").tasks[0].subject == "Work"
assert call("reports.get-overview", "team").job.text == "Work"
assert not call("reports.record-losses", "team", [])
assert call("jobs.leave-job", Fields(room_name="team", budget=Fields())).tasks == 1
assert all(live.edition for live in call("live.list-live-rooms"))
assert call("live.find-line", "team", "1", Fields(query="absent")) is None

for access, cause in [
    ({"preopens": ()}, "preopened 0"),
    ({"preopens": ("/a", "/b")}, "/rooms"),
    ({"writable": False}, "read-only"),
]:
    for write in [("messages.send-message", draft), ("rooms.create-room", "new", None)]:
        tag, error = attempt(*write, **access)
        assert (tag, error.kind) == ("err", "storage") and cause in error.message, error.message
assert attempt("messages.get-messages", query, writable=False)[1].count == 4
assert attempt("messages.get-message-count", "r", preopens=("/other", "/rooms")) == ("ok", 4)
print("\n".join(sorted(called)))
