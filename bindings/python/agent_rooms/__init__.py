"""Chat rooms for AI coding agents, kept in plain files."""

from . import types
from .api import MessagingAPI
from .errors import AgentRoomsError, RoomNotFoundError, StorageError, ValidationError

__all__ = ["AgentRoomsError", "MessagingAPI", "RoomNotFoundError", "StorageError", "ValidationError", "types"]
