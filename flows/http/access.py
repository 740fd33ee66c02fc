"""Access control: it keeps out other sites' pages on loopback, and needs a token elsewhere."""

import secrets
from urllib.parse import urlsplit

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from yingping.core.errors import YingpingError
from yingping.core.hosts import is_loopback

TOKEN_VARIABLE = "YINGPING_HTTP_TOKEN"
_SHORTEST_TOKEN = 16
# These paths hold no user data, and browsers and health checks send no token.
_OPEN_PATHS = ("/health", "/docs", "/openapi.json")
STATIC_PATH = "/static"


def check_token(host: str, token: str) -> None:
    make = 'python -c "import secrets; print(secrets.token_urlsafe())"'
    if not token and not is_loopback(host):
        raise YingpingError(
            f"Other machines could reach {host or 'every address'}, so a token is needed. "
            f"Make one with `{make}`, and put it in {TOKEN_VARIABLE}."
        )
    if token and (len(token) < _SHORTEST_TOKEN or not token.isascii()):
        raise YingpingError(
            f"{TOKEN_VARIABLE} needs at least {_SHORTEST_TOKEN} characters, all of them ASCII. "
            f"Make one with `{make}`."
        )


class AccessCheck:
    """ASGI middleware. It runs before a request's body is read."""

    def __init__(self, app: ASGIApp, on_loopback: bool, token: str, is_app: bool = False) -> None:
        """With `is_app`, the token comes as `?key=` in the URL, since links send no header."""
        self._app, self._on_loopback, self._token = app, on_loopback, token
        self._is_app = is_app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers, path = Headers(scope=scope), scope["path"]
        is_open = path in _OPEN_PATHS or path.startswith(f"{STATIC_PATH}/")
        if self._on_loopback:
            host = headers.get("host", "")
            if not is_loopback(_host_name(host)):
                return _refuse(403, "The Host header must name localhost or a loopback address.")
            # A page that only loads an address, as for an image, sends no Origin.
            is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            origin = headers.get("origin", f"http://{host}")
            if origin != f"http://{host}" or (is_embedded and not is_open):
                return _refuse(403, "Requests from a page of another origin are refused.")
        if self._is_app and not is_open:
            key = QueryParams(scope["query_string"]).get("key", "")
            if not secrets.compare_digest(key.encode(), self._token.encode()):
                return _refuse(
                    403, "Use the address that `yingping app` printed. 请重新打开 yingping。"
                )
        elif self._token and not is_open:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = secrets.compare_digest(given.strip().encode(), self._token.encode())
            if scheme.lower() != "bearer" or not is_right:
                refusal = _refuse(401, "Send the service's token as `Authorization: Bearer TOKEN`.")
                refusal.headers["WWW-Authenticate"] = "Bearer"
                return refusal
        return None


def _host_name(header: str) -> str:
    try:
        address = urlsplit(f"//{header}")
    except ValueError:
        return ""
    return (address.hostname or "") if address.netloc == header and "@" not in header else ""


def _refuse(status: int, cause: str) -> JSONResponse:
    return JSONResponse({"detail": cause}, status)
