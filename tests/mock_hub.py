"""A model hub on loopback that serves one folder, and holds the weights back until it is told."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

COMMIT = "0" * 40


@contextmanager
def slow_hub(folder):
    files = {file.name: file.read_bytes() for file in Path(folder).iterdir()}
    tags = {name: hashlib.sha1(data).hexdigest() for name, data in files.items()}
    release = threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.split("?")[0].rsplit("/", 1)[-1]
            tree = [{"type": "file", "path": each, "size": len(files[each]), "oid": tags[each]} for each in files]
            about = {"id": "mock/model", "sha": COMMIT, "siblings": [{"rfilename": each} for each in files]}
            body = files.get(name) or json.dumps(tree if "/tree/" in self.path else about).encode()
            self.send_response(200 if name in files or self.path.startswith("/api/") else 404)
            for header in {"Content-Length": len(body), "ETag": tags.get(name, ""), "X-Repo-Commit": COMMIT}.items():
                self.send_header(*header)
            self.end_headers()
            return body

        def do_GET(self):
            body = self.do_HEAD()
            if body is files["model.safetensors"]:
                release.wait()
            self.wfile.write(body)

        def log_message(self, *message):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", release
        finally:
            release.set()
            server.shutdown()
