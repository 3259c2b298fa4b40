"""Every rule is in the component, and its WIT documents each operation. This only converts and waits."""

import os
import time
from pathlib import Path

from . import types as t
from ._convert import lift, lower, record
from ._instance import Instance

_STAT_EVERY_SECONDS = 0.02
_PEEK_EVERY_SECONDS = 2.0


class MessagingAPI:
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
        self._call = self._instance.call

    def create_room(self, room_name: str, description: str | None = None) -> None:
        self._call("rooms", "create-room", room_name, description)

    def list_rooms(self, agent_name: str | None = None) -> list[t.Room]:
        return lift(list[t.Room], self._call("rooms", "list-rooms", agent_name))

    def list_rooms_v2(
        self, agent_name: str | None = None, *, limit: int | None = None, offset: int | None = None
    ) -> t.RoomList:
        page = lower("limit", limit), lower("offset", offset)
        return lift(t.RoomList, self._call("rooms", "list-rooms-v2", agent_name, *page))

    def get_status(self, room_name: str | None = None) -> t.Status:
        return lift(t.Status, self._call("rooms", "get-status", room_name))

    def clear_room_messages(self, room_name: str, *, confirm: bool = False) -> int:
        return lift(int, self._call("rooms", "clear-room-messages", room_name, confirm))

    def send_message(
        self,
        agent_name: str,
        room_name: str,
        message: str,
        *,
        metadata: t.Metadata | None = None,
        reply_to: t.MessageRef | None = None,
        expects_reply: bool = False,
        idempotency_key: str | None = None,
        attachment: str | None = None,
        attachment_name: str | None = None,
    ) -> t.Receipt:
        draft = record(
            agent_name=agent_name,
            room_name=room_name,
            message=message,
            metadata=metadata,
            reply_to=reply_to,
            expects_reply=expects_reply,
            idempotency_key=idempotency_key,
            attachment=attachment,
            attachment_name=attachment_name,
        )
        return lift(t.Receipt, self._call("messages", "send-message-v2", draft))

    def send_messages(self, agent_name: str, room_name: str, messages: list[t.BatchItem]) -> t.BatchReceipt:
        return lift(
            t.BatchReceipt,
            self._call("messages", "send-messages-v2", agent_name, room_name, lower("messages", messages)),
        )

    def get_messages(
        self,
        room_name: str,
        *,
        agent_name: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
        mentions_only: bool = False,
        before: t.MessageRef | None = None,
        after: t.MessageRef | None = None,
        thread: t.MessageRef | None = None,
    ) -> t.Page:
        query = record(
            room_name=room_name,
            agent_name=agent_name,
            limit=limit,
            offset=offset,
            mentions_only=mentions_only,
            before=before,
            after=after,
            thread=thread,
        )
        return lift(t.Page, self._call("messages", "get-messages", query))

    def get_message_count(self, room_name: str) -> int:
        return lift(int, self._call("messages", "get-message-count", room_name))

    def extract_mentions(self, text: str) -> list[str]:
        return lift(list[str], self._call("messages", "extract-mentions", text))

    def search_messages(
        self,
        query: str,
        *,
        room_name: str | None = None,
        sender: str | None = None,
        since: str | None = None,
        until: str | None = None,
        regex: bool = False,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> t.SearchPage:
        fields = record(
            query=query,
            room_name=room_name,
            sender=sender,
            since=since,
            until=until,
            regex=regex,
            limit=limit,
            cursor=cursor,
        )
        return lift(t.SearchPage, self._call("search", "search-messages", fields))

    def enter_room(self, agent_name: str, room_name: str, profile: t.Profile | None = None) -> str | None:
        """Returns a warning if the name cannot be @mentioned."""
        warning: str | None = self._call("members", "enter-room", agent_name, room_name, lower("profile", profile))
        return warning

    def leave_room(self, agent_name: str, room_name: str) -> None:
        self._call("members", "leave-room", agent_name, room_name)

    def list_room_users(self, room_name: str, *, limit: int | None = None, offset: int | None = None) -> t.UserList:
        page = lower("limit", limit), lower("offset", offset)
        return lift(t.UserList, self._call("members", "list-room-users-v2", room_name, *page))

    def claim(
        self, agent_name: str, room_name: str, keys: list[str], *, ttl: int | None = None, note: str | None = None
    ) -> t.ClaimOutcome:
        return lift(
            t.ClaimOutcome, self._call("teamwork", "claim-v2", agent_name, room_name, keys, lower("ttl", ttl), note)
        )

    def release(self, agent_name: str, room_name: str, keys: list[str] | None = None) -> list[str]:
        return lift(list[str], self._call("teamwork", "release", agent_name, room_name, keys))

    def read_attachment(
        self, room_name: str, message: t.MessageRef, *, offset: int | None = None, limit: int | None = None
    ) -> t.AttachmentPage:
        lines = lower("offset", offset), lower("limit", limit)
        return lift(t.AttachmentPage, self._call("teamwork", "read-attachment", room_name, str(message), *lines))

    def list_requests(self, room_name: str) -> list[t.Excerpt]:
        return lift(list[t.Excerpt], self._call("teamwork", "list-requests", room_name))

    def catch_up(self, agent_name: str, room_name: str | None = None) -> t.Digest:
        return lift(t.Digest, self._call("teamwork", "catch-up", agent_name, room_name))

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
        """Blocks until there are unread messages, or for `timeout` seconds, and marks them read."""
        query = record(
            agent_name=agent_name,
            room_name=room_name,
            mentions_only=mentions_only,
            reply_to=reply_to,
            limit=limit,
            max_bytes=None,
        )
        wait_ms = self._call("delivery", "begin-wait", query, None if timeout is None else float(timeout))
        deadline = time.monotonic() + wait_ms / 1000
        watched: list[str] = []
        while True:
            before = self._instance.fingerprint(watched)
            with self._instance.lock:
                unread = self._call("delivery", "peek-unread", query, True)
                if messages := lift(list[t.Message], unread.messages):
                    self._call("delivery", "mark-read", unread.token)
                    return t.Mail(messages, True, False, getattr(unread, "has-more"), unread.warning)
            if time.monotonic() >= deadline:
                silence = self._call("delivery", "end-wait", query)
                return t.Mail(
                    [],
                    False,
                    True,
                    False,
                    unread.warning,
                    silence.warning,
                    getattr(silence, "waiting-agents"),
                    silence.hint,
                )
            watched = unread.rooms
            peek_at = min(deadline, time.monotonic() + _PEEK_EVERY_SECONDS)
            while time.monotonic() < peek_at and self._instance.fingerprint(watched) == before:
                time.sleep(_STAT_EVERY_SECONDS)
