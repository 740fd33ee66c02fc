"""Chat robots and a mail server on loopback, which refuse what the real ones refuse."""

import email
import email.policy
import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.feishu import NotifyFeishu
from apprise.plugins.wecombot import NotifyWeComBot

from tests.release import SECRET

TOKEN = SECRET.replace("-", "")
# Each has Apprise's class, the address that its user copies, and its size in bytes.
ROBOTS = {
    "dingtalk": (NotifyDingTalk, "https://oapi.dingtalk.com/robot/send?access_token=", 20_000),
    "wecom": (NotifyWeComBot, "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=", 2048),
    "feishu": (NotifyFeishu, "https://open.feishu.cn/open-apis/bot/v2/hook/", 20_000),
}


@contextmanager
def _serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@contextmanager
def robot(kind, monkeypatch):
    """The robot's real address is pointed at this server. It refuses with status 200."""
    plugin, address, size = ROBOTS[kind]
    state = SimpleNamespace(address=address + TOKEN, received=[], times=[], delay=0, drips=False)
    state.refuses = lambda text: False

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            text = sent["content"]["text"] if kind == "feishu" else sent["text"]["content"]
            state.times.append(time.monotonic())
            is_refused = len(text.encode()) > size or "yingping" not in text or state.refuses(text)
            state.received += [] if is_refused else [text]
            time.sleep(state.delay)
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n")
                while state.drips:
                    self.wfile.write(b"Waiting: yes\r\n")
                    time.sleep(0.1)
                answer = {"code" if kind == "feishu" else "errcode": 310000 * is_refused}
                self.wfile.write(b"\r\n" + json.dumps(answer).encode())

    with _serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as port:
        monkeypatch.setattr(plugin, "notify_url", f"http://127.0.0.1:{port}/{TOKEN}")
        yield state
        state.drips = False


@contextmanager
def mail_server():
    """It has a mailbox for every name but `nobody`."""
    state = SimpleNamespace(received=[])

    class Handler(StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    mail = b"".join(iter(self.rfile.readline, b".\r\n"))
                    state.received.append(email.message_from_bytes(mail, policy=email.policy.SMTP))
                self.wfile.write(b"550 unknown\r\n" if b"<nobody@" in line else b"250 ok\r\n")

    with _serving(ThreadingTCPServer(("127.0.0.1", 0), Handler)) as port:
        state.address = f"mailto://example.com:{port}?smtp=127.0.0.1&from=me@example.com"
        yield state
