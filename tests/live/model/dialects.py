"""One step as the stream of each API: Anthropic Messages, OpenAI Responses, OpenAI chat and Gemini."""

from __future__ import annotations

import json
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from model import errors
from model.script import Json, Request, Step, Usage

Events = Iterator[tuple[str | None, Json | str]]


def fresh_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def anthropic(request: Request, step: Step, used: Usage) -> Events:
    usage = {"input_tokens": used.input - used.cached, "cache_read_input_tokens": used.cached}
    message = {"id": fresh_id("msg"), "type": "message", "role": "assistant", "model": request.body.get("model")}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": step.text}
    if step.tool:
        block = {"type": "tool_use", "id": fresh_id("toolu"), "name": request.tool(step.tool).name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    events: dict[str, Json] = {
        "message_start": {"message": {**message, "content": [], "usage": {**usage, "output_tokens": 1}}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {
            "delta": {"stop_reason": "tool_use" if step.tool else "end_turn"},
            "usage": {**usage, "output_tokens": used.output},
        },
        "message_stop": {},
    }
    return ((kind, {"type": kind, **fields}) for kind, fields in events.items())


def as_script(step: Step) -> Step:
    """Codex gives its newer models one `exec` tool, and they call the others from JavaScript."""
    name = f"ALL_TOOLS.find(tool => tool.name.endsWith({json.dumps(step.tool)})).name"
    return Step("exec", f"text(await tools[{name}]({json.dumps(step.arguments)}));")


def responses(request: Request, step: Step, used: Usage) -> Events:
    if step.tool and step.tool not in ("exec", "wait") and any(tool.name == "exec" for tool in request.tools()):
        step = as_script(step)
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.text}]}
    if step.tool:
        tool = request.tool(step.tool)
        item = {"call_id": fresh_id("call"), "name": tool.name}
        if tool.namespace:
            item["namespace"] = tool.namespace
        if tool.name == "tool_search":
            item |= {"type": "tool_search_call", "execution": "client", "arguments": step.arguments}
        elif isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    response = {"id": fresh_id("resp")}
    usage = {
        "input_tokens": used.input,
        "input_tokens_details": {"cached_tokens": used.cached},
        "output_tokens": used.output,
        "output_tokens_details": {"reasoning_tokens": used.thought},
        "total_tokens": used.input + used.output,
    }
    events: dict[str, Json] = {
        "response.created": {"response": response},
        "response.output_item.done": {"output_index": 0, "item": {"id": fresh_id("item"), **item}},
        "response.completed": {"response": {**response, "usage": usage}},
    }
    return ((kind, {"type": kind, **fields}) for kind, fields in events.items())


def chat(request: Request, step: Step, used: Usage) -> Events:
    delta: Json = {"role": "assistant", "content": step.text}
    if step.tool:
        function = {"name": request.tool(step.tool).name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": fresh_id("call"), "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    chunk = {"id": fresh_id("chat"), "object": "chat.completion.chunk", "created": 0, "model": "stand-in"}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if step.tool else "stop"}
    usage = {
        "prompt_tokens": used.input,
        "prompt_tokens_details": {"cached_tokens": used.cached},
        "completion_tokens": used.output,
        "completion_tokens_details": {"reasoning_tokens": used.thought},
    }
    yield None, {**chunk, "choices": [{"index": 0, "delta": delta}]}
    yield None, {**chunk, "choices": [last], "usage": usage}
    yield None, "[DONE]"


def gemini(request: Request, step: Step, used: Usage) -> Events:
    part: Json = {"text": step.text}
    if step.tool:
        part = {"functionCall": {"name": request.tool(step.tool).name, "args": step.arguments}}
    candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {
        "promptTokenCount": used.input,
        "cachedContentTokenCount": used.cached,
        "candidatesTokenCount": used.output - used.thought,
        "thoughtsTokenCount": used.thought,
        "totalTokenCount": used.input + used.output,
    }
    yield None, {"candidates": [candidate], "usageMetadata": usage}


@dataclass(frozen=True)
class Dialect:
    stream: Callable[[Request, Step, Usage], Events]
    error: Callable[[errors.Trouble], errors.Reply]


#: By the end of a request's path.
DIALECTS = {
    "/messages": Dialect(anthropic, errors.anthropic),
    "/responses": Dialect(responses, errors.openai),
    "/chat/completions": Dialect(chat, errors.openai),
    ":streamGenerateContent": Dialect(gemini, errors.gemini),
}
