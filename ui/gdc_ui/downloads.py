"""Files on their way to the page."""

import secrets
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from gdc_core.studio.export import Export, exporter


def in_base64(export: Export, suffix: str) -> str:
    return b64encode(exporter(suffix)(export)).decode()


class Downloads:
    """For files too large for a reply. The page fetches each once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._offered: dict[str, Path] = {}
        self.route = Route("/downloads/{key}", self._send)

    def offer(self, suffix: str, write: Callable[[Path], None]) -> str:
        """The address of the file that `write` makes."""
        key = secrets.token_hex(16)
        path = self._folder / f"{key}{suffix}"
        write(path)
        self._offered[key] = path
        return f"/downloads/{key}"

    def _send(self, request: Request) -> Response:
        if path := self._offered.pop(request.path_params["key"], None):
            return FileResponse(path, background=BackgroundTask(path.unlink))
        return PlainTextResponse("That file has been downloaded already.", 404)
