"""An invented release whose last day turns, and a webhook on loopback for its alerts."""

import json
import random
import threading
from datetime import datetime, time, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

from storage.briefs import beijing_now
from tests.corpus import BLAME, DEGREES, PRAISE, TARGETS

# Alerts are sent only while they are recent.
FIRST_DAY = datetime.combine(beijing_now().date(), time(12)) - timedelta(days=5)
DAYS = [str(FIRST_DAY.date() + timedelta(days=day)) for day in range(4)]
TURNING_DAY = DAYS[-1]
SECRET = "secret-t0ken"


def turning_release(film="山海"):
    """Three days of 24 good reviews in 30, then one of 6."""
    chance, reviews = random.Random(0), []
    for day, good in enumerate([24, 24, 24, 6]):
        for number in range(30):
            opinions, stars = (PRAISE, 5) if number < good else (BLAME, 1)
            targets = chance.sample(TARGETS, 3)
            clauses = (each + chance.choice(DEGREES) + chance.choice(opinions) for each in targets)
            when = FIRST_DAY + timedelta(days=day, minutes=number)
            reviews.append({"film": film, "text": "，".join(clauses), "stars": stars, "time": when})
    return reviews


class Webhook:
    def __init__(self):
        self.status, self.received = 200, []
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if hook.status == 200:
                    hook.received.append(body)
                self.send_response(hook.status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"json://127.0.0.1:{self._server.server_port}/{SECRET}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
