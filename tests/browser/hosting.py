"""A plain static host on loopback, which serves a folder under a path."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

PATH = "/some/path/"


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path.removeprefix(PATH) if path.startswith(PATH) else "absent")

    def end_headers(self):
        # As GitHub Pages does.
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def copyfile(self, source, outputfile):
        file = Path(getattr(source, "name", __file__))
        self.server.sent.append((file.name, file.stat().st_size))
        super().copyfile(source, outputfile)

    def log_message(self, *_):
        pass


@contextmanager
def host(folder):
    """The server has its `url`, and lists the name and size of each file that it has `sent`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.url, server.sent = f"http://127.0.0.1:{server.server_port}{PATH}", []
        Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()
