"""A provider on the loopback interface, which keeps every request that reaches it."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gamelab.lab.process.connections import configuration_path

KEY = "sk-planted/7Qx9+Zk2mWv41"
PLAYER = "process(connection=local,model=tiny)"


def send(handler, status, body, headers=()):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    handler.send_response(status)
    for name, value in [("content-length", len(data)), *headers]:
        handler.send_header(name, value)
    handler.end_headers()
    handler.wfile.write(data)


def says(text, *, cut=False, usage=True):
    """A reply in the shape of whichever API was called."""

    def reply(handler):
        content = text if isinstance(text, str) else json.dumps(text)
        if handler.path == "/v1/messages":
            blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": content}]
            body = {"content": blocks, "stop_reason": "max_tokens" if cut else "end_turn"}
            used = {"input_tokens": 90, "cache_read_input_tokens": 10, "output_tokens": 10}
        else:
            body = {"choices": [{"message": {"content": content}, "finish_reason": "length" if cut else "stop"}]}
            used = {"prompt_tokens": 100, "completion_tokens": 10}
        send(handler, 200, body | ({"usage": used} if usage else {}))

    return reply


def chat(content, ending="stop", usage=None, **message):
    body = {"choices": [{"message": {"content": content, **message}, "finish_reason": ending}], "usage": usage}
    return lambda handler: send(handler, 200, body)


def plays(handler):
    """The first move that the schema offers, or some words if there is no schema."""
    body = handler.body
    shape = body.get("response_format", {}).get("json_schema") or body.get("output_config", {}).get("format")
    action = shape and shape["schema"]["properties"]["action"]
    says({"action": action["enum"][0] if "enum" in action else [0.5]} if shape else "Some thoughts.")(handler)


def refuses(status, body=b"{}", headers=()):
    return lambda handler: send(handler, status, body, headers)


def hangs(handler):
    handler.server.released.wait(30)


def held(handler):
    hangs(handler)
    plays(handler)


def drips(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n")
    while not handler.server.released.wait(0.05):
        handler.wfile.write(b" ")


def cuts(handler):
    handler.wfile.write(b'HTTP/1.1 200 OK\r\ncontent-length: 1000\r\n\r\n{"choices"')


def floods(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while not handler.server.released.is_set():
        handler.wfile.write(b"x" * 65536)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(self)
        with contextlib.suppress(OSError):
            (self.server.script.pop(0) if self.server.script else self.server.usual)(self)

    def log_message(self, *arguments):
        pass


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.script, self.usual, self.released = [], [], plays, threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *error):
        self.released.set()
        self.shutdown()
        self.server_close()

    @property
    def count(self):
        return len(self.requests)

    def wait_for(self, count):
        deadline = time.monotonic() + 30
        while self.count < count:
            assert time.monotonic() < deadline
            time.sleep(0.002)


def configure(url, *, api="openai", slots=4, extra='key_env = "PLANTED_KEY"'):
    path = configuration_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'slots = {slots}\n[connections.local]\napi = "{api}"\nurl = "{url}"\n{extra}\n')


PROFILE = '[profiles.p]\nconnection = "local"\nmodel = "tiny"\nprices = {input = 2, output = 10}\n'
DECIDE = '[[steps]]\nname = "decide"\nprofile = "p"\n'
TWO_STEPS = f'[[steps]]\nname = "plan"\nprofile = "p"\nprompt = "Plan: $view"\n{DECIDE}prompt = "$plan $view $format"\n'


def defined(folder, top="", steps=DECIDE):
    path = folder / "player.toml"
    path.write_text(f"{top}\n{PROFILE}{steps}")
    return f'process(file="{path}")'
