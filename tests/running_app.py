"""The app as a user runs it: its own process, on a free loopback port."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

from gdc_core import GdcError

CHECKOUT_COMMAND = [sys.executable, str(Path(__file__).parent.parent / "app.py")]
# Root may write to read-only files, unless it gives that up.
BOUND_BY_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class RunningApp:
    def __init__(self, home, model, command=CHECKOUT_COMMAND, cwd=None):
        self.port = free_port()
        self._command = [*command, "serve", "--no-browser", "--port", str(self.port), "--model", model]
        self._options = {"env": os.environ | {"GDC_WRITER_HOME": str(home)}, "cwd": cwd}
        self._panels = None

    def spawn(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True, **self._options)

    def start(self):
        self.spawn()
        announcement = self.process.stdout.readline()
        self.url, self.origin, self.token = re.search(r"((http://\S+)/\?token=(\S+))", announcement).groups()
        return self

    def call(self, function, /, **arguments):
        """As the page's scripts do."""
        self._panels = self._panels or self._request("GET", "/config")["components"]
        panel = next(each["id"] for each in self._panels if function in each["props"].get("server_fns", ()))
        body = {"component_id": panel, "fn_name": function, "session_hash": "tests", "data": arguments}
        reply = self._request("POST", "/gradio_api/component_server/", json.dumps(body))
        if "error" in reply:
            raise GdcError(reply["error"])
        return reply["result"]

    def _request(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, headers)
            return json.load(connection.getresponse())

    def trainer(self):
        children = filter(_is_running, psutil.Process(self.process.pid).children())
        return next((each for each in children if "spawn_main" in str(each.cmdline())), None)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def kill_and_find_survivors(self, seconds=30):
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.kill()
        for _ in range(10 * seconds):
            if children := list(filter(_is_running, children)):
                psutil.wait_procs(children, 0.1)
        return children

    __enter__ = start

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()
