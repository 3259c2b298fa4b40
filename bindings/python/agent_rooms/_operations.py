"""Generated from the WIT by `make generate`."""

from typing import cast

from . import types as t
from ._convert import lift, lower, one_of, record
from ._instance import Instance


class Operations:
    _instance: Instance

    def read_attachment(
        self,
        room_name: str,
        message: t.MessageRef,
        offset: int | None = None,
        limit: int | None = None,
    ) -> t.AttachmentPage:
        """Reads the attachment of a message (its `seq` or id). Skips `offset` lines, and returns up to `limit` lines."""
        result = self._instance.call(
            "attachments",
            "read-attachment",
            lower("room_name", room_name),
            str(message),
            lower("offset", offset),
            lower("limit", limit),
        )
        return cast("t.AttachmentPage", lift(t.AttachmentPage, result))

    def claim(
        self,
        agent_name: str,
        room_name: str,
        keys: list[str],
        ttl: int | None = None,
        note: str | None = None,
    ) -> t.ClaimOutcome:
        """Claims 1 to 100 keys, all or none; an agent can hold 1000. A key is a task name or a path from a repository's root, in any letter case, and a path covers all below it. `ttl` is in seconds: 1800 if absent, a week at most. `note` has up to 200 characters. Claiming again renews."""
        result = self._instance.call(
            "claims",
            "claim",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("keys", keys),
            lower("ttl", ttl),
            lower("note", note),
        )
        return cast("t.ClaimOutcome", lift(t.ClaimOutcome, result))

    def poll_claim(
        self,
        agent_name: str,
        room_name: str,
        keys: list[str],
        ttl: int | None = None,
        note: str | None = None,
    ) -> t.ClaimOutcome:
        """Tries a claim again, for a member that is waiting for keys. Unlike `claim` it does not join the room, so the wait fails if the member is removed."""
        result = self._instance.call(
            "claims",
            "poll-claim",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("keys", keys),
            lower("ttl", ttl),
            lower("note", note),
        )
        return cast("t.ClaimOutcome", lift(t.ClaimOutcome, result))

    def claims_lapse_in_ms(
        self,
        agent_name: str,
        room_name: str,
        keys: list[str],
    ) -> int:
        """In how many milliseconds these keys are free for the agent if nobody acts: when the last of the claims and tasks that are in the way has expired or lost its holder. It is 0 if they are free now, and a week at most."""
        result = self._instance.call(
            "claims",
            "claims-lapse-in-ms",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("keys", keys),
        )
        return cast("int", lift(int, result))

    def release(
        self,
        agent_name: str,
        room_name: str,
        keys: list[str] | None = None,
    ) -> list[str]:
        """Ends the agent's claims on or below these keys, or all of them if `keys` is absent. Returns the keys released."""
        result = self._instance.call(
            "claims",
            "release",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("keys", keys),
        )
        return cast("list[str]", lift(list[str], result))

    def begin_wait(
        self,
        agent_name: str,
        room_name: str | None = None,
        mentions_only: bool | None = None,
        reply_to: t.MessageRef | None = None,
        limit: int | None = None,
        max_bytes: int | None = None,
        timeout: float | None = None,
    ) -> int:
        """Makes the agent a member of the room, if the query names one, and returns the milliseconds to wait. `timeout` is in seconds: 30 if absent, 0 to look once, 3600 at most."""
        result = self._instance.call(
            "delivery",
            "begin-wait",
            record(agent_name=agent_name, room_name=room_name, mentions_only=mentions_only, reply_to=reply_to, limit=limit, max_bytes=max_bytes),
            None if timeout is None else float(timeout),
        )
        return cast("int", lift(int, result))

    def peek_unread(
        self,
        agent_name: str,
        room_name: str | None = None,
        mentions_only: bool | None = None,
        reply_to: t.MessageRef | None = None,
        limit: int | None = None,
        max_bytes: int | None = None,
        waiting: bool = False,
    ) -> t.Unread:
        """Returns the next unread messages, and leaves them unread. With `waiting`, an agent that finds nothing shows as waiting for the next 10 seconds. Fails with `AGENT_NOT_IN_ROOM` if it is no member of the room named."""
        result = self._instance.call(
            "delivery",
            "peek-unread",
            record(agent_name=agent_name, room_name=room_name, mentions_only=mentions_only, reply_to=reply_to, limit=limit, max_bytes=max_bytes),
            lower("waiting", waiting),
        )
        return cast("t.Unread", lift(t.Unread, result))

    def mark_read(
        self,
        token: str,
    ) -> None:
        """Moves read positions past the messages that came with `token`, unless `mark-unread` has since made earlier ones unread."""
        self._instance.call(
            "delivery",
            "mark-read",
            lower("token", token),
        )

    def mark_unread(
        self,
        token: str,
    ) -> None:
        """Undoes `mark-read`, for messages that turn out not to have arrived. Those delivered after them become unread too."""
        self._instance.call(
            "delivery",
            "mark-unread",
            lower("token", token),
        )

    def end_wait(
        self,
        agent_name: str,
        room_name: str | None = None,
        mentions_only: bool | None = None,
        reply_to: t.MessageRef | None = None,
        limit: int | None = None,
        max_bytes: int | None = None,
    ) -> t.Silence:
        """Ends a wait that timed out or was abandoned."""
        result = self._instance.call(
            "delivery",
            "end-wait",
            record(agent_name=agent_name, room_name=room_name, mentions_only=mentions_only, reply_to=reply_to, limit=limit, max_bytes=max_bytes),
        )
        return cast("t.Silence", lift(t.Silence, result))

    def poll_wait(
        self,
        agent_name: str,
        room_name: str | None = None,
        mentions_only: bool | None = None,
        reply_to: t.MessageRef | None = None,
        limit: int | None = None,
        max_bytes: int | None = None,
        is_last: bool = False,
    ) -> t.Look:
        """Checks for unread messages, and leaves them unread. Ends the wait if there are some, or if `is-last` says that the time is up."""
        result = self._instance.call(
            "delivery",
            "poll-wait",
            record(agent_name=agent_name, room_name=room_name, mentions_only=mentions_only, reply_to=reply_to, limit=limit, max_bytes=max_bytes),
            lower("is_last", is_last),
        )
        return cast("t.Look", lift(t.Look, result))

    def timeout_ms(
        self,
        timeout: float | None = None,
    ) -> int:
        """Converts a time-out from seconds to milliseconds. It is 30 seconds if absent, and an hour at most."""
        result = self._instance.call(
            "delivery",
            "timeout-ms",
            None if timeout is None else float(timeout),
        )
        return cast("int", lift(int, result))

    def redact_message(
        self,
        room_name: str,
        message: t.MessageRef,
    ) -> None:
        """Erases a message's text, metadata and attachment from every file, with the task text, paths or note that it set. Its `seq` and its replies stay. The `seq` of a pruned or cleared message still names what it set. A message that added several tasks is refused; see `redact-task`."""
        self._instance.call(
            "erasing",
            "redact-message",
            lower("room_name", room_name),
            str(message),
        )

    def redact_task(
        self,
        room_name: str,
        id: str,
    ) -> None:
        """Erases one task's text, paths and notes, with the messages that brought the notes. Its state stays."""
        self._instance.call(
            "erasing",
            "redact-task",
            lower("room_name", room_name),
            lower("id", id),
        )

    def redact_text(
        self,
        room_name: str,
        text: str,
        confirm: bool = False,
    ) -> t.Occurrences:
        """Finds a text, in any letter case, in all that users can write in a room. With `confirm`, it erases each message, task text, path, note, claim, part of a profile and description that holds it."""
        result = self._instance.call(
            "erasing",
            "redact-text",
            lower("room_name", room_name),
            lower("text", text),
            lower("confirm", confirm),
        )
        return cast("t.Occurrences", lift(t.Occurrences, result))

    def prune_room(
        self,
        room_name: str,
        before: str,
        confirm: bool = False,
    ) -> int:
        """Drops the messages that are older than an ISO date or time, and returns how many. Tasks, approvals, pinned messages, open requests, the hand-ins of held tasks and unread mail that addresses a member stay."""
        result = self._instance.call(
            "erasing",
            "prune-room",
            lower("room_name", room_name),
            lower("before", before),
            lower("confirm", confirm),
        )
        return cast("int", lift(int, result))

    def delete_room(
        self,
        room_name: str,
        confirm: bool = False,
    ) -> None:
        """Removes a room with all that is in it."""
        self._instance.call(
            "erasing",
            "delete-room",
            lower("room_name", room_name),
            lower("confirm", confirm),
        )

    def enter_room(
        self,
        agent_name: str,
        room_name: str,
        profile: t.Profile | None = None,
    ) -> str | None:
        """Makes an agent a member. The room's newest 50 messages count as unread for it, and so do older ones that name it. Entering again, even after leaving, keeps its read position, and keeps its profile unless another is given. Returns a warning for the name `all`, which cannot be mentioned on its own."""
        result = self._instance.call(
            "members",
            "enter-room",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("profile", profile),
        )
        return cast("str | None", lift(str | None, result))

    def leave_room(
        self,
        agent_name: str,
        room_name: str,
    ) -> None:
        """Ends a membership and its claims. Fails with `AGENT_NOT_IN_ROOM` for an agent that never was a member, and with `ROOM_PAUSED` in a pause."""
        self._instance.call(
            "members",
            "leave-room",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
        )

    def list_room_users(
        self,
        room_name: str,
        limit: int | None = None,
        offset: int | None = None,
    ) -> t.UserList:
        """Who is in a room. `limit` and `offset` are as in `rooms.list-rooms`."""
        result = self._instance.call(
            "members",
            "list-room-users",
            lower("room_name", room_name),
            lower("limit", limit),
            lower("offset", offset),
        )
        return cast("t.UserList", lift(t.UserList, result))

    def kick_member(
        self,
        room_name: str,
        by: str,
        agent_name: str,
    ) -> None:
        """Removes a member, and frees its claims and the tasks that it works on. What it has handed in goes on, and keeps its paths. It can join again. `by` is the person who does so. A host does not offer this to agents as a tool."""
        self._instance.call(
            "members",
            "kick-member",
            lower("room_name", room_name),
            lower("by", by),
            lower("agent_name", agent_name),
        )

    def send_message(
        self,
        agent_name: str,
        room_name: str,
        message: str,
        metadata: t.Metadata | None = None,
        reply_to: t.MessageRef | None = None,
        expects_reply: bool | None = None,
        idempotency_key: str | None = None,
        attachment: str | None = None,
        attachment_name: str | None = None,
        verdict: t.Verdict | None = None,
        person: bool | None = None,
    ) -> t.Receipt:
        """Stores one message, and makes its sender a member."""
        result = self._instance.call(
            "messages",
            "send-message",
            record(agent_name=agent_name, room_name=room_name, message=message, metadata=metadata, reply_to=reply_to, expects_reply=expects_reply, idempotency_key=idempotency_key, attachment=attachment, attachment_name=attachment_name, verdict=one_of("verdict", verdict, t.Verdict), person=person),
        )
        return cast("t.Receipt", lift(t.Receipt, result))

    def send_messages(
        self,
        agent_name: str,
        room_name: str,
        messages: list[t.BatchItem],
        person: bool = False,
    ) -> t.BatchReceipt:
        """Stores 1 to 1000 messages, either all or none. No other message comes between them."""
        result = self._instance.call(
            "messages",
            "send-messages",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("messages", messages),
            lower("person", person),
        )
        return cast("t.BatchReceipt", lift(t.BatchReceipt, result))

    def get_messages(
        self,
        room_name: str,
        agent_name: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
        mentions_only: bool | None = None,
        before: t.MessageRef | None = None,
        after: t.MessageRef | None = None,
        thread: t.MessageRef | None = None,
    ) -> t.Page:
        """Reads history. This moves no read position."""
        result = self._instance.call(
            "messages",
            "get-messages",
            record(room_name=room_name, agent_name=agent_name, limit=limit, offset=offset, mentions_only=mentions_only, before=before, after=after, thread=thread),
        )
        return cast("t.Page", lift(t.Page, result))

    def get_message_count(
        self,
        room_name: str,
    ) -> int:
        """How many messages a room holds."""
        result = self._instance.call(
            "messages",
            "get-message-count",
            lower("room_name", room_name),
        )
        return cast("int", lift(int, result))

    def extract_mentions(
        self,
        text: str,
    ) -> list[str]:
        """Every match of `@([a-zA-Z0-9_-]+)`, in order, without repeats."""
        result = self._instance.call(
            "messages",
            "extract-mentions",
            lower("text", text),
        )
        return cast("list[str]", lift(list[str], result))

    def pause_room(
        self,
        room_name: str,
        by: str,
        note: str | None = None,
        after: int | None = None,
    ) -> None:
        """Pauses a room: agents cannot send, claim, leave, or add or take tasks. They can record progress, and can reply to a person, who alone gets that reply. `note` has up to 200 characters."""
        self._instance.call(
            "pauses",
            "pause-room",
            lower("room_name", room_name),
            lower("by", by),
            lower("note", note),
            lower("after", after),
        )

    def resume_room(
        self,
        room_name: str,
        by: str,
    ) -> None:
        """Ends a pause, and wakes the members."""
        self._instance.call(
            "pauses",
            "resume-room",
            lower("room_name", room_name),
            lower("by", by),
        )

    def pin_message(
        self,
        room_name: str,
        by: str,
        message: t.MessageRef,
    ) -> None:
        """Pins a message; a room has up to 10."""
        self._instance.call(
            "pins",
            "pin-message",
            lower("room_name", room_name),
            lower("by", by),
            str(message),
        )

    def unpin_message(
        self,
        room_name: str,
        by: str,
        message: t.MessageRef,
    ) -> None:
        """Takes a pin away."""
        self._instance.call(
            "pins",
            "unpin-message",
            lower("room_name", room_name),
            lower("by", by),
            str(message),
        )

    def list_pins(
        self,
        room_name: str,
    ) -> list[t.Excerpt]:
        """The pinned messages, in the order in which they were pinned."""
        result = self._instance.call(
            "pins",
            "list-pins",
            lower("room_name", room_name),
        )
        return cast("list[t.Excerpt]", lift(list[t.Excerpt], result))

    def keep_alive(
        self,
        agent_name: str,
    ) -> None:
        """Says that the agent's server is running. Call this before the agent's first call, and then every 5 seconds. After 25 seconds without it, the agent is offline."""
        self._instance.call(
            "presence",
            "keep-alive",
            lower("agent_name", agent_name),
        )

    def sign_off(
        self,
        agent_name: str,
    ) -> None:
        """Says that the agent's server is exiting."""
        self._instance.call(
            "presence",
            "sign-off",
            lower("agent_name", agent_name),
        )

    def create_room(
        self,
        room_name: str,
        description: str | None = None,
    ) -> None:
        """Makes a room, with a description of up to 200 characters. Fails with `ROOM_ALREADY_EXISTS` if a room has that name in any letter case. If several callers make the same room at once, exactly one succeeds."""
        self._instance.call(
            "rooms",
            "create-room",
            lower("room_name", room_name),
            lower("description", description),
        )

    def list_rooms(
        self,
        agent_name: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> t.RoomList:
        """Lists all rooms, or those that an agent is in, sorted by name. `limit` is 1 to 1000, and 50 if only `offset` is given. With neither, the whole list is returned."""
        result = self._instance.call(
            "rooms",
            "list-rooms",
            lower("agent_name", agent_name),
            lower("limit", limit),
            lower("offset", offset),
        )
        return cast("t.RoomList", lift(t.RoomList, result))

    def get_status(
        self,
        room_name: str | None = None,
    ) -> t.Status:
        """The status of one room, or of all."""
        result = self._instance.call(
            "rooms",
            "get-status",
            lower("room_name", room_name),
        )
        return cast("t.Status", lift(t.Status, result))

    def clear_room_messages(
        self,
        room_name: str,
        confirm: bool = False,
        by: str | None = None,
        person: bool = False,
    ) -> int:
        """Deletes a room's messages and attachments, and returns how many messages it deleted. Tasks, approvals, pinned messages, open requests and the hand-ins of held tasks stay. `by` is recorded in the room's status. Fails with `CONFIRMATION_REQUIRED` unless `confirm` is true, and in a pause with `ROOM_PAUSED` unless `person` is."""
        result = self._instance.call(
            "rooms",
            "clear-room-messages",
            lower("room_name", room_name),
            lower("confirm", confirm),
            lower("by", by),
            lower("person", person),
        )
        return cast("int", lift(int, result))

    def search_messages(
        self,
        query: str,
        room_name: str | None = None,
        sender: str | None = None,
        since: str | None = None,
        until: str | None = None,
        regex: bool | None = None,
        attachments: bool | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> t.SearchPage:
        """Searches one room or all."""
        result = self._instance.call(
            "search",
            "search-messages",
            record(query=query, room_name=room_name, sender=sender, since=since, until=until, regex=regex, attachments=attachments, limit=limit, cursor=cursor),
        )
        return cast("t.SearchPage", lift(t.SearchPage, result))

    def add_tasks(
        self,
        agent_name: str,
        room_name: str,
        tasks: list[t.NewTask],
        person: bool = False,
    ) -> t.Added:
        """Adds 1 to 200 tasks, all or none; a room holds 10000. Adding the same task again changes nothing."""
        result = self._instance.call(
            "tasks",
            "add-tasks",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("tasks", tasks),
            lower("person", person),
        )
        return cast("t.Added", lift(t.Added, result))

    def take_task(
        self,
        agent_name: str,
        room_name: str,
        id: str | None = None,
    ) -> t.Taken:
        """Takes the task named, or else the one that the agent works on, a review that waits for it, or the oldest ready task whose paths are free. It looks once, and makes the agent a member."""
        result = self._instance.call(
            "tasks",
            "take-task",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("id", id),
        )
        return cast("t.Taken", lift(t.Taken, result))

    def poll_task(
        self,
        agent_name: str,
        room_name: str,
        id: str | None = None,
        is_last: bool = False,
    ) -> t.Taken:
        """Looks again, for a member that waits. A host calls it when the room changes and every 2 seconds, for as long as the answer is `timed-out`, and says when it does so for the last time."""
        result = self._instance.call(
            "tasks",
            "poll-task",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
            lower("id", id),
            lower("is_last", is_last),
        )
        return cast("t.Taken", lift(t.Taken, result))

    def update_task(
        self,
        agent_name: str,
        room_name: str,
        id: str,
        state: t.TaskState | None = None,
        note: str | None = None,
        attachment: str | None = None,
        commit: str | None = None,
        for_: str | None = None,
        needs: list[str] | None = None,
        text: str | None = None,
        paths: list[str] | None = None,
        reviewer: str | None = None,
        attachment_seq: int | None = None,
        next: bool | None = None,
        person: bool | None = None,
    ) -> t.Updated:
        """Changes a task, or records a note on it. A verdict fails with `HAND_IN_CHANGED` if there has been more than one version of the hand-in, and the reviewer has neither taken nor named the last."""
        result = self._instance.call(
            "tasks",
            "update-task",
            record(agent_name=agent_name, room_name=room_name, id=id, state=one_of("state", state, t.TaskState), note=note, attachment=attachment, commit=commit, for_=for_, needs=needs, text=text, paths=paths, reviewer=reviewer, attachment_seq=attachment_seq, next=next, person=person),
        )
        return cast("t.Updated", lift(t.Updated, result))

    def list_tasks(
        self,
        room_name: str,
        id: str | None = None,
        state: t.TaskState | None = None,
        offset: int | None = None,
    ) -> t.TaskList:
        """A room's tasks, or those in one state, after `offset` of them. With `id`, that one whole."""
        result = self._instance.call(
            "tasks",
            "list-tasks",
            lower("room_name", room_name),
            lower("id", id),
            lower("state", one_of("state", state, t.TaskState)),
            lower("offset", offset),
        )
        return cast("t.TaskList", lift(t.TaskList, result))

    def get_board(
        self,
        room_name: str | None = None,
        by: str | None = None,
    ) -> t.Board:
        """The board of one room, or of all. `by` is the viewer. Without it, `needs-you` lists what waits for anyone who has posted as a person."""
        result = self._instance.call(
            "board",
            "get-board",
            lower("room_name", room_name),
            lower("by", by),
        )
        return cast("t.Board", lift(t.Board, result))

    def get_plan(
        self,
        room_name: str,
    ) -> t.Plan:
        """A room's plan. A task that has failed or is stuck has the start of its last note."""
        result = self._instance.call(
            "board",
            "get-plan",
            lower("room_name", room_name),
        )
        return cast("t.Plan", lift(t.Plan, result))

    def get_room_state(
        self,
        room_name: str,
    ) -> t.RoomState:
        """A room's state. A reader that keeps messages on a screen must load them again when `edition` changes."""
        result = self._instance.call(
            "board",
            "get-room-state",
            lower("room_name", room_name),
        )
        return cast("t.RoomState", lift(t.RoomState, result))

    def catch_up(
        self,
        agent_name: str,
        room_name: str | None = None,
    ) -> t.Digest:
        """What an agent needs to resume, in one room or in all of its rooms. Moves no read position."""
        result = self._instance.call(
            "digests",
            "catch-up",
            lower("agent_name", agent_name),
            lower("room_name", room_name),
        )
        return cast("t.Digest", lift(t.Digest, result))

    def list_requests(
        self,
        room_name: str,
    ) -> list[t.Excerpt]:
        """The newest 1000 open requests among a room's last 10000 requests and replies. A message with `expects-reply` is open until each agent it addresses has replied to it or left the room, or until its sender has left. `@all` addresses those who were members when it was sent. A request that addresses nobody is open until anyone else replies."""
        result = self._instance.call(
            "threads",
            "list-requests",
            lower("room_name", room_name),
        )
        return cast("list[t.Excerpt]", lift(list[t.Excerpt], result))

    def export_lines(
        self,
        room_name: str,
        after: int,
    ) -> t.Exported:
        """The messages after a `seq`, oldest first. Start with 0."""
        result = self._instance.call(
            "transfer",
            "export-lines",
            lower("room_name", room_name),
            lower("after", after),
        )
        return cast("t.Exported", lift(t.Exported, result))

    def import_lines(
        self,
        room_name: str,
        lines: bytes,
    ) -> t.Imported:
        """Appends the messages in a piece of an export or of any `messages.jsonl`, either all or none. A piece must consist of whole lines. They keep their ids, senders, times and unknown keys, and get new `seq`s. Give all the pieces of a `messages.jsonl` to the same instance, and end with an empty piece, so that a reply stays linked to a message in an earlier piece."""
        result = self._instance.call(
            "transfer",
            "import-lines",
            lower("room_name", room_name),
            lower("lines", lines),
        )
        return cast("t.Imported", lift(t.Imported, result))

    def approved(
        self,
        room_name: str,
        content: bytes,
        by: str | None = None,
    ) -> t.Approval:
        """Looks up the verdicts on exactly these bytes. With `by`, only that agent's approval counts."""
        result = self._instance.call(
            "verdicts",
            "approved",
            lower("room_name", room_name),
            lower("content", content),
            lower("by", by),
        )
        return cast("t.Approval", lift(t.Approval, result))

    def get_judged(
        self,
        room_name: str,
        message: t.MessageRef,
    ) -> t.Judged | None:
        """What a message approved or rejected, if anything."""
        result = self._instance.call(
            "verdicts",
            "get-judged",
            lower("room_name", room_name),
            str(message),
        )
        return cast("t.Judged | None", lift(t.Judged | None, result))
