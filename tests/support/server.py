"""A real HTTP server on loopback whose pages a test sets, and whose log it reads."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict | list = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"


@dataclass
class Hit:
    method: str
    path: str  # with its query
    headers: Message
    body: bytes
    at: float  # time.monotonic()
    handler: BaseHTTPRequestHandler = field(repr=False)


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def page(title, *links, body=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<html><head><title>{title}</title></head><body><h1>{title}</h1>{body}{anchors}</body></html>"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        at = time.monotonic()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.command, self.path, self.headers, body, at, self)
        site = self.server
        site.log.append(hit)
        reply = site.pages.get(self.path, site.pages.get(self.path.partition("?")[0], site.fallback))
        if callable(reply):
            reply = reply(hit)
        if reply is None:  # the route wrote to hit.handler.wfile itself
            self.close_connection = True
            return
        if not isinstance(reply, Reply):
            reply = Reply(reply)
        data = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        if reply.type:
            self.send_header("Content-Type", reply.type)
        for name, value in reply.headers.items() if isinstance(reply.headers, dict) else reply.headers:
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = answer

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """`pages` maps a path to a string, bytes, a Reply, or a function of the Hit that returns one."""

    request_queue_size = 256

    def __init__(self, pages=None, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.pages = dict(pages or {})
        self.fallback = Reply("not found", 404)
        self.log = []
        self.host = f"{address}:{self.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def paths(self):
        """How often each page was requested, robots.txt aside."""
        return Counter(hit.path for hit in self.log if hit.path != "/robots.txt")

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in many tests."""

    def close(self):
        self.shutdown()
        self.server_close()
