"""Turns each failure into a status and a one-sentence `detail` that never quotes a review."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from flows.http.batching import QueueFullError
from storage.workspace import BusyError
from yingping.core.errors import YingpingError

_EXAMPLE = 'Send {"texts": ["好看"]}.'


def explain_failures(app: FastAPI) -> None:
    for kind in (RequestValidationError, HTTPException, QueueFullError, YingpingError):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> JSONResponse:
    status, cause = _describe(error)
    headers = {"Retry-After": "1"} if status == 503 else getattr(error, "headers", None)
    # Field names come from the client, and may hold half a surrogate pair.
    return JSONResponse({"detail": cause.encode(errors="replace").decode()}, status, headers)


def _describe(error: Exception) -> tuple[int, str]:
    match error:
        case QueueFullError():
            return 503, "Too many requests are waiting. Try again shortly."
        case BusyError():
            return 503, str(error)
        case RequestValidationError(body=bytes()):
            return 415, "Send JSON, with the header `Content-Type: application/json`."
        case RequestValidationError():
            causes = "; ".join(map(_invalid, error.errors()[:3]))
            return 422, f"{causes}. {_EXAMPLE}"
        case HTTPException(__cause__=UnicodeDecodeError()):
            return 400, "The body is not UTF-8. Encode it so, or write Chinese as \\u escapes."
        case HTTPException():
            return error.status_code, error.detail
    return 422, str(error)


def _invalid(error: dict[str, Any]) -> str:
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON, at character {error['loc'][-1]}"
    place = ".".join(map(str, error["loc"][1:])) or "The body"
    return f"{place[:100]}: {error['msg']}"
