"""A complete Steel webhook receiver, with nothing but the standard library.

STEEL_WEBHOOK_SECRET=whsec_... python3 receiver.py 3001
"""

import hashlib
import hmac
import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = os.environ["STEEL_WEBHOOK_SECRET"]
MAX_AGE_SECONDS = 300


def is_authentic(signatures: str, timestamp: str, body: bytes) -> bool:
    """Checks the bytes as they arrived: parsed and written again, they would differ."""
    if not (timestamp.isascii() and timestamp.isdigit() and len(timestamp) <= 12):
        return False
    if abs(time.time() - int(timestamp)) > MAX_AGE_SECONDS:
        return False
    mac = hmac.new(SECRET.encode(), f"{timestamp}.".encode() + body, hashlib.sha256)
    ours = f"v1={mac.hexdigest()}".encode()
    # While a secret is being replaced there are several; one match is enough.
    theirs = [signature.strip().encode() for signature in signatures.split(",")]
    return any(hmac.compare_digest(ours, signature) for signature in theirs)


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        signatures = self.headers.get("Steel-Signature", "")
        timestamp = self.headers.get("Steel-Webhook-Timestamp", "")
        if not is_authentic(signatures, timestamp, body):
            self.send_error(401, "Invalid signature")
            return
        event = json.loads(body)
        # Store the event here, unless its id is already stored. Do slow work later.
        print("verified", event["type"], event["id"], flush=True)
        self.send_response(204)
        self.end_headers()


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver).serve_forever()
