"""Serves a script over HTTP, on a listening socket that may belong to a sandbox's network."""

import json
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Self

import h11

from evalkit_drivers.model import anthropic, gemini, openai_chat, openai_responses
from evalkit_drivers.model.script import Codec, Json, Request, Script

MAX_REQUEST = 64 * 2**20

_CODECS: dict[str, Codec] = {
    "/messages": anthropic,
    "/chat/completions": openai_chat,
    "/responses": openai_responses,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}

Route = Callable[[Json], Json | None]


class ModelServer:
    """Answers until the `with` block ends. Each connection calls the script on a thread of its own."""

    def __init__(
        self,
        listener: socket.socket,
        script: Script,
        *,
        keep: int | None = None,
        routes: Mapping[str, Route] | None = None,
    ) -> None:
        self.requests: deque[Request] = deque(maxlen=keep)
        self.faults: list[str] = []
        """Why requests got no turn. The agent sees only status 400, which no client retries."""
        self._script = script
        self._routes = routes or {}
        self._listener = listener
        self._connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for each in (self._listener, *self._connections.copy()):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)  # Unlike close(), it wakes the thread that waits on it.
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self._connections.add(connection)
                threading.Thread(target=self._converse, args=[connection], daemon=True).start()

    def _converse(self, connection: socket.socket) -> None:
        http = h11.Connection(h11.SERVER)
        with connection, suppress(OSError, h11.ProtocolError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while received := _receive(http, connection):
                status, content_type, body = self._answer(*received)
                headers = [("content-type", content_type), ("content-length", str(len(body)))]
                reply = (
                    h11.Response(status_code=status, headers=headers),
                    h11.Data(body),
                    h11.EndOfMessage(),
                )
                connection.sendall(b"".join(http.send(event) or b"" for event in reply))
                http.start_next_cycle()
        self._connections.discard(connection)

    def _answer(self, head: h11.Request, data: bytearray) -> tuple[int, str, bytes]:
        path = head.target.decode().partition("?")[0]
        codec = next((codec for ending, codec in _CODECS.items() if path.endswith(ending)), None)
        if head.method != b"POST":
            return 405, "text/plain", b""
        try:
            if len(data) > MAX_REQUEST:
                raise ValueError(f"the request is larger than {MAX_REQUEST // 2**20} MiB")
            if path in self._routes:
                reply = self._routes[path](json.loads(data))
                return (202, "text/plain", b"") if reply is None else _json(200, reply)
            if codec is None:
                return _json(404, {"error": {"message": f"evalkit's scripted model does not serve {path}"}})
            request = codec.decode(path, json.loads(data))
            self.requests.append(request)
            turn = self._script(request)
        except Exception as error:
            self.faults.append(f"{path}: {type(error).__name__}: {error}")
            return _json(400, {"error": {"type": "invalid_request_error", "message": self.faults[-1]}})
        if request.stream:
            return 200, "text/event-stream", _event_stream(codec.events(turn, request))
        return _json(200, codec.whole(turn, request))


def _receive(http: h11.Connection, connection: socket.socket) -> tuple[h11.Request, bytearray] | None:
    head, data = None, bytearray()
    while True:
        event = http.next_event()
        if event is h11.NEED_DATA:
            http.receive_data(connection.recv(2**18))
        elif isinstance(event, h11.Request):
            head = event
        elif isinstance(event, h11.Data):
            data += event.data if len(data) <= MAX_REQUEST else b""
        else:
            return (head, data) if head else None


def _json(status: int, body: Json) -> tuple[int, str, bytes]:
    return status, "application/json", json.dumps(body).encode()


def _event_stream(events: Iterable[Json | str]) -> bytes:
    lines = []
    for event in events:
        if isinstance(event, dict) and "type" in event:
            lines.append(f"event: {event['type']}\n")
        lines.append(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n")
    return "".join(lines).encode()
