"""The records of the WIT, which documents each field."""

from dataclasses import dataclass
from typing import Any

Metadata = dict[str, Any]
MessageRef = int | str
"""A message's `seq` or its `id`."""


@dataclass(frozen=True)
class Attachment:
    name: str
    bytes: int
    lines: int


@dataclass(frozen=True)
class HeldClaim:
    key: str
    held_by: str
    expires_at: str
    note: str | None


@dataclass(frozen=True)
class Message:
    id: str
    seq: int
    agent_name: str
    room_name: str
    message: str
    timestamp: str
    mentions: list[str]
    metadata: Metadata | None
    reply_to: int | None
    expects_reply: bool | None
    attachment: Attachment | None


@dataclass(frozen=True)
class Receipt:
    message_id: str
    seq: int
    room_name: str
    timestamp: str
    mentions: list[str]
    not_in_room: list[str] | None
    unread: int | None
    replayed: bool | None
    offline: list[str] | None = None


@dataclass(frozen=True)
class BatchItem:
    message: str
    metadata: Metadata | None = None
    reply_to: MessageRef | None = None
    expects_reply: bool | None = None


@dataclass(frozen=True)
class BatchReceipt:
    count: int
    first_seq: int
    last_seq: int


@dataclass(frozen=True)
class Page:
    room_name: str
    messages: list[Message]
    count: int
    has_more: bool
    warning: str | None


@dataclass(frozen=True)
class SearchPage:
    messages: list[Message]
    count: int
    has_more: bool
    cursor: str | None
    warning: str | None


@dataclass(frozen=True)
class Mail:
    """What a wait ends with."""

    messages: list[Message]
    has_new_messages: bool
    timed_out: bool
    has_more: bool
    storage_warning: str | None
    warning: str | None = None
    waiting_agents: list[str] | None = None
    hint: str | None = None


@dataclass(frozen=True)
class Room:
    name: str
    description: str | None
    created_at: str
    message_count: int
    user_count: int
    last_seq: int
    warning: str | None


@dataclass(frozen=True)
class RoomList:
    rooms: list[Room]
    has_more: bool | None


@dataclass(frozen=True)
class RoomStatus:
    name: str
    online_users: int
    total_messages: int
    storage_size: int
    damaged_lines: int | None
    first_damaged_line: int | None
    warning: str | None


@dataclass(frozen=True)
class Status:
    rooms: list[RoomStatus]
    total_rooms: int
    total_online_users: int
    total_messages: int


@dataclass(frozen=True)
class Profile:
    role: str | None = None
    description: str | None = None
    capabilities: list[str] | None = None
    metadata: Metadata | None = None


@dataclass(frozen=True)
class User:
    name: str
    status: str
    waiting: bool
    last_seen: str
    message_count: int
    profile: Profile | None
    claims: list[HeldClaim] | None


@dataclass(frozen=True)
class UserList:
    room_name: str
    users: list[User]
    online_count: int
    has_more: bool | None = None


@dataclass(frozen=True)
class Conflict(HeldClaim):
    offline: bool | None = None


@dataclass(frozen=True)
class ClaimOutcome:
    granted: bool
    conflicts: list[Conflict] | None


@dataclass(frozen=True)
class AttachmentPage:
    name: str
    text: str
    total_lines: int
    has_more: bool
    next_offset: int | None


@dataclass(frozen=True)
class Excerpt:
    seq: int
    agent_name: str
    message: str
    timestamp: str
    attachment: Attachment | None
    waiting_for: list[str] | None


@dataclass(frozen=True)
class RoomDigest:
    room_name: str
    unread: int
    addressed: list[Excerpt]
    requests_to_you: list[Excerpt]
    requests_from_you: list[Excerpt]
    claims: list[HeldClaim]
    online: list[str]


@dataclass(frozen=True)
class Digest:
    rooms: list[RoomDigest]
    truncated: bool
    warning: str | None
