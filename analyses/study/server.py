"""Runs a study on loopback. It serves the files of the site and nothing else."""

import json
import mimetypes
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from analyses.study import responses
from analyses.study.build import SITE
from analyses.study.key import load_key
from cogmodels.errors import UserError
from cogmodels.storage import prepare_folder

HOST = "127.0.0.1"
LONGEST_REQUEST = 4096  # bytes

_TYPES = mimetypes.MimeTypes()  # Python's own table: that of Windows may call scripts plain text


class StudyServer(ThreadingHTTPServer):
    def __init__(self, folder: Path, port: int) -> None:
        self.folder, self.key, self.lock = folder, load_key(folder), threading.Lock()
        if not (folder / SITE / "index.html").is_file():
            raise UserError(f"{folder / SITE}: has no index.html. Build the study again.")
        # Requests are looked up here, and never turned into paths.
        files = (one for one in (folder / SITE).iterdir() if one.is_file() and not one.is_symlink())
        self.files = {f"/{file.name}": file for file in files} | {"/": folder / SITE / "index.html"}
        prepare_folder(folder / responses.RESPONSES)
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise UserError(f"Port {port}: {error.strerror}. Give another --port.") from error

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: StudyServer
    timeout = 30  # seconds

    def do_GET(self) -> None:
        self._answer(self._file)

    def do_POST(self) -> None:
        self._answer(self._exchange)

    def log_message(self, *args: Any) -> None:
        pass

    def _file(self) -> tuple[str, bytes] | None:
        path = self.path.partition("?")[0]
        if path == "/lab.js":
            return "text/javascript", b"const LAB = true;\n"
        if file := self.server.files.get(path):
            return _TYPES.guess_type(file.name)[0] or "text/plain", file.read_bytes()
        return None

    def _exchange(self) -> tuple[str, bytes] | None:
        """Store a response, or say how far a participant has come."""
        if self.path not in ("/response", "/progress"):
            return None
        # Another site's page cannot send this type without a permission that is never given.
        if self.headers.get_content_type() != "application/json":
            raise UserError("The request must be JSON.")
        if not 0 < (length := int(self.headers.get("Content-Length", 0))) <= LONGEST_REQUEST:
            raise UserError(f"The request must have from 1 to {LONGEST_REQUEST} bytes.")
        sent, folder, key = json.loads(self.rfile.read(length)), self.server.folder, self.server.key
        if not isinstance(sent, dict) or sent.get("study") != key.study:
            raise UserError("Another study is being served now.")
        with self.server.lock:
            if self.path == "/response":
                responses.store(folder, key, sent)
            done = responses.answered(folder, key, sent.get("participant"))
        return "application/json", json.dumps(done).encode()

    def _answer(self, find: Callable[[], tuple[str, bytes] | None]) -> None:
        status, kind, content = HTTPStatus.NOT_FOUND, "text/plain; charset=utf-8", b"Not found."
        try:
            # Another site could give its own name to this address.
            if urlsplit(f"//{self.headers.get('Host', '')}").hostname not in (HOST, "localhost"):
                raise UserError(f"Use {self.server.url}")
            if found := find():
                status, (kind, content) = HTTPStatus.OK, found
        except (UserError, ValueError, RecursionError) as error:
            status, content = HTTPStatus.BAD_REQUEST, str(error).encode(errors="replace")
        except OSError as error:
            status, content = HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.strerror}.".encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")  # the next study may use the same port
        self.send_header("X-Content-Type-Options", "nosniff")
        with suppress(ConnectionError):  # the tab was closed
            self.end_headers()
            self.wfile.write(content)
