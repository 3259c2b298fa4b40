"""Refusals."""


class AgentRoomsError(Exception):
    """Any refusal. `code` is stable, like `ROOM_ALREADY_EXISTS`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class ValidationError(AgentRoomsError):
    """An argument breaks a rule. The message names it."""


class RoomNotFoundError(AgentRoomsError):
    """The room does not exist."""


class StorageError(AgentRoomsError):
    """The files could not be read or written."""


BY_KIND = {"validation": ValidationError, "room-not-found": RoomNotFoundError, "storage": StorageError}
