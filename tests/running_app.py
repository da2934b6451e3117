"""The app as a user runs it: its own process, on a free loopback port."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

CHECKOUT_COMMAND = [sys.executable, str(Path(__file__).parent.parent / "app.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class RunningApp:
    def __init__(self, home, model, command=CHECKOUT_COMMAND, cwd=None):
        self.port = free_port()
        self._command = [*command, "serve", "--no-browser", "--port", str(self.port), "--model", model]
        self._options = {"env": os.environ | {"GDC_WRITER_HOME": str(home)}, "cwd": cwd}

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True, **self._options)
        announcement = self.process.stdout.readline()
        self.url, self.origin, self.token = re.search(r"((http://\S+)/\?token=(\S+))", announcement).groups()
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    __enter__ = start

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()
