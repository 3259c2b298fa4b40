"""A scripted stand-in for a model, on loopback, which records what it is shown."""

from __future__ import annotations

import json
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from model.dialects import DIALECTS
from model.errors import Reply, Trouble
from model.script import Request, Step, Usage


class Model:
    """Plays `script`; once that has run out, it ends every turn at once."""

    def __init__(self, log: Path) -> None:
        self.script: deque[Step] = deque()
        #: The requests of the conversation itself. Side requests, as for a title, are only logged.
        self.requests: list[Request] = []
        #: When it last ended a turn with no steps left, by `time.monotonic`.
        self.finished_at: float | None = None
        #: Gives further steps when the script has run out.
        self.improvise: Callable[[Request], list[Step]] = lambda _: []
        #: While this is set, every request gets that error, and the script stands still.
        self.trouble: Trouble | None = None
        #: Asked at each request, so that a trouble can end by itself.
        self.is_trouble_over: Callable[[], bool] = lambda: False
        #: What it counts for each request of the conversation. Side requests count as nothing.
        self.usage = Usage()
        self._branches: dict[str, Model] = {}
        self._has_searched = False
        self._log = log
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def play(self, *steps: Step) -> None:
        self.finished_at = None
        self.script.extend(steps)

    def branch_off(self, text: str, log: Path) -> Model:
        """A model of its own for the conversations that hold `text`, since agents on one client share its address."""
        return self._branches.setdefault(json.dumps(text)[1:-1], Model(log))

    def saw(self, text: str) -> int:
        """How often `text` is in the latest request, which repeats the whole conversation."""
        return self.requests[-1].conversation().count(text) if self.requests else 0

    def _next_step(self, request: Request) -> Step:
        self.script.extend([] if self.script else self.improvise(request))
        if not self.script:
            return Step()
        search = None if self._has_searched else request.search_for(self.script[0])
        self._has_searched = search is not None
        return search or self.script.popleft()

    def _answer(self, request: Request) -> Reply:
        for text, branch in self._branches.items():
            if text in request.conversation():
                return branch._answer(request)
        route = request.path.partition("?")[0]
        dialect = next((dialect for suffix, dialect in DIALECTS.items() if route.endswith(suffix)), None)
        step = Step()
        with self._lock:
            with self._log.open("a") as log:
                print(json.dumps({"path": request.path, "body": request.body}), file=log)
            if dialect is None:
                return Reply(404, "")
            if self.trouble and not self.is_trouble_over():
                return dialect.error(self.trouble)
            if request.is_main():
                self.requests.append(request)
                step = self._next_step(request)
        if step.before:
            step.before()
        if request.is_main():
            self.finished_at = None if step.tool or self.script else time.monotonic()
        usage = self.usage if request.is_main() else Usage(input=0, output=0)
        stream = "".join(
            (f"event: {kind}\n" if kind else "") + f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
            for kind, data in dialect.stream(request, step, usage)
        )
        return Reply(200, stream)

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = answer(Request(self.path, json.loads(body or b"{}")))
                content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
                self.send_response(reply.status)
                self.send_header("Content-Type", "text/event-stream" if reply.status == 200 else "application/json")
                self.send_header("Content-Length", str(len(content)))
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                # A client that has been ended no longer listens.
                with suppress(ConnectionError):
                    self.wfile.write(content)

            def log_message(self, format: str, *args: object) -> None:
                pass

        return Handler
