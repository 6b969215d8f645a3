"""Publishes through an outbox, so that no crash loses an event or makes two of it.

STEEL_URL=https://... STEEL_TOKEN=stl_pub_... python3 outbox.py shop.db 4812
"""

import json
import os
import sqlite3
import sys
import time
import uuid
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

TABLES = """
CREATE TABLE IF NOT EXISTS payments (order_number INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS outbox (id INTEGER PRIMARY KEY, event TEXT, refusal TEXT);
"""


def pay(db: sqlite3.Connection, order: int) -> None:
    """One transaction: the payment and its event are stored together, or neither is."""
    key = str(uuid.uuid4())
    event = {"type": "order.paid", "data": {"order": order}, "idempotencyKey": key}
    with db:
        db.execute("INSERT INTO payments VALUES (?)", [order])
        db.execute("INSERT INTO outbox (event) VALUES (?)", [json.dumps(event)])


def publish(event: str) -> str | None:
    """Tries until Steel answers for good. Returns the reason if it refuses the event."""
    url = os.environ["STEEL_URL"].rstrip("/") + "/api/v1/events"
    headers = {"Authorization": "Bearer " + os.environ["STEEL_TOKEN"]}
    pause = 1
    while True:
        try:
            with urlopen(Request(url, event.encode(), headers), timeout=30):
                return None
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError) and error.code in (409, 413, 422):
                return error.read().decode()
            # It may have been stored all the same. The key makes sending it again safe.
            print(f"{error}; trying again in {pause} s", file=sys.stderr)
        time.sleep(pause)
        pause = min(pause * 2, 60)


def drain(db: sqlite3.Connection) -> None:
    """Run this from a worker or from cron. A refused event stays, for someone to read."""
    waiting = "SELECT id, event FROM outbox WHERE refusal IS NULL ORDER BY id LIMIT 1"
    while row := db.execute(waiting).fetchone():
        refusal = publish(row[1])
        with db:
            if refusal is None:
                db.execute("DELETE FROM outbox WHERE id = ?", [row[0]])
            else:
                db.execute(
                    "UPDATE outbox SET refusal = ? WHERE id = ?", [refusal, row[0]]
                )


if __name__ == "__main__":
    database = sqlite3.connect(sys.argv[1])
    database.executescript(TABLES)
    for number in sys.argv[2:]:
        pay(database, int(number))
    drain(database)
