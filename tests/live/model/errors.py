"""The errors of each API, in the words that its maker uses."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from enum import Enum, auto

from model.script import Json

#: A usage limit passes this many seconds after it is met.
RESET_SECONDS = 2 * 3600


class Trouble(Enum):
    RATE_LIMIT = auto()
    USAGE_LIMIT = auto()
    LOGIN = auto()
    OVERFLOW = auto()


@dataclass
class Reply:
    status: int
    body: Json | str
    headers: dict[str, str] = field(default_factory=dict)


def anthropic(trouble: Trouble) -> Reply:
    status, kind, message = {
        Trouble.RATE_LIMIT: (429, "rate_limit_error", "This request would exceed your rate limit."),
        Trouble.USAGE_LIMIT: (429, "rate_limit_error", "This request would exceed your account's rate limit."),
        Trouble.LOGIN: (401, "authentication_error", "OAuth token has expired."),
        Trouble.OVERFLOW: (400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum"),
    }[trouble]
    headers = {}
    if trouble is Trouble.USAGE_LIMIT:
        headers = {
            "anthropic-ratelimit-unified-status": "rejected",
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
            "anthropic-ratelimit-unified-reset": str(int(time.time()) + RESET_SECONDS),
            "retry-after": str(RESET_SECONDS),
        }
    return Reply(status, {"type": "error", "error": {"type": kind, "message": message}}, headers)


def openai(trouble: Trouble) -> Reply:
    status, code, message = {
        Trouble.RATE_LIMIT: (429, "rate_limit_exceeded", "Rate limit reached for requests."),
        Trouble.USAGE_LIMIT: (429, "usage_limit_reached", "The usage limit has been reached"),
        Trouble.LOGIN: (401, "invalid_api_key", "Incorrect API key provided."),
        Trouble.OVERFLOW: (400, "context_length_exceeded", "Your input exceeds the context window of this model."),
    }[trouble]
    error: Json = {"type": code, "code": code, "message": message}
    if trouble is not Trouble.USAGE_LIMIT:
        return Reply(status, {"error": error})
    error |= {"plan_type": "plus", "resets_at": int(time.time()) + RESET_SECONDS}
    return Reply(status, {"error": error}, {"retry-after": str(RESET_SECONDS)})


def gemini(trouble: Trouble) -> Reply:
    status, name, message = {
        Trouble.RATE_LIMIT: (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."),
        Trouble.USAGE_LIMIT: (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."),
        Trouble.LOGIN: (401, "UNAUTHENTICATED", "Request had invalid authentication credentials."),
        Trouble.OVERFLOW: (
            400,
            "INVALID_ARGUMENT",
            "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        ),
    }[trouble]
    error: Json = {"code": status, "status": name, "message": message}
    if trouble is Trouble.USAGE_LIMIT:
        violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
        error["details"] = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
    return Reply(status, {"error": error})
