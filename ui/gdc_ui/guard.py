"""Keeps the app to its own user on its own machine.

Gradio checks neither Host nor Origin, so without this any website could call it through the user's browser,
and any other account on the machine could read the drafts.
"""

import hmac
import secrets
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gdc_core.files import PRIVATE, write_whole

MAX_REQUEST_BYTES = 128 * 2**20
YEAR_SECONDS = 365 * 24 * 3600
# Gradio's own launch() and a browser that installs the app ask for these without the token. They reveal nothing.
OPEN_ROUTES = {
    ("HEAD", "/"),
    *(("GET", path) for path in ("/gradio_api/startup-events", "/manifest.json", "/gdc/icon.svg")),
}
# The page and `gradio_client` need no others. The rest read files, take uploads and fetch addresses.
API_PREFIX = "/gradio_api/"
API_ROUTES = {"startup-events", "component_server", "component_server/", "info", "app_id", "queue/join", "queue/data"}
HEADERS = {
    # Gradio runs component scripts with `new Function`, hence the two unsafe sources.
    "content-security-policy": "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'self'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def user_token(home: Path) -> str:
    """It outlives a restart, so that open tabs can go on saving."""
    path = home / "token"
    if not (path.is_file() and path.read_bytes().strip()):
        write_whole(path, secrets.token_urlsafe(24).encode(), PRIVATE)
    return path.read_text().strip()


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        # Browsers share cookies between ports.
        self._cookie = f"gdc_writer_{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"].startswith("/gdc/"):
                    headers["cache-control"] = "no-cache"  # Or an upgrade would run with the old scripts.
            await send(message)

        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        answer = self._intercept(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host"), request.scope["path"]
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("GDC Writer answers only its own page, on this computer.", 403)
        if (request.scope["method"], path) in OPEN_ROUTES:
            return None
        if path == "/" and self._is_token(request.query_params.get("token")):
            # The redirect takes the token out of the address bar.
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, self._token, YEAR_SECONDS, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if not (self._is_token(request.cookies.get(self._cookie)) or self._is_token(bearer)):
            return PlainTextResponse("Open the address that gdc-writer printed, including its token.", 403)
        if path.startswith(API_PREFIX) and path.removeprefix(API_PREFIX) not in API_ROUTES:
            return PlainTextResponse("GDC Writer does not offer this part of Gradio.", 403)
        if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return PlainTextResponse(f"A request may hold {MAX_REQUEST_BYTES >> 20} MB at most.", 413)
        return None

    def _is_token(self, offered: str | None) -> bool:
        return hmac.compare_digest((offered or "").encode(), self._token.encode())
