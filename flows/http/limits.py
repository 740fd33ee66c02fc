"""The limits on a request's size and time. docs/http.md states them."""

import asyncio

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from yingping.core.texts import MAX_TEXT_CHARACTERS

# This fits `CHARACTERS` characters even if each is written as two \u escapes.
BODY_BYTES = 3 << 20
UPLOAD_BYTES = 1 << 30
TEXTS = 1000
CHARACTERS = MAX_TEXT_CHARACTERS
# An explanation runs the model on its text once more for each word.
EXPLAINED_TEXTS = 20
EXPLAINED_CHARACTERS = 5000

WAITING_REQUESTS = 256
WAITING_CHARACTERS = 1_000_000
SLOW_WAITING_REQUESTS = 16
CONNECTIONS = 1024
REQUEST_SECONDS = 15


class ConnectionWithDeadline(H11Protocol):
    """Drops a client that is slow to send or to read. Uvicorn would wait for it for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(REQUEST_SECONDS, self._drop_unless_working)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(REQUEST_SECONDS, self._drop_unless_working)
        super().on_response_complete()

    def _drop_unless_working(self) -> None:
        has_request = self.cycle and not (self.cycle.more_body or self.cycle.response_complete)
        if has_request and not (self.flow.write_paused or self.cycle.disconnected):
            self._timer = self.loop.call_later(REQUEST_SECONDS, self._drop_unless_working)
        else:
            self.transport.abort()


class BodyLimit:
    """This middleware limits a body's size. Unlike FastAPI's, it states the limit, in JSON."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0
        most = UPLOAD_BYTES if scope["path"].startswith("/app/uploads/") else BODY_BYTES

        async def limited() -> Message:
            nonlocal received
            if declared <= most:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= most:
                    return message
            raise HTTPException(413, f"The body is over {most >> 20} MB. Send fewer texts.")

        await self._app(scope, limited, send)
