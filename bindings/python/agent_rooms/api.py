"""Every rule is in the component, and its WIT documents each operation. This only adds the waiting."""

import contextlib
import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from . import types as t
from ._instance import Instance
from ._operations import Operations

_STAT_EVERY_SECONDS = 0.02
_LOOK_EVERY_SECONDS = 2.0


def _logs_of(rooms: list[str]) -> list[str]:
    """The files that change when these rooms get a message, or an agent joins any room."""
    return [".joined", *(f"{room}/messages.jsonl" for room in rooms)]


class MessagingAPI(Operations):
    """The rooms of one data directory, which other threads and processes may use at the same time."""

    def __init__(
        self,
        data_dir: str | os.PathLike[str],
        *,
        max_message_chars: int | None = None,
        sync: bool | None = None,
        lock_timeout_ms: int | None = None,
    ) -> None:
        settings = {"MAX_MESSAGE_CHARS": max_message_chars, "SYNC": sync, "LOCK_TIMEOUT": lock_timeout_ms}
        given = {f"AGENT_COMM_{name}": str(value).lower() for name, value in settings.items() if value is not None}
        self._instance = Instance(Path(data_dir).expanduser(), given)
        self._readers: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)

    @contextlib.contextmanager
    def receive(
        self,
        agent_name: str,
        room_name: str | None = None,
        *,
        timeout: float | None = None,
        mentions_only: bool = False,
        reply_to: t.MessageRef | None = None,
        limit: int | None = None,
    ) -> Iterator[t.Mail]:
        """Waits for unread messages, and marks them read once the `with` block has ended without an error."""
        query = agent_name, room_name, mentions_only, reply_to, limit
        deadline = time.monotonic() + self.begin_wait(*query, timeout=timeout) / 1000
        with self._instance.lock:
            reading = self._readers[agent_name]
        watched = _logs_of([])
        while True:
            before = self._instance.fingerprint(watched)
            with reading:
                look = self.poll_wait(*query, is_last=time.monotonic() >= deadline)
                if look.mail:
                    yield look.mail
                    if look.token:
                        self.mark_read(look.token)
                    return
            watched = _logs_of(look.rooms)
            self._await_change(watched, before, deadline)

    def _await_change(self, files: list[str], before: object, deadline: float) -> None:
        look_at = min(deadline, time.monotonic() + _LOOK_EVERY_SECONDS)
        while time.monotonic() < look_at and self._instance.fingerprint(files) == before:
            time.sleep(_STAT_EVERY_SECONDS)

    def take_task(
        self, agent_name: str, room_name: str, id: str | None = None, *, timeout: float | None = None
    ) -> t.Taken:
        """Takes a task, and waits up to `timeout` seconds (30) for one."""
        deadline = time.monotonic() + self.timeout_ms(timeout) / 1000
        taken = super().take_task(agent_name, room_name, id)
        watched = _logs_of([room_name])
        is_last = False
        while taken.timed_out and not is_last:
            before = self._instance.fingerprint(watched)
            is_last = time.monotonic() >= deadline
            taken = self.poll_task(agent_name, room_name, id, is_last)
            if taken.timed_out:
                self._await_change(watched, before, deadline)
        return taken

    def claim(
        self,
        agent_name: str,
        room_name: str,
        keys: list[str],
        ttl: int | None = None,
        note: str | None = None,
        *,
        timeout: float = 0,
    ) -> t.ClaimOutcome:
        """Claims tasks or paths, all or none, and waits up to `timeout` seconds for those that others hold."""
        deadline = time.monotonic() + (timeout and self.timeout_ms(timeout) / 1000)
        outcome = super().claim(agent_name, room_name, keys, ttl, note)
        if outcome.granted or time.monotonic() >= deadline:
            return outcome
        watched = [f"{room_name}/messages.jsonl", f"{room_name}/.released"]
        while True:
            before = self._instance.fingerprint(watched)
            outcome = self.poll_claim(agent_name, room_name, keys, ttl, note)
            if outcome.granted or outcome.warning or time.monotonic() >= deadline:
                break
            lapse = self.claims_lapse_in_ms(agent_name, room_name, keys) / 1000
            time.sleep(_STAT_EVERY_SECONDS)
            self._await_change(watched, before, min(deadline, time.monotonic() + lapse))
        if not outcome.granted:
            self.end_wait(agent_name, room_name)
        return outcome

    def wait_for_messages(
        self,
        agent_name: str,
        room_name: str | None = None,
        *,
        timeout: float | None = None,
        mentions_only: bool = False,
        reply_to: t.MessageRef | None = None,
        limit: int | None = None,
    ) -> t.Mail:
        """Like `receive`, but marks the messages read before it returns them."""
        with self.receive(
            agent_name, room_name, timeout=timeout, mentions_only=mentions_only, reply_to=reply_to, limit=limit
        ) as mail:
            return mail
